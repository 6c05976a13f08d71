"""Tests that look at the residuals alone."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from regress.diagnosis.finding import NamedTest
from regress.diagnosis.search.tails import FEWEST_ROWS, tails
from regress.diagnosis.unusual import bonferroni_p

if TYPE_CHECKING:
    from regress.inference.fit import Fit

MOST_SHAPIRO_ROWS = 5_000
# Royston's (1995) polynomials, algorithm AS R94, lowest power first.
_LAST = (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056)
_NEXT_TO_LAST = (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633)
_SMALL_MEAN, _SMALL_LOG_SD = (0.544, -0.39978, 0.025054, -6.714e-4), (1.3822, -0.77857, 0.062767, -0.0020322)
_MEAN, _LOG_SD = (-1.5861, -0.31082, -0.083751, 0.0038915), (-0.4803, -0.082676, 0.0030302)


def shapiro_wilk(fit: "Fit") -> NamedTest | None:
    """As in `shapiro.test`, which takes 3 to 5,000 values."""
    n = fit.design.n
    if not 3 <= n <= MOST_SHAPIRO_ROWS or np.ptp(fit.solution.residuals) == 0:
        return None
    scores = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights = scores / np.linalg.norm(scores)
    if n > 3:
        ends = 2 if n > 5 else 1
        weights[-ends:] += [polyval(n**-0.5, _NEXT_TO_LAST), polyval(n**-0.5, _LAST)][-ends:]
        weights[:ends] = -weights[-ends:][::-1]
        middle = weights[ends:-ends]
        middle *= math.sqrt((1 - 2 * weights[:ends] @ weights[:ends]) / (middle @ middle))
    ordered = np.sort(fit.solution.residuals - fit.solution.residuals.mean())
    w = min(float((weights @ ordered) ** 2 / (ordered @ ordered)), 1.0)
    asks = "Do the sorted residuals follow those of a normal sample? At 1 they do exactly."
    return NamedTest("Shapiro–Wilk", "W", w, (), _shapiro_p(w, n), asks)


def _shapiro_p(w: float, n: int) -> float:
    if n == 3:
        return max(6 / math.pi * (math.asin(math.sqrt(w)) - math.pi / 3), 0.0)
    y = math.log(max(1 - w, 1e-300))
    if n > 11:
        return float(
            special.ndtr((polyval(math.log(n), _MEAN) - y) / math.exp(polyval(math.log(n), _LOG_SD)))
        )
    if (room := 0.459 * n - 2.273 - y) <= 0:
        return 0.0
    return float(
        special.ndtr((polyval(n, _SMALL_MEAN) + math.log(room)) / math.exp(polyval(n, _SMALL_LOG_SD)))
    )


def jarque_bera(fit: "Fit") -> NamedTest | None:
    """For more rows than Shapiro–Wilk is defined for."""
    if fit.design.n < FEWEST_ROWS:
        return None
    shape = tails(fit.solution.residuals)
    statistic = fit.design.n / 6 * (shape.skewness**2 + shape.kurtosis**2 / 4)
    asks = "Are skewness and kurtosis those of a normal sample? Shapiro–Wilk stops at 5,000 rows."
    return NamedTest("Jarque–Bera", "χ²", statistic, (2,), float(special.chdtrc(2, statistic)), asks)


def outlier_test(fit: "Fit") -> NamedTest | None:
    """As in `car::outlierTest`, but capped at 1 where that gives NA."""
    studentized = fit.influence.student_residual
    if np.isnan(studentized).all():
        return None
    t, df = float(studentized[np.nanargmax(np.abs(studentized))]), fit.solution.df_residual - 1
    p = float(bonferroni_p(fit, t))
    asks = "Is the largest studentized residual too large, given how many rows there are?"
    return NamedTest("Bonferroni outlier test", "t", t, (df,), p, asks)
