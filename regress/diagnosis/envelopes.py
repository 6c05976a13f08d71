"""Bands that sound data stays wholly inside 95% of the time, simulated on the fit's own design.

In the normal model the residuals point in a uniformly random direction of the residual space, whatever
the coefficients, σ and the fitted values are. So simulating that direction is exact. On many rows the
curves themselves are simulated instead, from their large-sample law on the same design.
"""

import math
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from regress.core.blocks import Array
from regress.diagnosis.smoother import Curve, Smoother
from regress.inference.estimators import Generalized, RobustEstimates
from regress.inference.fit import Fit

COVERAGE = 0.95
SIMULATIONS = 999
FEWEST_DF = 3  # with fewer, the residuals have hardly any freedom of shape
MANY_ROWS = 1_000
MANY_ROWS_WITH_EFFECTS = 5_000  # however few rows each absorbed level has
ROWS_PER_COLUMN = 10
QQ_RANKS = 300
# The mean and the variance of √|z|, and its covariance with z².
ROOT_MEAN = 2**0.25 * math.gamma(0.75) / math.sqrt(math.pi)
ROOT_VARIANCE = math.sqrt(2 / math.pi) - ROOT_MEAN**2
ROOT_WITH_SQUARE = ROOT_MEAN / 2


def sound_residuals(fit: Fit, count: int, seed: int = 0) -> Array:
    """count × n: what the plotted residuals could have been if the model held. Each has the same RSS."""
    estimates, noise = fit.estimates, np.random.default_rng(seed).standard_normal((count, fit.design.n))
    if isinstance(estimates, Generalized):  # quantile residuals have their own scale
        kept = math.sqrt(1 - estimates.shrinkage)
        return kept * noise + (1 - kept) * estimates.unexplained(noise.copy())
    noise = estimates.unexplained(noise)
    noise[:, estimates.leverage == 1] = 0
    noise *= np.sqrt(estimates.variance * estimates.df_residual / np.einsum("ij,ij->i", noise, noise))[
        :, None
    ]
    return noise


def standardized(fit: Fit, residuals: Array) -> Array:
    """Sound residuals as standardized ones: NaN at leverage 1."""
    estimates = fit.estimates
    variances = estimates.variance * estimates.one_minus_leverage()
    if isinstance(estimates, Generalized):
        variances = (1 - estimates.shrinkage * estimates.leverage) * (variances > 0)
    return residuals / np.sqrt(np.where(variances > 0, variances, np.nan))


def normal_quantiles(ranks: Array, n: int) -> Array:
    """Where R's `qqnorm` puts these ranks, counted from 0."""
    offset = 3 / 8 if n <= 10 else 1 / 2
    return ndtri((ranks + 1 - offset) / (n + 1 - 2 * offset))


def simultaneous(curves: Array) -> tuple[Array, Array]:
    """The band that holds a new curve whole, with probability COVERAGE.

    Each side has its own scale, since order statistics are skewed.
    """
    centre = curves.mean(axis=0)
    above = curves - centre
    below = np.maximum(-above, 0)
    np.maximum(above, 0, out=above)
    floor = max(1e-9 * above.max(), np.finfo(float).tiny)
    up, down = (np.sqrt(np.einsum("ij,ij->j", side, side)) + floor for side in (above, below))
    worst = np.maximum((above / up).max(axis=1), (below / down).max(axis=1))
    width = np.sort(worst)[math.ceil(COVERAGE * (len(curves) + 1)) - 1]
    # The simulated curves helped to set the scales and a new curve did not, so widen the band for that.
    width /= math.sqrt(max(1 - width**2, 0.5))
    return centre - width * down - floor, centre + width * up + floor


