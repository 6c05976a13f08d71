"""One coefficient and its standard error without any set of rows, from the full fit's orthonormal columns."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from regress.core.blocks import Array, Positions, cross_products
from regress.core.covariance import default_lags
from regress.core.downdate import LOST, Remainder
from regress.inference.fit import Fit

FRESH_LEVERAGE_WORK = 2e7  # past this, leverage matters too little to be worth computing again


@dataclass(frozen=True)
class Reduced:
    """The fit without `removed`. The arrays cover every row, with zeros for those."""

    removed: Positions
    estimate: float
    variance: float
    critical_t: float
    residuals: Array
    shares: Array  # of each row's response in the estimate
    leverage: Array
    remainder: Remainder
    df_residual: int
    # A sandwich variance is u'Ku, for the scores u = shares × residuals. These are Ku and K's diagonal.
    kernel_scores: Array
    kernel_diagonal: Array | float


class Downdating:
    def __init__(self, fit: Fit, position: int) -> None:
        self._fit, self._columns = fit, fit.solution.orthonormal().T
        self._loading, self._estimate = fit.parameters.basis[position], fit.parameters.estimates[position]
        spec, design = fit.spec, fit.design
        self._clusters = None if spec.cluster is None else pd.factorize(design.column(spec.cluster))[0]
        self._order = design.row_order(spec.order) if spec.errors == "HAC" and spec.order else None
        self._exact_leverage = spec.errors in ("HC2", "HC3") and self._columns.size < 1e6
        self._exact_leverage |= self._columns.size * len(self._columns) < FRESH_LEVERAGE_WORK

    def without(self, removed: Positions) -> Reduced | None:
        """None where the rows that are left cannot estimate the coefficient or its error."""
        solution, gone = self._fit.solution, self._columns[:, removed]
        remainder = Remainder.without(gone, lambda: cross_products(np.delete(self._columns, removed, axis=1)))
        df = self._fit.design.n - len(removed) - remainder.rank
        if df < 1 or not remainder.estimable(self._loading):
            return None
        move = remainder.solve(gone @ solution.residuals[removed])
        residuals, shares = np.stack([move, remainder.solve(self._loading)]) @ self._columns
        residuals += solution.residuals
        residuals[removed] = shares[removed] = 0
        leverage = solution.leverage
        if self._exact_leverage:
            leverage = np.square(remainder.whitener.T @ self._columns).sum(axis=0)
        if self._fit.uncertainty.robust:
            scores = shares * residuals
            kernel_scores, kernel_diagonal, test_df = self._sandwich(scores, removed, leverage, df)
            variance = float(scores @ kernel_scores)
        else:
            kernel_scores, kernel_diagonal, test_df = residuals, 0.0, df
            variance = float(residuals @ residuals) / df * float(shares @ shares)
        if test_df < 1:
            return None
        critical = float(stdtrit(test_df, (1 + self._fit.spec.confidence) / 2))
        estimate = float(self._estimate - self._loading @ move)
        return Reduced(
            removed,
            estimate,
            max(variance, 0),
            critical,
            residuals,
            shares,
            leverage,
            remainder,
            df,
            kernel_scores,
            kernel_diagonal,
        )

    def estimate_changes(self, fit: Reduced) -> Array:
        """What removing each further row would add to the estimate. NaN for a row that cannot go."""
        return -fit.shares * fit.residuals / self._one_minus_leverage(fit)

    def error_changes(self, fit: Reduced) -> Array:
        """Likewise for the standard error: exact for classical errors, and to first order for the rest."""
        one_minus_h, residuals, shares = self._one_minus_leverage(fit), fit.residuals, fit.shares
        if self._fit.uncertainty.robust:
            scores = shares * residuals
            # Its own score goes, and every other row's residual and share move with the fit.
            gradients = (
                self._columns @ np.stack([fit.kernel_scores * shares, fit.kernel_scores * residuals]).T
            )
            by_residuals, by_shares = fit.remainder.solve(gradients.T) @ self._columns
            own = scores * fit.kernel_scores
            others = (residuals * by_residuals + shares * by_shares - 2 * fit.leverage * own) / one_minus_h
            variances = fit.variance + 2 * (others - own) + fit.kernel_diagonal * scores**2
        else:
            rss = residuals @ residuals - residuals**2 / one_minus_h
            variances = rss / max(fit.df_residual - 1, 1) * (shares @ shares + shares**2 / one_minus_h)
        return np.sqrt(np.maximum(variances, 0)) - math.sqrt(fit.variance)

    def _one_minus_leverage(self, fit: Reduced) -> Array:
        one_minus_h = 1 - fit.leverage
        one_minus_h[one_minus_h < LOST] = one_minus_h[fit.removed] = np.nan
        return one_minus_h

    def _sandwich(
        self, scores: Array, removed: Positions, leverage: Array, df: int
    ) -> tuple[Array, Array | float, int]:
        """Ku, K's diagonal and the test's degrees of freedom, by the conventions of core.covariance."""
        spec, n = self._fit.spec, len(scores) - len(removed)
        if self._clusters is not None:
            sizes = np.bincount(self._clusters)
            groups = int(np.count_nonzero(sizes - np.bincount(self._clusters[removed], minlength=len(sizes))))
            factor = groups / max(groups - 1, 1) * (n - 1) / df
            totals: Array = np.asarray(np.bincount(self._clusters, scores), dtype=float)
            return factor * totals[self._clusters], factor, groups - 1
        if self._order is not None:
            present = np.ones(len(scores), dtype=bool)
            present[removed] = False
            order, kernel_scores = self._order[present[self._order]], np.zeros(len(scores))
            kernel_scores[order] = _bartlett(
                scores[order], default_lags(n) if spec.lags is None else spec.lags
            )
            return kernel_scores, 1.0, df
        weight: Array | float = n / df if spec.errors == "HC1" else 1.0
        if spec.errors in ("HC2", "HC3"):
            weight = np.maximum(1 - leverage, LOST) ** (-1 if spec.errors == "HC2" else -2)
        return weight * scores, weight, df


def _bartlett(values: Array, lags: int) -> Array:
    """Each value plus its neighbours under triangular weights, which are two moving sums in a row."""
    window = lags + 1
    running = np.cumsum(np.pad(values, (window, lags)))
    running = np.cumsum(np.pad(running[window:] - running[:-window], (1, 0)))
    return (running[window:] - running[:-window]) / window
