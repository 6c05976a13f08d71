"""Lags, trends, splines, comparisons, offsets, and other programs' spellings."""

import json

import numpy as np
import pandas as pd
import pytest

import regress
from regress.design.timeline import timeline
from regress.inference.predicting.scenario import inputs
from tests.support import DATA, PITFALLS, example_frame


def panel():
    """Firm b has no 2003, and the rows are shuffled."""
    rows = [(firm, year) for firm in "abc" for year in range(2001, 2009) if (firm, year) != ("b", 2003)]
    frame = pd.DataFrame(rows, columns=["firm", "year"])
    frame["x"], frame["y"] = np.random.default_rng(0).uniform(1, 9, (2, len(frame)))
    return frame.sample(frac=1, random_state=0)


def test_splines_comparisons_scale_and_offsets_agree_with_r():
    answers = json.loads((DATA / "r/terms.json").read_text())
    fit = regress.fit(
        example_frame("mtcars"), "mpg ~ ns(hp, 4) + I(wt > 3) + scale(qsec) + offset(log2(disp))"
    )
    assert fit.coefficients.estimate.tolist() == pytest.approx(answers["coefficients"], rel=1e-9)
    assert fit.coefficients.std_error.tolist() == pytest.approx(answers["errors"], rel=1e-9)
    new = pd.DataFrame(
        {"hp": [20, 150, 500], "wt": [2, 3.5, 4], "qsec": [15, 18, 30], "disp": [100, 200, 300]}
    )
    assert fit.predict(new).fitted.tolist() == pytest.approx(answers["predicted"], rel=1e-9)
    assert [field.column for field in inputs(fit)] == ["hp", "wt", "qsec", "disp"]
    assert fit.crosscheck().agrees


def test_lags_stay_within_a_unit_and_stop_at_a_gap():
    frame = panel()
    fit = regress.fit(frame, "diff(log(y)) ~ lag(x, 2)", order="year", unit="firm")
    at = frame.set_index(["firm", "year"])
    rows = [(f, t) for f, t in at.index if (f, t - 1) in at.index and (f, t - 2) in at.index]
    slope, intercept = np.polyfit(
        [at.x[f, t - 2] for f, t in rows], [np.log(at.y[f, t] / at.y[f, t - 1]) for f, t in rows], 1
    )
    assert fit.design.n == len(rows) == 15
    assert fit.coefficients.estimate.tolist() == pytest.approx([intercept, slope])
    assert fit.crosscheck().agrees


def test_a_panel_is_never_lagged_as_one_series():
    with pytest.raises(regress.RegressError, match="`year` repeats"):
        regress.fit(panel(), "y ~ lag(x)", order="year")


def test_a_refit_lags_again_along_the_new_order():
    by_file = regress.fit(panel(), "y ~ lag(x)")
    direct = regress.fit(panel(), "y ~ lag(x)", order="year", unit="firm")
    assert by_file.refit(order="year", unit="firm").coefficients.equals(direct.coefficients)


def test_a_forecast_takes_its_lag_from_the_fitted_rows():
    frame = panel()
    fit = regress.fit(frame, "y ~ lag(y) + trend()", order="year", unit="firm")
    last = frame.query("firm == 'c' and year == 2008").y.item()
    forecast = fit.predict(pd.DataFrame({"firm": ["c", "c"], "year": [2009, 2010]})).fitted
    assert forecast[0] == pytest.approx(fit.coefficients.estimate @ [1, last, 9]) and np.isnan(forecast[1])
    again = fit.predict(frame).fitted.dropna()
    assert again.to_numpy() == pytest.approx(fit.fitted)


def test_an_undefined_value_inside_a_lag_is_refused_not_dropped():
    frame = panel()
    frame.loc[4, "y"] = 0
    with pytest.raises(regress.RegressError, match=r"above zero.* row 4"):
        regress.fit(frame, "diff(log(y)) ~ x")


@pytest.mark.parametrize(
    ("times", "periods"),
    [
        (pd.to_datetime(["2020-01-31", "2020-02-29", "2020-03-31", "2020-06-30"]), [0, 1, 2, 5]),
        (pd.to_datetime(["2020-01-01", "2020-04-01", "2020-10-01", "2021-01-01"]), [0, 1, 3, 4]),
        (pd.bdate_range("2021-03-04", periods=8).delete(4), [0, 1, 2, 3, 5, 6, 7]),
        (pd.to_datetime(["2020-01-01", "2020-01-08", "2020-01-15", "2020-01-29"]), [0, 1, 2, 4]),
        ([1949.0, 1949.083, 1949.167, 1949.333], [0, 1, 2, 4]),
        ([200111, 200112, 200201, 200203], [0, 1, 2, 4]),
        ([0, 7, 30, 90], [0, 1, 2, 3]),
    ],
)
def test_periods_follow_the_tables_own_steps(times, periods):
    assert timeline(pd.DataFrame({"t": times}), "t").periods.tolist() == periods


@pytest.mark.parametrize(
    "formula",
    [
        "price ~ size + C(zone)",
        "price ~ c.size + i.zone",
        'd$price ～ Q("size") + as.factor(d$zone)',
        "price ~ np.power(size, 1) + factor(zone)",
    ],
)
def test_other_programs_spellings(formula):
    fit = regress.fit(regress.read_table(PITFALLS / "formula_dialects.csv").frame, formula)
    assert fit.coefficients.estimate.tolist() == pytest.approx(
        [3.744647, 0.8247346, 5.285553, -0.562967], rel=1e-6
    )


@pytest.mark.parametrize("term", ["log2(dose)", "log(dose, 2)", "np.log2(dose)", "I(ln(dose) / ln(2))"])
def test_a_log_to_base_two(term):
    fit = regress.fit(regress.read_table(PITFALLS / "formula_wrong_hint.csv").frame, f"effect ~ {term}")
    assert fit.coefficients.estimate.tolist() == pytest.approx([-0.8642351, 1.362195], rel=1e-6)


def test_a_typeset_square_is_a_square_unless_a_column_has_that_name():
    frame = regress.read_table(PITFALLS / "square_dropped.csv").frame
    fit = regress.fit(frame, "effect ~ dose + dose²")
    assert fit.coefficients.estimate.tolist() == pytest.approx([9.529448, -3.769565, 0.4824778], rel=1e-6)
    assert regress.fit(frame.assign(**{"dose²": frame.dose**3}), "effect ~ dose²").design.names[1] == "dose²"


def test_a_true_or_false_response_counts_true_as_one():
    fit = regress.fit(regress.read_table(PITFALLS / "logical_response.csv").frame, "owns ~ income")
    assert fit.coefficients.estimate.tolist() == pytest.approx([-0.4121899, 0.02727926], rel=1e-6)
    assert "counts as 1" in fit.notes[0] and fit.crosscheck().agrees
    flipped = fit.refit(references={"owns": fit.design.response_levels[1]})
    assert flipped.coefficients.estimate["income"] == pytest.approx(-0.02727926, rel=1e-6)


def test_a_comparison_with_a_level():
    frame = example_frame("duncan")
    fit = regress.fit(frame, 'prestige ~ I(type == "prof")')
    means = frame.groupby(frame.type == "prof").prestige.mean()
    assert fit.coefficients.estimate.tolist() == pytest.approx([means[False], means[True] - means[False]])
    assert fit.predict(pd.DataFrame({"type": ["Prof", "wc"]})).fitted.tolist() == pytest.approx(
        means[::-1].tolist()
    )
    with pytest.raises(regress.RegressError, match="did you mean `prof`"):
        regress.fit(frame, 'prestige ~ I(type == "porf")')
