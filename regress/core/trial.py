"""A what-if fit: the user's model with rows set aside, columns added or rows reweighted.

Every trial shares the fit's orthonormal columns and regresses its residuals on them, so offsets and
ill-conditioning have been dealt with before it starts, and its coefficients are *changes* to the fit.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions, block_rows, cross_products
from regress.core.checkpoints import checkpoint
from regress.core.downdate import LOST, Remainder

Rows = Positions | slice

NO_ROWS: Positions = np.empty(0, dtype=np.intp)
NEGLIGIBLE = 1e-3  # a relative change in leverage


@dataclass(frozen=True, eq=False)
class Trial:
    basis: Array  # rank × n
    response: Array
    added: Array  # further columns, one in each row
    rounding: float  # a residual vector no longer than this is rounding error
    scale: Array | None = None  # multiplies each row; zero sets it aside
    # The leverage on all rows. It is given only while the columns are orthonormal on all rows and `response`
    # is their residual, which allows the shortcuts for a fit without some rows.
    whole_leverage: Array | None = None

    def extended(self, columns: Array) -> "Trial":
        """With these further columns. Only for a trial that has all rows, unscaled."""
        assert self.solved and self.whole_leverage is not None
        lengths = self.lengths(columns)
        (new,), _ = orthonormalize(self.unexplained(columns)[None], lengths[None])
        new = new[new.any(axis=1)]
        # Columns that lie nearly within the model have lost digits, which a second pass restores.
        if np.linalg.svd(new @ columns.T / lengths, compute_uv=False).min(initial=1) < 1e-3:
            (new,), _ = orthonormalize(self.unexplained(new)[None], np.ones((1, len(new))))
        return replace(
            self,
            added=np.vstack([self.added, new]),
            response=self.response - (new @ self.response) @ new,
            whole_leverage=self.whole_leverage + np.einsum("ij,ij->j", new, new),
        )

    def scaled(self, factors: Array) -> "Trial":
        return replace(self, scale=self.times_scale(factors), whole_leverage=None)

    def without(self, rows: Positions) -> "Trial":
        if not len(rows):
            return self
        factors = np.ones(len(self.response))
        factors[rows] = 0
        return replace(self, scale=self.times_scale(factors))

    @property
    def solved(self) -> bool:
        return self.whole_leverage is not None and self.scale is None

    @cached_property
    def aside(self) -> Positions:
        return NO_ROWS if self.scale is None else np.flatnonzero(self.scale == 0)

    def lengths(self, columns: Array) -> Array:
        scaled = self.times_scale(columns)
        return np.maximum(np.sqrt(np.einsum("ij,ij->i", scaled, scaled)), 1e-300)

    def on(self, rows: Rows) -> "Trial":
        """Refitted to these rows alone."""
        if isinstance(rows, slice):
            return self
        scale = None if self.scale is None else self.scale[rows]
        return Trial(self.basis[:, rows], self.response[rows], self.added[:, rows], self.rounding, scale)

    def times_scale(self, values: Array, rows: Rows = slice(None)) -> Array:
        return values if self.scale is None else values * self.scale[rows]

    def columns(self, rows: Rows) -> Array:
        checkpoint()
        basis = self.basis[:, rows] if isinstance(rows, slice) else self.basis.take(rows, axis=1)
        return np.vstack([basis, self.added[:, rows]]) if len(self.added) else basis

    def runs(self) -> Iterator[slice]:
        """Stretches of rows that fit in cache."""
        step = block_rows(len(self.basis) + len(self.added))
        return (slice(start, start + step) for start in range(0, len(self.response), step))

    @cached_property
    def remainder(self) -> Remainder:
        def products() -> Array:
            blocks = (self.times_scale(self.columns(rows), rows) for rows in self.runs())
            return np.asarray(sum(map(cross_products, blocks)))

        if self.whole_leverage is None:
            return Remainder.of(products())
        return Remainder.without(self.columns(self.aside), products)

    def orthonormal(self, rows: Rows) -> Array:
        columns = self.columns(rows)
        return columns if self.solved else self.times_scale(self.remainder.whitener.T @ columns, rows)

    def regress(self, scaled: Array) -> Array:
        """The coefficients of one vector, or of each row of a matrix, that carries the scale already."""
        twice = self.times_scale(scaled)
        products = np.concatenate([twice @ self.basis.T, twice @ self.added.T], axis=-1)
        return self.remainder.solve(products)

    def predict(self, coefficients: Array) -> Array:
        """For every row, set aside or not, and without the scale."""
        rank = len(self.basis)
        predicted = coefficients[..., :rank] @ self.basis
        if len(self.added):
            predicted += coefficients[..., rank:] @ self.added
        return predicted

    def unexplained(self, columns: Array) -> Array:
        """What is left of new columns, with the scale, once this trial's columns are taken out."""
        left = self.predict(self.regress(self.times_scale(columns)))
        np.subtract(columns, left, out=left)
        return left if self.scale is None else np.multiply(left, self.scale, out=left)

    @cached_property
    def coefficients(self) -> Array:
        if self.remainder.subtracted:  # Q'e = 0, so the other rows' products are minus those set aside
            return -self.remainder.solve(self.columns(self.aside) @ self.response[self.aside])
        return self.regress(self.times_scale(self.response))

    @cached_property
    def errors(self) -> Array:
        """Of every row, set aside or not, and without the scale."""
        return self.response if self.solved else self.response - self.predict(self.coefficients)

    @cached_property
    def residuals(self) -> Array:
        return self.times_scale(self.errors)

    @cached_property
    def prediction_variance(self) -> Array:
        """The variance of each row's prediction over σ². Times scale², it is the leverage."""
        sizes, directions = self.remainder.shares, self.remainder.directions
        start, transform = np.zeros(len(self.response)), self.remainder.whitener
        if self.whole_leverage is not None and self.remainder.subtracted:
            # The leverage changes only along the few directions in which the rows set aside had a part.
            changed = sizes < 1 - NEGLIGIBLE
            start, transform = self.whole_leverage, directions[:, changed] * np.sqrt(1 / sizes[changed] - 1)
        if not transform.size:
            return start
        blocks = (transform.T @ self.columns(rows) for rows in self.runs())
        return start + np.concatenate([np.einsum("ij,ij->j", block, block) for block in blocks])

    def prediction_variance_of(self, rows: Positions) -> Array:
        return np.square(self.remainder.whitener.T @ self.columns(rows)).sum(axis=0)

    def explained(self, columns: Array, rows: Positions) -> Array:
        """A'HA, for the hat matrix H and columns A that are zero outside these rows."""
        effects = columns @ self.orthonormal(rows).T
        return effects @ effects.T

    def estimable(self, rows: Positions) -> NDArray[np.bool_]:
        """Whether the rows in the fit can predict each of these."""
        if not self.remainder.lost.size:
            return np.ones(len(rows), dtype=bool)
        return self.remainder.estimable(self.columns(rows).T)

    def needed(self, rows: Positions) -> Positions:
        """Places in `rows`, which are set aside: the last that would bring back each lost coefficient."""
        if not self.remainder.lost.size:
            return NO_ROWS
        needed = np.abs(self.remainder.lost.T @ self.columns(rows)) > 1e-4
        return len(rows) - 1 - needed[needed.any(axis=1), ::-1].argmax(axis=1)

    @cached_property
    def leverage(self) -> Array:
        return self.times_scale(self.times_scale(self.prediction_variance))

    @cached_property
    def judged(self) -> NDArray[np.bool_]:
        """The rows that are in the fit and have a residual."""
        free = self.leverage < 1 - LOST
        return free if self.scale is None else free & (self.scale > 0)

    @cached_property
    def n(self) -> int:
        return len(self.response) - len(self.aside)

    @property
    def rank(self) -> int:
        return self.remainder.rank

    @property
    def df(self) -> int:
        return self.n - self.rank

    @cached_property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def exact(self) -> bool:
        return self.df < 1 or self.rss <= self.rounding**2

    @property
    def sigma(self) -> float:
        return math.sqrt(max(self.rss, self.rounding**2) / max(self.df, 1))

    @cached_property
    def residual_sds(self) -> Array:
        """√(1 − h), and infinite for a row that is not judged."""
        return np.sqrt(np.where(self.judged, 1 - self.leverage, np.inf))

    @cached_property
    def standardized(self) -> Array:
        """A row set aside has its standardized error of prediction, and a row of leverage 1 has zero."""
        values = self.residuals / self.residual_sds
        values[self.aside] = self.errors[self.aside] / np.sqrt(1 + self.prediction_variance[self.aside])
        return values / self.sigma


def orthonormalize(left: Array, lengths: Array) -> tuple[Array, Array]:
    """For a stack of sets of unexplained columns: each set made orthonormal, and how many it has.

    `lengths` are those of the whole columns. One that the model holds already comes back as zeros.
    """
    products = left @ left.transpose(0, 2, 1) / lengths[:, :, None] / lengths[:, None, :]
    sizes, rotations = np.linalg.eigh(products)
    new = sizes > 1e-11
    whiteners = rotations / np.sqrt(np.where(new, sizes, np.inf))[:, None, :] / lengths[:, :, None]
    return whiteners.transpose(0, 2, 1) @ left, new.sum(axis=1)
