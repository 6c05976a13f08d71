"""How few rows a conclusion rests on: a small set whose removal flips a coefficient's sign or significance.

Trying every set is out of reach. The search removes the rows that help most, looks again, and so on; what it
reports is what a real refit gives.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array, Positions
from regress.diagnosis.downdating import Downdating, Reduced
from regress.diagnosis.partial import position_of
from regress.diagnosis.unusual import largest
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.wording import number, p_equals, quoted

Goal = Literal["significance", "sign"]
GOALS: tuple[Goal, ...] = ("significance", "sign")
SMALL_CELLS = 100_000  # up to here there is time for short steps
SECOND_SEARCH_ROWS = 1_000  # and up to here for a second search, which follows several sets at once
MOST_STEPS = 120
BEAM_ROWS, BEAM_WIDTH = 10, 5


@dataclass(frozen=True)
class Fragility:
    coefficient: str
    goal: Goal
    rows: pd.Index  # labels of the frame's index, in the order of removal; empty if no set was found
    before: pd.Series  # the coefficient's row of the table
    after: pd.Series | None  # the same, from a refit without `rows`
    sentence: str


def fragility(fit: Fit, coefficient: str, goal: Goal = "significance") -> Fragility:
    """Significance is at the fit's confidence level, under its errors. Half the rows at most are removed."""
    if goal not in GOALS:
        raise RegressError(wording.no_such("goal", goal, GOALS))
    fit.estimates.require("fragility")
    position = position_of(fit, coefficient)
    if fit.estimates.exact:
        raise RegressError("The fit is exact, so leaving rows out changes no coefficient.")
    if fit.spec.weights is not None and fit.spec.weight_type == "frequency":
        raise RegressError("With frequency weights a row is many observations, which cannot go one by one.")
    before, alpha = fit.coefficients.iloc[position], 1 - fit.spec.confidence
    sign, significant = math.copysign(1, before["estimate"]), before["p_value"] < alpha

    def confirmed(removed: Positions) -> pd.Series | None:
        try:
            table = fit.refit(excluded=(*fit.spec.excluded, *fit.design.index[removed].tolist())).coefficients
        except RegressError:
            return None
        after = table.reindex([coefficient]).iloc[0]
        if goal == "sign":
            return after if sign * after["estimate"] < 0 else None
        return after if (after["p_value"] >= alpha if significant else after["p_value"] < alpha) else None

    carried = fit.uncertainty.carried(fit.parameters.basis[[position]]).get(0)
    if goal == "significance" and fit.uncertainty.permutes and carried and (carried.test or carried.unseen):
        sentence = f"{wording.quoted(coefficient)} {carried.reason}, so it has no t test to flip."
        return Fragility(coefficient, goal, fit.design.index[:0], before, None, sentence)
    downdating = Downdating(fit, position)
    if goal == "sign" or significant:
        aims = [(sign, 0.0 if goal == "sign" else -1.0)]
    else:  # it may become significant on either side of zero
        aims = [(-sign, 1.0), (sign, 1.0)]
    best: tuple[Positions, pd.Series] | None = None
    for on_estimate, on_error in aims:
        most = fit.design.n // 2 if best is None else len(best[0]) - 1
        small = fit.design.n * fit.estimates.rank <= SMALL_CELLS
        best = _Search(downdating, on_estimate, on_error, most, small).run(confirmed) or best
    removed, after = best or (np.empty(0, dtype=np.intp), None)
    sentence = _sentence(fit, coefficient, goal, removed, before, after)
    return Fragility(coefficient, goal, fit.design.index[removed], before, after, sentence)


