"""The numbers that describe a logistic or Poisson fit as a whole. Conventions are those of R's `glm`."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from regress.inference.covariances import Covariance
from regress.inference.estimation.statistics import Statistics
from regress.inference.estimators import Generalized


@dataclass(frozen=True, kw_only=True)
class LikelihoodStatistics(Statistics):
    """Sums of squares and R² have no meaning here, and are NaN. `f` is `chi_square` over its df."""

    deviance: float
    null_deviance: float
    deviance_explained: float
    dispersion: float  # NaN for a 0/1 response, which cannot show it
    chi_square: float  # of all the coefficients but the intercept


def likelihood_statistics(estimates: Generalized, uncertainty: Covariance) -> LikelihoodStatistics:
    design, rank = estimates.design, estimates.rank
    intercept, likelihood = design.formula.intercept, estimates.log_likelihood
    slopes, null = np.eye(rank)[intercept:], null_deviance(estimates)
    chi_square, p_value = deviance_test(estimates, uncertainty, null - estimates.deviance, slopes)
    return LikelihoodStatistics(
        n=design.n,
        rank=rank,
        df_residual=estimates.df_residual,
        f=chi_square / len(slopes) if len(slopes) else np.nan,
        f_p_value=p_value,
        f_df=uncertainty.df,
        log_likelihood=likelihood,
        aic=-2 * likelihood + 2 * rank,
        bic=-2 * likelihood + math.log(design.n) * rank,
        df_model=len(slopes),
        centred=intercept,
        deviance=estimates.deviance,
        null_deviance=null,
        deviance_explained=1 - estimates.deviance / null if len(slopes) and null else 0.0,
        dispersion=np.nan if estimates.binary else estimates.dispersion,
        chi_square=chi_square,
    )


def null_deviance(estimates: Generalized) -> float:
    """Of the model with only its intercept and its offset."""
    design = estimates.design
    if design.offset is not None or not design.formula.intercept:
        return estimates.deviance_without(np.eye(estimates.rank)[design.formula.intercept :])
    mean = np.average(design.response, weights=design.weights)
    return estimates.plain.deviance(estimates.family.link(np.array([mean])).repeat(design.n))


def deviance_test(
    estimates: Generalized, uncertainty: Covariance, drop: float, directions: np.ndarray | None
) -> tuple[float, float]:
    """χ² and its p-value, for effects that lower the deviance by `drop`.

    It is the likelihood-ratio test where the errors are the likelihood's own, and otherwise Wald's.
    """
    if directions is None or not len(directions):
        return np.nan, np.nan
    df = len(directions)
    if uncertainty.robust or estimates.penalized or math.isnan(drop):
        test = uncertainty.f_test(directions)
        return test.f * df, test.p_value
    chi_square = max(drop, 0.0) / float(uncertainty.matrix[0, 0])
    if math.isinf(uncertainty.df):
        return chi_square, float(special.chdtrc(df, chi_square))
    return chi_square, float(special.fdtrc(df, uncertainty.df, chi_square / df))
