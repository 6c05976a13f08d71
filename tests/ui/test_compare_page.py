from dataclasses import replace

import pandas as pd
import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetStates

import regress
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.figures.search import criterion_plots
from regress.inference.fit import Fit
from regress.inference.selection.pool import pool_formula, term_pool
from regress.inference.selection.search import Search
from regress.tables import Preparation, Table
from regress.ui.compare.running import Run
from tests.support import PITFALLS, analysis_on, app_test, example_frame, faultless, validated


def pitfall(name, formula, *pinned):
    return Analysis(regress.read_table(PITFALLS / f"{name}.csv"), Spec(formula), tuple(map(Spec, pinned)))


def press(test, label, position=0):
    return faultless([button for button in test.button if button.label == label][position].click().run())


def searching(test):
    test.session_state["compare-tabs"] = "Search for a model"
    return faultless(test.run())


def words(elements):
    return " ".join(element.value for element in elements).replace("\\", "")


def test_with_nothing_pinned_the_model_stands_beside_simpler_ones():
    test = app_test("compare", open_example("duncan"))
    criteria, coefficients, tests = (table.value for table in test.dataframe)
    assert criteria["AIC"].tolist() == ["★ 365.96", "385.00", "441.22"]
    assert coefficients.loc["income"].tolist() == ["0.5987 (0.120)", "", ""]
    assert tests["F"].tolist() == pytest.approx([113.80, 101.22, 25.033], rel=1e-4)
    assert "A is best by every criterion." in words(test.markdown)


def test_models_are_pinned_used_and_unpinned():
    start = open_example("duncan")
    other = replace(start.spec, formula="prestige ~ income + type")
    test = app_test("compare", start)
    faultless(test.text_input("another-model").set_value(other.formula).run())
    assert analysis_on(test).pinned == (start.spec, other)
    press(test, "Use")
    assert analysis_on(test).spec == other
    press(test, "Unpin")
    assert analysis_on(test).pinned == (other,)


def test_a_model_that_gives_way_stays_in_the_comparison():
    start = open_example("duncan")
    test = press(app_test("compare", start), "Use")
    assert (analysis_on(test).spec.formula, analysis_on(test).pinned) == (
        "prestige ~ education",
        (start.spec,),
    )


def test_a_bad_formula_is_refused_and_stays_to_be_mended():
    test = app_test("compare", open_example("duncan"))
    faultless(test.text_input("another-model").set_value("prestige ~ incom").run())
    assert "did you mean `income`" in words(test.error)
    assert (analysis_on(test).pinned, test.text_input("another-model").value) == ((), "prestige ~ incom")


def test_what_is_not_comparable_is_explained_and_a_broken_pin_spoils_nothing():
    test = app_test("compare", pitfall("aic_compare", "y ~ x", "y ~ x + z", "log(y) ~ x", "y ~ gone"))
    criteria = test.dataframe[0].value
    assert criteria["AIC"][["A", "D"]].tolist() == ["67.94", "★ 66.31"]
    assert "★" not in "".join(criteria["Adjusted R²"])
    assert "12 rows that they share" in words(test.info) and "Jacobian" in words(test.info)
    assert "Not fitted" in words(test.markdown)


def test_the_search_adopts_a_model_with_a_reminder_and_keeps_its_candidates():
    test = searching(app_test("compare", open_example("mtcars")))
    assert len(test.multiselect("candidates").value) == 10
    test.button("adopt-bic").click()
    searching(test)
    assert analysis_on(test).spec.formula == "mpg ~ wt + qsec + am"
    assert "p-values that are too small" in words(test.warning)
    assert len(test.dataframe[0].value) == 10

    test.toggle("pairs").set_value(True)
    assert "32 rows for 56 coefficients" in words(searching(test).warning)
    test.multiselect("candidates").set_value(["wt", "hp"])
    assert searching(test).dataframe[0].value["Terms"].tolist() == ["wt", "wt + hp", "wt + hp + wt:hp"]


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("collinear_sum", "y ~ a + b + total + h"),
        ("perfect_fit", "fahrenheit ~ celsius"),
        ("leverage_one", "y ~ x + site"),
        ("no_intercept", "y ~ 0 + x"),
        ("gvif_factor", "y ~ size:age + size:grade"),
        ("names_awkward", "`crop yield` ~ ."),
        ("dates", "level ~ 1"),
    ],
)
def test_both_tabs_cope_with_awkward_models(name, formula):
    test = app_test("compare", pitfall(name, formula))
    assert not test.warning
    assert "An exact search" in words(searching(test).caption)


