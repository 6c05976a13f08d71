"""One coefficient and its standard error without any set of rows, from the full fit's orthonormal columns."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from regress.core.blocks import Array, Positions
from regress.core.downdate import LOST
from regress.core.trial import Trial
from regress.core.what_if import first_trial
from regress.inference.covariances.covariance import Kernel, Remaining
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
    trial: Trial
    df_residual: int
    kernel: Kernel | None  # for robust errors


class Downdating:
    def __init__(self, fit: Fit, position: int) -> None:
        self._fit, self._trial = fit, first_trial(fit.estimates.solution)
        self._loading, self._estimate = fit.parameters.basis[position], fit.parameters.estimates[position]
        self._exact_leverage = fit.uncertainty.corrects_leverage and self._trial.basis.size < 1e6
        self._exact_leverage |= self._trial.basis.size * fit.estimates.rank < FRESH_LEVERAGE_WORK

    def without(self, removed: Positions) -> Reduced | None:
        """None where the rows that are left cannot estimate the coefficient or its error."""
        trial = self._trial.without(removed)
        if (df := trial.df) < 1 or not trial.remainder.estimable(self._loading):
            return None
        residuals = trial.residuals
        shares = trial.times_scale(trial.predict(trial.remainder.solve(self._loading)))
        leverage = trial.leverage if self._exact_leverage else self._trial.leverage
        errors, scores, kernel = self._fit.uncertainty, shares * residuals, None
        if errors.robust:
            kernel = errors.kernel(scores, removed, np.maximum(1 - leverage, LOST), df)
            loading = self._loading @ trial.remainder.whitener
            kernel = errors.corrected(
                kernel, scores, lambda: Remaining(trial.orthonormal(slice(None)), loading, residuals, removed)
            )
        if (test_df := kernel.df if kernel else df) < 1:
            return None
        variance = max(
            float(scores @ kernel.product if kernel else residuals @ residuals / df * (shares @ shares)), 0
        )
        critical = float(stdtrit(test_df, (1 + self._fit.spec.confidence) / 2))
        estimate = float(self._estimate + self._loading @ trial.coefficients)
        return Reduced(removed, estimate, variance, critical, residuals, shares, leverage, trial, df, kernel)

    def estimate_changes(self, fit: Reduced) -> Array:
        """What removing each further row would add to the estimate. NaN for a row that cannot go."""
        return -fit.shares * fit.residuals / self._one_minus_leverage(fit)

    def error_changes(self, fit: Reduced) -> Array:
        """Likewise for the standard error: exact for classical errors, and to first order for the rest."""
        one_minus_h, residuals, shares = self._one_minus_leverage(fit), fit.residuals, fit.shares
        if kernel := fit.kernel:
            scores = shares * residuals
            # Its own score goes, and every other row's residual and share move with the fit.
            gradients = np.stack([kernel.product * shares, kernel.product * residuals])
            by_residuals, by_shares = fit.trial.predict(fit.trial.regress(gradients))
            own = scores * kernel.product
            others = (residuals * by_residuals + shares * by_shares - 2 * fit.leverage * own) / one_minus_h
            variances = fit.variance + 2 * (others - own) + kernel.diagonal * scores**2
        else:
            rss = residuals @ residuals - residuals**2 / one_minus_h
            variances = rss / max(fit.df_residual - 1, 1) * (shares @ shares + shares**2 / one_minus_h)
        return np.sqrt(np.maximum(variances, 0)) - math.sqrt(fit.variance)

    def _one_minus_leverage(self, fit: Reduced) -> Array:
        one_minus_h = 1 - fit.leverage
        one_minus_h[one_minus_h < LOST] = one_minus_h[fit.removed] = np.nan
        return one_minus_h
