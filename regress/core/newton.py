"""Maximum likelihood by Newton's method. Each step is one weighted least-squares pass of the one solver."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array, RowSource, block_rows
from regress.core.checkpoints import checkpoint
from regress.core.factorization import Factorization, factorize
from regress.core.families import FARTHEST, Family
from regress.core.solver import LARGE_GOAL, Solution, solve
from regress.errors import RegressError

Mask = NDArray[np.bool_]

MOST_STEPS = 300
MOST_FIRTH_STEPS = 2_000
# Each step squares the error. So once a step has moved no η by this much, the next leaves 1e-8.
LAST_MOVE = 0.01
SAFE_MOVE = 1.0  # a Newton step that moves no η further than this always raises the likelihood
STALLED = 1e-9  # a step that gains less deviance than this, in rows of average weight, and still moves η
PINNED = 1e-10  # the working weight of a separated row, against the average one
HELD_CELLS = 1_000_000
NO_CONVERGENCE = "The fit does not converge. Look for a wild value in a covariate, or leave out some terms."


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A generalized linear model's data. Arrays have one entry per row."""

    family: Family
    columns: RowSource  # unweighted, and without the response
    response: Array
    weights: Array | None = None
    offset: Array | None = None
    magnification: Array | None = None  # of the columns; this and `rounding` are as in `factorize`
    rounding: Array | None = None
    # Rows that are held where they are, at this working weight, because their η would run off to infinity.
    pinned: Mask | None = None
    pinned_weight: float = 0.0

    def held(self) -> "Likelihood":
        """For many passes: small columns are computed once."""
        is_small = self.columns.n * self.columns.width <= HELD_CELLS
        return replace(self, columns=RowSource.of(self.columns.matrix())) if is_small else self

    def combined(self, combinations: Array) -> "Likelihood":
        """The model whose columns are X · combinations."""

        def fill(rows: slice, out: Array) -> None:
            whole = np.empty((self.columns.width, out.shape[1]))
            self.columns.fill(rows, whole)
            np.matmul(combinations.T, whole, out=out)

        columns = RowSource(self.columns.n, combinations.shape[1], fill)
        return Likelihood(self.family, columns, self.response, self.weights, self.offset)

    def linear(self, coefficients: Array) -> Array:
        """η, with the offset."""
        linear = np.zeros(self.columns.n)
        for rows, block in self.columns.blocks() if len(coefficients) else ():
            np.matmul(coefficients, block, out=linear[rows])
        return np.clip(linear if self.offset is None else linear + self.offset, -FARTHEST, FARTHEST)

    def deviance(self, linear: Array) -> float:
        deviances = self.family.deviances(self.response, linear)
        if self.pinned is not None:
            deviances[self.pinned] = 0
        return float(deviances.sum() if self.weights is None else deviances @ self.weights)

    def working(self, linear: Array, rows: slice = slice(None)) -> tuple[Array, Array]:
        """The roots of the working weights, and the Pearson residuals."""
        roots, pearson = self.family.standardize(self.response[rows], linear)
        if self._root_weights is not None:
            roots, pearson = roots * self._root_weights[rows], pearson * self._root_weights[rows]
        if self.pinned is not None:
            roots[self.pinned[rows]], pearson[self.pinned[rows]] = np.sqrt(self.pinned_weight), 0
        return roots, pearson

    def weighted(self, linear: Array, working: Array | None = None) -> RowSource:
        """The least-squares problem whose coefficients are those of one Newton step from η."""
        roots, pearson = self.working(linear) if working is None else working
        linear = linear if self.offset is None else linear - self.offset

        def fill(rows: slice, out: Array) -> None:
            self.columns.fill(rows, out[:-1])
            out[-1] = linear[rows]
            out *= roots[rows]
            out[-1] += pearson[rows]

        return RowSource(self.columns.n, self.columns.width + 1, fill)

    def solve(self, linear: Array) -> Solution:
        return solve(self.weighted(linear), self._magnification, rounding=self.rounding)

    def score(self, coefficients: Array) -> Array:
        """The slope of the log-likelihood."""
        n, width = self.columns.n, self.columns.width
        score, buffer = np.zeros(width), np.empty((width, 2 * block_rows(width)))  # it stays in cache
        for start in range(0, n, buffer.shape[1]):
            checkpoint()
            rows, block = slice(start, start + buffer.shape[1]), buffer[:, : n - start]
            self.columns.fill(rows, block)
            linear = coefficients @ block if self.offset is None else coefficients @ block + self.offset[rows]
            residuals = self.response[rows] - self.family.mean(linear)
            score += block @ (residuals if self.weights is None else residuals * self.weights[rows])
        return score

    def step(self, coefficients: Array, working: Array | None = None) -> tuple[Array, Factorization]:
        """η at these coefficients, and the regression of the Pearson residuals there, in one pass.

        `working` is 2 × n, and is filled with what the method of that name gives.
        """
        linear = np.empty(self.columns.n)

        def fill(rows: slice, out: Array) -> None:
            self.columns.fill(rows, out[:-1])
            own = np.matmul(coefficients, out[:-1], out=linear[rows])
            if self.offset is not None:
                own += self.offset[rows]
            roots, out[-1] = self.working(np.clip(own, -FARTHEST, FARTHEST, out=own), rows)
            out[:-1] *= roots
            if working is not None:
                working[0, rows], working[1, rows] = roots, out[-1]

        return linear, self.factorize(RowSource(self.columns.n, self.columns.width + 1, fill))

    def factorize(self, source: RowSource) -> Factorization:
        return factorize(source, self._magnification, LARGE_GOAL, self.rounding)

    def undetermined(self, part: Factorization, whole: Factorization) -> Mask:
        """The rows whose η the whole fit determines, and a fit to only part of the rows does not."""
        moves, found = (
            self.combined(part.null_space[:, whole.kept[~part.kept]]).columns,
            np.zeros(self.columns.n, bool),
        )
        if moves.width:
            largest = np.max([np.abs(block).max(axis=1) for _, block in moves.blocks()], axis=0)[:, None]
            for rows, block in moves.blocks():
                found[rows] = (np.abs(block) > 1e-9 * largest).any(axis=0)
        return found

    @cached_property
    def _root_weights(self) -> Array | None:
        return None if self.weights is None else np.sqrt(self.weights)

    @property
    def _magnification(self) -> Array:
        return np.append(np.ones(self.columns.width) if self.magnification is None else self.magnification, 1)


