"""Rows that are nearly all zeros, as those of a category with many levels are.

Products with them cost in proportion to the cells that hold a value, not to the number of columns.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from regress.core.blocks import Array, Positions, RowSource
from regress.core.checkpoints import checkpoint

BLOCK_ROWS = 4_096
THIN = 0.05  # with a smaller share of its cells filled, a matrix multiplies faster as a sparse one


@dataclass(frozen=True, eq=False)
class SparseRows:
    """The same matrix as `dense`, which ends with the response. Arrays have a column for each row."""

    dense: RowSource
    full: Positions  # the columns that have a value in every row; the response is the last of them
    full_values: Array
    places: NDArray[np.int32]  # each row's other cells: their columns, and their values
    values: Array

    @property
    def width(self) -> int:
        return self.dense.width

    @cached_property
    def _others(self) -> sparse.csr_array:
        count, n = self.places.shape
        ends = np.arange(0, n * count + 1, count)
        return sparse.csr_array((self.values.T.ravel(), self.places.T.ravel(), ends), shape=(n, self.width))

    def cross_products(self, factors: Array | None = None) -> Array:
        """X'X, with each row of X multiplied by its factor."""
        full, others = self.full_values, self._others
        if factors is not None:
            full, others = full * factors, sparse.diags_array(factors) @ others
        products, mixed = (others.T @ others).toarray(order="C"), full @ others
        products[self.full] = mixed
        products[:, self.full] = mixed.T
        products[np.ix_(self.full, self.full)] = full @ full.T
        return products

    def transformed_products(self, transform: Array) -> Array:
        """Those of XT and the response. XT is formed first, so that its small columns keep their digits."""
        whole = np.eye(self.width)
        whole[:-1, :-1] = transform
        products, squares = self.measured(whole)
        # Each entry is taken from the later column's own values, which is where the cancellation is.
        products = np.triu(whole.T @ products, 1)
        return products + products.T + np.diag(squares)

    def measured(self, combinations: Array) -> tuple[Array, Array]:
        """X'(XC), and the squared length of each column of XC."""
        products, squares = np.zeros_like(combinations), np.zeros(combinations.shape[1])
        for block in self._blocks():
            columns = block @ combinations
            products += block.T @ columns
            squares += np.einsum("ij,ij->j", columns, columns)
        return products, squares

    def totals(self, weights: Array | sparse.csr_array) -> Array:
        """AX, for any weights A with a column for each row."""
        totals = weights @ self._others
        totals = totals.toarray() if sparse.issparse(totals) else totals
        totals[:, self.full] = weights @ self.full_values.T
        return np.asarray(totals)

    def totals_by_group(self, groups: Positions, factors: Array, whitener: Array) -> Array:
        """Groups × rank: the sums of XT's rows, each multiplied by its factor."""
        totals = self.totals(sparse.csr_array((factors, (groups, np.arange(len(groups))))))[:, :-1]
        is_thin = np.count_nonzero(totals) < THIN * totals.size  # as where each group holds few levels
        return np.asarray((sparse.csr_array(totals) if is_thin else totals) @ whitener)

    def _blocks(self) -> Iterator[sparse.csr_array]:
        placing = sparse.eye_array(self.width, format="csr")[self.full]
        for start in range(0, self.places.shape[1], BLOCK_ROWS):
            checkpoint()
            rows = slice(start, start + BLOCK_ROWS)
            yield self._others[rows] + sparse.csr_array(self.full_values[:, rows].T) @ placing

    def residuals(self, coefficients: Array) -> Array:
        return self.combined(np.append(-coefficients, 1))

    def combined(self, combination: Array) -> Array:
        return combination[self.full] @ self.full_values + self._others @ combination

    def leverage(self, whitener: Array) -> Array:
        """x'TT'x for each row."""
        checkpoint()
        inverse, full, values = whitener @ whitener.T, self.full[:-1], self.full_values[:-1]
        mixed = (self._others[:, :-1] @ np.ascontiguousarray(inverse[:, full])).T
        leverage = np.einsum("ij,ij->j", inverse[np.ix_(full, full)] @ values + 2 * mixed, values)
        for (a, first), (b, second) in itertools.product(
            zip(self.places, self.values, strict=True), repeat=2
        ):
            leverage += first * second * inverse[a, b]
        return leverage
