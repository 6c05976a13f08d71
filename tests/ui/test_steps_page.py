"""The Data page's Prepare tab."""

import regress
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from tests.support import DATA, PITFALLS, app_test, faultless, spec_of


def run(page):
    page.session_state["data-tab"] = "Prepare"
    return faultless(page.run())


def press(page, label):
    next(button for button in page.button if button.label == label).click()
    return run(page)


def fill(page, widgets, label, value):
    next(widget for widget in getattr(page, widgets) if widget.label == label).set_value(value)
    return run(page)


def test_a_column_is_previewed_added_and_removed_with_the_terms_that_use_it():
    page = fill(run(app_test("data", open_example("duncan"))), "text_input", "Name", "rich")
    page = fill(page, "text_input", "Expression", "income > 70")
    assert page.dataframe[0].value["rich"].tolist()[:3] == [0, 1, 1] and not spec_of(page).preparation.steps
    page = press(page, "Add this step")
    visit = page.session_state["visit"]
    visit.analysis = Analysis(
        visit.analysis.table, Spec("prestige ~ education + rich", preparation=spec_of(page).preparation)
    )
    page = press(run(page), "Remove")
    assert (spec_of(page).formula, spec_of(page).preparation.steps) == ("prestige ~ education", ())


def test_a_bad_expression_is_explained_and_cannot_be_added():
    page = fill(run(app_test("data", open_example("duncan"))), "text_input", "Name", "new")
    page = fill(page, "text_input", "Expression", "incom * 2")
    assert "did you mean" in page.warning[0].value
    assert "Add this step" not in [button.label for button in page.button]


def test_stacking_the_response_gives_a_new_first_model():
    page = fill(run(app_test("data", open_example("duncan"))), "selectbox", "Add a step", "stack")
    page = press(fill(page, "multiselect", "Columns to stack", ["income", "prestige"]), "Add this step")
    assert spec_of(page).preparation.steps and "prestige" not in spec_of(page).formula


def test_a_worded_scale_is_scored_in_one_click():
    table = regress.read_table(PITFALLS / "more" / "likert_text.csv")
    page = press(run(app_test("data", Analysis(table, Spec("satisfied ~ age")))), "Score it 1 to 5")
    assert regress.Fit(table.frame, spec_of(page)).design.n == 40


def test_blank_cells_of_several_columns_become_none_in_one_step():
    ames = Analysis(regress.read_table(DATA / "ames.csv"), Spec("price ~ garage_type"))
    page = fill(run(app_test("data", ames)), "selectbox", "Add a step", "fill_none")
    page = fill(page, "multiselect", "Columns with blank cells", ["garage_type", "lot_frontage"])
    (step,) = spec_of(press(page, "Add this step")).preparation.steps
    assert step.pairs == (("garage_type", "none"), ("lot_frontage", 0))
