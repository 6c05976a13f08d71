import numpy as np
import pandas as pd
import pytest

import regress
from regress.design.new_rows import read_new_rows
from regress.design.spec import Spec
from regress.tables import Filter, Preparation
from tests.support import PITFALLS, example_frame, plain_csv

CARS, DUNCAN, TREES = map(example_frame, ("mtcars", "duncan", "trees"))


def pitfall(name, formula, **options):
    return regress.fit(regress.read_table(PITFALLS / f"{name}.csv", **options).frame, formula)


def predict(fit, **columns):
    return fit.predict(pd.DataFrame(columns), details=True)


def test_an_unseen_level_spoils_only_its_own_row():
    table = pitfall("unseen_level", "minutes ~ km + mode").predict()
    assert " ".join(table.columns) == "fitted conf_low conf_high pred_low pred_high extrapolates"
    assert table["fitted"].to_dict() == pytest.approx({11: 44.08958, 12: np.nan, 13: 22.04462}, nan_ok=True)
    assert table.attrs["notes"][1].startswith("Row 12: The model has not seen `ferry` in `mode`, so")


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        (None, "is missing"),
        (np.inf, "is infinite"),
        (-3.0, "above zero"),
        ("heavy", "is not a number"),
        (1e300, "too large"),
    ],
)
@pytest.mark.parametrize("formula", ["mpg ~ log(wt) + wt", "mpg ~ log(wt) + poly(wt, 7, raw=TRUE)"])
def test_a_bad_cell_spoils_only_its_own_row(formula, cell, reason):
    fit = regress.fit(CARS, formula)
    table = predict(fit, wt=[CARS["wt"][1], cell, CARS["wt"][2]])
    assert table["fitted"][[0, 2]].tolist() == pytest.approx(fit.fitted[:2], rel=1e-11)
    assert table.iloc[1, :5].isna().all()
    assert reason in table["note"][1]
    assert table["note"][0] == ""


@pytest.mark.parametrize("scaling", ["none", "center", "zscore", "unit"])
def test_one_row_reuses_the_fits_centring_basis_and_levels(scaling):
    fit = regress.fit(CARS, "mpg ~ poly(hp, 3) + wt * factor(cyl)", scaling, references={"cyl": 8})
    row = fit.predict(CARS.loc[[20]], details=True).loc[20]
    assert row[["fitted", "leverage"]].tolist() == pytest.approx(
        fit.observations.loc[20, ["fitted", "leverage"]].tolist(), rel=1e-11
    )


def test_many_rows_are_predicted_like_few():
    fit = regress.fit(CARS, "mpg ~ poly(hp, 2) + wt * factor(carb)", errors="HC1")
    rows = CARS.assign(wt=CARS["wt"].where(CARS["carb"] != 2, 9))
    few, many = fit.predict(rows), fit.predict(pd.concat([rows] * 1_500))
    pd.testing.assert_frame_equal(many, pd.concat([few] * 1_500), rtol=1e-12)


def test_a_timestamp_keeps_its_digits():
    fit = pitfall("huge_offset", "temp ~ stamp")
    assert fit.predict(fit.data)["fitted"].tolist() == pytest.approx(fit.fitted, rel=1e-13)


@pytest.mark.parametrize("weights", [None, "education"])
def test_extrapolation_is_flagged_outside_a_range_and_where_only_leverage_shows_it(weights):
    fit = regress.fit(CARS.assign(education=CARS["qsec"] ** 2), "mpg ~ wt + disp", weights=weights)
    assert not fit.predict(fit.data)["extrapolates"].any()
    table = predict(fit, wt=[3, 5.5, 1.6], disp=[200, 460, 460], education=1)
    assert table["extrapolates"].tolist() == [False, True, True]
    assert table["note"][1] == "Extrapolation: `wt` is outside its fitted range, 1.513 to 5.424."
    assert table["note"][2].startswith("Hidden extrapolation")


