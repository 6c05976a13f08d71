"""Durbin and Watson's test against positive autocorrelation, as in `lmtest::dwtest`."""

import math

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions
from regress.diagnosis.finding import NamedTest
from regress.inference.fit import Fit

EXACT_BELOW = 100  # rows
RUN = 4_096


def durbin_watson(fit: Fit, order: Positions) -> NamedTest | None:
    """It has no p-value where some rows have no place in the order, or effects are absorbed."""
    series = fit.estimates.weighted_residuals[order]
    if len(series) < 3 or fit.estimates.df_residual < 2 or not series.any():
        return None
    steps = np.diff(series)
    statistic, p = float(steps @ steps / (series @ series)), math.nan
    if len(order) == fit.design.n and not fit.estimates.absorbed:
        columns = fit.estimates.orthonormal().T
        p = (
            _exact(columns[:, order], statistic)
            if len(order) < EXACT_BELOW
            else _normal(columns, order, statistic)
        )
    asks = "Are neighbouring residuals alike? Near 2 they are not; near 0 they are."
    return NamedTest("Durbin–Watson", "DW", statistic, (), p, asks)


def _exact(columns: Array, statistic: float) -> float:
    """P(Σ (λᵢ − d) zᵢ² < 0), by Imhof's (1961) integral. On a log scale the trapezoid rule suits it."""
    complement = np.linalg.qr(columns.T, mode="complete")[0][:, len(columns) :]
    weights = np.linalg.svd(np.diff(complement, axis=0), compute_uv=False) ** 2 - statistic
    step = 0.05
    scaled = np.exp(np.arange(-36, 40, step))[:, None] * weights
    heights = np.sin(np.arctan(scaled).sum(axis=1) / 2) * np.exp(-np.log1p(scaled**2).sum(axis=1) / 4)
    return float(np.clip(0.5 - heights.sum() * step / math.pi, 0, 1))


def _normal(columns: Array, order: Positions, statistic: float) -> float:
    """From the statistic's exact mean and variance. A is the matrix of the sum of squared steps."""
    rank, n = columns.shape
    in_file_order = bool((order[1:] > order[:-1]).all())
    first, second = np.zeros((rank, rank)), 0.0  # Q'AQ, and the trace of Q'A²Q
    for start in range(0, n - 1, RUN):
        rows = slice(start, start + RUN + 2)
        steps = np.diff(columns[:, rows] if in_file_order else columns.take(order[rows], axis=1))
        turns = np.diff(steps)
        first += steps[:, :RUN] @ steps[:, :RUN].T
        second += np.vdot(turns, turns)
    second += ((columns[:, order[[0, -1]]] - columns[:, order[[1, -2]]]) ** 2).sum()
    df, trace = n - rank, 2 * (n - 1) - np.trace(first)
    squares = 2 * (3 * n - 4) - 2 * second + (first**2).sum()
    variance = 2 / (df * (df + 2)) * (squares - trace**2 / df)
    return float(special.ndtr((statistic - trace / df) / math.sqrt(variance)))
