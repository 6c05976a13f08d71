"""Whole fits against R's lm, car::vif and sandwich. tests/data/r/fits.R made the answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regress
from tests.support import example_frame, r_answers

CASES = r_answers("fits")
ROBUST = [(case, kind) for case in CASES for kind in case.get("errors", ())]
ERRORS = {
    "HAC": {"errors": "HAC", "order": "qsec", "lags": 3},
    "cluster": {"cluster": "carb", "errors": "HC1"},
}


def cars():
    frame = example_frame("mtcars").astype({"hp": float})
    frame.loc[[3, 17], "hp"] = np.nan
    frame.loc[9, "mpg"] = np.nan
    gears = "g" + frame.gear.astype(str)
    return frame.assign(gears=gears, manual=frame.am == 1, both=frame.wt + 2 * frame.drat, w=frame.qsec / 10)


def fitted(case, **options):
    frame = cars() if case["data"] == "cars" else example_frame(case["data"])
    return regress.fit(frame, case["formula"], weights=case["weights"], **options)


def name(case):
    return f"{case['data']} {case['formula']} {case['weights']}" if isinstance(case, dict) else case


@pytest.mark.parametrize("case", CASES, ids=name)
def test_fit(case):
    fit = fitted(case)
    assert fit.coefficients.estimate.isna().tolist() == case["aliased"]
    assert_allclose(fit.coefficients.dropna(how="all").iloc[:, :6], case["coefficients"], rtol=1e-8)
    for statistic, expected in case["statistics"].items():
        assert getattr(fit.statistics, statistic) == pytest.approx(expected, rel=1e-8), statistic
    assert fit.observations.index.tolist() == case["rows"]
    assert_allclose(fit.observations, case["observations"], rtol=1e-8, atol=1e-12)
    if "vif" in case:
        assert_allclose(fit.vif, case["vif"], rtol=1e-8)


@pytest.mark.parametrize(("case", "kind"), ROBUST, ids=name)
def test_robust_errors(case, kind):
    fit, expected = fitted(case, **ERRORS.get(kind, {"errors": kind})), case["errors"][kind]
    assert_allclose(fit.coefficients.dropna(how="all").iloc[:, :4], expected["table"], rtol=1e-8)
    assert_allclose(fit.statistics.f, expected["f"] or np.nan, rtol=1e-7 if kind == "cluster" else 1e-8)
    assert fit.crosscheck().agrees
