"""The mean on the response's own scale: Duan's (1983) average over the errors, each taken back in turn."""

import numpy as np

from regress.core.blocks import Array, runs
from regress.design.response import Transform

MOST_ERRORS = 200  # more are pooled with their neighbours in size, except the largest
UNPOOLED = 25  # at each end


def smeared(transform: Transform, fitted: Array, spread: Array | float, errors: Array) -> Array:
    """`errors` times a row's `spread` stand for its own. NaN where the mean is infinite, as for 1/y."""
    if transform.log_base and np.ndim(spread) == 0:
        return transform.inverse(fitted) * float(np.mean(transform.log_base ** (spread * errors)))
    errors, n = np.sort(errors), len(errors)
    edges = np.arange(n + 1)
    if n > MOST_ERRORS:
        middle = np.linspace(UNPOOLED, n - UNPOOLED, MOST_ERRORS - 2 * UNPOOLED + 1).astype(np.intp)
        edges = np.concatenate([edges[:UNPOOLED], middle, edges[-UNPOOLED:]])
    counts, means = np.diff(edges), np.empty(len(fitted))
    nodes, spreads = np.add.reduceat(errors, edges[:-1]) / counts, np.broadcast_to(spread, len(fitted))
    for rows in runs(len(fitted)):
        means[rows] = (
            transform.inverse(fitted[rows, None] + spreads[rows, None] * nodes, clamp=True) @ counts / n
        )
    return np.where(np.isfinite(means), means, np.nan)
