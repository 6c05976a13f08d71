"""What leaving out one row would do, in closed form."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array, runs
from regress.core.precise import EPSILON
from regress.core.solver import Solution

SWAMPED = 1e-8  # where the other rows hold less than this share of the RSS, half of its digits cancel
MOST_REFITS = 4  # more rows can each hold all of the RSS only in a model with hardly any df


@dataclass(frozen=True)
class Influence:
    """NaN where undefined: in an exact fit, at leverage 1, or with no df left once a row is out."""

    std_residual: Array
    student_residual: Array
    cooks_distance: Array
    dffits: Array


def influence(
    solution: Solution, rss_without: Callable[[int], float | None], out: Array | None = None
) -> Influence:
    """`rss_without` refits, for a row that holds nearly all of the RSS. `out` is 4 × n, for the results."""
    residuals, leverage, rss, df = solution.residuals, solution.leverage, solution.rss, solution.df_residual
    n = len(residuals)
    rank = n - df
    standardized, studentized, cooks, dffits = np.empty((4, n)) if out is None else out
    with np.errstate(divide="ignore", invalid="ignore"):
        per_sigma = np.sqrt(np.divide(df, rss))
        for rows in runs(n):
            inflation = 1 / solution.one_minus_leverage(rows)
            odds = leverage[rows] * inflation
            np.multiply(
                residuals[rows] * per_sigma, np.sqrt(inflation, out=inflation), out=standardized[rows]
            )
            squared = np.square(standardized[rows], out=inflation)
            np.multiply(squared, odds * (1 / rank), out=cooks[rows])
            left = np.subtract(df, squared, out=squared)
            if len(swamping := (left < SWAMPED * df).nonzero()[0]):
                # The other rows fit exactly, unless a refit says otherwise.
                left[left < 16 * EPSILON * df] = 0
                for row in swamping.tolist() if df > 1 and len(swamping) <= MOST_REFITS else ():
                    if (rest := rss_without(rows.start + row)) is not None:
                        left[row] = df * (rest / rss)
            np.multiply(standardized[rows], np.sqrt((df - 1 or np.nan) / left), out=studentized[rows])
            np.multiply(studentized[rows], np.sqrt(odds, out=odds), out=dffits[rows])
    return Influence(standardized, studentized, cooks, dffits)


def cook_contour(leverage: Array, distance: float, rank: int) -> Array:
    """The size of standardized residual at which Cook's distance reaches `distance`."""
    return np.sqrt(distance * rank * (1 - leverage) / leverage)
