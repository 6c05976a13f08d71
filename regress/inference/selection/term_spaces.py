"""A fit's terms as candidates for a search: the space that each spans, and the terms that each requires."""

import itertools

import numpy as np
from numpy.typing import NDArray

from regress import wording
from regress.core.blocks import Array
from regress.core.candidates import Candidates, span
from regress.core.factorization import triangular_inverse
from regress.design.formula import Term, term_text
from regress.design.layout import Layout, Part
from regress.design.scaling import user_map
from regress.errors import RegressError
from regress.inference.fit import Fit

MOST_CANCELLATION = 1e5


def candidates(fit: Fit) -> Candidates:
    """Each term as the space that it brings to any model that also has the terms it requires."""
    fit.estimates.require("search")
    layout, always = fit.design.layout, int(fit.design.formula.intercept)
    if missing := missing_margins(layout):
        raise RegressError(
            "Some interactions share a variable but lack their lower terms, so their meaning would differ "
            f"between subsets. Add {wording.names(map(term_text, missing))} to the candidates."
        )
    requires, working = hierarchy(layout), _working_columns(fit)
    pivots = np.abs(np.diag(working[:, fit.parameters.kept]))
    smallest = (pivots / np.linalg.norm(working[:, fit.parameters.kept], axis=0)).min()
    tolerance = float(np.clip(smallest / 100, 1e-14, 1e-8))
    shared = any(variable.separate_powers for variable in layout.variables)
    uncentring = np.linalg.inv(user_map(layout, {})) if shared else None
    factors = [term for term in layout.terms if _is_plain_category(layout, term.parts)]
    blocks = []
    for term, required in zip(layout.terms, requires, strict=True):
        block = working[:, term.columns]
        if uncentring is not None:  # I(x^2) was computed from the centred x, which it may now go without
            others = np.repeat(~required, [len(other.columns) for other in layout.terms])
            block = working[:, always:][:, others] @ uncentring[always:, term.columns][others]
        if not layout.formula.has_constant and term in factors[1:]:
            # Whichever category comes first stands in for the intercept.
            block = np.column_stack([block, working[:, factors[0].columns].sum(axis=1)])
        lengths = np.linalg.norm(block, axis=0)
        blocks.append(span(block[always:] / np.where(lengths > 0, lengths, 1), tolerance))
    return Candidates(
        blocks, fit.estimates.effects[always:], fit.estimates.rss, requires, tolerance, fit.design.n
    )


def hierarchy(layout: Layout) -> NDArray[np.bool_]:
    """[t, s] is True where term t may enter only with term s: an interaction with each of its parts."""
    sets = [
        frozenset(piece for part in term.parts for piece in _with_lower_powers(layout, part))
        for term in layout.terms
    ]
    requires = np.zeros((len(sets), len(sets)), dtype=bool)
    for row, own in zip(requires, sets, strict=True):
        row[:] = len(own) > 1 and [other < own for other in sets]
    return requires


def _with_lower_powers(layout: Layout, part: Part) -> list[tuple[int, int]]:
    """A power of a timestamp is parallel to it to many digits, so it goes only with its lower powers."""
    variable, power = layout.variables[part.variable], part.pieces[0]
    if not variable.separate_powers:
        return [(part.variable, 0)]
    tied = variable.magnification > MOST_CANCELLATION ** (1 / max(power - 1, 1))
    return [(part.variable, lower) for lower in range(1 if tied else power, power + 1)]


def missing_margins(layout: Layout) -> list[Term]:
    """Terms for want of which an interaction's columns depend on what else is in the model.

    In `a:b + a:f`, R codes f by contrasts because of a:b, so without it a:f is another term.
    """
    sets, missing = [frozenset(term.term) for term in layout.terms], list[Term]()
    for position, term in enumerate(layout.terms):
        rests = [
            sets[position] - {part.factor}
            for part in term.parts
            if layout.variables[part.variable].levels and len(term.parts) > 1
        ]
        if any(rest not in sets and any(rest < earlier for earlier in sets[:position]) for rest in rests):
            for size in range(1, len(term.term)):
                missing += [part for part in itertools.combinations(term.term, size) if set(part) not in sets]
    return list(dict.fromkeys(missing))


def _is_plain_category(layout: Layout, parts: tuple[Part, ...]) -> bool:
    return len(parts) == 1 and bool(layout.variables[parts[0].variable].levels)


def _working_columns(fit: Fit) -> Array:
    """Q'X, for aliased columns too."""
    factors = fit.estimates.solution.factorization
    kept, null_space = factors.kept, factors.null_space
    columns = np.empty((fit.estimates.rank, len(kept)))
    columns[:, kept] = triangular_inverse(factors.whitener[kept])
    columns[:, ~kept] = -columns[:, kept] @ null_space[kept] @ np.linalg.inv(null_space[~kept])
    return columns
