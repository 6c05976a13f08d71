"""Rounding must neither hide a dependency nor invent one. NumPy's `lstsq` on sound columns is the judge."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regress


def draws(n=60):
    return np.random.default_rng(1).normal(size=(3, n))


def saved(values, digits):
    if digits == "single":
        return values.astype(np.float32).astype(float)
    return np.array([float(f"{value:.{digits}g}") for value in values])


def least_squares(y, *columns):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), *columns]), y)[0]


@pytest.mark.parametrize("digits", ["single", 7, 10, 12])
def test_a_total_saved_with_few_digits(digits):
    a, b, y = draws()
    columns = {"a": a + 5, "b": 3 * b, "total": a + 5 + 3 * b}
    frame = pd.DataFrame({name: saved(values, digits) for name, values in columns.items()}).assign(y=y)
    model = regress.fit(frame, "y ~ a + b + total")
    assert_allclose(model.coefficients.estimate, [*least_squares(y, frame.a, frame.b), np.nan])
    assert "(it equals `a` + `b`)" in model.notes[0]
    assert_allclose(model.predict(frame).fitted, model.fitted)
    assert_allclose(model.test("a + total").table.estimate, model.coefficients.estimate["a"])
    assert model.anova().df.tolist() == [0, 0, 0, 57]


def test_shares_from_a_spreadsheet_add_up_to_the_intercept():
    shares = np.random.default_rng(1).dirichlet([1, 2, 3], 60).round(9)
    model = regress.fit(pd.DataFrame(shares, columns=[*"abc"]).assign(y=draws()[0]), "y ~ .")
    assert "`a`, `b` and `c` add up to the intercept" in model.notes[0]


@pytest.mark.parametrize("digits", [10, 17])
def test_logs_of_a_product(digits):
    a, b, y = draws()
    a, b = 1 + a / 100, 1 + b / 1000
    frame = pd.DataFrame({"a": saved(a, digits), "b": saved(b, digits), "c": saved(a * b, digits), "y": y})
    expected = [*least_squares(y, np.log(frame.a), np.log(frame.b)), np.nan]
    assert_allclose(regress.fit(frame, "y ~ log(a) + log(b) + log(c)").coefficients.estimate, expected)


def test_a_small_real_difference_is_kept():
    a, b, y = draws()
    frame = pd.DataFrame({"a": saved(a, 12), "b": saved(a + 1e-8 * b, 12), "y": y})
    slope = least_squares(y, frame.a, (frame.b - frame.a) * 1e8)[2] * 1e8
    assert_allclose(regress.fit(frame, "y ~ a + b").coefficients.estimate["b"], slope, rtol=1e-6)


def test_a_constant_step_between_timestamps_is_named():
    a, _, y = draws()
    frame = pd.DataFrame({"start": 1.7e9 + 60 * a, "end": 1.7e9 + 60 * a + 60.5, "y": y})
    assert "(it equals 60.5 + `start`)" in regress.fit(frame, "y ~ start + end").notes[0]


@pytest.mark.parametrize("term", ["I(b - a)", "I(b - a - 0.1)", "total"])
def test_a_constant_but_for_rounding(term):
    a, _, y = draws()
    total = np.resize([1, 0.999999999999999, 1.00000000000001], 60)
    model = regress.fit(pd.DataFrame({"a": a, "b": a + 0.1, "total": total, "y": y}), f"y ~ a + {term}")
    assert_allclose(model.coefficients.estimate, [*least_squares(y, a), np.nan])


def test_one_zero_among_timestamps_makes_nothing_aliased_or_exact():
    a, b, noise = draws(2_000)
    frame = pd.DataFrame({"start": 1.7e9 + 20 * a, "end": 1.7e9 + 20 * a + b, "y": b + noise})
    frame.loc[1, ["start", "end"]] = 0
    slope = least_squares(frame.y, frame.start / 1e9, frame.end - frame.start)[2]
    assert_allclose(regress.fit(frame, "y ~ start + end").coefficients.estimate["end"], slope, rtol=1e-6)
    assert_allclose(regress.fit(frame, "end ~ start").statistics.sigma, b.std(), rtol=0.01)


@pytest.mark.parametrize("n", [50, 5_000])
def test_clustering_by_the_only_covariate_tests_nothing(n):
    """Residuals sum to zero within each level, so the sandwich is exactly zero."""
    model = regress.fit(pd.DataFrame({"y": draws(n)[0], "g": np.arange(n) % 8}), "y ~ factor(g)", cluster="g")
    assert model.coefficients[["p_value", "conf_low"]].isna().all(axis=None)
    assert np.isnan(model.statistics.f) and model.anova().p_value.isna().all()
    assert any("cancel within each cluster" in note for note in model.notes)


def test_one_treated_cluster_is_named():
    firm = np.arange(60) % 6
    frame = pd.DataFrame({"y": draws()[0], "firm": firm, "arm": np.where(firm == 2, "treated", "control")})
    notes = regress.fit(frame, "y ~ arm", cluster="firm").notes
    assert any("`arm[treated]` rests on one cluster of `firm`" in note for note in notes)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ stamp * later", {}),
        ("y ~ stamp + a", {"scaling": "zscore"}),
        ("y ~ stamp + a", {"errors": "HC3"}),
        ("y ~ a + poly(a, 2, raw=TRUE)", {}),
    ],
)
def test_statsmodels_agrees_at_an_offset(formula, options):
    a, b, noise = draws(300)
    frame = pd.DataFrame({"stamp": 1e9 + b, "later": 1e9 + a, "a": a + 5, "y": a * b + b + noise})
    assert regress.fit(frame, formula, **options).crosscheck().agrees
