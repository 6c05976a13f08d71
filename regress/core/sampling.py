"""The one way to sample rows. Every k-th row, or the first ones, would follow a cycle or the sort order."""

import numpy as np

from regress.core.blocks import Array, Positions


def sample_positions(rows: int, most: int, key: Array | None = None) -> Positions:
    """A random sample of at most `most` of the rows, in the file's order, and the same on every call.

    With `key`, a number for each row, it holds the same rows however the file is sorted. That costs a sort,
    and holds as far as the keys differ: a fit's residuals make a good key.
    """
    if rows <= most:
        return np.arange(rows)
    ranks = np.random.default_rng(0).choice(rows, most, replace=False)
    return np.sort(ranks if key is None else np.argsort(key)[ranks])


def shuffled(key: Array) -> Positions:
    """All rows in a random order that is the same however the file is sorted. Any stretch is a sample."""
    order = np.argsort(key)
    np.random.default_rng(0).shuffle(order)
    return order
