"""What leaving out one row would do, in closed form. Nothing is refitted."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array, runs
from regress.core.precise import EPSILON


@dataclass(frozen=True)
class Influence:
    """NaN where undefined: in an exact fit, at leverage 1, or with no df left once a row is out."""

    std_residual: Array
    student_residual: Array
    cooks_distance: Array
    dffits: Array


def influence(
    residuals: Array, leverage: Array, rss: float, rank: int, out: Array | None = None
) -> Influence:
    """`residuals` are those of the weighted problem, √w·e. `out` is a 4 × n array to hold the results."""
    n = len(residuals)
    df = n - rank
    standardized, studentized, cooks, dffits = np.empty((4, n)) if out is None else out
    with np.errstate(divide="ignore", invalid="ignore"):
        per_sigma = np.sqrt(np.divide(df, rss))
        for rows in runs(n):
            inflation = 1 / (1 - leverage[rows])
            odds = leverage[rows] * inflation
            np.multiply(
                residuals[rows] * per_sigma, np.sqrt(inflation, out=inflation), out=standardized[rows]
            )
            squared = np.square(standardized[rows], out=inflation)
            np.multiply(squared, odds * (1 / rank), out=cooks[rows])
            left = np.subtract(df, squared, out=squared)
            left[left < 16 * EPSILON * df] = 0  # the other rows fit exactly
            np.multiply(standardized[rows], np.sqrt((df - 1 or np.nan) / left), out=studentized[rows])
            np.multiply(studentized[rows], np.sqrt(odds, out=odds), out=dffits[rows])
    return Influence(standardized, studentized, cooks, dffits)


def cook_contour(leverage: Array, distance: float, rank: int) -> Array:
    """The size of standardized residual at which Cook's distance reaches `distance`."""
    return np.sqrt(distance * rank * (1 - leverage) / leverage)
