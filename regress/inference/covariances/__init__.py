"""The kinds of standard error, one to a file."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from regress.core.blocks import Positions
from regress.design.spec import Spec
from regress.design.spelling import Speller
from regress.errors import RegressError
from regress.inference.covariances.bias_reduced import BiasReduced
from regress.inference.covariances.classical import Classical
from regress.inference.covariances.clustered import Clustered
from regress.inference.covariances.covariance import ESTIMATE_COLUMNS, Choice, Covariance
from regress.inference.covariances.heteroskedastic import Heteroskedastic
from regress.inference.covariances.newey_west import NeweyWest
from regress.inference.estimators import Estimates

__all__ = ["CHOICES", "ESTIMATE_COLUMNS", "Covariance", "choice_of", "covariance_for"]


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


COVARIANCES: tuple[type[Covariance], ...] = (
    Classical,
    FromLikelihood,
    Heteroskedastic,
    BiasReduced,
    Clustered,
    NeweyWest,
)
CHOICES: dict[str, Choice] = {key: choice for kind in COVARIANCES for key, choice in kind.choices.items()}


def covariance_for(spec: Spec) -> type[Covariance]:
    return next(kind for kind in COVARIANCES if choice_of(spec) in kind.choices)


def choice_of(spec: Spec) -> str:
    """The key in CHOICES of the errors that a Spec brings."""
    if spec.cluster is not None:
        return "CR1" if spec.errors == "HC1" else "cluster"
    return "HC3" if spec.errors == "classical" and spec.has_sampling_weights else spec.errors