class Envelopes:
    """The diagnostic curves of one fit. They share one set of simulations; `banded=False` makes none."""

    def __init__(self, fit: Fit, banded: bool = True, seed: int = 0) -> None:
        self._fit, self._seed = fit, seed
        self._banded = banded and not fit.estimates.exact and fit.estimates.df_residual >= FEWEST_DF
        self._many_rows = fit.design.n > max(MANY_ROWS, ROWS_PER_COLUMN * fit.estimates.rank)
        self._shared = 1.0  # how much the absorbed effects inflate the variance of a mean size of residuals
        if absorbed := fit.estimates.absorbed:
            self._many_rows &= fit.design.n > min(ROWS_PER_COLUMN * absorbed.rank, MANY_ROWS_WITH_EFFECTS)
            self._shared = absorbed.size_inflation
        self._known_scale = isinstance(fit.estimates, Generalized)  # no σ̂ is divided out of the residuals
        self._shrinkage = fit.estimates.shrinkage if isinstance(fit.estimates, Generalized) else 1.0
        self._defined = _rows_where(fit.estimates.leverage < 1)

    def _tamed(self, values: Array, usual: float) -> Array:
        """The rows that a robust fit sets aside do not bend its trends."""
        if isinstance(estimates := self._fit.estimates, RobustEstimates):
            values = values.copy()
            values[estimates.set_aside] = usual
        return values

    def residual_trend(self, x: Array | None = None, groups: bool = False) -> Curve:
        """The smoother of the plotted residuals against x, or against the fitted values."""
        rows = slice(None) if x is None else _rows_where(np.isfinite(x))
        smoother = self._along_fitted if x is None else Smoother(x[rows], groups)
        trend = smoother(self._tamed(self._fit.estimates.plotted_residuals, 0)[rows])
        if not (self._banded and len(trend)):
            return Curve(smoother.grid, trend)
        if not self._many_rows:
            return Curve(smoother.grid, trend, *simultaneous(smoother(self._sound[:, rows])))
        totals = self._totals_along_fitted if x is None else self._orthonormal_totals(smoother, rows)
        curves = self._gaussian_curves(smoother, totals) * (
            1 if self._known_scale else self._fit.statistics.sigma
        )
        return Curve(smoother.grid, trend, *simultaneous(curves))

    def spread_trend(self) -> Curve:
        """The smoother of √|standardized residual| against the fitted values."""
        rows = self._defined
        smoother = self._along_fitted if isinstance(rows, slice) else Smoother(self.fitted[rows])
        trend = smoother(self._tamed(np.sqrt(np.abs(self._fit.influence.std_residual)), ROOT_MEAN)[rows])
        if not (self._banded and len(trend)):
            return Curve(smoother.grid, trend)
        if self._many_rows:
            # Standardizing by σ̂ removes the part of each row's √|z| that is correlated with the RSS.
            shared = (
                ROOT_WITH_SQUARE / math.sqrt(2 * self._fit.design.n * ROOT_VARIANCE) * (not self._known_scale)
            )
            noise = self._gaussian_curves(smoother, shared * smoother.counts[:, None])
            curves = ROOT_MEAN + math.sqrt(ROOT_VARIANCE * self._shared) * noise
        else:
            curves = smoother(np.sqrt(np.abs(self._sound_standardized)))
        return Curve(smoother.grid, trend, *simultaneous(curves))

    def quantile_band(self) -> Curve:
        """For the sorted standardized residuals, against normal quantiles. The line is the diagonal."""
        n = int(np.count_nonzero(self._fit.estimates.leverage < 1))
        ranks = spread_ranks(n, QQ_RANKS) if self._many_rows else np.arange(n)
        x = normal_quantiles(ranks.astype(float), n)
        if not self._banded:
            return Curve(x, x)
        if self._many_rows:
            return Curve(x, x, *simultaneous(self._order_statistics(ranks, n)))
        return Curve(x, x, *simultaneous(np.sort(self._sound_standardized, axis=1)))

    @cached_property
    def fitted(self) -> Array:
        """The fitted η, less the rounding noise that would fill the axis of a model with no slope."""
        fitted, response = self._fit.estimates.linear, self._fit.design.response
        noise = 1e-14 * max(response.max(), -response.min())
        constant = np.ptp(fitted) <= noise
        return np.full(len(fitted), fitted[0] if abs(fitted[0]) > noise else 0.0) if constant else fitted

    @cached_property
    def _along_fitted(self) -> Smoother:
        return Smoother(self.fitted)

    @cached_property
    def _totals_along_fitted(self) -> Array:
        return self._orthonormal_totals(self._along_fitted, slice(None))

    @cached_property
    def _sound(self) -> Array:
        return sound_residuals(self._fit, SIMULATIONS, self._seed)

    @cached_property
    def _sound_standardized(self) -> Array:
        return standardized(self._fit, self._sound)[:, self._defined]

    def _orthonormal_totals(self, smoother: Smoother, rows: slice | np.ndarray) -> Array:
        """Bins × rank: Q summed by bin."""
        size, estimates = len(smoother.counts), self._fit.estimates
        bins = np.full(self._fit.design.n, size)
        bins[rows] = smoother.bins
        factors = np.full(len(bins), math.sqrt(self._shrinkage))
        totals = estimates.solution.totals_by_group(bins, factors).T[:size]
        removed = np.pad(totals, ((0, size - len(totals)), (0, 0)))  # the last bins may be empty
        if estimates.absorbed is None:
            return removed
        shares, directions = np.linalg.eigh(estimates.absorbed.explained_by_group(bins)[:size, :size])
        return np.hstack([removed, directions * np.sqrt(shares.clip(0))])

    def _gaussian_curves(self, smoother: Smoother, removed: Array) -> Array:
        """Smoothed noise whose bin totals have covariance diag(counts) − removed·removed'."""
        lost = smoother.operator @ removed
        covariance = (smoother.operator * smoother.counts) @ smoother.operator.T - lost @ lost.T
        variances, directions = np.linalg.eigh(covariance)
        noise = np.random.default_rng(self._seed).standard_normal((SIMULATIONS, len(variances)))
        # Where the model fits each group's mean, the variances are only rounding errors.
        floor = 1e-12 * np.max(smoother.operator**2 @ smoother.counts)
        return (noise * np.sqrt(np.maximum(variances, floor))) @ directions.T

    def _order_statistics(self, ranks: np.ndarray, n: int) -> Array:
        """Those ranks of n normal values, from gamma spacings, then centred and scaled as the fit would."""
        random = np.random.default_rng(self._seed)
        spacings = np.diff(ranks, prepend=-1, append=n)
        sums = np.cumsum(random.standard_gamma(spacings, (SIMULATIONS, len(spacings))), axis=1)
        values = ndtri(sums[:, :-1] / sums[:, -1:])
        shares = (spacings[:-1] + spacings[1:]) / (2 * n)
        expected = normal_quantiles(ranks.astype(float), n)
        # The share of a constant that the model absorbs: all of it with an intercept and equal weights.
        absorbed = min(float(np.sum(self._totals_along_fitted.sum(axis=0) ** 2)) / self._fit.design.n, 1)
        unrelated = math.sqrt(absorbed * (1 - absorbed) / n) * random.standard_normal(SIMULATIONS)
        values -= (absorbed * ((values - expected) @ shares) + unrelated)[:, None]
        if self._known_scale:
            return values
        return values / np.sqrt(values**2 @ shares / (expected**2 @ shares))[:, None]


def spread_ranks(n: int, count: int) -> np.ndarray:
    """About `count` of the ranks 0 to n − 1, evenly along a Q-Q plot's axis: in the tails, every one."""
    edge = ndtri(0.5 / n)
    return np.unique((ndtr(np.linspace(edge, -edge, count)) * n).astype(np.intp))


def _rows_where(wanted: np.ndarray) -> slice | np.ndarray:
    """An index that copies nothing in the usual case."""
    return slice(None) if wanted.all() else np.flatnonzero(wanted)
