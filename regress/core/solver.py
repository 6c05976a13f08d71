"""Least squares: coefficients, residuals and leverage from one factorization."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from regress.core import far_rows
from regress.core.blocks import Array, Positions, RowSource, cross_products
from regress.core.factorization import ROUNDING, Factorization, factorize
from regress.core.groups import add_by_group
from regress.core.precise import EPSILON, MOST_SLICES, product_parts, two_sum

if TYPE_CHECKING:
    from regress.core.absorption import Absorption
    from regress.core.sparse_rows import SparseRows

# Up to this many cells extra precision costs no time that anyone would notice, so it is always used.
SMALL_CELLS = 5_000
SMALL_GOAL = 1e-15
LARGE_GOAL = 1e-12
SPARSE_GOAL = 1e-10  # thousands of dummies cancel more than that against the intercept
# The share of y'y left unexplained below which plain residuals would lose three digits to cancellation.
CLOSE_FIT = 1e-6


@dataclass(frozen=True)
class Solution:
    source: RowSource
    factorization: Factorization
    coefficients: Array  # zero for an aliased column
    coefficients_low: Array  # what rounding the coefficients to doubles left over
    effects: Array  # Q'y: the coefficients of the orthonormal columns
    residuals: Array
    column_leverage: Array  # the part of the leverage that is Q's
    rss: float
    exact: bool  # the residuals were only rounding error, and are now zero
    refined: bool  # in extra precision
    column_far: dict[int, float]
    absorbed: "Absorption | None" = None  # effects that were taken out of the source's columns beforehand
    sparse: "SparseRows | None" = None  # the source again, where it is nearly all zeros
    shrinkage: Array | None = None  # of a penalized fit: the diagonal by which Q'Q falls short of I

    @property
    def rank(self) -> int:
        return len(self.effects)

    @property
    def df_residual(self) -> int:
        return self.source.n - self.rank - (self.absorbed.rank if self.absorbed else 0)

    def df_clustered(self, *groupings: Positions) -> int:
        """The residual df of CR1. As in fixest, it does not count effects that are nested in the clusters."""
        return self.source.n - self.rank - (self.absorbed.rank_across(*groupings) if self.absorbed else 0)

    @property
    def leverage(self) -> Array:
        return self._hat[0]

    @property
    def far(self) -> dict[int, float]:
        """1 − h by row, where the leverage is too near 1 to hold it."""
        return self._hat[1]

    @cached_property
    def _hat(self) -> tuple[Array, dict[int, float]]:
        if self.absorbed is None:
            return self.column_leverage, self.column_far
        leverage, far = far_rows.with_absorbed(self.absorbed, self.column_leverage, self.unexplained)
        self.residuals[leverage == 1] = 0  # they were only rounding error
        return leverage, far

    def unexplained(self, columns: Array) -> Array:
        """The residuals of other responses (k × n, times √w) under the same model."""
        left = columns.copy() if self.absorbed is None else self.absorbed.sweep(columns)
        effects = sum(left[:, rows] @ block.T for rows, block in self.orthonormal_blocks())
        for rows, block in self.orthonormal_blocks():
            left[:, rows] -= effects @ block
        return left

    @property
    def whitener(self) -> Array:
        return self.factorization.whitener

    def one_minus_leverage(self, rows: slice = slice(None)) -> Array:
        """To full precision even where h ≈ 1. It is zero only for a row that alone decides a coefficient."""
        values, first = 1 - self.leverage[rows], rows.start or 0
        for row, exact in self.far.items():
            if 0 <= row - first < len(values):
                values[row - first] = exact
        return values

    def whiten(self, columns: Array) -> Array:
        """Any rows of the design (transposed, as in a block) in the orthonormal coordinates."""
        return self.factorization.whiten(columns)

    def orthonormal_blocks(self) -> Iterator[tuple[slice, Array]]:
        """Q, transposed, a block of rows at a time. The caller may change each block."""
        for rows, block in self.source.blocks():
            yield rows, self.whiten(block[:-1])

    def scaled_products(self, factors: Array) -> Array:
        """Q'Q, with each row of Q multiplied by its factor: the meat of a sandwich."""
        if self.sparse and not self.factorization.slices:
            return self.whiten(self.whiten(self.sparse.cross_products(factors)[:-1, :-1]).T)
        products = np.zeros((self.rank, self.rank))
        for rows, block in self.orthonormal_blocks():
            products += cross_products(np.multiply(block, factors[rows], out=block))
        return products

    def effects_of(self, columns: Array) -> Array:
        """Q' times each of these columns (k × n), as rank × k."""
        if self.sparse:
            return self.whiten(self.sparse.totals(columns).T[:-1])
        return self.whiten(np.asarray(sum(b[:-1] @ columns[:, rows].T for rows, b in self.source.blocks())))

    def totals_by_group(self, groups: Positions, factors: Array) -> Array:
        """Rank × groups: the sums of Q's rows, each multiplied by its factor."""
        if self.sparse and not self.factorization.slices:
            return self.sparse.totals_by_group(groups, factors, self.whitener).T
        totals = np.zeros((self.rank, groups.max() + 1))
        for rows, block in self.orthonormal_blocks():
            add_by_group(totals, np.multiply(block, factors[rows], out=block), groups[rows])
        return totals

    def orthonormal(self) -> Array:
        """Q, n × rank: the hat matrix is QQ'."""
        whole = np.empty((self.rank, self.source.n))
        for rows, block in self.orthonormal_blocks():
            whole[:, rows] = block
        return whole.T


