"""The searches' shortcuts, against plain refits and against mpmath and scipy."""

import mpmath
import numpy as np
import pytest
from scipy import stats

import regress
from regress.diagnosis.search.p_values import log_p
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.tails import tails
from tests.diagnosis.cases import sound


def test_a_trial_equals_the_refit_that_it_stands_for():
    frame = sound(40)
    trial = Subject(regress.fit(frame, "y ~ a + b + g"), None).trial
    rows, kept = np.array([3, 11, 20]), np.setdiff1d(range(40), [3, 11, 20])
    trial = trial.extended(np.array([frame["a"] ** 2, 2 * frame["b"]])).without(rows)
    for tried, weights in ((trial, None), (trial.scaled(frame["a"].to_numpy()), "a^2")):
        refit = regress.fit(frame, "y ~ a + b + g + I(a^2)", exclude=rows.tolist(), weights=weights)
        assert (tried.df, tried.rss) == (refit.statistics.df_residual, pytest.approx(refit.statistics.rss))
        assert tried.errors[kept] == pytest.approx(refit.residuals)
        assert tried.standardized[kept] == pytest.approx(refit.influence.std_residual, rel=1e-3)


def test_a_row_set_aside_gets_its_studentized_residual():
    fit = regress.fit(sound(40), "y ~ a + b")
    trial = Subject(fit, None).trial.without(np.array([5]))
    assert trial.standardized[5] == pytest.approx(fit.influence.student_residual[5])


@pytest.mark.parametrize(("f", "df", "df_residual"), [(3.0, 2, 20), (1e9, 1, 100), (1e4, 4, 500)])
def test_log_p_reaches_past_the_smallest_double(f, df, df_residual):
    tail = mpmath.betainc(df_residual / 2, df / 2, 0, df_residual / (df_residual + df * f), regularized=True)
    assert log_p(f, df, df_residual) == pytest.approx(float(mpmath.log(tail)), rel=1e-4)


@pytest.mark.parametrize("n", [20, 500])
def test_the_tests_of_shape_agree_with_scipy(n):
    values = np.random.default_rng(n).gamma(5, size=n)
    shape = tails(values)
    assert shape.skewness_z == pytest.approx(stats.skewtest(values).statistic)
    assert shape.kurtosis_z == pytest.approx(stats.kurtosistest(values).statistic)
