import io
from dataclasses import replace
from datetime import date
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import regress
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.figures.prediction import prediction_plot
from regress.inference.predicting.prediction import prediction
from regress.inference.predicting.scenario import inputs, varied
from regress.ui.predict.results import predictions_csv
from tests.support import PITFALLS, app_test, example_frame, faultless, validated


def example(name, formula, **changes):
    analysis = open_example(name)
    return Analysis(analysis.table, replace(analysis.spec, formula=formula, **changes))


def pitfall(name, formula):
    return Analysis(regress.read_table(PITFALLS / f"{name}.csv"), Spec(formula))


def run(test, tab):
    test.session_state["predict-tabs"] = tab
    return faultless(test.run())


def words(elements):
    return " ".join(element.value for element in elements).replace("\\", "")


def test_typed_values_give_rs_prediction_and_both_intervals():
    test = app_test("predict", open_example("duncan"))
    test.text_input[0].set_value("50")
    faultless(test.text_input[1].set_value("60").run())
    # predict(lm(prestige ~ income + education, Duncan), data.frame(income = 50, education = 60), ...)
    assert [metric.value for metric in test.metric] == ["56.62", "29.31 to 83.93", "52.38 to 60.87"]
    assert not test.warning

    faultless(test.text_input[0].set_value("500").run())
    assert "`income` is outside its fitted range" in words(test.warning)
    faultless(test.switch_page("pages/compare.py").run().switch_page("pages/predict.py").run())
    assert test.text_input[0].value == "500"


def test_a_logged_response_is_given_as_a_median_and_on_its_own_scale():
    test = app_test("predict", example("mtcars", "log(mpg) ~ factor(cyl) + log(wt)", weights="1 / hp"))
    assert "median" in test.metric[0].label
    assert "On the model's scale, `log(mpg)`" in words(test.caption)
    assert "for the weight" in test.text_input[1].label
    faultless(test.text_input[0].set_value("-1").run())
    assert test.metric[0].value == "–"
    assert "above zero" in words(test.warning)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("collinear_sum", "y ~ a + b + total + h"),
        ("constant_covariate", "y ~ dose + x"),
        ("perfect_fit", "fahrenheit ~ celsius"),
        ("huge_offset", "temp ~ stamp"),
        ("tiny_scale", "y ~ charge + count"),
        ("names_markup", "y ~ ."),
        ("dates", "level ~ date"),
        ("dates", "level ~ 1"),
    ],
)
def test_the_page_opens_on_a_row_that_can_be_predicted(name, formula):
    test = app_test("predict", pitfall(name, formula))
    assert test.metric[0].value != "–"
    assert not test.warning


def test_a_date_is_picked_as_a_date():
    test = app_test("predict", pitfall("dates", "level ~ date"))
    faultless(test.date_input[0].set_value(date(2030, 1, 1)).run())
    assert float(test.metric[0].value) == pytest.approx(-2569.900 + 0.1320640 * 21915, abs=0.1)


def test_rows_without_a_response_are_predicted():
    test = run(app_test("predict", pitfall("unseen_level", "minutes ~ km + mode")), "Rows without a response")
    shown = test.dataframe[0].value["Predicted mean"]
    assert shown.dropna().to_dict() == pytest.approx({11: 44.08958, 13: 22.04462})
    assert "Row 12: The model has not seen `ferry` in `mode`" in words(test.warning)
    test = run(app_test("predict", open_example("duncan")), "Rows without a response")
    assert "Every row has `prestige`" in words(test.info)


def monthly(formula):
    months = pd.date_range("2000-01-01", periods=240, freq="MS")
    frame = pd.DataFrame({"month": months, "y": months.month + np.random.default_rng(0).normal(size=240)})
    return Analysis(regress.read_table(frame.to_csv(index=False).encode()), Spec(formula, order="month"))


def test_a_forecast_of_changes_gives_levels_and_shows_its_dates():
    test = run(app_test("predict", monthly("diff(y) ~ season(month)")), "Upload new rows")
    test.file_uploader[0].set_value(("new.csv", b"month\n2020-01-01\n2020-02-01\n", "text/csv"))
    run(test, "Upload new rows")
    assert test.dataframe[0].value["month"].dt.month.tolist() == [1, 2]
    assert test.dataframe[0].value["Predicted mean"].tolist() == pytest.approx([1, 2], abs=2)
    assert "last known `y`" in words(test.caption)
    assert "not the level" in words(run(test, "Type values").caption)


def test_the_plot_along_a_date_skips_no_month_and_shades_no_fitted_one():
    fit = regress.fit(monthly("y ~ month").table.frame, "y ~ month + season(month)")
    (field,) = inputs(fit)
    rows = varied({"month": field.typical}, field)
    assert rows["month"].dt.to_period("M").astype(int).diff().max() == 1
    assert fit.predict(rows)["extrapolates"].equals(~rows["month"].between(field.low, field.high))


def test_a_bad_upload_is_refused_and_the_last_one_stays():
    def upload(raw):
        test.file_uploader[0].set_value(("new.csv", raw, "text/csv"))
        run(test, "Upload new rows")

    test = run(app_test("predict", open_example("duncan")), "Upload new rows")
    upload(b"income;education\n50,0;60\n20,5;30\n")
    assert test.dataframe[0].value["Predicted mean"][1] == pytest.approx(56.62, abs=0.01)
    upload(b"")
    assert "Cannot read `new.csv`" in words(test.error)
    assert len(test.dataframe[0].value) == 2
    upload(b"incom,education\n50,60\n20,30\n")
    assert "did you mean `incom`" in words(test.warning)