def test_columns_that_would_cost_rows_or_only_name_them_are_not_searched_unasked():
    frame = example_frame("duncan").assign(gaps=lambda frame: frame["income"].where(frame.index > 1), one=1)
    fit = regress.fit(frame, "log(prestige) ~ log(income)")
    pool = term_pool(fit)
    assert [term for term, suggested in pool.items() if suggested] == ["log(income)", "type", "education"]
    assert {"gaps", "income"} < set(pool) and "prestige" not in pool
    assert pool_formula(fit, ["log(income)", "income", "type"], pairs=True).count(":") == 2


def test_a_stopped_run_goes_on_where_it_was():
    run = Run(("", Spec()), Search(regress.fit(example_frame("cement"), "heat ~ .")))
    assert run.advance(-1)
    run.stop()
    assert not run.advance(1)
    assert not run.result().exact
    run.resume()
    assert not run.advance(60)
    assert run.result().exact


def test_each_criterion_has_a_star_and_r_squared_has_none():
    models = Search(regress.fit(example_frame("cement"), "heat ~ .")).finish().models
    traces = [trace for plot in criterion_plots(models).values() for trace in validated(plot).data]
    stars = {trace.name: trace.x[0] for trace in traces if trace.mode == "markers"}
    assert stars == {"Adjusted R²": 3, "AIC": 3, "BIC": 2, "Cp": 2, "Leave-one-out error": 3}


def with_a_code_for_missing(*pinned):
    """Without the 999, y is 1 + 2x plus residuals that are orthogonal to x."""
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5], "z": [2, 1, 1, 5, 3], "y": [4, 4, 6, 10, 999]}, range(1, 6))
    return Analysis(Table(frame), Spec("y ~ z"), pinned)


def test_a_pinned_model_follows_the_cleaning_of_its_table():
    test = app_test("data", with_a_code_for_missing(Spec("y ~ x")))
    test.selectbox("data-column").set_value("y").run()
    next(box for box in test.multiselect if "missing" in box.label).set_value(["999"]).run()
    faultless(test.switch_page("pages/compare.py").run())
    assert test.dataframe[1].value["A"]["x"].startswith("2.000")
    used = analysis_on(press(test, "Use"))
    assert Fit(used.table.frame, used.spec).coefficients["estimate"].tolist() == pytest.approx([1, 2])
    assert analysis_on(press(press(test, "Undo"), "Undo")).pinned == (Spec("y ~ x"),)


def test_a_stored_pin_opens_as_it_was_saved_but_cannot_undo_the_cleaning():
    cleaning, start = Preparation(missing_codes=(("y", 999.0),)), with_a_code_for_missing(Spec("y ~ x"))
    test = app_test("compare", replace(start, spec=Spec("y ~ z", preparation=cleaning)))
    assert analysis_on(test).pinned == (Spec("y ~ x"),)
    assert analysis_on(press(test, "Use")).spec == Spec("y ~ x", preparation=cleaning)


def test_a_late_click_on_unpin_leaves_the_next_model_alone():
    pinned = Spec("y ~ x"), Spec("y ~ 1")
    test = app_test("compare", with_a_code_for_missing(*pinned))
    unpin = next(button for button in test.button if button.label == "Unpin")
    for _ in range(2):
        faultless(test._run(WidgetStates(widgets=[{"id": unpin.id, "trigger_value": True}])))
    assert analysis_on(test).pinned == pinned[1:]
