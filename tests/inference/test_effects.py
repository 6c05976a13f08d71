import numpy as np
import pandas as pd
import pytest

import regress
from regress.inference.predicting.effects import MOST_POINTS, effect_views
from tests.inference.r_grid import agree, fit_of, frame, over_cases
from tests.support import PITFALLS, plain_csv

BAND = ["fitted", "conf_low", "conf_high"]


@over_cases("number")
def test_agreement_with_r(case):
    for errors, found in case["errors"].items():
        fit = fit_of(case, errors)
        agree(fit.effect(case["number"]).curve[BAND].iloc[[0, -1]], found["ends"])
        if case["category"]:
            agree(fit.effect(case["category"]).curve[BAND], found["levels"])


def test_a_split_curve_is_the_prediction_over_each_groups_own_range():
    duncan = frame("duncan")
    fit = regress.fit(duncan, "prestige ~ log(income) * type + education", scaling="zscore")
    curve = fit.effect("income", by="type").curve
    rows = pd.DataFrame(
        {"income": curve["x"], "type": curve["group"], "education": duncan["education"].mean()}
    )
    agree(curve[BAND], fit.predict(rows)[BAND])
    ends = ["min", "max"]
    agree(curve.groupby("group")["x"].agg(ends), duncan.groupby("type")["income"].agg(ends))


def test_partial_residuals_are_the_response_less_the_other_covariates():
    duncan = frame("duncan")
    fit = regress.fit(duncan, "prestige ~ income * type + education", label="occupation")
    points = fit.effect("income", by="type").points
    others = fit.coefficients.loc["education", "estimate"] * (
        duncan["education"] - duncan["education"].mean()
    )
    agree(points["partial_residual"], duncan["prestige"] - others)
    assert points["name"].tolist() == duncan["occupation"].tolist()


def test_a_number_splits_at_three_of_its_own_values():
    fit = regress.fit(frame("savings"), "sr ~ pop15 * ddpi")
    curve = fit.effect("pop15", by="ddpi").curve
    assert len(curve["group"].unique()) == 3
    rows = pd.DataFrame({"pop15": curve["x"], "ddpi": curve["group"].astype(float)})
    agree(curve["fitted"], fit.predict(rows)["fitted"])


def test_which_plots_a_model_calls_for():
    fit = regress.fit(frame("cars"), "mpg ~ shift * wt + shift * cyls + hp + I(hp^2)")
    assert effect_views(fit) == [("wt", "shift"), ("cyls", "shift"), ("hp", None)]


def test_what_is_not_estimable_is_not_drawn():
    aliased = regress.fit(frame("cars"), "mpg ~ wt + drat + both + hp")
    with pytest.raises(regress.RegressError, match="`wt` is not estimable"):
        aliased.effect("wt")
    agree(
        aliased.effect("hp").curve[BAND],
        aliased.refit(formula="mpg ~ wt + drat + hp").effect("hp").curve[BAND],
    )
    cells = regress.fit(frame("cars"), "mpg ~ cyls * gears").effect("cyls", "gears").curve
    assert cells.loc[cells["fitted"].isna(), ["x", "group"]].to_numpy().tolist() == [["c8", "g4"]]
    constant = regress.fit(plain_csv(PITFALLS / "constant_covariate.csv"), "y ~ dose + x")
    assert constant.effect("x").curve["fitted"].notna().all()


def test_a_first_column_of_zeros_without_an_intercept():
    cars = frame("cars")
    curve = regress.fit(cars, "mpg ~ 0 + shift:am").effect("am", "shift").curve
    agree(curve["fitted"], [0, cars.loc[cars["am"] == 1, "mpg"].mean()])


def test_dates_stay_dates():
    data = regress.read_table(PITFALLS / "dates.csv").frame
    curve = regress.fit(data, "level ~ date").effect("date").curve
    assert curve["x"].iloc[0] == data["date"].min()
    np.testing.assert_allclose(curve["fitted"].iloc[0], 40.87230, rtol=1e-6)


def test_large_data_keeps_few_points_and_the_largest_residual():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": rng.normal(size=50_000), "y": rng.normal(size=50_000)})
    data.loc[31_415, "y"] = 9
    found = regress.fit(data, "y ~ x").effect("x")
    assert len(found.points) <= MOST_POINTS
    assert 31_415 in found.points.index
    assert "all 50,000 rows" in found.notes[0]
