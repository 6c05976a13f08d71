"""Names beside points, placed so that they stay on the plot and off each other."""

from collections.abc import Sequence

import numpy as np

from regress.core.blocks import Array
from regress.figures.theme import Trace, plain

LONGEST = 22
# A character's width and a line's height as shares of a small plot. Larger plots only have more room.
CHARACTER, LINE = 0.019, 0.07
GAP_ACROSS, GAP_UP = 0.02, 0.035
SIDES = {
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top center": (0, 1),
    "bottom center": (0, -1),
    "top right": (1, 1),
    "top left": (-1, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
}
_ACROSS, _UP = np.array(list(SIDES.values())).T


def point_labels(
    names: Sequence[str],
    at: tuple[Array, Array],
    others: tuple[Array, Array],
    ranges: Sequence[Sequence[float]],
) -> Trace:
    """`others` are the points to keep clear of. A name that fits nowhere is dropped; hover still gives it."""
    (x, y), (other_x, other_y) = (
        [(values - low) / (high - low) for values, (low, high) in zip(points, ranges, strict=True)]
        for points in (at, others)
    )
    placed: list[tuple[float, float, float]] = []
    texts, sides = [], []
    for name, point_x, point_y in zip(names, x, y, strict=True):
        half = CHARACTER * min(len(name), LONGEST) / 2
        middle_x, middle_y = point_x + _ACROSS * (half + GAP_ACROSS), point_y + _UP * (LINE / 2 + GAP_UP)
        covered = (abs(other_x - middle_x[:, None]) < half + GAP_ACROSS / 2) & (
            abs(other_y - middle_y[:, None]) < (LINE + GAP_UP) / 2
        )
        outside = (abs(middle_x - 0.5) + half > 0.5) | (abs(middle_y - 0.5) + LINE / 2 > 0.52)
        clashes = np.zeros(len(SIDES), dtype=bool)
        for taken_x, taken_y, taken_half in placed:
            clashes |= (abs(middle_x - taken_x) < half + taken_half) & (abs(middle_y - taken_y) < LINE)
        best = int(np.argmin(np.minimum(covered.sum(axis=1), 50) + 100 * outside + 1000 * clashes))
        texts.append("" if clashes[best] else plain(name, LONGEST))
        sides.append(list(SIDES)[best])
        placed.append((middle_x[best], middle_y[best], half))
    return {
        "type": "scatter",
        "mode": "markers+text",
        "marker": {"size": 12, "opacity": 0},  # plotly sets a text off from its point by the marker's size
        "meta": "labels",
        "x": at[0].tolist(),
        "y": at[1].tolist(),
        "text": texts,
        "textposition": sides,
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