def test_only_rows_that_keep_an_aliasing_are_estimable():
    fit = pitfall("collinear_sum", "y ~ a + b + total + h")
    table = predict(fit, a=[1.1, 1.1], b=[2.2, 2.2], total=[3.3, 3.31], h=[1, 1])
    assert table["fitted"][0] == pytest.approx(3.716536 + 1.1 * 1.907431 - 2.2 * 1.123045 + 0.5800872)
    assert np.isnan(table["fitted"][1])
    assert "`total`" in table["note"][1]
    assert fit.predict(fit.data)["fitted"].tolist() == pytest.approx(fit.fitted)


def test_a_constant_and_an_empty_cell_are_estimable_only_where_they_were_seen():
    fit = pitfall("constant_covariate", "y ~ dose + x")
    dose = fit.data["dose"][1]
    table = predict(fit, dose=[dose, np.nextafter(dose, 0), dose + 0.01], x=2)
    assert table["fitted"].isna().tolist() == [False, False, True]
    table = predict(regress.fit(CARS, "mpg ~ factor(cyl) * factor(gear)"), cyl=[8, 8], gear=[3, 4])
    assert table["fitted"].tolist() == pytest.approx([15.05, np.nan], nan_ok=True)


def test_a_new_row_without_a_weight_has_no_prediction_interval():
    fit = regress.fit(CARS, "mpg ~ wt", weights="1 / hp^2")
    known, unknown = predict(fit, wt=[3, 3], hp=[100, None]), predict(fit, wt=[3])
    assert known["pred_low"].isna().tolist() == [False, True]
    assert unknown["conf_low"][0] == pytest.approx(known["conf_low"][0])
    assert "no prediction interval" in unknown["note"][0]
    given = fit.predict(pd.DataFrame({"wt": [3]}), weights=1e-4)
    assert given["pred_low"][0] == pytest.approx(known["pred_low"][0])


def test_the_original_scale_is_a_median_and_says_so():
    fit = regress.fit(TREES, "log(volume) ~ log(diameter)")
    logged, original = fit.predict(TREES), fit.predict(TREES, scale="original")
    np.testing.assert_allclose(original.iloc[:, :5], np.exp(logged.iloc[:, :5]))
    assert "median, not a mean" in original.attrs["notes"][0]
    assert f"{np.exp(fit.residuals).mean():.3f}" in original.attrs["notes"][0]
    scaled = regress.fit(TREES, "I(volume / 10) ~ diameter").predict(TREES, scale="original")
    assert "still a mean" in scaled.attrs["notes"][0]


def test_a_decreasing_transform_swaps_the_limits_and_has_an_end():
    fit = regress.fit(TREES, "I(1 / volume) ~ diameter")
    table = fit.predict(pd.DataFrame({"diameter": [10, 18, 40]}), scale="original", details=True)
    assert table.loc[0, ["pred_low", "conf_low", "fitted", "conf_high", "pred_high"]].is_monotonic_increasing
    assert table["pred_high"][1] == np.inf
    assert np.isnan(table["fitted"][2])
    assert "No value of `volume`" in table["note"][2]


def test_new_rows_get_the_same_types_and_missing_codes_but_not_the_filters():
    preparation = Preparation((("hp", -999.0),), (("cyl", "category"),), (Filter("am", "in", (0.0,)),))
    fit = regress.Fit(CARS, Spec("mpg ~ hp + cyl", preparation=preparation))
    table = predict(fit, hp=["110", "-999", "110.0"], cyl=[6.0, 6.0, 5.0], am=1)
    assert table["fitted"][0] == pytest.approx(fit.observations["fitted"][4])
    assert ["`hp` is missing" in table["note"][1], "not seen `5`" in table["note"][2]] == [True, True]


