"""Independent errors of equal variance."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from regress.core.blocks import Array, Positions
from regress.design.spec import Spec
from regress.design.spelling import Speller
from regress.inference.covariances.covariance import Choice, Covariance
from regress.inference.estimators import Estimates


class Classical(Covariance):
    choices: ClassVar = {
        "classical": Choice("Classical", "Independent errors that all have the same variance.")
    }
    robust = False
    label = "classical"
    r_package = None

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        self.matrix = np.eye(estimates.rank) * estimates.variance

    def principal_axes(self) -> tuple[None, Array]:
        return None, self.matrix.diagonal()

    def std_errors(self, loadings: Array) -> Array:
        return np.sqrt(np.einsum("ij,ij->i", loadings, loadings)) * math.sqrt(self.matrix[0, 0])

    def wald_f(self, directions: Array, departures: Array) -> float:
        if not len(departures) or not self.matrix[0, 0] > 0:
            return np.nan
        return float(departures @ departures / len(departures) / self.matrix[0, 0])

    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        return {"cov_type": "nonrobust"}

    def python(self, speller: Speller) -> str:
        return "covariance, df = fit.cov_params(), fit.df_resid"

    def r(self, speller: Speller) -> str:
        return "covariance <- vcov(fit)\ndf <- df.residual(fit)"
