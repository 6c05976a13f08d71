"""Models that break other tools. The values are R's, on a clean copy of each file."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regress
from regress import RegressError
from tests.support import PITFALLS

NAN = np.nan
SCALINGS = ["none", "center", "zscore", "unit"]


def data(name):
    return regress.read_table(PITFALLS / f"{name}.csv").frame


def fit(name, formula, **options):
    return regress.fit(data(name), formula, **options)


def seven_digits(actual, expected):
    assert_allclose(actual, expected, rtol=6e-7)


def says(model, *words):
    assert any(all(word in note for word in words) for note in model.notes), model.notes


@pytest.mark.parametrize(
    ("name", "formula", "options", "estimates", "note"),
    [
        (
            "collinear_sum",
            "y ~ a + b + total + h",
            {},
            [3.716536, 1.907431, -1.123045, NAN, 0.5800872],
            ["`total` is a combination of `a` and `b`"],
        ),
        (
            "dummy_trap",
            "y ~ rain + clay + loam + sand",
            {},
            [2.200102, 0.3532250, 1.415522, 4.775197, NAN],
            ["`clay`, `loam` and `sand` add up to the intercept"],
        ),
        (
            "constant_covariate",
            "y ~ dose + x",
            {},
            [-0.1176746, NAN, 1.798901],
            ["`dose` has one value only"],
        ),
        ("perfect_fit", "fahrenheit ~ celsius", {}, [32, 1.8], ["exact"]),
        (
            "leverage_one",
            "y ~ x + site",
            {},
            [3.656704, 1.106860, 6.973113, 1.617528],
            ["Row 7", "only `island` row"],
        ),
        ("no_intercept", "y ~ 0 + x", {}, [2.340375], ["R² is uncentred", "usual VIF does not apply"]),
        ("missing_row_identity", "y ~ x", {}, [3.948258, 1.965244], ["Rows 2 and 6", "`y` is missing"]),
        ("missing_unused_column", "y ~ x", {}, [2.155036, 0.6244712], None),
        (
            "level_vanishes",
            "height ~ age + tree",
            {},
            [2.433376, 0.3858682, 3.306114, 5.636632],
            ["`ash` has no complete rows", "`birch`"],
        ),
        ("numeric_codes", "y ~ x + factor(machine)", {}, [10.78413, 0.9106831, 6.079299, 0.2349563], None),
        (
            "log_nonpositive",
            "y ~ log(conc)",
            {"exclude": [4, 9]},
            [2.795610, 2.706553],
            ["Rows 4 and 9", "excluded"],
        ),
        ("infinite_values", "y ~ ratio", {"exclude": [3, 10]}, [1.078807, 1.857751], ["Rows 3 and 10"]),
        ("huge_offset", "temp ~ stamp", {}, [-8.678320e07, 0.05104895], None),
        ("tiny_scale", "y ~ charge + count", {}, [1.655419, 1.502562e13, 7.266740e-07], None),
        (
            "standardize_interaction",
            "y ~ a * b",
            {"scaling": "zscore"},
            [43.57723, 11.31954, 9.409747, 2.559580],
            ["response is unchanged"],
        ),
        (
            "standardize_interaction",
            "y ~ a * b",
            {"scaling": "center"},
            [43.57723, 1.755951, 4.833143, 0.2039407],
            ["centred"],
        ),
        (
            "weights_zero_negative",
            "y ~ x",
            {"weights": "w_zero"},
            [2.617944, 0.9993639],
            ["Rows 3 and 8", "`w_zero`"],
        ),
        (
            "names_awkward",
            "`crop yield` ~ .",
            {},
            [4.659815, 0.2908658, 1.099377, 1.440660, 0.6823262, 0.9701350, 1.549907, 0.4460796],
            None,
        ),
        (
            "names_markup",
            "y ~ .",
            {},
            [6.007999, 0.6132611, 0.8499860, 1.459939, 0.4715411, 1.017724, 1.406371, 0.6093339, 0.8529053],
            None,
        ),
    ],
)
def test_estimates_and_notes(name, formula, options, estimates, note):
    model = fit(name, formula, **options)
    seven_digits(model.coefficients.estimate, estimates)
    if note is None:
        assert model.notes == []
    else:
        says(model, *note)
    assert model.crosscheck().agrees


@pytest.mark.parametrize(
    ("name", "formula", "options", "message", "rows"),
    [
        ("constant_response", "y ~ x", {}, "`y` is 0.7 in every row", ()),
        (
            "too_few_rows",
            "y ~ . - x8 - x9",
            {},
            "8 rows for 8 coefficients.*More rows or fewer covariates",
            (),
        ),
        ("too_few_rows", "y ~ .", {}, "8 rows for 10 coefficients", ()),
        ("log_nonpositive", "y ~ log(conc)", {}, "`conc` above zero.*rows 4 and 9", (4, 9)),
        ("log_nonpositive", "sqrt(conc) ~ y", {}, "`conc` at or above zero.*row 9", (9,)),
        ("log_nonpositive", "y ~ I(1/conc)", {}, "divides by zero in row 4", (4,)),
        ("log_nonpositive", "y ~ exp(100 * conc)", {"exclude": range(2, 13)}, "too large in row 1", (1,)),
        ("infinite_values", "y ~ ratio", {}, "`ratio` is infinite in rows 3 and 10", (3, 10)),
        ("infinite_values", "ratio ~ y", {}, "`ratio` is infinite in rows 3 and 10", (3, 10)),
        ("infinite_values", "y ~ I(1/ratio)", {}, "`ratio` is infinite in rows 3 and 10", (3, 10)),
        (
            "weights_zero_negative",
            "y ~ x",
            {"weights": "w_negative"},
            "`w_negative` is negative in row 5",
            (5,),
        ),
        ("no_intercept", "y ~ 0 + x", {"scaling": "center"}, "Without an intercept", ()),
        (
            "standardize_interaction",
            "y ~ a + a:b",
            {"scaling": "zscore"},
            "`a:b` without all of its main effects",
            (),
        ),
        ("gvif_factor", "grade ~ age", {}, "needs numbers, but `grade` is a category", ()),
        ("gvif_factor", "y ~ log(grade)", {}, "`grade` is a category", ()),
        ("gvif_factor", "y ~ grade + I(grade^2)", {}, "`grade` is a category", ()),
        ("gvif_factor", "y ~ grade", {"references": {"grade": "Mid"}}, "did you mean `mid`", ()),
        ("gvif_factor", "y ~ age", {"errors": "HAC"}, "order", ()),
        ("gvif_factor", "y ~ age", {"scaling": "zscores"}, "did you mean `zscore`", ()),
        ("gvif_factor", "y ~ age", {"cluster": "grad"}, "did you mean `grade`", ()),
        ("gvif_factor", "y ~ age", {"exclude": [99]}, "no row 99", ()),
        ("constant_covariate", "y ~ x", {"cluster": "dose"}, "one value only", ()),
        ("numeric_codes", "y ~ poly(machine, 3)", {}, "3 distinct values", ()),
        ("numeric_codes", "y ~ x + factor(id)", {}, "`id` has .* levels. If it names the rows", ()),
    ],
)
def test_refusals(name, formula, options, message, rows):
    with pytest.raises(RegressError, match=message) as refusal:
        fit(name, formula, **options)
    assert refusal.value.rows == rows


@pytest.mark.parametrize("scaling", SCALINGS)
def test_aliased_columns_under_any_scaling(scaling):
    summed = fit("collinear_sum", "y ~ a + b + total + h", scaling=scaling)
    assert summed.statistics.df_residual == 8
    assert summed.coefficients.loc["total"].isna().all()
    seven_digits(summed.coefficients.t["h"], 0.5800872 / 0.1089764)
    assert summed.vif.df.tolist() == [1, 1, 0, 1]
    assert fit("constant_covariate", "y ~ dose + x", scaling=scaling).coefficients.loc["dose"].isna().all()


def test_dependence_hidden_by_rounding_at_an_offset():
    frame = data("collinear_sum")
    frame = frame.assign(a=frame.a + 1.7e9, total=frame.total + 1.7e9)
    model = regress.fit(frame, "y ~ a + b + total + h")
    assert model.coefficients.estimate.isna().tolist() == [False, False, False, True, False]
    says(model, "`total` is a combination of `a` and `b`")


def test_a_constant_that_differs_only_by_rounding():
    frame = data("constant_covariate")
    frame["dose"] = np.where(frame.index % 2, 0.1 + 0.2, 0.3)
    seven_digits(regress.fit(frame, "y ~ dose + x").coefficients.estimate, [-0.1176746, NAN, 1.798901])
    with pytest.raises(RegressError, match="nothing to explain"):
        regress.fit(frame, "dose ~ x")


def test_an_aliased_main_effect_inside_products():
    frame = data("collinear_sum")
    aliased = regress.fit(frame, "y ~ (a + b + total) * h").coefficients.dropna(how="all")
    assert_allclose(
        aliased.iloc[:, :6], regress.fit(frame, "y ~ (a + b) * h").coefficients.iloc[:, :6], rtol=1e-10
    )


def test_a_category_with_one_level():
    model = regress.fit(data("no_intercept").assign(site="east"), "y ~ site + x")
    assert model.coefficients.estimate.isna().tolist() == [False, True, False]
    says(model, "`site` has one value only")


@pytest.mark.parametrize("errors", ["classical", "HC3"])
def test_an_exact_fit_tests_and_flags_nothing(errors):
    model = fit("perfect_fit", "fahrenheit ~ celsius", errors=errors)
    assert model.statistics.r_squared == 1
    assert (model.coefficients.std_error == 0).all() and (model.observations.residual == 0).all()
    assert model.coefficients.p_value.isna().all() and np.isnan(model.statistics.f_p_value)
    assert model.observations.iloc[:, 3:].isna().all(axis=None)


def test_tiny_real_residuals_are_not_called_exact():
    frame = data("perfect_fit")
    frame.loc[3, "fahrenheit"] += 1e-9
    model = regress.fit(frame, "fahrenheit ~ celsius")
    assert model.observations.std_residual.idxmax() == 3


def test_one_residual_degree_of_freedom():
    model = fit("too_few_rows", "y ~ x1 + x2 + x3 + x4 + x5 + x6")
    seven_digits([model.statistics.df_residual, model.statistics.r_squared], [1, 0.8249483])
    assert model.observations.student_residual.isna().all()


def test_leverage_one():
    rows = fit("leverage_one", "y ~ x + site").observations
    assert rows.leverage[7] == 1
    assert (
        rows.index[rows.cooks_distance.isna()].tolist()
        == rows.index[rows.std_residual.isna()].tolist()
        == [7]
    )
    seven_digits([rows.cooks_distance.idxmax(), rows.cooks_distance.max()], [11, 0.4340936])


def test_leverage_one_leaves_the_other_robust_errors_defined():
    frame = data("leverage_one")
    whole, without = (regress.fit(rows, "y ~ x + site", errors="HC3") for rows in (frame, frame.drop(7)))
    assert_allclose(whole.coefficients.std_error.drop("site[island]"), without.coefficients.std_error)


def test_r_squared_without_an_intercept():
    without, whole = fit("no_intercept", "y ~ 0 + x").statistics, fit("no_intercept", "y ~ x").statistics
    seven_digits(
        [without.r_squared, without.sigma, whole.r_squared, whole.sigma],
        [0.9896978, 6.430420, 0.02083915, 1.832271],
    )
    assert whole.centred and not without.centred


@pytest.mark.parametrize("scaling", SCALINGS)
def test_vif(scaling):
    seven_digits(
        fit("vif_intercept", "y ~ a + b + c", scaling=scaling).vif.vif, [1.104926, 1.103382, 1.183435]
    )
    seven_digits(fit("vif_intercept", "y ~ a", scaling=scaling).vif.vif, [1])
    seven_digits(fit("tiny_scale", "y ~ .", scaling=scaling).vif.vif, [1.067387, 1.067387])
    assert fit("vif_intercept", "y ~ 1", scaling=scaling).vif.empty


@pytest.mark.parametrize("reference", ["basic", "mid"])
def test_generalized_vif_ignores_the_reference_level(reference):
    model = fit("gvif_factor", "y ~ size + age + grade", references={"grade": reference})
    assert f"grade[{reference}]" not in model.coefficients.index
    seven_digits(model.vif.vif, [1.885574, 1.370969, 2.079101])
    seven_digits(model.vif.loc["grade", ["df", "se_inflation"]], [3, 1.129742])


def test_rows_keep_their_identity():
    model = fit("missing_row_identity", "y ~ x")
    assert sorted(row for group in model.design.left_out for row in group.rows) == [2, 4, 6]
    seven_digits(model.observations.loc[11, ["std_residual", "student_residual"]], [2.877046, 9.572849])
    named = data("missing_row_identity").rename(index=lambda row: f"plot {row}")
    assert regress.fit(named, "y ~ x").observations.std_residual.idxmax() == "plot 11"


def test_offsets_and_zero_weights():
    stamp = fit("huge_offset", "temp ~ stamp")
    seven_digits(
        [stamp.coefficients.std_error["stamp"], stamp.statistics.r_squared], [0.003285341, 0.9602294]
    )
    weighted = fit("weights_zero_negative", "y ~ x", weights="w_zero")
    seven_digits([weighted.statistics.df_residual, weighted.coefficients.std_error["x"]], [8, 0.1560534])


@pytest.mark.parametrize("name", ["names_awkward", "names_markup"])
def test_names_are_unchanged(name):
    frame = data(name)
    model = regress.fit(frame, f"`{frame.columns[0]}` ~ .")
    assert model.coefficients.index[1:].tolist() == model.vif.index.tolist() == frame.columns[1:].tolist()


def test_coefficients_never_share_a_name():
    frame = data("vif_intercept").assign(Intercept=lambda rows: rows.c, **{"a:b": lambda rows: rows.c**2})
    assert regress.fit(frame, "y ~ Intercept + `a:b` + a * b").coefficients.index.is_unique


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "float32", "uint8", "object", "int64[pyarrow]"])
def test_any_number_type(dtype):
    frame = data("too_few_rows")
    expected = regress.fit(frame, "y ~ x1 + I(-x2)").coefficients
    assert_allclose(
        regress.fit(frame.astype({"x1": dtype, "x2": dtype}), "y ~ x1 + I(-x2)").coefficients, expected
    )


@pytest.mark.parametrize("unit", ["s", "ns"])
@pytest.mark.parametrize("zone", [None, "UTC"])
def test_dates_count_days(unit, zone):
    frame = pd.read_csv(PITFALLS / "dates.csv", parse_dates=["date"])
    model = regress.fit(frame.assign(date=frame.date.dt.as_unit(unit).dt.tz_localize(zone)), "level ~ date")
    seven_digits(model.coefficients.estimate, [-2569.900, 0.1320640])
    says(model, "days from 1970-01-01")


@pytest.mark.parametrize(
    "frame", [pd.DataFrame({"y": [], "x": []}), pd.DataFrame({"y": [1, 2, 4], "x": NAN}), [1, 2]]
)
def test_no_usable_rows(frame):
    with pytest.raises(RegressError, match=r"too few|DataFrame"):
        regress.fit(frame, "y ~ x")


@pytest.mark.parametrize(("variable", "message"), [("COLUMNS", "limit of 3"), ("CELLS", "limit of 3 cells")])
def test_limits(monkeypatch, variable, message):
    frame = data("gvif_factor")
    monkeypatch.setenv(f"REGRESS_MAX_MODEL_{variable}", "3")
    with pytest.raises(RegressError, match=message):
        regress.fit(frame, "y ~ age + grade")
