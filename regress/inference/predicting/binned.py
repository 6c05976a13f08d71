"""Partial residuals of a yes/no or count response. Single rows show only bands, so they are averaged."""

import numpy as np

from regress.core.blocks import Array, Positions
from regress.inference.estimators import Generalized

MOST_BINS = 20
FEWEST_IN_A_BIN = 10


def bins(values: Array, groups: Positions, categorical: bool) -> Positions:
    """Each row's bin: within its group, a level, or a run of rows with neighbouring values."""
    keys = np.zeros(len(values), dtype=np.intp)
    for group in np.unique(groups):
        own = values[groups == group]
        count = int(np.clip(len(own) // FEWEST_IN_A_BIN, 1, MOST_BINS))
        edges = np.unique(own if categorical else np.quantile(own, np.arange(count) / count, method="lower"))
        keys[groups == group] = keys.max() + np.searchsorted(edges, own, "right")
    return np.unique(keys, return_inverse=True)[1]


def moved_by_residuals(estimates: Generalized, linear: Array, rows: Positions, bin_of: Positions) -> Array:
    """The mean at each bin's η, times the ratio by which the bin's rows exceed their fitted values."""
    design, family = estimates.design, estimates.family
    weights = np.ones(len(rows)) if design.weights is None else design.weights[rows]
    observed, expected = (
        np.bincount(bin_of, weights * each[rows]) / np.bincount(bin_of, weights)
        for each in (design.response, estimates.fitted)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        return family.mean(linear + family.link(observed.clip(0, family.ceiling)) - family.link(expected))
