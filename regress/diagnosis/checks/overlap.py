"""Overlap: has each level of a two-level focus rows like those of the other?

Where it has none, the controls are allowed for by extending straight lines beyond the data, and no residual
can show whether that is right.
"""

from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions
from regress.core.validation import leave_one_out
from regress.design.formula import Formula
from regress.design.levels import level_label
from regress.design.spec import Spec
from regress.design.syntax import Name
from regress.diagnosis import policy
from regress.diagnosis.check import Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.remedies.rows import for_overlap
from regress.diagnosis.stakes import Move
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.inference.question import is_nuisance
from regress.wording import count, names, quoted

FEWEST_IN_A_LEVEL = 10
TAIL = 0.025  # of the smaller level's rows: so many at each end are too few to count as a level's range
LEVEL = "(the level)"  # the response of the model that tells the two apart


def overlap(fit: Fit) -> Evidence | None:
    question, design = fit.question, fit.design
    if not question.focus or len(parts := question.terms[0].parts) > 1:
        return None
    variable, values = design.layout.variables[parts[0].variable], design.values[parts[0].variable]
    upper = values == values.max()
    if np.ptp(values[~upper]) or min(upper.sum(), (~upper).sum()) < FEWEST_IN_A_LEVEL:
        return None
    if (
        model := _telling_apart(fit, upper)
    ) is None or not model.statistics.f_p_value < policy.ALPHA_COLLINEARITY:
        return None
    # Each row is scored without itself, or many controls would tell any two groups apart.
    scores = model.fitted if model.estimates.exact else upper - leave_one_out(model.estimates.solution)
    scores = np.where(np.isnan(scores), model.fitted, scores)
    levels = variable.levels or (level_label(values.min()), level_label(values.max()))
    found = PoorOverlap(fit, model, upper, _unlike(scores, upper), levels)
    return found if found.share >= policy.THIN_OVERLAP else None


def _telling_apart(fit: Fit, upper: NDArray[np.bool_]) -> Fit | None:
    """The level on the controls. Dummies for units and periods are left out: a panel compares within them."""
    design = fit.design
    controls = [
        t.term for t in design.layout.terms if t not in fit.question.terms and not is_nuisance(design, t)
    ]
    frame = design.only(np.arange(design.n))[0].assign(**{LEVEL: upper * 1.0})
    try:
        return Fit(frame, Spec(Formula(Name(LEVEL), tuple(controls)).text)) if controls else None
    except RegressError:
        return None


def _unlike(scores: Array, upper: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The rows beyond the range that both levels have."""
    # Rows with the same controls differ a little, as each is scored without itself.
    slack, thin = 0.05 * scores.std(), int(TAIL * min(upper.sum(), (~upper).sum()))
    low, high = np.partition(scores[upper], thin)[thin], -np.partition(-scores[~upper], thin)[thin]
    return (scores < low - slack) | (scores > high + slack)


class PoorOverlap(Evidence):
    precedence = 3

    def __init__(
        self,
        fit: Fit,
        model: Fit,
        upper: NDArray[np.bool_],
        unlike: NDArray[np.bool_],
        levels: tuple[str, ...],
    ) -> None:
        shares = [float(unlike[~upper].mean()), float(unlike[upper].mean())]
        self.fit, self.share, self.rows = fit, max(shares), np.flatnonzero(unlike)
        self.levels = levels if shares[0] >= shares[1] else levels[::-1]  # the one that lacks a match first
        t = model.coefficients["t"].abs().fillna(0).to_numpy()
        terms = sorted(model.design.layout.terms, key=lambda term: -t[term.columns].max())
        self.controls = tuple(term.label for term in terms[:2] if t[term.columns].max() >= t[1:].max() / 2)

    @cached_property
    def move(self) -> Move | None:
        """None where the rows that overlap are too few to fit."""
        return _move_without(self.fit, self.rows)

    def judge(self) -> Level:
        return (
            "matters" if self.share >= policy.POOR_OVERLAP or not self.move or self.move.matters else "minor"
        )

    def word(self, level: Level) -> Statement:
        fit, (one, other) = self.fit, map(quoted, self.levels)
        focus, left = quoted(fit.question.focus), count(fit.design.n - len(self.rows), "row")
        chiefly = f", chiefly in {names(self.controls)}" if self.controls else ""
        outcome = (
            f"On the {left} that overlap, {self.move}." if self.move else "Too few rows overlap to check it."
        )
        return Statement(
            f"The two levels of {focus} have too little overlap"
            if level == "matters"
            else f"The two levels of {focus} overlap only in part",
            f"{phrases.share(self.share)} of the rows where {focus} is {one} lie outside the range in which "
            f"both levels are found{chiefly}.",
            f"For them, the comparison with {other} extends the model beyond the data. {outcome}",
            self.controls,
            find_remedies=partial(for_overlap, fit, self.rows) if self.move else tuple,
        )


def _move_without(fit: Fit, rows: Positions) -> Move | None:
    rest = fit.without_rows(rows)
    if rest is None or not rest.question.focus or rest.question.labels != fit.question.labels:
        return None
    return Move(fit, rest.question.estimates - fit.question.estimates)
