"""Two ways to solve the singular system S of `absorption`. Right-hand sides and solutions are rows."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from regress.core.blocks import Array
from regress.core.checkpoints import checkpoint
from regress.core.factorization import SMALLEST_PIVOT, triangular_inverse
from regress.errors import RegressError

TOLERANCE = 1e-13  # of conjugate gradients, as a share of the column's length


class DirectSystem:
    """Pivoted Cholesky, which also finds the rank. `totals` is each level's weight."""

    def __init__(self, matrix: Array | sparse.sparray, totals: Array) -> None:
        scales = np.sqrt(np.where(totals > 0, totals, 1))
        scaled = (matrix if isinstance(matrix, np.ndarray) else matrix.toarray()) / scales / scales[:, None]
        self.root = np.zeros((len(totals), 0))  # R, with RR' an inverse of S
        if scaled.diagonal().max(initial=0) > SMALLEST_PIVOT:  # LAPACK takes its first pivot however small
            factor, pivots, rank, _ = lapack.dpstrf(scaled, tol=SMALLEST_PIVOT)
            kept, self.root = pivots[:rank] - 1, np.zeros((len(totals), rank))
            self.root[kept] = triangular_inverse(np.triu(factor[:rank, :rank])) / scales[kept, None]
        self.rank = self.root.shape[1]

    def solve(self, sides: Array, columns: Array) -> Array:
        return sides @ self.root @ self.root.T

    def inverse(self, rank: int) -> Array:
        return self._inverse

    @cached_property
    def _inverse(self) -> Array:
        return self.root @ self.root.T


class IterativeSystem:
    """Conjugate gradients with a diagonal preconditioner, for all right-hand sides at once."""

    def __init__(self, matrix: sparse.sparray, totals: Array) -> None:
        self.matrix = sparse.csr_array(matrix)
        self.matrix.eliminate_zeros()
        diagonal = self.matrix.diagonal()
        self._scales = 1 / np.sqrt(np.where(diagonal > SMALLEST_PIVOT * totals, diagonal, np.inf))
        scaling = sparse.diags_array(self._scales)
        self._scaled = scaling @ self.matrix @ scaling

    def solve(self, sides: Array, columns: Array) -> Array:
        """`sides` are sums over `columns`, so their rounding error goes by those columns' lengths."""
        left = np.ascontiguousarray((sides * self._scales).T)
        solutions, direction, size = np.zeros_like(left), left.copy(), _dots(left, left)
        goal = TOLERANCE**2 * (size + np.einsum("ij,ij->i", columns, columns))
        for _ in range(10 * len(left)):
            checkpoint()
            if not (active := size > goal).any():
                return solutions.T * self._scales
            product = self._scaled @ direction
            step = np.divide(size, _dots(direction, product), out=np.zeros_like(size), where=active)
            solutions += step * direction
            product *= step
            left -= product
            before, size = size, _dots(left, left)
            direction *= np.divide(size, before, out=np.zeros_like(size), where=active)
            direction += left
        raise RegressError("The absorbed effects overlap too much to tell apart. Absorb fewer categories.")

    def inverse(self, rank: int) -> sparse.csr_array:
        """An approximation from the diagonal, scaled so that the leverages add up to the rank."""
        share = rank / max(int(np.count_nonzero(self._scales)), 1)
        return sparse.diags_array(share * self._scales**2, format="csr")


def _dots(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->j", a, b)