@dataclass(frozen=True)
class _Search:
    """Drives on_estimate × estimate + on_error × (half the interval's width) below zero."""

    downdating: Downdating
    on_estimate: float
    on_error: float
    most: int
    small: bool

    def run(self, confirmed: Callable[[Positions], pd.Series | None]) -> tuple[Positions, pd.Series] | None:
        start = self.downdating.without(np.empty(0, dtype=np.intp))
        if start is None or self.most < 1:
            return None
        found = self._greedy(start)
        if self.small and len(start.residuals) <= SECOND_SEARCH_ROWS:
            found = self._beam(start, min(BEAM_ROWS, len(found.removed) - 1 if found else self.most)) or found
        # A refit centres and scales afresh, which can leave it just short of the goal.
        for extra in (1, 1, 1, 2, 4, 8, 16, 64, 256):
            if found is None or len(found.removed) > self.most:
                break
            if (after := confirmed(found.removed)) is not None:
                return found.removed, after
            found = self.downdating.without(np.append(found.removed, largest(self._gains(found), extra)))
        return None

    def _margin(self, fit: Reduced) -> float:
        return self.on_estimate * fit.estimate + self.on_error * fit.critical_t * math.sqrt(fit.variance)

    def _gains(self, fit: Reduced) -> Array:
        gains = -self.on_estimate * self.downdating.estimate_changes(fit)
        if self.on_error:
            gains -= self.on_error * fit.critical_t * self.downdating.error_changes(fit)
        return gains

    def _greedy(self, fit: Reduced) -> Reduced | None:
        """Each step takes a share of the rows that seem needed, so the last steps are single rows."""
        for _ in range(MOST_STEPS):
            allowed, gains = self.most - len(fit.removed), self._gains(fit)
            helping = np.sort(gains[gains > 0])[::-1][:allowed]
            needed = int(np.searchsorted(np.cumsum(helping), self._margin(fit))) + 1
            rows = largest(gains, min(allowed, math.ceil(needed * (0.15 if self.small else 0.6))))
            following = self._furthest(fit, rows)
            if following is None or self._margin(following) < 0:
                return following
            fit = following
        return None

    def _furthest(self, fit: Reduced, rows: Positions) -> Reduced | None:
        """Removes `rows` in order, by bisection, until the goal is reached or no more can be spared."""
        short, long, taken = 0, len(rows), len(rows)
        nearest = reached = None
        while taken > short:
            trial = self.downdating.without(np.append(fit.removed, rows[:taken]))
            if trial is not None and self._margin(trial) >= 0:
                short, nearest = taken, trial
            else:
                long, reached = taken, trial or reached
            taken = (short + long) // 2
        return reached or nearest

    def _beam(self, start: Reduced, most: int) -> Reduced | None:
        """Follows several sets at once, which finds rows that matter only together."""
        beam = [start]
        for _ in range(most):
            sets = {
                frozenset([*fit.removed.tolist(), row]): np.append(fit.removed, row)
                for fit in beam
                for row in largest(self._gains(fit), BEAM_WIDTH).tolist()
            }
            beam = sorted(filter(None, map(self.downdating.without, sets.values())), key=self._margin)[
                :BEAM_WIDTH
            ]
            if beam and self._margin(beam[0]) < 0:
                return beam[0]
        return None


def _sentence(
    fit: Fit, coefficient: str, goal: Goal, removed: Positions, before: pd.Series, after: pd.Series | None
) -> str:
    name, level = quoted(coefficient), wording.percent(1 - fit.spec.confidence)
    if goal == "sign":
        change = f"changes the sign of {name}"
    elif before["p_value"] < 1 - fit.spec.confidence:
        change = f"takes away the significance of {name} at {level}"
    else:
        change = f"makes {name} significant at {level}"
    if after is None:
        return f"No set of up to half the rows was found whose removal {change}."
    share = number(100 * len(removed) / fit.design.n, 2)
    return (
        f"Leaving out {len(removed):,} of the {fit.design.n:,} rows ({share}%) {change}: the estimate goes "
        f"from {number(before['estimate'])} ({p_equals(before['p_value'])}) to {number(after['estimate'])} "
        f"({p_equals(after['p_value'])})."
    )
