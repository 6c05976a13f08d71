"""The parts of every robust variance, by the conventions of R's sandwich package.

A row's *score* for an estimate is its residual times its weight in that estimate. Scores lie along the last
axis. Each kind of error adds them up in its own way, and the variance is the sum of those sums' squares.
"""

import numpy as np

from regress.core.blocks import Array


def corrected_residuals(
    residuals: Array, one_minus_leverage: Array, power: float, sigma: Array | float
) -> Array:
    """e / (1 − h)^power, as in HC2 (½) and HC3 (1). At leverage 1 that is 0/0, and the row gets σ̂."""
    pooled = np.full(residuals.shape, sigma)
    return np.divide(residuals, one_minus_leverage**power, out=pooled, where=one_minus_leverage > 0)


def cr1_factor(groups: int, n: int, df_residual: int) -> float:
    return groups / max(groups - 1, 1) * (n - 1) / df_residual


def default_lags(n: int) -> int:
    """Newey and West's (1994) rule of thumb."""
    return int(4 * (n / 100) ** (2 / 9))


def window_sums(scores: Array, lags: int) -> Array:
    """The n + lags moving sums of scores in time order, scaled so that their squares add up to Newey–West.

    Two rows l apart share lags + 1 − l windows of length lags + 1, which is Bartlett's weight.
    """
    window = lags + 1
    running = np.cumsum(np.pad(scores, [*[(0, 0)] * (scores.ndim - 1), (window, lags)]), axis=-1)
    return (running[..., window:] - running[..., :-window]) / np.sqrt(window)


def wald_f(departures: Array, covariance: Array, scale: float = 0.0) -> float:
    """d'V⁻¹d / q, for orthonormal combinations of the effects.

    NaN where V is singular against itself or against `scale`, as with fewer clusters than restrictions.
    """
    variances, directions = np.linalg.eigh(covariance)
    if len(variances) == 0 or variances[0] <= 1e-13 * max(variances[-1], scale):
        return np.nan
    return float(np.mean((directions.T @ departures) ** 2 / variances))


def wald_f_from_root(departures: Array, root: Array) -> float:
    """As `wald_f`, for V = RR'."""
    directions, sds, _ = np.linalg.svd(root, full_matrices=False)
    if len(sds) == 0 or sds[-1] <= 1e-14 * sds[0]:
        return np.nan
    return float(np.mean((directions.T @ departures / sds) ** 2))
