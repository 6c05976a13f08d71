"""The errors of R's `glm`: the family's variance is taken as known, so tests are z and χ²."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from regress.core.blocks import Positions
from regress.design.spec import Spec
from regress.design.spelling import Speller
from regress.errors import RegressError
from regress.inference.covariances.classical import Classical
from regress.inference.covariances.covariance import Choice
from regress.inference.estimators import Estimates


class FromLikelihood(Classical):
    choices: ClassVar = {
        "likelihood": Choice("Likelihood", "Takes the binomial or Poisson variance as exactly right.")
    }
    label = "likelihood"

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        self.matrix, self.df = np.eye(estimates.rank), math.inf

    @classmethod
    def required(cls, spec: Spec) -> list[str]:
        if spec.family == "gaussian":
            raise RegressError("Likelihood errors are for logistic and Poisson regression. Choose classical.")
        return []

    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        return {"cov_type": "fixed scale"}

    def python(self, speller: Speller) -> str:
        return "covariance, df = fit.normalized_cov_params, np.inf"

    def r(self, speller: Speller) -> str:
        return "covariance <- summary(fit)$cov.unscaled\ndf <- Inf"
