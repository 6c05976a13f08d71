"""One coefficient and its standard error without any set of rows, from the full fit's orthonormal columns.

Without the rows S the cross-products are M = I − Q_S'Q_S, and the effects move by −M⁻¹Q_S'e_S.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from regress.core.blocks import Array, Positions
from regress.core.covariance import default_lags

if TYPE_CHECKING:
    from regress.inference.fit import Fit

LOST = 1e-9  # a direction with less of its length left than this has gone, as when a level loses its rows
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
    inverse: Array  # M⁻¹
    df_residual: int
    # A sandwich variance is u'Ku, for the scores u = shares × residuals. These are Ku and K's diagonal.
    spread: Array
    own_weight: Array | float


class Downdating:
    def __init__(self, fit: "Fit", position: int) -> None:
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
        lengths, directions = np.linalg.eigh(np.eye(solution.rank) - gone @ gone.T)
        left = lengths > LOST
        df = self._fit.design.n - len(removed) - int(left.sum())
        if df < 1 or np.linalg.norm(self._loading @ directions[:, ~left]) > 1e-6 * np.linalg.norm(
            self._loading
        ):
            return None
        root = directions[:, left] / np.sqrt(lengths[left])
        inverse = root @ root.T
        move = inverse @ (gone @ solution.residuals[removed])
        residuals, shares = np.stack([move, inverse @ self._loading]) @ self._columns
        residuals += solution.residuals
        residuals[removed] = shares[removed] = 0
        leverage = solution.leverage
        if self._exact_leverage:
            leverage = np.square(root.T @ self._columns).sum(axis=0)
        if self._fit.uncertainty.robust:
            scores = shares * residuals
            spread, own_weight, test_df = self._sandwich(scores, removed, leverage, df)
            variance = float(scores @ spread)
        else:
            spread, own_weight, test_df = residuals, 0.0, df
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
            inverse,
            df,
            spread,
            own_weight,
        )

    def estimate_changes(self, fit: Reduced) -> Array:
        """What removing each further row would add to the estimate. NaN for a row that cannot go."""
        return -fit.shares * fit.residuals / self._room(fit)

    def error_changes(self, fit: Reduced) -> Array:
        """Likewise for the standard error: exact for classical errors, and to first order for the rest."""
        room, residuals, shares = self._room(fit), fit.residuals, fit.shares
        if self._fit.uncertainty.robust:
            scores = shares * residuals
            # Its own score goes, and every other row's residual and share move with the fit.
            pulls = self._columns @ np.stack([fit.spread * shares, fit.spread * residuals]).T
            by_residuals, by_shares = (fit.inverse @ pulls).T @ self._columns
            own = scores * fit.spread
            others = (residuals * by_residuals + shares * by_shares - 2 * fit.leverage * own) / room
            variances = fit.variance + 2 * (others - own) + fit.own_weight * scores**2
        else:
            rss = residuals @ residuals - residuals**2 / room
            variances = rss / max(fit.df_residual - 1, 1) * (shares @ shares + shares**2 / room)
        return np.sqrt(np.maximum(variances, 0)) - math.sqrt(fit.variance)

    def _room(self, fit: Reduced) -> Array:
        room = 1 - fit.leverage
        room[room < LOST] = room[fit.removed] = np.nan
        return room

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
            order, spread = self._order[present[self._order]], np.zeros(len(scores))
            spread[order] = _bartlett(scores[order], default_lags(n) if spec.lags is None else spec.lags)
            return spread, 1.0, df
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
