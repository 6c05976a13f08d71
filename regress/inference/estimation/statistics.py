"""The numbers that describe a fit as a whole. Conventions are R's."""

import math
from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.inference.covariances import Covariance
from regress.inference.estimators import Estimates


@dataclass(frozen=True, kw_only=True)
class Statistics:
    """NaN for those that a kind of fit lacks.

    Without an intercept, sums of squares and R² are measured from zero, and `centred` is False.
    """

    n: int
    rank: int
    df_residual: int
    sigma: float = math.nan
    sigma_mle: float = math.nan
    rss: float = math.nan
    ess: float = math.nan
    tss: float = math.nan
    r_squared: float = math.nan
    adj_r_squared: float = math.nan
    multiple_r: float = math.nan
    f: float = math.nan
    f_p_value: float = math.nan
    log_likelihood: float = math.nan
    aic: float = math.nan
    bic: float = math.nan
    df_model: int
    centred: bool
    f_df: float = math.nan  # of F's denominator
    within_r_squared: float = math.nan  # of what absorbed effects leave; `f` and `df_model` are within too


def log_likelihood(rss: Array | float, n: int, log_weights: float = 0.0) -> Array:
    """The normal log-likelihood at its maximum. `log_weights` is Σ log wᵢ."""
    with np.errstate(divide="ignore"):
        return np.asarray(0.5 * (log_weights - n * (np.log(2 * np.pi * np.asarray(rss) / n) + 1)))


def information_criteria(log_likelihood: Array, n: int, rank: Array | int) -> tuple[Array, Array]:
    """AIC and BIC. σ² counts as a parameter."""
    return -2 * log_likelihood + 2 * (rank + 1), -2 * log_likelihood + math.log(n) * (rank + 1)


def adjusted_r_squared(
    rss: Array | float, tss: float, n: int, rank: Array | int, intercept: bool = True
) -> Array:
    return np.asarray(1 - (rss / (n - rank)) / (tss / (n - intercept)))


def uncentred_squares(estimates: Estimates) -> tuple[float, float, float]:
    """y'y, and its two parts ŷ'ŷ and ê'ê."""
    explained = float(estimates.effects @ estimates.effects)
    if estimates.absorbed:
        weights = estimates.design.weights
        explained = float(estimates.fitted @ (estimates.fitted * (1 if weights is None else weights)))
    return explained + estimates.rss, explained, estimates.rss


def statistics(estimates: Estimates, uncertainty: Covariance) -> Statistics:
    design = estimates.design
    n, rank, df, rss = design.n, estimates.rank, estimates.df_residual, estimates.rss
    intercept = design.formula.intercept
    explained = estimates.effects[intercept:]
    ess = float(explained @ explained)
    within, centred = math.nan, intercept or bool(estimates.absorbed)
    if estimates.absorbed:
        within = ess / (ess + rss)
        ess = design.moments(design.response_less_offset)[1] ** 2 * design.total_weight * (n - 1) / n - rss
    tss = ess + rss
    likelihood = log_likelihood(rss, n, design.log_weights)
    aic, bic = information_criteria(likelihood, n, n - df)
    f, f_p_value, f_df = uncertainty.f_test(np.eye(rank)[intercept:])
    return Statistics(
        n=n,
        rank=n - df,
        df_residual=df,
        sigma=math.sqrt(rss / df),
        sigma_mle=math.sqrt(rss / n),
        rss=rss,
        ess=ess,
        tss=tss,
        r_squared=ess / tss,
        adj_r_squared=float(adjusted_r_squared(rss, tss, n, n - df, centred)),
        multiple_r=math.sqrt(ess / tss),
        f=f,
        f_p_value=f_p_value,
        f_df=f_df,
        log_likelihood=float(likelihood),
        aic=float(aic),
        bic=float(bic),
        df_model=rank - intercept,
        centred=centred,
        within_r_squared=within,
    )
