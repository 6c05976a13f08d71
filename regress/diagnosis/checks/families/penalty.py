"""Firth's penalty adds about half an event to a level, which can decide the sign of a tiny one."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from regress import wording
from regress.core.blocks import Array
from regress.diagnosis.check import Evidence, Plain
from regress.diagnosis.finding import Statement
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.predicting.averages import is_indicator
from regress.wording import count, quoted


def signs_from_penalty(fit: Fit, estimates: Generalized) -> Evidence | None:
    if not estimates.penalized or not (found := dict(_against_the_rows(fit, estimates))):
        return None
    names, (variable, level, rows) = [fit.design.names[j] for j in found], next(iter(found.values()))
    said = Statement(
        f"{quoted(names[0])} takes its sign from the penalty",
        f"Where {quoted(variable)} is {level}, {quoted(fit.design.response_label)} never varies, in "
        f"{count(rows, 'row')}. Firth's fit adds about half a case of another outcome, which "
        "outweighs so few.",
        f"The rows do not support the direction of {wording.names(names, 3)}. Merge that level with another, "
        "or report its counts and no ratio.",
        (variable,),
        doubts=tuple(names),
    )
    asked = fit.question.focus and not set(found).isdisjoint(fit.question.positions)
    significant = (fit.coefficients["p_value"].iloc[list(found)] < 1 - fit.spec.confidence).any()
    matters = (asked or significant) and not fit.question.predicts
    return Plain("matters" if matters else "minor", said, precedence=5)


def _against_the_rows(fit: Fit, estimates: Generalized) -> Iterator[tuple[int, tuple[str, str, int]]]:
    """Each such coefficient's position, with its covariate, the level of one outcome, and its rows."""
    design, layout = fit.design, fit.design.layout
    uses = Counter(part.variable for term in layout.terms for part in term.parts)
    for term in layout.terms:
        part = term.parts[0]
        basis, values = layout.variables[part.variable], design.values[part.variable]
        if len(term.parts) > 1 or uses[part.variable] > 1 or basis.constant or not design.formula.intercept:
            continue
        if not (basis.levels or is_indicator(values)):
            continue
        codes = values.astype(np.intp)
        ends, reference = _ends(codes, estimates), basis.reference if basis.levels else 0
        for position, level in zip(term.columns, part.pieces, strict=True):
            pure = level if ends[level] else reference
            direction = np.sign(ends[level] - ends[reference])  # 0 where both have the same one outcome
            estimate = fit.parameters.estimates[position]
            if ends[pure] and fit.parameters.kept[position] and np.sign(estimate) != direction:
                shown = quoted(basis.levels[pure]) if basis.levels else str(pure)
                yield position, (basis.label, shown, int(np.count_nonzero(codes == pure)))


def _ends(codes: np.ndarray, estimates: Generalized) -> Array:
    """By level: −1 where the response is always 0, 1 where it is always at its ceiling, and otherwise 0."""
    response = estimates.design.response
    above, below = (np.bincount(codes, each) for each in (response > 0, response < estimates.family.ceiling))
    return (below == 0) * 1.0 - (above == 0)
