import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regress
from regress.diagnosis.boxcox import box_cox
from regress.diagnosis.named_tests import durbin_watson
from tests.support import example_frame, r_answers

R = r_answers("named_tests")


def fit_of(case):
    frame = pd.DataFrame(R["data"][case["data"]])
    return regress.fit(frame, case["formula"], weights="w" if case["weighted"] else None, order=case["order"])


def named(fit):
    return {test.name.replace("–", "-"): test for finding in regress.diagnose(fit) for test in finding.tests}


def label(case):
    return f"{case['data']}: {case['formula']}{', weighted' * case['weighted']}"


@pytest.mark.parametrize("case", R["cases"], ids=label)
def test_named_tests_agree_with_r(case):
    ours = named(fit_of(case))
    assert set(ours) == set(case["tests"])
    for name, expected in case["tests"].items():
        assert ours[name].statistic == pytest.approx(expected["statistic"], rel=1e-7), name
        assert list(ours[name].df) == expected["df"], name
        assert ours[name].p_value == pytest.approx(expected["p"], rel=1e-6, abs=1e-13), name


@pytest.mark.parametrize("case", [case for case in R["cases"] if "box_cox" in case], ids=label)
def test_box_cox_agrees_with_r(case):
    profile, expected = box_cox(fit_of(case)), case["box_cox"]
    assert profile.best == pytest.approx(np.clip(expected["best"], -2, 2), abs=0.002)
    assert profile.log_likelihood[profile.powers == 1] == pytest.approx(expected["log_likelihood"])
    if "interval" in expected:
        assert [profile.low, profile.high] == pytest.approx(expected["interval"], abs=0.002)


def test_a_huge_offset_changes_no_test():
    trees = example_frame("trees").assign(time=range(31))
    near = named(regress.fit(trees, "volume ~ diameter + height", order="time"))
    far = trees.assign(volume=trees["volume"] + 1e8, height=trees["height"] + 1.7e9)
    for name, test in named(regress.fit(far, "volume ~ diameter + height", order="time")).items():
        assert test.statistic == pytest.approx(near[name].statistic, rel=1e-5)


def test_past_5000_rows_jarque_bera_stands_in():
    rng = np.random.default_rng(0)
    fit = regress.fit(pd.DataFrame({"x": rng.normal(size=5_001), "y": rng.standard_t(30, 5_001)}), "y ~ x")
    test, expected = named(fit)["Jarque-Bera"], stats.jarque_bera(fit.residuals)
    assert (test.statistic, test.p_value) == pytest.approx((expected.statistic, expected.pvalue))


def test_durbin_watson_joins_its_runs_of_rows(monkeypatch):
    case = next(case for case in R["cases"] if case["formula"].startswith("Temp"))
    monkeypatch.setattr(durbin_watson, "RUN", 19)
    expected = case["tests"]["Durbin-Watson"]["p"]
    assert named(fit_of(case))["Durbin-Watson"].p_value == pytest.approx(expected, rel=1e-7)


def test_rows_without_a_place_in_the_order_cost_durbin_watson_its_p_value():
    trees = example_frame("trees").assign(time=[*range(30), np.nan])
    test = named(regress.fit(trees, "volume ~ diameter", order="time"))["Durbin-Watson"]
    assert math.isnan(test.p_value)
    assert "p" not in test.result
