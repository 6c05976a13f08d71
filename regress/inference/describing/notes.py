"""What was decided for the user in fitting a model, in sentences."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from regress import wording
from regress.wording import count, number, quoted

if TYPE_CHECKING:
    from regress.inference.fit import Fit

FEW_CLUSTERS = 30
MOST_NOTES_OF_A_KIND = 8


def notes(fit: "Fit") -> list[str]:
    return [
        *_rows(fit),
        *fit.design.notes,
        *_aliased(fit),
        *_degenerate(fit),
        *scaling_notes(fit),
        *_errors(fit),
    ]


def _rows(fit: "Fit") -> Iterator[str]:
    if filtered := len(fit.data) - len(fit.design.frame):
        yield f"The filters leave out {count(filtered, 'row')}."
    for group in fit.design.left_out:
        verb, total = "is" if len(group.rows) == 1 else "are", f" ({len(group.rows):,} in all)"
        yield f"{_opening(group.rows)} {verb} left out{total if len(group.rows) > 8 else ''}: {group.reason}."


def _aliased(fit: "Fit") -> Iterator[str]:
    layout, parameters = fit.design.layout, fit.parameters
    aliased = np.flatnonzero(~parameters.kept)
    for column, combination in zip(aliased[:MOST_NOTES_OF_A_KIND], parameters.null_space.T, strict=False):
        name = quoted(layout.names[column])
        variables = [layout.variables[index] for index, _ in layout.columns[column]]
        partners = [j for j in np.flatnonzero(combination) if j != column]
        others = [j for j in partners if layout.columns[j]]
        if constant := next((variable for variable in variables if variable.constant), None):
            reason = f"{quoted(constant.label)} has one value only"
        elif not partners:
            reason = f"{name} is zero in every row in use"
        elif not others:
            reason = f"{name} has one value only"
        elif others != partners and np.allclose(combination[others], 1) and np.isclose(combination[0], -1):
            reason = f"{wording.names(layout.names[j] for j in [*others, column])} add up to the intercept"
        else:
            sum_of = " ".join(
                _summand(-combination[j], layout.names[j] if layout.columns[j] else None) for j in partners
            )
            reason = f"{name} is a combination of {wording.names(layout.names[j] for j in others)}"
            reason += f" (it equals {sum_of.removeprefix('+ ')})" if len(partners) <= 6 else ""
        yield f"{reason}, so {'it' if reason.startswith(name + ' ') else name} gets no estimate."
    if len(rest := aliased[MOST_NOTES_OF_A_KIND:]):
        more = wording.names(layout.names[j] for j in rest)
        yield f"Also combinations of earlier columns, with no estimate: {more}."


def _summand(amount: float, name: str | None) -> str:
    size = f"{abs(amount):.6g}"
    text = size if name is None else quoted(name) if size == "1" else f"{size} × {quoted(name)}"
    return f"{'+' if amount > 0 else '−'} {text}"


def _degenerate(fit: "Fit") -> Iterator[str]:
    design, solution = fit.design, fit.solution
    if not design.formula.intercept:
        yield (
            "The model has no intercept, so R² is uncentred: it is measured from zero, and cannot be "
            "compared with that of a model with an intercept. The usual VIF does not apply; the values "
            "shown are uncentred."
        )
    if solution.exact:
        yield "The fit is exact: every residual is zero. There are no p-values, and no residuals to diagnose."
        return
    if solution.df_residual == 1:
        yield "With one residual degree of freedom, studentized residuals and DFFITS are undefined."
    alone = np.flatnonzero(solution.leverage == 1)
    undefined = "exactly, so its standardized residual and Cook's distance are undefined"
    if len(alone) > MOST_NOTES_OF_A_KIND:
        yield f"{_opening(design.index[alone])} have leverage 1. The model fits each {undefined}."
        return
    for position in alone.tolist():
        cause = "it alone decides a coefficient"
        for variable, codes in zip(design.layout.variables, design.values, strict=True):
            if variable.kind == "category" and np.count_nonzero(codes == codes[position]) == 1:
                level = quoted(variable.levels[codes[position]])
                cause = f"it is the only {level} row in {quoted(variable.label)}"
        yield f"{_opening(design.index[[position]])} has leverage 1: {cause}. The model fits it {undefined}."


def _opening(rows: pd.Index) -> str:
    return "R" + wording.rows(rows)[1:]


def scaling_notes(fit: "Fit") -> Iterator[str]:
    if scales := fit.parameters.scales:
        how = {
            "center": "centred",
            "zscore": "centred and divided by the SD (n − 1)",
            "unit": "centred and scaled to unit length",
        }[fit.spec.scaling]
        means = wording.listed([f"{quoted(scale.label)} {number(scale.shift)}" for scale in scales.values()])
        yield (
            f"Numeric covariates are {how}, before any products or powers (means: {means}). "
            "The response is unchanged."
        )


def _levels_in_one_cluster(fit: "Fit") -> Iterator[str]:
    design, cluster = fit.design, fit.spec.cluster
    for variable, codes in zip(design.layout.variables, design.values, strict=True):
        if cluster is not None and len(variable.levels) > 1:
            clusters, last = pd.factorize(design.column(cluster))[0], np.empty(len(variable.levels), np.intp)
            last[codes] = clusters
            confined = np.bincount(codes, clusters != last[codes]) == 0
            if confined.any():
                yield (
                    f"In {quoted(variable.label)}, {wording.names(np.array(variable.levels)[confined], 3)} "
                    f"{'lies' if confined.sum() == 1 else 'each lie'} within one cluster, so the clustered "
                    "errors of comparisons with such a level are too small."
                )


def _errors(fit: "Fit") -> Iterator[str]:
    uncertainty, spec = fit.uncertainty, fit.spec
    if uncertainty.clusters is not None and uncertainty.clusters < FEW_CLUSTERS:
        yield (
            f"{quoted(spec.cluster)} has only {uncertainty.clusters} clusters. With so few clusters "
            f"(under about {FEW_CLUSTERS}), clustered errors tend to be too small."
        )
    if uncertainty.robust and not fit.solution.exact:
        yield from _levels_in_one_cluster(fit)
        if len(blind := fit.coefficients.index[fit.coefficients["std_error"] == 0]):
            cause = "cancel within each cluster" if uncertainty.clusters else "are zero"
            yield (
                f"These errors say nothing of {wording.names(blind)}: the residuals that bear on "
                f"{'it' if len(blind) == 1 else 'them'} {cause}. There is no test and no interval."
            )
        if np.isnan(fit.statistics.f) and fit.statistics.df_model:
            yield "These errors have too little information for an F test of all the coefficients together."
        if (fit.solution.leverage == 1).any():
            pooled = spec.errors in ("HC2", "HC3")
            yield "A row of leverage 1 shows nothing of its own variance, so " + (
                "it is given the pooled variance."
                if pooled
                else "the errors of coefficients that rest on it are too small."
            )
    if spec.errors == "HAC" and spec.order is not None and not fit.design.column(spec.order).is_unique:
        yield f"Some rows share a value of {quoted(spec.order)}; they keep the order of the file."
