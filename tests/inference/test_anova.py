import numpy as np
import pytest

import regress
from tests.inference.r_grid import agree, fit_of, frame, over_cases
from tests.support import PITFALLS, plain_csv

TYPES = (1, 2, 3)


@over_cases()
@pytest.mark.parametrize("kind", TYPES)
def test_tables_agree_with_r(case, kind):
    table = fit_of(case).anova(kind)
    theirs = np.array(case["anova"][kind - 1], dtype=float)
    untestable = ~(theirs[:, 1] > 0)  # R drops such a term, or gives it no sum of squares
    theirs[untestable] = 0, 0, np.nan, np.nan
    agree(table[["sum_sq", "df", "f", "p_value"]], theirs)
    agree(
        table["partial_r_squared"][:-1],
        np.where(untestable, np.nan, theirs[:, 0] / (theirs[:, 0] + theirs[-1, 0]))[:-1],
    )
    assert table.index[-1] == "Residuals"


@over_cases("errors")
def test_every_kind_of_error_agrees_with_car(case):
    for errors, found in case["errors"].items():
        fit = fit_of(case, errors)
        for kind in TYPES:
            agree(fit.anova(kind)[["f", "p_value"]][:-1], found["anova"][kind - 1])


@pytest.mark.parametrize("kind", TYPES)
def test_the_reference_level_changes_nothing(kind):
    fit = regress.fit(frame("cars"), "mpg ~ cyls * shift + hp", errors="HC3")
    other = fit.refit(references=(("cyls", "c8"), ("shift", "manual")))
    agree(other.anova(kind), fit.anova(kind))


def test_type_one_adds_up_to_the_total():
    cars = frame("cars").dropna()
    agree(
        regress.fit(cars, "mpg ~ cyls * gears + wt").anova(1)["sum_sq"].sum(), np.var(cars["mpg"]) * len(cars)
    )


def test_type_three_follows_the_scaling_as_centred_data_would():
    duncan = frame("duncan")
    centred = duncan.assign(income=duncan["income"] - duncan["income"].mean())
    formula = "prestige ~ income * type"
    agree(regress.fit(duncan, formula, scaling="zscore").anova(3), regress.fit(centred, formula).anova(3))


@pytest.mark.parametrize(
    "formula", ["mpg ~ poly(wt, 3, raw=TRUE) * shift + hp", "mpg ~ wt * hp + drat + both"]
)
@pytest.mark.parametrize("kind", [1, 2])
def test_offsets_and_units_change_nothing(formula, kind):
    cars = frame("cars").assign(
        wt=lambda d: (d["wt"] * 1000).round(), drat=lambda d: (d["drat"] * 100).round()
    )
    cars["both"] = cars["wt"] + 2 * cars["drat"]
    moved = cars.assign(wt=cars["wt"] + 1.7e9, drat=cars["drat"] * 2.0**-40, hp=cars["hp"] * 1e12)
    agree(regress.fit(moved, formula).anova(kind), regress.fit(cars, formula).anova(kind))


@pytest.mark.parametrize("kind", TYPES)
def test_an_aliased_column_leaves_other_robust_tests_alone(kind):
    aliased = regress.fit(frame("cars"), "mpg ~ wt + drat + both + hp * shift", errors="HC3")
    terms = ["hp", "shift", "hp:shift"]
    agree(
        aliased.anova(kind).loc[terms],
        aliased.refit(formula="mpg ~ wt + drat + hp * shift").anova(kind).loc[terms],
    )


@pytest.mark.parametrize("kind", TYPES)
def test_a_constant_covariate_has_no_test(kind):
    table = regress.fit(plain_csv(PITFALLS / "constant_covariate.csv"), "y ~ dose + x").anova(kind)
    assert table["df"].tolist() == [0, 1, 10]


def test_an_exact_fit_has_no_p_values():
    table = regress.fit(plain_csv(PITFALLS / "perfect_fit.csv"), "fahrenheit ~ celsius").anova()
    assert table[["f", "p_value"]].isna().all(axis=None)


def test_too_few_clusters_give_no_test_rather_than_noise():
    table = regress.fit(frame("cars"), "mpg ~ cyls * wt", cluster="am", errors="HC1").anova(2)
    assert table.loc[["cyls", "cyls:wt"], "f"].isna().all()


def test_a_model_without_terms():
    assert regress.fit(frame("cars"), "mpg ~ 1").anova(3).index.tolist() == ["Residuals"]


def test_refusals():
    with pytest.raises(regress.RegressError, match="Choose 1, 2 or 3"):
        regress.fit(frame("cars"), "mpg ~ wt").anova(4)
    with pytest.raises(regress.RegressError, match="sum contrasts would change the fitted values"):
        regress.fit(frame("cars"), "mpg ~ wt:shift + shift:engine").anova(3)
