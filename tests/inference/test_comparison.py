import numpy as np
import pandas as pd
import pytest

import regress
from regress.inference.selection.cross_validation import assign_folds
from tests.support import PITFALLS, example_frame, plain_csv

CARS = example_frame("mtcars")


def compare(frame, *formulas, **options):
    return regress.compare(*(regress.fit(frame, formula, **options) for formula in formulas))


def said(comparison, *phrases):
    return any(all(phrase in note for phrase in phrases) for note in comparison.notes)


def test_models_on_different_rows_are_compared_on_those_they_share():
    comparison = compare(plain_csv(PITFALLS / "aic_compare.csv"), "y ~ x", "y ~ x + z")
    assert comparison.table["aic"].tolist() == pytest.approx([66.30511, 67.94308], rel=1e-6)
    assert comparison.best["aic"] == ["A"]
    assert said(comparison, "A 16", "B 12", "12 rows that they share")


def test_a_transformed_response_is_compared_by_its_jacobian():
    frame = plain_csv(PITFALLS / "aic_compare.csv")
    comparison = compare(frame, "y ~ x", "log(y) ~ x", "log10(y) ~ x")
    assert comparison.table["aic"].tolist() == pytest.approx([86.06283, 99.28886, 99.28886], rel=1e-6)
    assert "adj_r_squared" not in comparison.best
    assert comparison.tests.empty
    assert said(comparison, "Jacobian")
    assert compare(frame, "log(y) ~ x", "log(y) ~ 1").table["aic"]["A"] == pytest.approx(-19.89454, rel=1e-6)


def test_r_squared_does_not_rank_a_model_without_an_intercept():
    comparison = compare(plain_csv(PITFALLS / "no_intercept.csv"), "y ~ 0 + x", "y ~ x")
    assert comparison.table["r_squared"].tolist() == pytest.approx([0.9896978, 0.02083915], rel=1e-6)
    assert comparison.table["sigma"].tolist() == pytest.approx([6.430420, 1.832271], rel=1e-6)
    assert comparison.best == {criterion: ["B"] for criterion in ("aic", "bic", "loo_rmse", "kfold_rmse")}
    assert said(comparison, "uncentred")
    assert comparison.tests["df"].tolist() == [1]


@pytest.mark.parametrize("other", ["hp ~ wt", "I(mpg / hp) ~ wt", "I((mpg - 20)^2) ~ wt"])
def test_another_response_is_shown_but_never_ranked(other):
    comparison = compare(CARS, other, "mpg ~ wt", "mpg ~ wt + qsec")
    assert comparison.table.loc["A", ["aic", "bic", "loo_rmse", "kfold_rmse"]].isna().all()
    assert set(map(tuple, comparison.best.values())) == {("C",)}
    assert said(comparison, "A is not ranked with B and C")
    assert comparison.coefficients.columns.tolist() == ["A", "B", "C"]


def test_the_same_name_on_other_data_is_not_ranked():
    fits = regress.fit(CARS, "mpg ~ wt"), regress.fit(CARS.assign(mpg=CARS["mpg"] / 2), "mpg ~ wt")
    assert regress.compare(*fits).best == {}


def test_models_with_too_few_rows_in_common_are_not_ranked():
    comparison = regress.compare(regress.fit(CARS[:17], "mpg ~ wt"), regress.fit(CARS[15:], "mpg ~ wt"))
    assert comparison.best == {}
    assert comparison.table["aic"].isna().all()
    assert said(comparison, "cannot be fitted to the 2 rows")


def test_a_zero_under_a_square_root_has_no_likelihood_but_still_predicts():
    comparison = compare(CARS.assign(mpg=CARS["mpg"] - 10.4), "mpg ~ wt", "sqrt(mpg) ~ wt")
    assert np.isnan(comparison.table["aic"]["B"])
    assert set(comparison.best) == {"loo_rmse", "kfold_rmse"}


