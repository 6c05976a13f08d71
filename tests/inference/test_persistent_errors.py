"""HAR errors. The exported scripts, in tests/export, repeat their arithmetic."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import signal

import regress
from regress.diagnosis.downdating import Downdating


def series(rho, random, shape=120):
    return signal.lfilter([1], [1, -rho], random.normal(size=shape))


def panel(random, units=20, years=15):
    """Both columns have lasting unit effects, and shocks that all units share."""
    frame = pd.DataFrame({"state": np.repeat(range(units), years), "year": np.tile(range(years), units)})
    for name in "xy":
        frame[name] = (series(0.95, random, (units, years)) + series(0.5, random, years)).ravel()
    return frame


def rejections(frames, **options):
    return np.mean(
        [regress.fit(frame, "y ~ x", **options).coefficients.p_value["x"] < 0.05 for frame in frames]
    )


@pytest.mark.parametrize("rho", [0, 0.9, 1])
def test_the_level_holds_up_to_a_random_walk(rho):
    random = np.random.default_rng(0)
    frames = [pd.DataFrame({"x": series(rho, random), "y": series(rho, random)}) for _ in range(150)]
    assert 0.005 < rejections(frames, errors="HAR") < 0.09


def test_the_level_holds_in_a_panel():
    random = np.random.default_rng(0)
    assert rejections([panel(random) for _ in range(100)], errors="HAR", order="year", unit="state") < 0.09


def test_independent_rows_get_about_the_classical_error():
    random = np.random.default_rng(0)
    fit = regress.fit(
        pd.DataFrame({"x": random.normal(size=20_000), "y": random.normal(size=20_000)}), "y ~ x"
    )
    assert_allclose(fit.refit(errors="HAR").coefficients.std_error, fit.coefficients.std_error, rtol=0.12)


def test_a_panel_is_never_one_series():
    frame = panel(np.random.default_rng(1))
    named = regress.fit(frame, "y ~ x", errors="HAR", order="year", unit="state")
    found = regress.fit(frame.sample(frac=1, random_state=0), "y ~ x", errors="HAR", order="year")
    unordered = regress.fit(frame, "y ~ x", errors="HAR", unit="state")
    assert_allclose(found.coefficients, named.coefficients)
    assert_allclose(unordered.coefficients, named.coefficients)
    assert any("`state` has one row in each period" in note for note in found.notes)
    assert named.statistics.f_p_value == pytest.approx(named.coefficients.p_value["x"])
    unknown = regress.fit(frame.drop(columns="state"), "y ~ x", errors="HAR", order="year")
    assert any("one of 15 periods" in note for note in unknown.notes)


def test_a_joint_test_is_hotellings_and_needs_enough_cosines():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 9)), columns=list("yabcdefgh"))
    fit = regress.fit(frame, "y ~ .", errors="HAR")  # six cosines
    slopes, test = fit.coefficients.estimate[1:3], fit.test("a", "b")
    wald = slopes @ np.linalg.solve(fit.covariance[1:3, 1:3], slopes)
    assert (test.f, test.df_residual) == pytest.approx((wald / 2 * 5 / 6, 5))
    assert np.isnan(fit.statistics.f)


@pytest.mark.parametrize("options", [{}, {"order": "year", "unit": "state"}], ids=str)
def test_leaving_rows_out_gives_what_a_refit_gives(options):
    fit = regress.fit(panel(np.random.default_rng(2)), "y ~ x", errors="HAR", **options)
    reduced, row = (
        Downdating(fit, 1).without(np.array([3, 40])),
        fit.refit(excluded=(3, 40)).coefficients.loc["x"],
    )
    assert reduced.critical_t * reduced.variance**0.5 == pytest.approx(row.conf_high - row.estimate)


def test_too_few_periods_are_refused():
    with pytest.raises(regress.RegressError, match="at least 5 periods, and there are 3"):
        regress.fit(panel(np.random.default_rng(0), years=3), "y ~ x", errors="HAR", order="year")
