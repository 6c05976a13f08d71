"""A tall matrix, met one block of rows at a time.

Tall data is bound by memory traffic, so each pass builds a block that fits in cache, uses it and moves on.
The whole design matrix never has to exist.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

BLOCK_CELLS = 65_536
FEWEST_BLOCK_ROWS = 2_048  # below this, BLAS and the Python loop cost more than the cache saves


@dataclass(frozen=True)
class RowSource:
    """`fill(rows, out)` writes those rows *transposed*: `out[j]` is column j, contiguous."""

    n: int
    width: int
    fill: Callable[[slice, Array], None]

    @classmethod
    def of(cls, matrix: Array) -> "RowSource":
        return cls(len(matrix), matrix.shape[1], lambda rows, out: np.copyto(out, matrix[rows].T))

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        """Each block is overwritten by the next."""
        # An odd multiple of 8 keeps the columns of a block from sharing cache sets.
        step = max(1, min(self.n, max(BLOCK_CELLS // self.width, FEWEST_BLOCK_ROWS) // 16 * 16 + 8))
        buffer = np.empty(self.width * step)
        for start in range(0, self.n, step):
            rows = slice(start, min(start + step, self.n))
            block = buffer[: self.width * (rows.stop - start)].reshape(self.width, -1)
            self.fill(rows, block)
            yield rows, block

    def matrix(self) -> Array:
        """All rows at once, n × width, in column-major order."""
        whole = np.empty((self.width, self.n))
        self.fill(slice(0, self.n), whole)
        return whole.T
