"""Names beside points, placed so that they stay on the plot and off each other."""

from collections.abc import Sequence
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.figures.names import abbreviated
from regress.figures.theme import Trace, plain

LONGEST = 22
# In pixels. Text keeps its size and its distance from its point, whatever size the browser gives the plot.
PUNCTUATION, LETTER, CAPITAL, IDEOGRAPH, LINE = 4.5, 7.2, 10.5, 14.0, 15.0
GAP_ACROSS, STEP_UP = 8.5, 15.5  # as plotly sets text off from a marker of size 12
WIDTHS, HEIGHTS = np.array([220, 1_400]), np.array([150, 700])  # of the smallest and the largest plot
USUAL_WIDTH, USUAL_HEIGHT, MARGIN = 330, 260, 14
# The cost of a layout is counted in points hidden: a name in the margin costs as much as 0.9 of one.
IN_THE_MARGIN, MOST_COVERED, DROPPED = 0.9, 50, 1_000
LAYOUTS_KEPT = 81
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
    names = abbreviated(names, LONGEST)
    halves = np.array([text_width(name) / 2 for name in names])
    across = _ACROSS * (halves[:, None] + GAP_ACROSS)  # from each point to its name's middle, on each side
    up = _UP * STEP_UP
    # Beam search: extend the cheapest layouts by one name at a time, on each side of its point or dropped.
    layouts, costs = np.zeros((1, 0), dtype=int), np.zeros(1)
    for i, half in enumerate(halves):
        middles = x[i] * USUAL_WIDTH + across[i], y[i] * USUAL_HEIGHT + up
        own = np.minimum(_covered(middles, half, other_x, other_y), MOST_COVERED) + _overhang(middles, half)
        own += 1.5 * DROPPED * _covered(middles, half, x, y)  # drop a name rather than hide a named point
        grown = costs[:, None] + np.append(own, DROPPED * (len(names) - i))
        for j in range(i):
            clashes = _meet((x[i] - x[j]) * WIDTHS, across[i] - across[j, :, None], half + halves[j] + 3)
            clashes &= _meet((y[i] - y[j]) * HEIGHTS, up - up[:, None], LINE)
            shown = layouts[:, j] < len(SIDES)
            grown[shown, :-1] += np.where(clashes[layouts[shown, j]], np.inf, 0)
        best = np.argsort(grown, axis=None, kind="stable")[: min(LAYOUTS_KEPT, np.isfinite(grown).sum())]
        earlier, side = np.unravel_index(best, grown.shape)
        layouts, costs = np.column_stack([layouts[earlier], side]), grown[earlier, side]
    chosen = layouts[0].tolist()
    texts = [plain(name) * (side < len(SIDES)) for name, side in zip(names, chosen, strict=True)]
    sides = [list(SIDES)[side % len(SIDES)] for side in chosen]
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


def text_width(text: str) -> float:
    """In pixels, on the generous side."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if east_asian_width(character) in "WF":
        return IDEOGRAPH
    if character.isupper() or character in "mw★":
        return CAPITAL
    return PUNCTUATION if character in " .,:()[]" else LETTER


def _covered(middles: tuple[Array, Array], half: float, x: Array, y: Array) -> Array:
    """How many of these points a name hides, on each side of its own."""
    across, up = abs(x * USUAL_WIDTH - middles[0][:, None]), abs(y * USUAL_HEIGHT - middles[1][:, None])
    return ((across < half + 3) & (up < LINE / 2 + 3)).sum(axis=1)


def _overhang(middles: tuple[Array, Array], half: float) -> Array:
    """The cost of reaching into the margin. Past it, a name would be cut off."""
    across = abs(middles[0] - USUAL_WIDTH / 2) + half - USUAL_WIDTH / 2
    up = abs(middles[1] - USUAL_HEIGHT / 2) - USUAL_HEIGHT / 2
    return np.where(across > MARGIN, np.inf, IN_THE_MARGIN * ((across > 0) | (up > 0)))


def _meet(apart: Array, offsets: Array, reach: float) -> NDArray[np.bool_]:
    """Whether two names come within `reach` on any plot between the smallest and the largest."""
    return (apart.min() + offsets < reach) & (apart.max() + offsets > -reach)
