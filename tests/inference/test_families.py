"""Logistic and Poisson regression, against R's glm, sandwich, car and brglm2."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import regress
from regress.inference.estimators import generalized
from tests.support import DATA, plain_csv, r_answers

ANSWERS = r_answers("families")


def table(name):
    return plain_csv(DATA / "families" / f"{name}.csv")


def close(ours, theirs):
    assert_allclose(np.asarray(ours, dtype=float), theirs, rtol=1e-6, atol=1e-10)


@pytest.fixture(params=ANSWERS["cases"], ids=lambda case: case["formula"], scope="module")
def pair(request):
    r = request.param
    options = {"family": r["family"], "weights": r["weights"], "errors": "likelihood"}
    return regress.fit(table(r["data"]), r["formula"], **options), r


def test_estimates_and_statistics_are_those_of_glm(pair):
    fit, r = pair
    close(fit.coefficients["estimate"], r["estimate"])
    close(fit.coefficients["p_value"], r["p_value"])
    for key in ("deviance", "null_deviance", "aic", "bic"):
        close(getattr(fit.statistics, key), r[key])
    close(fit.estimates.dispersion, r["dispersion"])
    close(fit.observations["leverage"][:20], r["leverage"])
    close(fit.observations["cooks_distance"][:20] * fit.estimates.variance, r["cooks"])


def test_errors_are_those_of_sandwich(pair):
    fit, r = pair
    for errors, expected in r["errors"].items():
        close(fit.refit(errors=errors).coefficients["std_error"], expected)
    if r["cluster"]:
        close(fit.refit(cluster=r["cluster"], errors="HC1").coefficients["std_error"], r["clustered"])


def test_deviance_tables_are_those_of_car(pair):
    fit, r = pair
    for kind in (1, 2, 3):
        close(fit.anova(kind)["deviance"][:-1], r[f"type{kind}"])
    close(fit.anova()["p_value"][:-1], r["type2_p"])
    close(fit.refit(errors="HC3").anova()["chi_square"][:-1], r["wald"])


def test_predictions_are_those_of_glm_taken_through_the_link(pair):
    fit, r = pair
    inverse = special.expit if r["family"] == "binomial" else np.exp
    predicted, margin = fit.predict(table(r["data"])[:5]), special.ndtri(0.975) * np.array(r["link_se"])
    for column, shift in (("fitted", 0), ("conf_low", -margin), ("conf_high", margin)):
        close(predicted[column], inverse(np.array(r["link"]) + shift))


def test_firth_is_that_of_brglm2(pair):
    fit, r = pair
    firth = fit.refit(method="firth")
    close(firth.coefficients["estimate"], r["firth"])
    close(firth.coefficients["std_error"], r["firth_se"])


@pytest.mark.parametrize("changes", [{}, {"errors": "classical"}, {"method": "firth"}, {"scaling": "zscore"}])
def test_statsmodels_agrees(pair, changes):
    check = pair[0].refit(**changes).crosscheck()
    assert check.agrees, check.table
    assert check.table["difference"].max() < 1e-7


def test_separation_leaves_the_other_coefficients_at_their_limit():
    fit, r = regress.fit(table("endometrial"), "HG ~ NV + PI + EH", family="binomial"), ANSWERS["endometrial"]
    assert fit.coefficients.loc["NV"].isna().all()
    close(fit.coefficients["estimate"].drop("NV"), r["limit"])
    close(fit.coefficients["std_error"].drop("NV"), r["limit_se"])
    assert any("`HG` is 1 in all 13 rows where `NV` is above 0" in note for note in fit.notes)
    assert np.isnan(fit.test("NV + PI = 0").p_value)
    assert fit.crosscheck().agrees
    firth = fit.refit(method="firth")
    close(firth.coefficients["estimate"], r["firth"])
    close(firth.coefficients["std_error"], r["firth_se"])


@pytest.mark.parametrize("errors", ["classical", "HC3"])
@pytest.mark.parametrize("n", [8, 2_000])
def test_complete_separation_gives_no_estimate(n, errors):
    random = np.random.default_rng(n)
    frame = pd.DataFrame(random.normal(size=(n, 2)), columns=["a", "b"])
    frame["y"] = frame["a"] + frame["b"] > 0
    fit = regress.fit(frame, "y ~ a + b", family="binomial", errors=errors)
    assert fit.coefficients.isna().all().all()
    assert np.isfinite(fit.refit(method="firth").coefficients["p_value"]).all()


def test_a_reference_level_without_events_spoils_only_its_own_comparisons():
    frame = table("warpbreaks")
    frame.loc[frame["tension"] == "H", "breaks"] = 0
    fit = regress.fit(frame, "breaks ~ wool + tension", family="poisson")
    rest = regress.fit(frame[frame["tension"] != "H"], "breaks ~ wool + tension", family="poisson")
    assert fit.coefficients["estimate"].notna().tolist() == [False, True, False, False]
    close(fit.coefficients.loc["wool[B]", :"std_error"], rest.coefficients.loc["wool[B]", :"std_error"])
    close(fit.test("tension[M] - tension[L]").table["estimate"], rest.coefficients["estimate"].iloc[-1])


@pytest.mark.parametrize("wild", [999_999, 1e12])
def test_a_wild_covariate_that_fits_is_not_separation(wild):
    frame = table("birthwt").astype(float)
    frame.loc[1, "lwt"] = wild  # this row is a 0, and the slope is negative
    fit = regress.fit(frame, "low ~ lwt + age", family="binomial")
    rest = regress.fit(frame.drop(1), "low ~ lwt + age", family="binomial")
    close(fit.coefficients.loc[:, :"p_value"], rest.coefficients.loc[:, :"p_value"])


def test_a_warm_start_changes_nothing(monkeypatch):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"x": random.normal(size=6_000), "rare": np.arange(6_000) < 6})
    frame["y"] = random.poisson(np.exp(frame["x"] + 3 * frame["rare"]))
    cold = regress.fit(frame, "y ~ x + rare", family="poisson").coefficients
    monkeypatch.setattr(generalized, "MANY_ROWS", 1_000)
    close(regress.fit(frame, "y ~ x + rare", family="poisson").coefficients.fillna(0), cold.fillna(0))


@pytest.mark.parametrize(
    "formula", ["y ~ x + z", "y ~ x + rare + offset(z)", "y ~ x + none", "y ~ x + I(2 * x)"]
)
@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_the_way_for_very_many_rows_gives_the_same_fit(monkeypatch, family, formula):
    random, n = np.random.default_rng(3), 50_000
    frame = pd.DataFrame(
        {"x": random.normal(size=n), "z": random.random(n), "rare": random.random(n) < 0.002}
    )
    frame["y"] = random.poisson(np.exp(frame["x"] - 1)).clip(0, 1 if family == "binomial" else None)
    frame["none"] = (frame.index < 40) & (frame["y"] == 0)
    usual = regress.fit(frame, formula, family=family)
    monkeypatch.setattr(generalized, "VERY_MANY_ROWS", n)
    quick = regress.fit(frame, formula, family=family)
    close(quick.coefficients["estimate"], usual.coefficients["estimate"])
    close(quick.fitted, usual.fitted)
    assert_allclose(quick.coefficients["std_error"], usual.coefficients["std_error"], rtol=2e-4)
    assert_allclose(quick.estimates.leverage, usual.estimates.leverage, rtol=2e-3, atol=1e-9)


def test_default_poisson_errors_cover_under_overdispersion():
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        x = random.normal(size=300)
        y = random.poisson(np.exp(1 + 0.5 * x) * random.gamma(1, 1, 300))
        slope = regress.fit(pd.DataFrame({"x": x, "y": y}), "y ~ x", family="poisson").coefficients.loc["x"]
        covered.append(slope["conf_low"] < 0.5 < slope["conf_high"])
    assert np.mean(covered) > 0.91


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_quantile_residuals_are_normal_under_the_model(family):
    random = np.random.default_rng(0)
    x = random.normal(size=5_000)
    y = random.random(5_000) < special.expit(x - 1) if family == "binomial" else random.poisson(np.exp(x - 1))
    fit = regress.fit(pd.DataFrame({"x": x, "y": y}), "y ~ x", family=family)
    assert stats.kstest(fit.observations["std_residual"], "norm").pvalue > 0.01


def test_average_effects_are_those_of_statsmodels():
    import statsmodels.formula.api as smf

    frame = table("birthwt")
    theirs = smf.logit("low ~ age + lwt + smoke", frame).fit(disp=0, tol=1e-12).get_margeff(dummy=True)
    ours = regress.fit(frame, "low ~ age + lwt + smoke", family="binomial").average_effects()
    close(ours["estimate"], theirs.margeff)
    close(ours["std_error"], theirs.margeff_se)


def test_prediction_intervals_cover_overdispersed_counts():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=4_000)})
    frame["y"] = random.poisson(np.exp(2.5 + 0.5 * frame["x"]) * random.gamma(2, 0.5, 4_000))
    new = frame[1_000:]
    predicted = regress.fit(frame[:1_000], "y ~ x", family="poisson").predict(new)
    assert predicted["pred_low"].min() >= 0
    assert 0.94 < new["y"].between(predicted["pred_low"], predicted["pred_high"]).mean() < 0.98


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        (
            "lwt ~ age",
            {"family": "binomial"},
            "runs from 80.00 to 250.0, and logistic regression needs 0 or 1",
        ),
        ("I(ftv - 1) ~ age", {"family": "poisson"}, "never negative"),
        ("low ~ age", {"family": "logit"}, "There is no family"),
        ("low ~ age", {"method": "firth"}, "Choose a `family`"),
        ("low ~ age", {"errors": "likelihood"}, "for logistic and Poisson"),
    ],
)
def test_refusals_name_the_cause(formula, options, message):
    with pytest.raises(regress.RegressError, match=message):
        regress.fit(table("birthwt"), formula, **options)


def test_a_percentage_is_predicted_on_its_own_scale():
    frame = table("birthwt")
    fit = regress.fit(frame, "I(lwt / 250) ~ age", family="binomial")
    close(fit.predict(frame, scale="original").iloc[:, :3], 250 * fit.predict(frame).iloc[:, :3])


def test_compare_ranks_by_held_out_log_loss_and_only_within_one_likelihood():
    import statsmodels.formula.api as smf

    frame = table("birthwt")[:60].assign(low=np.arange(60) % 3 == 0).astype(float)
    small, large = (
        regress.fit(frame, f, family="binomial") for f in ("low ~ lwt", "low ~ poly(lwt, 2) + age")
    )
    found = regress.compare(small, large, regress.fit(frame, "low ~ lwt"), folds=60)
    chances = [smf.logit("low ~ lwt", frame.drop(i)).fit(disp=0).predict(frame.loc[[i]]) for i in frame.index]
    loss = -stats.bernoulli.logpmf(frame["low"], pd.concat(chances)).mean()
    close(found.table.loc["A", "kfold_log_loss"], loss)
    assert (
        found.table.loc["C", ["aic", "kfold_log_loss"]].isna().all() and "C is not ranked" in found.notes[0]
    )
    drop = small.statistics.deviance - large.statistics.deviance
    close(found.tests[["df", "p_value"]], [[2, stats.chi2.sf(drop, 2)]])
