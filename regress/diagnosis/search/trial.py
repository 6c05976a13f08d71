"""A what-if fit: the user's model with rows set aside, columns added or rows reweighted.

Every trial shares the fit's orthonormal columns and regresses its residuals on them, so its coefficients
are *changes* to the user's fit, and offsets and ill-conditioning have been dealt with before it starts.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import BLOCK_CELLS, FEWEST_BLOCK_ROWS, Array

Positions = NDArray[np.intp]
Rows = Positions | slice

NO_ROWS: Positions = np.empty(0, dtype=np.intp)
SINGULAR = 1e-13
ALONE = 1e-12  # a row whose leverage is this close to 1 has no residual to judge


@dataclass(frozen=True, eq=False)
class Trial:
    basis: Array  # rank × n
    response: Array
    added: Array  # further columns, one in each row
    noise: float  # a residual vector no longer than this is rounding error
    scale: Array | None = None  # multiplies each row; zero sets it aside
    known_leverage: Array | None = None  # marks the user's own fit, which needs no solving

    def extended(self, columns: Array) -> "Trial":
        columns = columns - (columns @ self.basis.T) @ self.basis
        lengths = np.linalg.norm(columns, axis=1, keepdims=True)
        added = np.vstack([self.added, columns / np.where(lengths > 0, lengths, 1)])
        return replace(self, added=added, known_leverage=None)

    def scaled(self, factors: Array) -> "Trial":
        return replace(self, scale=self.times_scale(factors), known_leverage=None)

    def without(self, rows: Positions) -> "Trial":
        if not len(rows):
            return self
        factors = np.ones(len(self.response))
        factors[rows] = 0
        return self.scaled(factors)

    def on(self, rows: Rows) -> "Trial":
        """Refitted to these rows alone."""
        if isinstance(rows, slice):
            return self
        scale = None if self.scale is None else self.scale[rows]
        return Trial(self.basis[:, rows], self.response[rows], self.added[:, rows], self.noise, scale)

    def times_scale(self, values: Array, rows: Rows = slice(None)) -> Array:
        return values if self.scale is None else values * self.scale[rows]

    def columns(self, rows: Rows) -> Array:
        basis = self.basis[:, rows]
        return np.vstack([basis, self.added[:, rows]]) if len(self.added) else basis

    def runs(self) -> Iterator[slice]:
        """Stretches of rows that fit in cache."""
        step = max(BLOCK_CELLS // len(self.basis), FEWEST_BLOCK_ROWS)
        return (slice(start, start + step) for start in range(0, len(self.response), step))

    @cached_property
    def whitener(self) -> Array:
        """Makes the scaled columns orthonormal, less any that the rows set aside took with them."""
        if self.known_leverage is not None:
            return np.eye(len(self.basis))
        blocks = (self.times_scale(self.columns(rows), rows) for rows in self.runs())
        sizes, directions = np.linalg.eigh(sum(block @ block.T for block in blocks))
        kept = sizes > SINGULAR * sizes[-1]
        return directions[:, kept] / np.sqrt(sizes[kept])

    def orthonormal(self, rows: Rows) -> Array:
        if self.known_leverage is not None:
            return self.basis[:, rows]
        return self.times_scale(self.whitener.T @ self.columns(rows), rows)

    def regress(self, scaled: Array) -> Array:
        """The coefficients of one vector, or of each row of a matrix, that carries the scale already."""
        twice = self.times_scale(scaled)
        products = np.concatenate([twice @ self.basis.T, twice @ self.added.T], axis=-1)
        return products @ self.whitener @ self.whitener.T

    def predict(self, coefficients: Array) -> Array:
        """For every row, set aside or not, and without the scale."""
        rank = len(self.basis)
        predicted = coefficients[..., :rank] @ self.basis
        if len(self.added):
            predicted += coefficients[..., rank:] @ self.added
        return predicted

    def unexplained(self, columns: Array) -> Array:
        """What is left of new columns, with the scale, once this trial's columns are taken out."""
        return self.times_scale(columns - self.predict(self.regress(self.times_scale(columns))))

    @cached_property
    def coefficients(self) -> Array:
        return self.regress(self.times_scale(self.response))

    @cached_property
    def errors(self) -> Array:
        """Of every row, set aside or not, and without the scale."""
        if self.known_leverage is not None:
            return self.response
        return self.response - self.predict(self.coefficients)

    @cached_property
    def residuals(self) -> Array:
        return self.times_scale(self.errors)

    @cached_property
    def reach(self) -> Array:
        """The variance of each row's prediction over σ². For a row in the fit, scale² times it is leverage."""
        if self.known_leverage is not None:
            return self.known_leverage
        blocks = (self.whitener.T @ self.columns(rows) for rows in self.runs())
        return np.concatenate([np.einsum("ij,ij->j", block, block) for block in blocks])

    @cached_property
    def leverage(self) -> Array:
        return self.times_scale(self.times_scale(self.reach))

    @cached_property
    def judged(self) -> NDArray[np.bool_]:
        """The rows that are in the fit and have a residual."""
        free = self.leverage < 1 - ALONE
        return free if self.scale is None else free & (self.scale > 0)

    @cached_property
    def n(self) -> int:
        return len(self.response) if self.scale is None else int(np.count_nonzero(self.scale))

    @property
    def df(self) -> int:
        return self.n - self.whitener.shape[1]

    @cached_property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def exact(self) -> bool:
        return self.df < 1 or self.rss <= self.noise**2

    @property
    def sigma(self) -> float:
        return math.sqrt(max(self.rss, self.noise**2) / max(self.df, 1))

    @cached_property
    def standardized(self) -> Array:
        """A row set aside has its standardized error of prediction, and a row of leverage 1 has zero."""
        room = np.where(self.judged, 1 - self.leverage, np.inf)
        values = self.residuals / np.sqrt(room)
        if self.scale is not None:
            aside = np.flatnonzero(self.scale == 0)
            values[aside] = self.errors[aside] / np.sqrt(1 + self.reach[aside])
        return values / self.sigma
