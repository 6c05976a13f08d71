"""Prediction intervals from the residuals, and the mean on the original scale, against a known truth."""

import numpy as np
import pandas as pd
import pytest

import regress


def skewed(n, seed):
    """Exponential errors, whose spread grows sevenfold with z."""
    rng = np.random.default_rng(seed)
    x, z = rng.uniform(size=(2, n))
    return pd.DataFrame({"x": x, "z": z, "y": 5 * x + np.exp(2 * z) * (rng.exponential(size=n) - 1)})


@pytest.mark.parametrize(
    "options", [{}, {"method": "robust"}, {"method": "ridge"}, {"weights": "1 / (1 + z)"}]
)
def test_each_tail_and_each_end_of_the_spread_gets_its_share(options):
    new = skewed(20_000, 2)
    table = regress.fit(skewed(3_000, 1), "y ~ x + z", prediction_intervals="empirical", **options).predict(
        new
    )
    below, above = new["y"] < table["pred_low"], new["y"] > table["pred_high"]
    assert (below.mean(), above.mean()) == pytest.approx((0.025, 0.025), abs=0.01)
    assert (below | above)[new["z"] > 0.8].mean() < 0.09
    width = table["pred_high"] - table["pred_low"]
    assert width[new["z"] > 0.8].mean() / width[new["z"] < 0.2].mean() == pytest.approx(np.exp(1.6), rel=0.2)


@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ I(z > 0.5)"])
def test_a_model_with_few_fitted_values_learns_nothing_from_a_rows_own_response(formula):
    fit = regress.fit(skewed(1_000, 1), formula, prediction_intervals="empirical")
    assert fit.check(skewed(5_000, 2)).coverage == pytest.approx(0.95, abs=0.02)


def test_it_is_a_remedy_that_changes_no_prediction_and_settles_the_finding():
    fit = regress.fit(skewed(600, 1), "y ~ x + z", purpose="predict")
    finding = next(one for one in regress.diagnose(fit) if one.check == "variance")
    after = regress.Fit(fit.data, finding.remedies[-1].spec)
    assert (finding.level, after.spec.prediction_intervals) == ("matters", "empirical")
    assert after.coefficients.equals(fit.coefficients)
    assert next(one for one in regress.diagnose(after) if one.check == "variance").level == "minor"


def test_too_few_rows_keep_the_normal_interval_and_say_so():
    fit = regress.fit(rows := skewed(20, 1), "y ~ x")
    table = fit.refit(prediction_intervals="empirical").predict(rows)
    assert table.equals(fit.predict(rows))
    assert "needs 30 residuals" in table.attrs["notes"][-1]


@pytest.mark.parametrize("intervals", ["normal", "empirical"])
def test_the_mean_of_a_lognormal_and_of_a_squared_normal(intervals):
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(size=20_000), rng.normal(size=20_000)
    frame = pd.DataFrame({"x": x, "a": np.exp(x + noise), "b": (5 + x + noise) ** 2})
    for formula, median, mean in (("log(a) ~ x", np.exp(0.5), np.exp(1)), ("sqrt(b) ~ x", 30.25, 31.25)):
        fit = regress.fit(frame, formula, prediction_intervals=intervals)
        row = fit.predict(pd.DataFrame({"x": [0.5]}), scale="original", mean=True).iloc[0]
        assert row["fitted"] == pytest.approx(median, rel=0.02)
        assert row["mean"] - row["fitted"] == pytest.approx(mean - median, rel=0.08)
