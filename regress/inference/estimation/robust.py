"""The numbers that describe a robust fit as a whole, as in R's `lmrob`."""

import numpy as np

from regress.inference.covariances import Covariance
from regress.inference.estimation.statistics import Statistics
from regress.inference.estimators import RobustEstimates

R_SQUARED_CORRECTION = 1.207617  # E w / E uψ at the normal, which makes R² estimate what least squares' does


def robust_statistics(estimates: RobustEstimates, uncertainty: Covariance) -> Statistics:
    """There is no likelihood and no sum of squares, so those are NaN. R² is Renaud and Victoria-Feser's."""
    design, rank, df = estimates.design, estimates.rank, estimates.df_residual
    intercept = design.formula.intercept
    explained = float(estimates.effects[intercept:] @ estimates.effects[intercept:])
    r_squared = explained / (explained + R_SQUARED_CORRECTION * estimates.rss)
    f, f_p_value, f_df = uncertainty.f_test(np.eye(rank)[intercept:])
    return Statistics(
        n=design.n,
        rank=rank,
        df_residual=df,
        sigma=estimates.scale,
        r_squared=r_squared,
        adj_r_squared=1 - (1 - r_squared) * (design.n - intercept) / df,
        f=f,
        f_p_value=f_p_value,
        f_df=f_df,
        df_model=rank - intercept,
        centred=intercept,
    )
