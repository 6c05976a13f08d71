"""The trend through a scatter: loess of degree 1, on every row.

It is linear in y, so one operator smooths the data and all the simulations behind an envelope. Rows are
first pooled into narrow bins, which makes the cost one pass however many there are.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array

FEWEST_ROWS = 8
GRID_POINTS = 60
MOST_BINS = 400
FINE_CELLS = 65_536


@dataclass(frozen=True)
class Curve:
    """A line, and where there is one, the band that sound data stays inside."""

    x: Array
    y: Array
    low: Array | None = None
    high: Array | None = None


def span_for(n: int) -> float:
    """The share of the rows behind each point of the curve. More rows can afford more detail."""
    return float(np.clip(0.8 * (n / 40) ** -0.2, 0.1, 1))


class Smoother:
    """For these x, which must be finite. `grid` is empty where they are too few or all alike.

    Where x holds `groups`, or takes only a few values, the curve joins their means.
    """

    def __init__(self, x: Array, groups: bool = False) -> None:
        self.bins = np.unique(x, return_inverse=True)[1] if groups else _bins(x)
        self.counts = np.bincount(self.bins).astype(float)
        self.grid, self.operator = np.empty(0), np.empty((0, len(self.counts)))
        if len(x) < FEWEST_ROWS or len(self.counts) < 2:
            return
        origin = x.min()  # keeps the digits of a timestamp
        centres = np.bincount(self.bins, x - origin) / self.counts
        if len(centres) < FEWEST_ROWS or (groups and len(centres) <= MOST_BINS):
            self.grid, self.operator = centres + origin, np.diag(1 / self.counts)
        elif not groups:
            grid = _grid(centres, self.counts)
            self.grid = grid + origin
            self.operator = _local_lines(centres, self.counts, grid, span_for(len(x)))

    def __call__(self, y: Array) -> Array:
        """The curve at `grid`: one for a vector, or one for each row of a matrix."""
        if y.ndim == 1:
            return self.operator @ np.bincount(self.bins, y, len(self.counts))
        return y @ self.operator.T[self.bins]


def smooth(x: Array, y: Array, groups: bool = False) -> Curve:
    """Rows where either is missing are passed over."""
    known = np.isfinite(x) & np.isfinite(y)
    if not known.all():
        x, y = x[known], y[known]
    smoother = Smoother(x, groups)
    return Curve(smoother.grid, smoother(y))


def _bins(x: Array) -> NDArray[np.intp]:
    """Each distinct x where they are few; otherwise bins narrow in both width and share of the rows."""
    if len(x) == 0 or np.ptp(x) <= 1e-13 * abs(x[0]):
        return np.zeros(len(x), dtype=np.intp)
    low, width = x.min(), np.ptp(x)
    if len(x) <= MOST_BINS:
        # Rounding joins fitted values that differ only in their last digits.
        return np.unique(np.round((x - low) / width, 10), return_inverse=True)[1]
    cells = ((x - low) * (FINE_CELLS / width) + 0.5).astype(np.intp)
    counts = np.bincount(cells)
    crowded = counts.max() > len(x) / 50 and np.ptp(x[cells == counts.argmax()]) > 1e-10 * width
    if crowded:  # a far outlier has squeezed the other rows into a few cells
        quantiles = np.sort(x)[:: len(x) * 2 // MOST_BINS]
        edges = np.union1d(quantiles, np.linspace(low, low + width, MOST_BINS // 2))
        cells = np.searchsorted(edges, x, side="right")
        counts = np.bincount(cells)
    used = np.flatnonzero(counts)
    share = (np.cumsum(counts[used]) - counts[used] / 2) / len(x)
    progress = np.floor((share + used / used[-1]) * (MOST_BINS / 2))
    bin_of_cell = np.zeros(len(counts), dtype=np.intp)
    bin_of_cell[used] = np.unique(progress, return_inverse=True)[1]
    return bin_of_cell[cells]


def _grid(centres: Array, counts: Array) -> Array:
    """Half of the points follow the rows and half the axis, so that skewed x gets a smooth curve too.

    Each stands on a bin: in a gap between rows, a local line would only extrapolate.
    """
    share = np.cumsum(counts) - counts / 2
    progress = (share - share[0]) / np.ptp(share) + (centres - centres[0]) / np.ptp(centres)
    places = np.interp(np.linspace(0, 2, GRID_POINTS), progress, np.arange(len(centres)))
    return centres[np.unique(np.round(places).astype(np.intp))]


def _local_lines(centres: Array, counts: Array, grid: Array, span: float) -> Array:
    """Grid × bins: at each point, a line fitted to the nearest `span` of the rows with tricube weights."""
    offsets = centres - grid[:, None]
    distances = np.abs(offsets)
    nearest = np.argsort(distances, axis=1)
    reached = np.cumsum(counts[nearest], axis=1) >= int(span * counts.sum() + 1e-9)
    last = np.maximum(reached.argmax(axis=1), 3)  # ties must not leave a line with one x to stand on
    points = np.arange(len(grid))
    offsets /= distances[points, nearest[points, last]][:, None]
    kernel = np.maximum(1 - np.abs(offsets * offsets * offsets), 0)
    kernel *= kernel * kernel
    total = (kernel @ counts)[:, None]
    mean = ((kernel * offsets) @ counts)[:, None] / total
    offsets -= mean
    spread = ((kernel * offsets * offsets) @ counts)[:, None]
    return kernel * (1 / total - offsets * mean / np.maximum(spread, 1e-12 * total))
