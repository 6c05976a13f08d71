"""An absorbed fit is the fit with a dummy for each level (Frisch–Waugh–Lovell)."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regress
from regress import RegressError
from regress.core import absorption


def panel(seed=0, firms=30, years=6):
    """Unbalanced and shuffled, with two singletons."""
    random = np.random.default_rng(seed)
    firm, year = np.divmod(np.arange(firms * years), years)
    frame = pd.DataFrame({"firm": [f"f{code}" for code in firm], "year": 2000 + year})
    n, effect = len(frame), random.normal(size=firms)[firm]
    frame["x"], frame["z"] = effect + random.normal(size=n) + 50, random.normal(size=n)
    frame["kind"], frame["w"] = random.choice(list("abc"), n), random.uniform(0.5, 3, n)
    frame["founded"] = random.integers(1900, 1990, firms)[firm]
    frame["age"] = frame["year"] - frame["founded"]
    frame["y"] = 100 + 2 * effect + 0.3 * year + 0.5 * frame["x"] - frame["z"] + random.normal(size=n)
    kept = (random.random(n) < 0.9) & (firm > 1) | (year == 0)
    return frame[kept].sample(frac=1, random_state=seed)


def both(right, frame=None, left="y", **options):
    frame = panel() if frame is None else frame
    return (
        regress.fit(frame, f"{left} ~ {right} | firm + year", **options),
        regress.fit(frame, f"{left} ~ firm + factor(year) + {right}", **options),
    )


CASES = [
    ("x + z", {}),
    ("x * kind + poly(z, 2)", {"weights": "w"}),
    ("x + I(x^2) + z", {"scaling": "zscore", "errors": "HC3"}),
    ("x * z + kind", {"scaling": "center", "weights": "w", "errors": "HC1"}),
    ("x + founded + age + z", {"errors": "HC2"}),
    ("x + offset(z)", {}),
]


@pytest.mark.parametrize(("right", "options"), CASES)
def test_it_is_the_fit_with_dummies(right, options):
    absorbed, dummies = both(right, **options)
    table = absorbed.coefficients
    assert "Intercept" not in table.index
    assert_allclose(table, dummies.coefficients.loc[table.index], rtol=1e-7)
    assert_allclose(absorbed.observations, dummies.observations, rtol=1e-7, atol=1e-10)
    for key in ("rank", "df_residual", "sigma", "tss", "r_squared", "adj_r_squared", "aic", "bic"):
        assert getattr(absorbed.statistics, key) == pytest.approx(getattr(dummies.statistics, key)), key
    for kind in (1, 2, 3):
        own = absorbed.anova(kind)
        assert_allclose(own, dummies.anova(kind).loc[own.index], rtol=1e-6, atol=1e-12)


def test_within_r_squared_and_f_are_against_the_effects_alone():
    absorbed, _ = both("x + z")
    alone = regress.fit(panel(), "y ~ firm + factor(year)").statistics.rss
    own = absorbed.statistics
    assert own.within_r_squared == pytest.approx(1 - own.rss / alone)
    assert own.f == pytest.approx((alone - own.rss) / 2 / own.sigma**2)


@pytest.mark.parametrize("options", [{}, {"weights": "w"}])
def test_predictions_effects_and_tests_are_those_with_dummies(options):
    absorbed, dummies = both("x * kind + z + founded", **options)
    new = panel().head(20).assign(x=np.linspace(45, 55, 20), year=2003)
    assert_allclose(absorbed.predict(new).astype(float), dummies.predict(new).astype(float), rtol=1e-9)
    for column, by in [("z", None), ("x", "kind")]:
        ours, theirs = absorbed.effect(column, by), dummies.effect(column, by)
        assert_allclose(ours.curve.iloc[:, 2:], theirs.curve.iloc[:, 2:], rtol=1e-9)
        assert_allclose(ours.points["partial_residual"], theirs.points["partial_residual"])
    assert_allclose(absorbed.test("x = z").table, dummies.test("x = z").table)
    absorbed, dummies = both("x * kind", **options)
    assert_allclose(absorbed.pairwise("kind"), dummies.pairwise("kind"))


def test_a_row_that_cannot_be_predicted_gets_a_reason():
    frame = panel()
    frame.loc[frame["firm"] >= "f3", "year"] += 100
    fit = regress.fit(frame, "y ~ x | firm + year")
    new = pd.DataFrame({"x": 50.0, "firm": ["f10", "new", None, "f10"], "year": [2001, 2001, 2001, 2101]})
    table = fit.predict(new, details=True)
    assert table["fitted"].isna().tolist() == [False, True, True, True]
    assert "has not seen `new` in `firm`" in table["note"][1]
    assert "`firm` is missing" in table["note"][2]
    assert "No fitted rows connect" in table["note"][3]
    assert "fall into 2 sets" in " ".join(fit.notes)
    assert fit.statistics.df_residual == len(frame) - 1 - (30 + 12 - 2)


def test_notes_count_singletons_and_name_what_is_absorbed():
    frame = panel().assign(sum=lambda rows: rows["x"] + rows["founded"])
    notes = " ".join(regress.fit(frame, "y ~ x + founded + age + sum | firm + year").notes)
    assert "2 rows are singletons" in notes
    assert "`founded` does not vary within `firm`" in notes
    assert "`age` is absorbed by the effects of `firm` and `year` together" in notes
    assert "`sum` is a combination of `x` and the effects of" in notes
    assert "leverage 1" not in notes


def test_a_far_row_is_told_from_a_singleton():
    frame = panel()
    frame.loc[frame.index[0], "z"] = 1e8
    absorbed, dummies = both("x + z", frame)
    assert_allclose(
        absorbed.estimates.one_minus_leverage(), dummies.estimates.one_minus_leverage(), rtol=1e-6
    )
    assert_allclose(absorbed.influence.std_residual, dummies.influence.std_residual, rtol=1e-5)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ 1 | firm", "Add a covariate"),
        ("y ~ founded | firm", "absorb `founded`"),
        ("founded ~ x | firm", "fit `founded` exactly"),
        ("y ~ x | z", "If it names the rows"),
    ],
)
def test_refusals(formula, words):
    with pytest.raises(RegressError, match=words):
        regress.fit(panel(), formula)


@pytest.mark.parametrize("effects", ["firm + year", "firm + year + kind", "firm + year + founded"])
def test_conjugate_gradients_give_the_direct_fit(effects, monkeypatch):
    frame = panel().assign(year=lambda rows: rows["year"] + 100 * (rows["founded"] > 1950))
    direct = regress.fit(frame, f"y ~ x + z + age | {effects}", weights="w")
    monkeypatch.setattr(absorption, "MOST_DIRECT_LEVELS", 0)
    iterative = regress.fit(frame, direct.spec.formula, weights="w")
    assert_allclose(iterative.coefficients, direct.coefficients, rtol=1e-8)
    assert_allclose(iterative.estimates.leverage, direct.estimates.leverage, atol=0.06)
    assert (iterative.estimates.leverage == 1).sum() == 2
    residuals = iterative.estimates.weighted_residuals  # nothing is left to sweep out of these but rounding
    assert_allclose(iterative.estimates.absorbed.sweep(residuals), residuals, atol=1e-12)
    assert "leverage is approximate" in " ".join(iterative.notes)


def test_compare_ranks_it_with_dummies_and_tests_the_effects():
    absorbed, dummies = both("x + z", weights="w")
    others = (absorbed.refit(formula=text) for text in ("y ~ x + z", "y ~ x | firm", "y ~ x | firm + year"))
    found = regress.compare(absorbed, dummies, *others)
    assert_allclose(found.table.iloc[0, 1:].astype(float), found.table.iloc[1, 1:].astype(float))
    tests = found.tests.set_index(["smaller", "larger"])
    expected = regress.compare(absorbed.refit(formula="y ~ x + z"), dummies).tests.iloc[0, 2:]
    assert_allclose(tests.loc["C", "A"], expected.astype(float))
    assert tests.loc[("E", "A"), "f"] == pytest.approx(absorbed.coefficients["t"]["z"] ** 2)
    assert ("C", "D") not in tests.index and ("D", "C") not in tests.index
    assert "A and B have the same fitted values." in found.notes


def test_a_search_keeps_the_effects_in_every_model():
    frame = panel().groupby("firm").filter(lambda rows: len(rows) > 1)
    for _, model in regress.best_subsets(frame, "y ~ x + z + kind + w | firm + year").iterrows():
        assert "firm" in model["formula"]
        own = regress.compare(regress.fit(frame, model["formula"])).table.iloc[0]
        keys = ["rank", "aic", "adj_r_squared", "loo_rmse"]
        assert_allclose(model[keys].astype(float), own[keys].astype(float))


@pytest.mark.parametrize("options", [{}, {"cluster": "firm"}])
def test_the_bootstrap_estimates_the_effects_again(options):
    ours, theirs = (fit.bootstrap(30).draws[["x", "z"]] for fit in both("x + z", **options))
    assert_allclose(ours, theirs, atol=1e-6)


def test_a_category_past_the_limit_is_offered_absorption(monkeypatch):
    monkeypatch.setenv("REGRESS_MAX_MODEL_COLUMNS", "20")
    with pytest.raises(RegressError, match=r"`firm` has 30 levels.*absorb") as refusal:
        regress.fit(panel(), "y ~ x + firm")
    assert refusal.value.way_out == ("y ~ x | firm", "Absorb `firm`")
    assert "cluster" not in str(refusal.value)