def test_weights_are_compared_by_likelihood_unless_they_use_the_response():
    fits = [regress.fit(CARS, "mpg ~ wt", weights=weights) for weights in (None, "hp", "1 / mpg^2")]
    comparison = regress.compare(*fits)
    assert comparison.table["aic"].tolist()[:2] == [fit.statistics.aic for fit in fits[:2]]
    assert np.isnan(comparison.table["aic"]["C"])
    assert "adj_r_squared" not in comparison.best
    assert comparison.tests.empty


def test_nesting_is_decided_by_the_columns_and_not_their_names():
    comparison = compare(CARS, "mpg ~ factor(cyl)", "mpg ~ cyl", "mpg ~ poly(cyl, 2)", "mpg ~ wt + hp")
    assert comparison.tests[["smaller", "larger", "df"]].values.tolist() == [["B", "A", 1], ["B", "C", 1]]
    assert said(comparison, "A and C have the same fitted values")


def test_orthogonal_covariates_are_not_nested():
    frame = pd.DataFrame({"a": [-1, 1] * 4, "b": [-1, -1, 1, 1] * 2, "c": [-1] * 4 + [1] * 4})
    frame["y"] = frame["b"] + frame["c"] + frame["a"] * frame["b"]
    assert compare(frame, "y ~ a", "y ~ b + c").tests.empty


@pytest.mark.parametrize(
    "options", [{}, {"weights": "qsec"}, {"cluster": "carb"}, {"errors": "HAC", "order": "qsec"}]
)
def test_cross_validation_equals_real_refits(options):
    formulas = ["mpg ~ wt + factor(carb)", "log(mpg) ~ wt + hp + I(2 * hp)"]
    fits = [regress.fit(CARS, formula, **options) for formula in formulas[bool(options.get("cluster")) :]]
    fits.append(regress.fit(CARS, "mpg ~ 1", **options))
    table = regress.compare(*fits, folds=4, seed=7).table
    weights = CARS[options["weights"]] if "weights" in options else pd.Series(1, CARS.index)

    def held_out(fit, folds):
        parts = [CARS[folds == fold] for fold in np.unique(folds)]
        refits = (fit.refit(excluded=tuple(part.index)).predict(part, scale="original") for part in parts)
        return pd.concat(refits)["fitted"] - CARS["mpg"]

    for column, folds in (("loo_rmse", np.arange(32)), ("kfold_rmse", assign_folds(fits, 4, 7)[0])):
        errors = pd.concat([held_out(fit, folds) for fit in fits], axis=1).dropna()
        expected = np.sqrt(np.average(errors**2, axis=0, weights=weights[errors.index]))
        assert table[column].tolist() == pytest.approx(expected, rel=1e-9)


def test_rows_that_cannot_be_predicted_are_named():
    comparison = compare(plain_csv(PITFALLS / "leverage_one.csv"), "y ~ x", "y ~ x + site")
    assert said(comparison, "leave-one-out", "row 7")


def test_folds_keep_clusters_whole_and_time_in_order():
    folds, _ = assign_folds([regress.fit(CARS, "mpg ~ wt", cluster="carb")], 10, 0)
    assert pd.Series(folds, CARS.index).groupby(CARS["carb"]).nunique().max() == 1
    folds, _ = assign_folds([regress.fit(CARS, "mpg ~ wt", errors="HAC", order="qsec")], 4, 0)
    assert folds[np.argsort(CARS["qsec"].to_numpy(), kind="stable")].tolist() == sorted(list(range(4)) * 8)


@pytest.mark.parametrize("options", [{"folds": 1}, {"folds": 2.5}, {"names": ["a", "a"]}, {"names": ["a"]}])
def test_bad_options_are_refused(options):
    fit = regress.fit(CARS, "mpg ~ wt")
    with pytest.raises(regress.RegressError):
        regress.compare(fit, fit, **options)
