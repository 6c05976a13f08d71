"""Which rows lie inside a box or a lasso."""

import numpy as np

from regress.core.blocks import Array, Positions


def rows_inside(outline: Array, x: Array, y: Array) -> Positions:
    """`outline` holds (x, y) corners: two opposite ones of a box, or all of a polygon's."""
    (left, bottom), (right, top) = outline.min(axis=0), outline.max(axis=0)
    boxed = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    if len(outline) == 2:
        return boxed
    # Even-odd rule. With the rows sorted by height, each edge meets only the slab that it spans.
    boxed = boxed[np.argsort(y[boxed])]
    x, y = x[boxed], y[boxed]
    inside = np.zeros(len(boxed), dtype=bool)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y0 != y1:
            slab = slice(*np.searchsorted(y, sorted((y0, y1))))
            inside[slab] ^= x[slab] < x0 + (y[slab] - y0) * ((x1 - x0) / (y1 - y0))
    return np.sort(boxed[inside])
