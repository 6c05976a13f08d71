"""Tests that look at the residuals alone."""

import numpy as np
from scipy import special

from regress.diagnosis.finding import NamedTest
from regress.diagnosis.search.tails import FEWEST_ROWS, tails
from regress.diagnosis.unusual import bonferroni_p
from regress.inference.fit import Fit

MOST_SHAPIRO_ROWS = 5_000


def shapiro_wilk(fit: Fit) -> NamedTest | None:
    """As in `shapiro.test`, which takes 3 to 5,000 values."""
    from scipy.stats import shapiro  # a second to import, so only once the tests are asked for

    residuals = fit.estimates.weighted_residuals
    if not 3 <= len(residuals) <= MOST_SHAPIRO_ROWS or np.ptp(residuals) == 0:
        return None
    w, p = shapiro(residuals / np.ptp(residuals))  # SciPy takes a range below 1e-19 for none
    asks = "Do the sorted residuals follow those of a normal sample? At 1 they do exactly."
    return NamedTest("Shapiro–Wilk", "W", float(w), (), float(p), asks)


def jarque_bera(fit: Fit) -> NamedTest | None:
    """For more rows than Shapiro–Wilk is defined for."""
    if fit.design.n < FEWEST_ROWS:
        return None
    shape = tails(fit.estimates.weighted_residuals)
    statistic = fit.design.n / 6 * (shape.skewness**2 + shape.kurtosis**2 / 4)
    asks = "Are skewness and kurtosis those of a normal sample? Shapiro–Wilk stops at 5,000 rows."
    return NamedTest("Jarque–Bera", "χ²", statistic, (2,), float(special.chdtrc(2, statistic)), asks)


def outlier_test(fit: Fit) -> NamedTest | None:
    """As in `car::outlierTest`, but capped at 1 where that gives NA."""
    studentized = fit.influence.student_residual
    if np.isnan(studentized).all():
        return None
    t, df = float(studentized[np.nanargmax(np.abs(studentized))]), fit.estimates.df_residual - 1
    p = float(bonferroni_p(fit, t))
    asks = "Is the largest studentized residual too large, given how many rows there are?"
    return NamedTest("Bonferroni outlier test", "t", t, (df,), p, asks)
