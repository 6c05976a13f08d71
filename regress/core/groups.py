"""Sums and values by group. Groups are numbered from 0."""

import numpy as np

from regress.core.blocks import Array, Positions

FIRST_LOOK = 2_000  # rows


def add_by_group(totals: Array, scores: Array, groups: Positions) -> None:
    """Adds functions × rows to functions × groups."""
    for total, score in zip(totals, scores, strict=True):
        np.add.at(total, groups, score)


def sums_by_group(scores: Array, groups: Positions) -> Array:
    """Functions × groups, from functions × rows."""
    totals = np.zeros((len(scores), groups.max() + 1))
    add_by_group(totals, scores, groups)
    return totals


def group_sums(codes: Positions, values: Array, weights: Array | None = None) -> Array:
    """Groups × columns, from rows × columns, in one pass over the rows and with no sort."""
    from scipy import sparse  # slow to load

    if weights is None and values.ndim == 2 and not values.flags.c_contiguous:  # SciPy would copy them
        return sums_by_group(values.T, codes).T
    data = np.ones(len(codes), values.dtype) if weights is None else weights.astype(values.dtype, copy=False)
    indicators = sparse.csc_array((data, codes, np.arange(len(codes) + 1)), (codes.max() + 1, len(codes)))
    return np.asarray(indicators @ values, dtype=float)


def group_values(groups: Positions, values: np.ndarray) -> np.ndarray | None:
    """Each group's value; None if the values vary within a group, which the first rows usually show."""
    for rows in (slice(FIRST_LOOK), slice(None)):
        own = np.empty(groups[rows].max() + 1, values.dtype)
        own[groups[rows]] = values[rows]
        if (own[groups[rows]] != values[rows]).any():
            return None
    return own


def is_constant_within(groups: Positions, values: np.ndarray) -> bool:
    return group_values(groups, values) is not None