@dataclass(frozen=True)
class Maximum:
    likelihood: Likelihood  # with any separated rows pinned
    coefficients: Array
    rank: int
    factors: Factorization | None = None  # of the last step

    @cached_property
    def linear(self) -> Array:
        return self.likelihood.linear(self.coefficients)

    @property
    def deviance(self) -> float:
        return self.likelihood.deviance(self.linear)

    def solved(self) -> tuple["Maximum", Solution, Array]:
        """With its least-squares step, and the roots of that step's weights."""
        return self, self.likelihood.solve(self.linear), self.likelihood.working(self.linear)[0]


def maximize(likelihood: Likelihood, start: Array | None = None, last_move: float = LAST_MOVE) -> Maximum:
    """Where there is no maximum, because a direction separates some rows, this gives the limit along it."""
    likelihood = likelihood.held()
    if likelihood.columns.width == 0:
        return Maximum(likelihood, np.empty(0), 0)
    coefficients = _first_guess(likelihood) if start is None else start
    linear, factors = likelihood.step(coefficients)
    rank, scale = len(factors.effects), _average_weight(likelihood)
    for _ in range(MOST_STEPS):
        coefficients, linear, factors, move = _advance(likelihood, coefficients, linear, factors)
        if move < last_move:
            return Maximum(likelihood, coefficients + factors.coefficients()[0], rank, factors)
        if factors.effects @ factors.effects < STALLED * scale:
            separated = _separated(likelihood, linear, factors, scale)
            if separated.any() and not np.array_equal(separated, np.asarray(likelihood.pinned)):
                likelihood = replace(likelihood, pinned=separated, pinned_weight=PINNED * scale)
                linear, factors = likelihood.step(coefficients)
    raise RegressError(NO_CONVERGENCE)


def _first_guess(likelihood: Likelihood) -> Array:
    weights = 1.0 if likelihood.weights is None else likelihood.weights
    source = likelihood.weighted(likelihood.family.start(likelihood.response, weights))
    return likelihood.factorize(source).coefficients()[0]


def _average_weight(likelihood: Likelihood) -> float:
    """A count's working weight is about the count itself."""
    weight = 1.0 if likelihood.weights is None else float(likelihood.weights.mean())
    return weight * max(1.0, float(likelihood.response.mean()))


def _advance(
    likelihood: Likelihood, coefficients: Array, linear: Array, factors: Factorization
) -> tuple[Array, Array, Factorization, float]:
    """One step, halved until it gains; and the furthest that the whole step moves any η."""
    step = factors.coefficients()[0]
    try:
        moved, there = likelihood.step(coefficients + step)
    except RegressError:  # so wild a step that a few rows hold all the weight
        moved, there = likelihood.linear(coefficients + step), None
    move = float(np.abs(moved - linear).max())
    if move > SAFE_MOVE:
        before = likelihood.deviance(linear) * (1 + 1e-12)
        while likelihood.deviance(moved) > before and np.abs(moved - linear).max() > SAFE_MOVE:
            step = step / 2
            moved, there = likelihood.linear(coefficients + step), None
    return coefficients + step, moved, there or likelihood.step(coefficients + step)[1], move


def _separated(likelihood: Likelihood, linear: Array, factors: Factorization, scale: float) -> Mask:
    """The rows, fitted almost exactly at an end of the range, that some direction moves and no other row."""
    response = likelihood.response
    at_an_end = (response == 0) | (response == likelihood.family.ceiling)
    roots, pearson = likelihood.working(linear)
    extreme = at_an_end & (np.abs(roots * pearson) < 100 * STALLED * scale)
    rest = likelihood.factorize(replace(likelihood, pinned=extreme, pinned_weight=0.0).weighted(linear))
    return extreme & likelihood.undetermined(rest, factors)


def firth(likelihood: Likelihood, start: Array | None = None) -> Maximum:
    """The maximum under Jeffreys' penalty (Firth, 1993), which is finite even under separation."""
    likelihood = likelihood.held()
    weights = np.ones(likelihood.columns.n) if likelihood.weights is None else likelihood.weights
    coefficients = _first_guess(likelihood) if start is None else start
    linear = likelihood.linear(coefficients)
    for _ in range(MOST_FIRTH_STEPS):
        solution = likelihood.solve(linear)
        response, totals = likelihood.family.firth(likelihood.response, weights, solution.leverage)
        adjusted = replace(likelihood, response=response, weights=totals)
        coefficients, linear, _, move = _advance(adjusted, coefficients, *adjusted.step(coefficients))
        if move < 1e-10:
            # The weights go back to the user's, for the covariance; the score stays the adjusted one.
            mean = likelihood.family.mean(linear)
            shifted = replace(
                likelihood, response=mean + (response - mean) * totals / np.where(weights > 0, weights, 1)
            )
            return Maximum(shifted, coefficients, solution.rank)
    raise RegressError(NO_CONVERGENCE)