def test_a_doubt_about_a_column_in_use_is_not_crowded_out_by_others():
    rows = [",".join(str(row**power % 97) for power in range(2, 9)) for row in range(10, 50)] + [
        ",".join(["tbc"] * 6 + ["50"])
    ]
    test = run(app_test("predict", open_example("duncan")), "Upload new rows")
    raw = "\n".join(["a,b,c,d,e,income,education", rows[0], rows[-1], *rows[1:-1]]).encode()
    test.file_uploader[0].set_value(("new.csv", raw, "text/csv"))
    doubts = [text.value for text in run(test, "Upload new rows").markdown if "badge[Check]" in text.value]
    assert len(doubts) == 4 and "`income`" in doubts[0]


def test_the_download_has_both_scales_and_keeps_text_as_text():
    fit = regress.fit(example_frame("trees"), "log(volume) ~ diameter")
    rows = pd.DataFrame({"=name": ["=1+1", "b"], "diameter": [10, None], "volume_mean": 7}, index=[4, 9])
    saved = pd.read_csv(io.BytesIO(predictions_csv(fit, rows, prediction(fit, rows), True)), index_col="row")
    assert saved.loc[4, ["'=name", "volume_mean"]].tolist() == ["'=1+1", 7]
    assert saved["log(volume)_fitted"][4] == pytest.approx(fit.predict(rows)["fitted"][4], rel=1e-14)
    assert saved["volume_median"][4] == pytest.approx(fit.predict(rows, scale="original")["fitted"][4])
    assert saved["volume_mean_"][4] == pytest.approx(saved["volume_median"][4] * np.exp(fit.residuals).mean())
    assert "is missing" in saved["note"][9]


def test_a_band_that_runs_to_infinity_leaves_the_plot():
    fit = regress.fit(example_frame("trees"), "I(1 / volume) ~ diameter")
    (field,) = inputs(fit)
    rows = varied({"diameter": 12.0}, field)
    table = fit.predict(rows, scale="original")
    plot = validated(prediction_plot(field, rows["diameter"], table, (12, 20), "volume", 0.95, (10, 77)))
    assert table["pred_high"].max() == float("inf") > max(plot.data[0].y)
    assert max(plot.data[0].y) > plot.layout.yaxis.autorangeoptions.clipmax == 144


def test_the_plot_shades_where_it_extrapolates():
    fit = regress.fit(example_frame("mtcars"), "mpg ~ wt + factor(am)")
    fields = inputs(fit)
    values, plots = {field.column: field.typical for field in fields}, []
    for field in fields:
        rows, own = varied(values, field), (field.typical, 20.0)
        plots.append(
            validated(prediction_plot(field, rows[field.column], fit.predict(rows), own, "mpg", 0.95))
        )
    below, above = plots[0].layout.shapes
    assert below.x0 < 1.513 <= below.x1 < above.x0 <= 5.424 < above.x1
    assert plots[1].layout.xaxis.ticktext == ("0", "1")


@pytest.mark.parametrize("text", ["1,500", "fifty"])
def test_what_is_not_clearly_a_number_is_refused_and_the_last_one_stays(text):
    test = app_test("predict", open_example("duncan"))
    faultless(test.text_input[0].set_value("50,5").run())
    faultless(test.text_input[0].set_value(text).run())
    assert text in words(test.error) and test.text_input[0].value == "50.5"
    assert not faultless(test.text_input[0].set_value("inf").run()).error and test.metric[0].value == "–"


def downloaded(test, tab):
    test.button("download-predictions.csv").click()
    with mock.patch("streamlit.download_button") as offered:
        run(test, tab)
    return pd.read_csv(io.BytesIO(offered.call_args.args[1]()), dtype=str, keep_default_na=False)


CELLS = {
    "id": ["000007", "000012", "000100"],
    "card": ["12345678901234567891", "12345678901234567892", "12345678901234567893"],
    "income": ["50,0", "20,50", "-3,5"],
    "education": ["60%", "30%", "n/a"],
    "area": ["North", " north ", "NA"],
    "day": ["01/03/2024", "25/03/2024", ""],
}


@pytest.mark.parametrize("copies", [1, 30_000])  # the reader takes a shorter way through a large file
def test_an_uploads_own_cells_come_back_as_they_came(copies):
    cells = pd.concat([pd.DataFrame(CELLS)] * copies, ignore_index=True)
    test = run(app_test("predict", open_example("duncan")), "Upload new rows")
    test.file_uploader[0].set_value(("new.csv", cells.to_csv(sep=";", index=False).encode(), "text/csv"))
    saved = downloaded(run(test, "Upload new rows"), "Upload new rows")
    pd.testing.assert_frame_equal(saved[list(CELLS)], cells)
    assert float(saved["fitted"][0]) == pytest.approx(56.62, abs=0.01)


def test_rows_without_a_response_come_back_as_they_came():
    table = regress.read_table(b"id,x,y\n001,1,3\n002,2.50,\n003,3,7.5\n004,4,9\n")
    test = run(app_test("predict", Analysis(table, Spec("y ~ x"))), "Rows without a response")
    saved = downloaded(test, "Rows without a response")
    assert saved[["row", "id", "x", "y"]].to_numpy().tolist() == [["2", "002", "2.50", ""]]
