"""A tall matrix, met one block of rows at a time.

Tall data is bound by memory traffic, so each pass builds a block that fits in cache, uses it and moves on.
The whole design matrix never has to exist.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Positions = NDArray[np.intp]

BLOCK_CELLS = 65_536
FILLED_CELLS = 350_000
FEWEST_BLOCK_ROWS = 2_032  # below this, BLAS and the Python loop cost more than the cache saves
# OpenBLAS multiplies without repacking, two or three times as fast, up to this many multiplications.
SMALL_PRODUCT = 1_000_000


def sample_positions(rows: int, most: int) -> Positions:
    """The same random rows every time, in order. Every n-th row could fall in step with a cycle."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def cross_products(block: Array) -> Array:
    """block · block'."""
    width = len(block)
    if width * block.size > SMALL_PRODUCT:
        return block @ block.T
    # Short of a row, NumPy sees no symmetry, and so avoids BLAS's symmetric routine, which always repacks.
    products = np.empty((width, width))
    np.matmul(block[:-1], block.T, out=products[:-1])
    products[-1] = products[:, -1]
    products[-1, -1] = block[-1] @ block[-1]
    return products


def block_rows(width: int) -> int:
    wanted = max(min(BLOCK_CELLS // width, SMALL_PRODUCT // width**2), FEWEST_BLOCK_ROWS)
    return wanted // 16 * 16 - 8  # an odd multiple of 8 keeps a block's columns from sharing cache sets


@dataclass(frozen=True)
class RowSource:
    """`fill(rows, out)` writes those rows *transposed*: `out[j]` is column j, contiguous."""

    n: int
    width: int
    fill: Callable[[slice, Array], None]
    whole: Array | None = None  # see `held`

    @classmethod
    def of(cls, matrix: Array) -> "RowSource":
        return cls(len(matrix), matrix.shape[1], lambda rows, out: np.copyto(out, matrix[rows].T))

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        """Each block is overwritten by the next, and is not the caller's to change."""
        step = max(1, min(self.n, block_rows(self.width)))
        for first, filled in self._batches(step) if self.whole is None else [(0, self.whole)]:
            for offset in range(0, filled.shape[1], step):
                block = filled[:, offset : offset + step]
                yield slice(first + offset, first + offset + block.shape[1]), block

    def _batches(self, step: int) -> Iterator[tuple[int, Array]]:
        """Several blocks are filled at once: on short columns, the calls cost as much as the numbers."""
        batch = step * (max(FILLED_CELLS // (step * self.width), 1) | 1)
        buffer = np.empty((self.width, min(batch, self.n)))
        for first in range(0, self.n, batch):
            filled = buffer[:, : self.n - first]
            self.fill(slice(first, first + filled.shape[1]), filled)
            yield first, filled

    def held(self) -> "RowSource":
        """The same rows for several passes: few enough to stay in cache are filled only once."""
        return replace(self, whole=self.matrix().T) if self.n * self.width <= FILLED_CELLS else self

    def matrix(self) -> Array:
        """All rows at once, n × width, in column-major order."""
        whole = np.empty((self.width, self.n))
        self.fill(slice(0, self.n), whole)
        return whole.T
