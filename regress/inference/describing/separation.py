"""Why a logistic or Poisson fit has no maximum, in the user's terms."""

import numpy as np

from regress import wording
from regress.design.response import outcome
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.wording import count, number, quoted


def unbounded_names(fit: Model) -> list[str]:
    return [fit.design.names[j] for j in np.flatnonzero(fit.estimates.unbounded(fit.parameters.basis))]


def cause(fit: Model, estimates: Generalized) -> tuple[str, tuple[str, ...]]:
    """A sentence, and the covariates that it names. The simplest account that fits is given."""
    design, separated = fit.design, estimates.separated
    response, clauses, names = design.response, [], []
    left = separated.copy()
    for category, codes in design.categories:
        rows = np.bincount(codes)
        for value in np.unique(response[separated]):
            pure = np.bincount(codes, separated & (response == value)) == rows
            if pure.any() and left[pure[codes]].any():
                levels = wording.names(np.array(category.levels)[pure], 3).replace("` and `", "` or `")
                where = f"where {quoted(category.label)} is {levels}"
                clauses.append(f"{outcome(fit.design, value)} in {_all(int(rows[pure].sum()))} {where}")
                names.append(category.label)
                left &= ~pure[codes]
    for basis, values in design.measurements:
        for value in np.unique(response[left]):
            others = values[response != value]
            for side, end, beyond in (
                ("above", others.max(), values > others.max()),
                ("below", others.min(), values < others.min()),
            ):
                # Beyond the end, one outcome is only a cause if the rest do not overlap the other way.
                own = values[response == value]
                is_divided = own.min() >= end if side == "above" else own.max() <= end
                if (is_divided or np.ptp(others) == 0) and left[beyond].any() and separated[beyond].all():
                    where = f"where {quoted(basis.label)} is {side} {number(end)}"
                    clauses.append(f"{outcome(fit.design, value)} in {_all(int(beyond.sum()))} {where}")
                    names.append(basis.label)
                    left &= ~beyond
    if not clauses:
        unbounded = estimates.unbounded(fit.parameters.basis)
        terms = [term for term in design.layout.terms if unbounded[term.columns].any()]
        names = [design.layout.variables[part.variable].label for term in terms for part in term.parts]
        clauses = [
            f"Together, {wording.names(dict.fromkeys(names), 5)} predict {quoted(design.response_label)} "
            f"without error in {_all(design.n) if separated.all() else count(int(separated.sum()), 'row')}"
        ]
    return "; ".join(clauses[:3]) + ".", tuple(dict.fromkeys(names))


def _all(rows: int) -> str:
    return "the one row" if rows == 1 else f"all {rows:,} rows"


def consequence(fit: Model) -> str:
    names = unbounded_names(fit)
    return (
        f"So {wording.names(names, 4)} would be infinite, and {'has' if len(names) == 1 else 'have'} no "
        "estimate. This is called separation."
    )
