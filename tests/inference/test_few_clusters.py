"""The permutation test for an estimate that a few clusters carry, and the wild cluster bootstrap."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import regress
from regress.diagnosis.fragility import fragility
from tests.support import PITFALLS, plain_csv

CLINICS = plain_csv(PITFALLS / "more" / "one_treated_cluster.csv")


def panel(treated, seed=0, units=30):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(itertools.product(range(units), range(8)), columns=["unit", "year"])
    frame["y"] = random.normal(size=(units, 8)).cumsum(axis=1).ravel()
    frame["law"] = (frame.unit.isin(treated) & (frame.year > 3)) * 1.0
    return frame.assign(x=random.normal(size=len(frame)))


def test_one_treated_cluster_is_ranked_among_the_clusters_means():
    fit = regress.fit(CLINICS, "wait ~ pilot", cluster="clinic")
    means = CLINICS.groupby("clinic")[["wait", "pilot"]].mean()
    distances = (means.wait - means.wait.mean()).abs()
    row = fit.coefficients.loc["pilot"]
    assert row.p_value == pytest.approx((distances >= distances[means.pilot == 1].item()).mean())
    assert row.std_error == pytest.approx(3.2685, rel=0.01)  # of a regression on the 35 means
    assert row.p_value == fit.anova().p_value["pilot"] == fit.test("pilot = 0").p_value
    assert any(
        "`pilot` rests on one cluster of `clinic`" in note and "permutation" in note for note in fit.notes
    )
    assert "no t test" in fragility(fit, "pilot").sentence
    new = fit.predict(pd.DataFrame({"pilot": [1]}))
    assert (new.conf_high - new.fitted).item() > 2  # the sandwich alone gives zero


def test_cr1_keeps_its_p_value_and_says_that_it_is_wrong():
    fit = regress.fit(CLINICS, "wait ~ pilot", cluster="clinic", errors="HC1")
    assert fit.coefficients.p_value["pilot"] < 0.01
    assert list(fit.uncertainty.carried(fit.parameters.basis)) == [1]
    assert any("cannot be trusted" in note for note in fit.notes)


@pytest.mark.parametrize("treated", [[4], [4, 9]])
def test_the_interval_holds_the_values_that_the_test_accepts(treated):
    fit = regress.fit(panel(treated), "y ~ law + x | unit + year", cluster="unit")
    low, high = fit.coefficients.loc["law", ["conf_low", "conf_high"]]
    nulls = low - 1e-6, low + 1e-6, high - 1e-6, high + 1e-6
    assert [fit.test(f"law = {null:.12f}").p_value > 0.05 for null in nulls] == [False, True, True, False]
    (carried,) = fit.uncertainty.carried(fit.parameters.basis).values()
    assert (carried.labels, carried.along) == ([str(unit) for unit in treated], "year")


def test_dummies_absorbed_effects_and_the_rows_order_give_one_answer():
    frame = panel([4, 9])
    absorbed = regress.fit(frame, "y ~ law | unit + year", cluster="unit").coefficients
    dummies = regress.fit(
        frame.sample(frac=1, random_state=0), "y ~ law + factor(unit) + factor(year)", cluster="unit"
    )
    np.testing.assert_allclose(dummies.coefficients.loc["law"][:6], absorbed.loc["law"][:6])
    assert np.isnan(dummies.coefficients.p_value["unit[7]"])  # nothing can test a cluster's own level


def test_too_few_clusters_to_reject_give_no_interval():
    row = regress.fit(panel([4], units=12), "y ~ law | unit + year", cluster="unit").coefficients.loc["law"]
    assert row.p_value >= 1 / 12 and np.isnan(row.conf_low)


def test_many_treated_clusters_and_a_far_covariate_keep_cr2():
    frame = panel(range(3))
    frame["x"] += 30 * (frame.unit == 20)
    fit = regress.fit(frame, "y ~ law + x | year", cluster="unit")
    carried = fit.uncertainty.carried(fit.parameters.basis)
    assert list(carried) == [1] and carried[1].test is None and fit.coefficients.p_value.notna().all()


@pytest.mark.parametrize("treated", [[0], [29], [0, 29], [0, 15, 29]], ids=str)
def test_the_level_holds_with_clusters_of_unequal_size(treated):
    random, clusters = np.random.default_rng(1), np.repeat(range(30), np.geomspace(2, 120, 30).astype(int))
    frame = pd.DataFrame({"cluster": clusters, "arm": np.isin(clusters, treated) * 1.0})
    draws = (0.4 * random.normal(size=30)[clusters] + random.normal(size=len(frame)) for _ in range(100))
    fits = (regress.fit(frame.assign(y=y), "y ~ arm", cluster="cluster") for y in draws)
    assert np.mean([not fit.coefficients.p_value["arm"] > 0.05 for fit in fits]) < 0.09


@pytest.mark.parametrize(
    ("effects", "cluster"), [("", "unit"), ("| unit + year", "unit"), ("", ("unit", "row"))]
)
def test_the_wild_bootstrap_equals_refitting_with_every_pattern_of_signs(effects, cluster):
    frame = panel(range(4), units=10).sample(frac=0.9, random_state=0)
    frame["row"] = (frame.unit + frame.year) % 11
    dummies = pd.get_dummies(frame[["unit", "year"]].astype(str), drop_first=True) if effects else frame[[]]
    others = np.column_stack([np.ones(len(frame)), frame.x, dummies]).astype(float)
    null = sm.OLS(frame.y - 0.5 * frame.law, others).fit()
    signs = np.array(list(itertools.product([1, -1], repeat=10))).T[frame.unit]
    columns = np.column_stack([frame.law, others])
    responses = null.fittedvalues.to_numpy()[:, None] + signs * null.resid.to_numpy()[:, None]
    inverse = np.linalg.pinv(columns)
    scores = pd.DataFrame(inverse[0][:, None] * (responses - columns @ inverse @ responses), frame.index)
    unit, row, cell = (
        (scores.groupby(by).sum() ** 2).sum() for by in (frame.unit, frame.row, [frame.unit, frame.row])
    )
    with np.errstate(divide="ignore"):
        squares = (inverse[0] @ responses) ** 2 / (unit if cluster == "unit" else unit + row - cell).clip(0)
    table = regress.fit(frame, f"y ~ law + x {effects}", cluster=cluster).wild_test("law = 0.5")
    assert table.p_value.item() == pytest.approx(np.mean(squares >= squares[0] * (1 - 1e-9)))


def test_random_draws_are_seeded_and_near_the_t_test_with_many_clusters():
    fit = regress.fit(panel(range(15)), "y ~ law + x | unit + year", cluster="unit")
    table = fit.wild_test("law", "x")
    assert table.equals(fit.wild_test("law", "x")) and not table.equals(fit.wild_test("law", "x", seed=1))
    np.testing.assert_allclose(table.p_value, fit.coefficients.p_value, atol=0.03)
    few = regress.fit(panel([], units=6), "y ~ x", cluster="unit")  # Webb's weights
    assert few.wild_test("x = 10").p_value.item() < 1 / 64


def test_the_wild_bootstrap_says_what_it_cannot_test():
    table = regress.fit(CLINICS, "wait ~ pilot", cluster="clinic").wild_test("pilot")
    assert table.p_value.isna().all() and "cannot test `pilot`" in table.attrs["notes"][-1]
    with pytest.raises(regress.RegressError, match="needs clusters"):
        regress.fit(CLINICS, "wait ~ pilot").wild_test("pilot")