def test_spellings_merge_as_the_reader_merged_them():
    table = predict(pitfall("category_case_space", "y ~ x + zone"), x=1, zone=["North", " NORTH ", "Norte"])
    assert table["fitted"].tolist() == pytest.approx([6.577721, 6.577721, np.nan], nan_ok=True)
    frame = pd.DataFrame({"y": [1, 2, 4, 6, 8, 9], "gene": ["AA", "Aa", "007"] * 2})
    table = predict(regress.fit(frame, "y ~ gene"), gene=["Aa", "aa", 7])
    assert table["fitted"].tolist() == pytest.approx([5, np.nan, 6.5], nan_ok=True)


def test_dates_may_come_as_text_but_not_as_bare_numbers():
    fit = pitfall("dates", "level ~ date")
    table = predict(fit, date=[str(fit.data["date"][1].date()), "2090-01-01", "soon"])
    assert table["fitted"][0] == pytest.approx(fit.fitted[0])
    assert str(fit.data["date"].max().date()) in table["note"][1]
    assert "is not a date" in table["note"][2]
    assert predict(fit, date=[45000])["fitted"].isna().all()


def test_a_new_file_is_read_as_the_fitted_one_was():
    sales = regress.read_table(PITFALLS / "category_na_none.csv")
    new = read_new_rows(b"region,offer\nNA,None\nEurope,None\n", sales).frame
    fitted = regress.fit(sales.frame, "sales ~ region + offer").predict(new)["fitted"]
    assert fitted[1] == pytest.approx(23.98529 + 4.9 - 3.808824)

    amounts = regress.read_table(PITFALLS / "ambiguous_comma.txt", decimal=",")
    assert read_new_rows(b"id\tamount\n1\t2,500\n2\t3,125\n", amounts).frame["amount"][1] == 2.5

    days = regress.read_table(b"y,day\n1,25/01/2024\n2,03/02/2024\n4,28/02/2024\n")
    assert read_new_rows(b"id,day\n1,01/03/2024\n2,02/03/2024\n", days).frame["day"][1].month == 3
    days = regress.read_table(b"y,day\n1,01/25/2024\n2,02/03/2024\n4,02/28/2024\n")
    assert read_new_rows(b"id,day\n1,01/03/2024\n2,02/03/2024\n", days).frame["day"][1].month == 1


def test_a_value_below_a_limit_in_a_new_file_spoils_only_its_row():
    table = regress.read_table(PITFALLS / "log_nonpositive.csv")
    raw, fit = b"id,conc\n1,2.5\n2,<0.01\n3,4\n4,5\n", regress.fit(table.frame, "y ~ conc")
    for new in (read_new_rows(raw, table), regress.read_table(raw)):
        assert fit.predict(new.frame)["fitted"].isna().tolist() == [False, True, False, False]


def test_no_rows_and_no_covariates_are_no_trouble():
    assert regress.fit(DUNCAN, "prestige ~ income + type").predict().empty
    mean = regress.fit(DUNCAN, "prestige ~ 1").predict(pd.DataFrame(index=[0]))
    assert mean["fitted"][0] == pytest.approx(DUNCAN["prestige"].mean())
    exact = predict(
        regress.fit(plain_csv(PITFALLS / "perfect_fit.csv"), "fahrenheit ~ celsius"), celsius=[10]
    )
    assert exact.iloc[0, :5].tolist() == pytest.approx([50] * 5)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (DUNCAN.rename(columns={"income": "incomes"}), {}, "did you mean `incomes`"),
        (CARS, {}, "`income` and `education`"),
        ([1, 2], {}, "DataFrame"),
        (DUNCAN, {"weights": [1, 2]}, "one for each new row"),
        (DUNCAN, {"scale": "raw"}, "no scale"),
        (DUNCAN, {"scale": "original"}, "cannot be turned back"),
    ],
)
def test_bad_input_is_refused(frame, options, message):
    with pytest.raises(regress.RegressError, match=message):
        regress.fit(DUNCAN, "I(prestige / income) ~ income + education").predict(frame, **options)
