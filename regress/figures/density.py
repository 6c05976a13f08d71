"""Many rows as shading, with the rows that stand apart kept as points."""

import numpy as np

from regress.core.blocks import Array, Positions
from regress.diagnosis.unusual import largest
from regress.figures.theme import BLUE, CLEAR, Trace, faded

COLUMNS, ROWS = 110, 70
OUTERMOST = 100  # at each end of each axis
MOST_ISOLATED = 1_200
SPARSE_CELL = 3  # a cell with at most this many rows is drawn as points


def density(x: Array, y: Array) -> tuple[Trace, Positions]:
    """The shading, and the rows that it leaves to be drawn one by one. Every row is in one or the other."""
    (across, left, width), (up, bottom, height) = _cells(x, COLUMNS), _cells(y, ROWS)
    cells = up * (COLUMNS + 2) + across
    counts = np.bincount(cells, minlength=(ROWS + 2) * (COLUMNS + 2)).reshape(ROWS + 2, COLUMNS + 2)
    inner = counts[1:-1, 1:-1]
    few = max(k for k in range(SPARSE_CELL + 1) if inner[inner <= k].sum() <= MOST_ISOLATED)
    alone = np.ones(counts.shape, dtype=bool)
    alone[1:-1, 1:-1] = inner <= few
    # The cube root keeps the thin edges of the cloud visible beside its core.
    shade = np.where(inner > few, 1 + 254 * np.cbrt(inner / max(inner.max(), 1)), 0).astype(np.uint8)
    trace = {
        "type": "heatmap",
        "z": shade,
        "x0": left + width / 2,
        "dx": width,
        "y0": bottom + height / 2,
        "dy": height,
        "zmin": 0,
        "zmax": 255,
        "colorscale": [[0, CLEAR], [0.003, faded(BLUE, 0.2)], [1, faded(BLUE, 0.95)]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    return trace, np.flatnonzero(alone.ravel()[cells])


def _cells(values: Array, count: int) -> tuple[Positions, float, float]:
    """Cells 1 to `count` cover all but the outermost rows, so that one wild row cannot blur the rest."""
    low, high = values[largest(-values, OUTERMOST)[-1]], values[largest(values, OUTERMOST)[-1]]
    size = (high - low) / (count - 1) or (np.ptp(values) or abs(low) or 1) / count
    start = low - size / 2
    places = values - start
    places /= size
    places += 1
    return np.clip(places, 0, count + 1, out=places).astype(np.intp), float(start), float(size)
