"""CR2 errors, their df and the HTZ test against clubSandwich. fixest's two-way CR1 is in test_absorbed_*."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import regress
from regress.core import cr2
from regress.inference.covariances import small_sample
from tests.support import r_answers

R = r_answers("clusters")
DATA = pd.DataFrame(R["data"])
FORMULA = "y ~ x + treated + kind"
SLOPES = ["x", "treated", "kind[b]", "kind[c]"]


def fitted(case, absorbed=False):
    effects = case["effects"]
    if absorbed:
        effects = "|" + effects[1:].replace("factor(", "").replace(")", "")
    cluster = "region:kind" if case["cluster"] == "part" else case["cluster"]
    return regress.fit(
        DATA, f"{FORMULA} {effects}", cluster=cluster, weights="w" if case["weighted"] else None
    )


def named(case):
    return f"{case['effects']} by {case['cluster']}{' weighted' * case['weighted']}"


def joint(test):
    return test.f, test.df_residual, test.p_value


@pytest.mark.parametrize(
    ("case", "absorbed"),
    [pytest.param(c, a, id=f"{named(c)} {a}") for c in R["cases"] for a in {False, bool(c["effects"])}],
)
def test_coefficients_and_tests(case, absorbed):
    fit = fitted(case, absorbed)
    table = fit.coefficients.loc[SLOPES]
    assert_allclose(table["std_error"], case["std_error"], rtol=1e-7)
    assert_allclose(table["p_value"], case["p_value"], rtol=1e-7)
    assert_allclose(
        table.conf_high - table.estimate, stats.t.ppf(0.975, case["df"]) * case["std_error"], 1e-7
    )
    assert_allclose(joint(fit.test(*(f"{name} = 0" for name in SLOPES))), case["all"], rtol=1e-7)
    assert_allclose(joint(fit.test("kind[b] = kind[c]")), case["b_less_c"], rtol=1e-7)
    assert_allclose(fit.anova().loc["kind", ["f", "p_value"]], case["kind"][::2], rtol=1e-7)
    assert fit.pairwise("kind")["p_value"].iloc[-1] == pytest.approx(case["b_less_c"][2], rel=1e-7)


@pytest.mark.parametrize("case", [case for case in R["cases"] if not case["effects"]], ids=named)
def test_the_models_f_and_a_predictions_interval(case):
    fit = fitted(case)
    assert_allclose([fit.statistics.f, fit.statistics.f_df, fit.statistics.f_p_value], case["all"], rtol=1e-7)
    row = fit.predict(pd.DataFrame({"x": [0, 2, np.nan], "treated": 1, "kind": "b", "w": 1})).iloc[1]
    assert row.conf_high - row.fitted == pytest.approx(
        stats.t.ppf(0.975, case["mean"][1]) * case["mean_error"]
    )
    assert row.pred_high > row.conf_high


def test_two_ways_add_their_covariances_and_take_the_fewer_df():
    fit, expected = regress.fit(DATA, FORMULA, cluster=["firm", "year"]), R["two_ways"]
    assert_allclose(np.diag(fit.covariance), expected["variance"], rtol=1e-7)
    assert_allclose(fit.uncertainty.degrees_of_freedom(fit.parameters.basis), expected["df"], rtol=1e-7)
    alone = [fit.refit(cluster=name).coefficients.std_error ** 2 for name in ("firm", "year")]
    assert_allclose(fit.coefficients.std_error**2, np.max([expected["variance"], *alone], axis=0))


@pytest.mark.parametrize("case", [R["cases"][0], R["cases"][12]], ids=named)
def test_the_ways_for_large_problems_agree(case, monkeypatch):
    monkeypatch.setattr(cr2, "BATCH_CELLS", 50)
    monkeypatch.setattr(cr2, "MOST_CELLS", 50)
    monkeypatch.setattr(cr2, "SMALL_LEVERAGE", 0.5)
    fit = fitted(case)
    assert_allclose(fit.coefficients["p_value"][SLOPES], case["p_value"], rtol=1e-7)
    assert fit.statistics.f_df == pytest.approx(case["all"][1], rel=1e-7)
    monkeypatch.setattr(cr2, "MOST_JOINT_WORK", 8_000)  # a sample of the pairs of clusters
    assert fitted(case).statistics.f_df == pytest.approx(case["all"][1], rel=0.2)


def test_many_predictions_at_once_are_no_narrower_than_most_would_be_alone(monkeypatch):
    fit = regress.fit(DATA, FORMULA, cluster="firm")
    exact = fit.predict(DATA)
    monkeypatch.setattr(small_sample, "MOST_WORK", 1)
    assert (fit.predict(DATA)["conf_high"] >= exact["conf_high"] - 1e-9).mean() > 0.9


def test_the_cross_check_names_what_it_could_not_compute():
    check = regress.fit(DATA, FORMULA, cluster=("firm", "region:kind")).crosscheck()
    assert check.agrees and "CR2" in check.summary and "unchecked" in check.summary


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cluster": ("firm", "year", "kind")}, "a column, or two"),
        ({"cluster": 3}, "a column, or two"),
        ({"cluster": "firm:yeer"}, "did you mean `year`"),
        ({"cluster": "firm", "errors": "HAR"}, "not both"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(regress.RegressError, match=words):
        regress.fit(DATA, FORMULA, **options)


def test_a_column_with_a_colon_in_its_name_is_that_column():
    fit = regress.fit(DATA.assign(**{"firm:year": DATA["region"]}), FORMULA, cluster="firm:year")
    assert fit.uncertainty.clusters == 12
