"""Independent errors of unequal variance: HC0 to HC3 (MacKinnon and White, 1985)."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.sandwich import corrected_residuals
from regress.design.spec import Spec
from regress.design.spelling import Speller
from regress.inference.covariances.covariance import Choice, Covariance, Kernel
from regress.inference.estimators import Estimates

LEVERAGE_POWERS = {"HC2": 0.5, "HC3": 1.0}
POOLED = "# A row with leverage 1 says nothing of its variance, so it gets the pooled one."


class Heteroskedastic(Covariance):
    choices: ClassVar = {
        "HC3": Choice("Robust (HC3)", "Allows unequal variance; the safest of the four in small samples."),
        "HC2": Choice(
            "Robust (HC2)", "Allows unequal variance, and is unbiased where the variance is equal."
        ),
        "HC1": Choice("Robust (HC1)", "Allows unequal variance; HC0 times n/(n − r), as in Stata."),
        "HC0": Choice(
            "Robust (HC0)", "Allows unequal variance; White's original, too small in small samples."
        ),
    }

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        self.label = self.describe(spec)
        self.power = LEVERAGE_POWERS.get(self.label, 0.0)
        self.corrects_leverage = self.power > 0
        # HC3 makes a far row's score so large that the others would vanish beside its square. Keep it apart.
        far = np.array(list(estimates.solution.far) if self.power == 1 else [], dtype=np.intp)
        residuals = estimates.weighted_residuals
        if self.power:
            sigma = math.sqrt(estimates.variance)
            residuals = corrected_residuals(residuals, estimates.one_minus_leverage(), self.power, sigma)
        if len(far):
            far_scores, residuals[far] = estimates.orthonormal()[far].T * residuals[far], 0
        meat = estimates.solution.scaled_products(residuals)
        self.root = np.hstack([_root(meat), far_scores]) if len(far) else None
        self.matrix = (
            meat * self._factor(self.design.n, estimates.df_residual)
            if self.root is None
            else self.root @ self.root.T
        )

    @classmethod
    def describe(cls, spec: Spec) -> str:
        return "HC3" if spec.errors == "classical" else spec.errors  # sampling weights bring it

    def _factor(self, n: int, df: int) -> float:
        return n / df if self.label == "HC1" else 1.0

    def kernel(self, scores: Array, removed: Positions, one_minus_leverage: Array, df: int) -> Kernel:
        weights = self._factor(len(scores) - len(removed), df) * one_minus_leverage ** (-2 * self.power)
        return Kernel(weights * scores, weights, df)

    @property
    def _pools(self) -> bool:
        """Whether a script must correct for leverage by itself."""
        return self.corrects_leverage and bool(
            self.estimates.absorbed or (self.estimates.leverage == 1).any()
        )

    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        return {"cov_type": self.label}

    def python(self, speller: Speller) -> str:
        if not self._pools:
            return f"covariance, df = fit.cov_{self.label}, fit.df_resid"
        return (
            f"{POOLED}\n"
            f"variances = np.square(fit.wresid / one_minus_leverage**{self.power})\n"
            "variances = np.nan_to_num(variances, nan=fit.scale)\n"
            "covariance, df = (fit.model.pinv_wexog * variances) @ fit.model.pinv_wexog.T, fit.df_resid"
        )

    def r(self, speller: Speller) -> str:
        if self.estimates.absorbed and self.label == "HC1":
            return (
                'df <- df.residual(fit)\ncovariance <- sandwich::vcovHC(fit, type = "HC0") * nobs(fit) / df'
            )
        if not self._pools:
            return f'covariance <- sandwich::vcovHC(fit, type = "{self.label}")\ndf <- df.residual(fit)'
        weighted = " * weights(fit)" if self.design.weights is not None else ""
        return (
            f"{POOLED}\n"
            "h <- hatvalues(fit)\n"
            f"variances <- (weighted.residuals(fit) / (1 - h)^{self.power})^2\n"
            f"variances <- ifelse(h < 1 - 1e-10, variances, sigma(fit)^2){weighted}\n"
            "covariance <- sandwich::vcovHC(fit, omega = variances)\n"
            "df <- df.residual(fit)"
        )


def _root(meat: Array) -> Array:
    """Taken at unit diagonal, because the other rows have almost no part in a far row's direction."""
    sizes = np.sqrt(np.maximum(meat.diagonal(), np.finfo(float).tiny))
    variances, axes = np.linalg.eigh(meat / sizes / sizes[:, None])
    return sizes[:, None] * axes * np.sqrt(variances.clip(0))
