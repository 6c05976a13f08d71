"""The numbers that describe a ridge fit as a whole."""

import math
from dataclasses import dataclass

from regress.inference.estimation.statistics import Statistics
from regress.inference.estimators import RidgeEstimates


@dataclass(frozen=True, kw_only=True)
class RidgeStatistics(Statistics):
    penalty: float
    effective_df: float
    loo_rmse: float
    predicted_r_squared: float


def ridge_statistics(estimates: RidgeEstimates) -> RidgeStatistics:
    """There is no likelihood and no test, so those are NaN."""
    design, path = estimates.design, estimates.path
    mean_square = design.moments(design.response_less_offset)[1] ** 2 * (design.n - 1) / design.n
    tss = mean_square * design.total_weight
    return RidgeStatistics(
        n=design.n,
        rank=estimates.rank,
        df_residual=estimates.df_residual,
        df_model=estimates.rank - 1,
        centred=True,
        sigma=math.sqrt(estimates.variance),
        rss=estimates.rss,
        tss=tss,
        r_squared=1 - estimates.rss / tss,
        penalty=estimates.penalty,
        effective_df=float(path.df[path.best]),
        loo_rmse=float(path.loo_rmse[path.best]),
        predicted_r_squared=1 - float(path.loo_rmse[path.best]) ** 2 / mean_square,
    )
