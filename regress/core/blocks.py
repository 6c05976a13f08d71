"""A tall matrix, met one block of rows at a time.

Tall data is bound by memory traffic, so each pass builds a block that fits in cache, uses it and moves on.
The whole design matrix never has to exist.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from regress.core.checkpoints import checkpoint
from regress.core.cores import across_cores

Array = NDArray[np.float64]
Positions = NDArray[np.intp]

RUN_ROWS = 16_384
BLOCK_CELLS = 65_536
FILLED_CELLS = 350_000
BATCHES_A_CORE = 6  # at a time
FEWEST_BLOCK_ROWS = 2_032  # below this, BLAS and the Python loop cost more than the cache saves
# OpenBLAS multiplies without repacking, two or three times as fast, up to this many multiplications.
SMALL_PRODUCT = 1_000_000


def runs(n: int) -> list[slice]:
    """Rows in runs so short that a few columns of them, and their temporaries, stay in cache."""
    return [slice(start, start + RUN_ROWS) for start in range(0, n, RUN_ROWS)]


def cross_products(block: Array) -> Array:
    """block · block'."""
    width = len(block)
    if width * block.size > SMALL_PRODUCT:
        return block @ block.T
    # Omit one row so that NumPy calls gemm, not the slower syrk.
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

    def blocks(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[slice, Array]]:
        """Each block is overwritten by the next, and is not the caller's to change."""
        step = block_rows(self.width)
        batches = self._batches(start, self.n if stop is None else stop)
        for first, filled in batches if self.whole is None else [(start, self.whole[:, start:stop])]:
            for offset in range(0, filled.shape[1], step):
                checkpoint()
                block = filled[:, offset : offset + step]
                yield slice(first + offset, first + offset + block.shape[1]), block

    def each(self, work: Callable[[slice, Array], object]) -> None:
        """`work` on every block, in no set order: it writes its own rows of a result."""
        # BLAS shares out the products of wider blocks by itself.
        is_narrow = self.width**2 * FEWEST_BLOCK_ROWS <= SMALL_PRODUCT
        stretch = self._batch_rows * BATCHES_A_CORE if is_narrow else max(self.n, 1)

        def on_stretch(start: int) -> None:
            for rows, block in self.blocks(start, min(start + stretch, self.n)):
                work(rows, block)

        across_cores(on_stretch, range(0, self.n, stretch))

    @property
    def _batch_rows(self) -> int:
        """Several blocks are filled at once, because NumPy's overhead per call dominates on short columns."""
        step = block_rows(self.width)
        return step * (max(FILLED_CELLS // (step * self.width), 1) | 1)

    def _batches(self, start: int, stop: int) -> Iterator[tuple[int, Array]]:
        buffer = np.empty((self.width, min(self._batch_rows, stop - start)))
        for first in range(start, stop, self._batch_rows):
            filled = buffer[:, : stop - first]
            self.fill(slice(first, first + filled.shape[1]), filled)
            yield first, filled

    def held(self) -> "RowSource":
        """For several passes: if all the rows fit in cache, they are filled once and kept."""
        return replace(self, whole=self.matrix().T) if self.n <= self._batch_rows else self

    def matrix(self) -> Array:
        """All rows at once, n × width, in column-major order."""
        whole = np.empty((self.width, self.n))
        self.fill(slice(0, self.n), whole)
        return whole.T