def least_squares(matrix: Array, response: Array) -> Solution:
    """Regress `response` on the columns of `matrix`, as they stand."""
    return solve(RowSource.of(np.column_stack([matrix, response])))


def solve(
    source: RowSource,
    magnification: Array | None = None,
    centre: float = 0.0,
    refine: bool = False,
    rounding: Array | None = None,
    sparse: "SparseRows | None" = None,
) -> Solution:
    """`source` holds the columns and then the response, less `centre` times the first column.

    `refine` asks for the coefficients' last digits, as for a caller who will cancel them against each other.
    """
    if magnification is None:
        magnification = np.ones(source.width)
    small = source.n * source.width <= SMALL_CELLS
    held = source.held()
    goal = SPARSE_GOAL if sparse else SMALL_GOAL if small else LARGE_GOAL
    factors = factorize(sparse or held, magnification, goal, rounding)
    effects = factors.effects.copy()
    coefficients, correction = factors.coefficients()
    total = factors.cross_products[-1, -1]
    residuals, leverage = np.empty(source.n), np.empty(source.n)
    refine = refine or small or total - effects @ effects < CLOSE_FIT * total
    missed = None
    if refine:
        missed = _refine(
            held, factors, coefficients, residuals, MOST_SLICES if small else max(factors.slices, 1)
        )
        correction = factors.whitener @ missed
    if sparse and not (refine or factors.slices):
        residuals, leverage = sparse.residuals(coefficients), sparse.leverage(factors.whitener)
    else:
        _each_row(held, factors, coefficients, missed, residuals, leverage)

    far = {}
    if leverage.max(initial=0) > 1 - max(far_rows.NEAR_ONE, factors.resolution):
        far = far_rows.recompute(held, factors, leverage, residuals)
    rss = float(residuals @ residuals)
    sizes = np.sqrt(factors.cross_products.diagonal()) * magnification
    exact = bool(np.sqrt(rss) <= _rounding_in_fit(sizes, coefficients))
    if exact:
        residuals[:], rss = 0, 0.0
    coefficients, low = two_sum(coefficients, correction)
    if centre:
        coefficients[:1], carried = two_sum(coefficients[:1], np.array([centre]))
        low[:1] += carried
        effects[0] += centre / factors.whitener[0, 0]
    refined = refine or factors.slices > 0
    return Solution(
        source,
        factors,
        coefficients + 0.0,
        low,
        effects,
        residuals,
        leverage,
        rss,
        exact,
        refined,
        far,
        sparse=sparse,
    )


def _each_row(
    source: RowSource,
    factors: Factorization,
    coefficients: Array,
    missed: Array | None,
    residuals: Array,
    leverage: Array,
) -> None:
    """Fills in the leverage and the residuals. After `_refine`, it takes Q · `missed` out of those."""

    def fill(rows: slice, block: Array) -> None:
        columns = block[:-1]
        orthonormal = factors.whiten(columns)
        np.einsum("ij,ij->j", orthonormal, orthonormal, out=leverage[rows])
        if missed is not None:
            residuals[rows] -= missed @ orthonormal
        elif factors.slices:  # X·β would lose digits to cancellation, but Q·Q'y does not
            np.subtract(block[-1], factors.effects @ orthonormal, out=residuals[rows])
        else:
            np.subtract(block[-1], coefficients @ columns, out=residuals[rows])

    source.each(fill)


def _rounding_in_fit(sizes: Array, coefficients: Array) -> float:
    """How long a residual vector the rounding of the data alone could leave."""
    # Coefficients get only EPSILON, not ROUNDING: where large ones cancel, more would hide real residuals.
    return float(ROUNDING * sizes[-1] + EPSILON * (sizes[:-1] @ np.abs(coefficients)))


def _refine(
    source: RowSource, factors: Factorization, coefficients: Array, residuals: Array, slices: int
) -> Array:
    """One step of iterative refinement in extra precision: fills in the residuals e and gives Q'e."""
    combination = np.append(-coefficients, 1)[None, :]
    score, score_low = np.zeros((2, source.width - 1, 1))
    for rows, block in source.blocks():
        high, low = two_sum(*product_parts(combination, block, slices))
        residuals[rows] = high[0]
        part, part_low = product_parts(block[:-1], high.T, slices)
        score, carried = two_sum(score, part)
        score_low += carried + part_low + block[:-1] @ low.T
    score, score_low = two_sum(score, score_low)
    return factors.whiten(np.hstack([score, score_low])).sum(axis=1)
