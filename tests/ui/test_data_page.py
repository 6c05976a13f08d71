from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.tables import Filter, Preparation, Table, read_table
from tests.support import PITFALLS, analysis_on, app_test, click, faultless

TABS = ["Overview", "Rows and filters", "Against the response", "Scatterplot matrix", "Correlations"]


def upload(page, name, raw=None):
    content = (PITFALLS / name).read_bytes() if raw is None else raw
    return faultless(page.file_uploader[0].set_value((name, content, "text/plain")).run())


def choose(page, option, choice):
    control = next(group for group in page.button_group if group.key.startswith(option))
    return faultless(control.set_value(choice).run())


def on_tab(page, tab):
    page.session_state["data-tab"] = tab
    return faultless(page.run())


def treat(page, column, role):
    page.selectbox(key="data-column").set_value(column).run()
    return choose(page, "data-type", role)


def test_an_upload_gets_a_model_and_a_refused_one_changes_nothing():
    page = upload(app_test(), "numeric_codes.csv")
    good = analysis_on(page)
    assert (good.spec.formula, good.spec.label) == ("y ~ x + factor(machine)", "id")
    upload(page, "broken.csv", b"x,y\n1,2\n3,4,5\n6,7\n")
    assert "Line 3 has 3 cells" in page.error[0].value
    assert analysis_on(page) is good


def test_an_upload_shows_its_first_rows_and_owns_up_to_guessing_the_model():
    page = upload(app_test(), "flats.csv", b"Price (EUR),area\n9,20\n12,31\n11,28\n19,45\n14,33\n30,80\n")
    assert page.dataframe[0].value["area"].tolist() == [20, 31, 28, 45, 33, 80]
    assert any("first guess" in said.value and "`Price (EUR)`" in said.value for said in page.caption)
    assert not any("first guess" in said.value for said in treat(page, "area", "ignore").caption)


def test_a_refused_file_can_be_tried_another_way():
    page = upload(app_test(), "odd.txt", b"a,b\n1,2,3,4\n3,5,1,1\n4,9,2,7\n")
    assert analysis_on(page) is None
    faultless(page.number_input(key="retry-header_row").set_value(0).run())
    assert analysis_on(page).table.frame.shape == (3, 4)


def test_pasted_cells():
    page = app_test()
    page.text_area[0].set_value("x\ty\n1,5\t2\n2,5\t5\n4\t6\n")
    assert analysis_on(click(page, "Read these cells")).table.frame["x"].tolist() == [1.5, 2.5, 4]


def test_the_other_reading_keeps_the_model_and_can_be_undone():
    page = upload(app_test(), "ambiguous_comma.txt")
    spec = analysis_on(page).spec
    choose(page, "choice-decimal", ",")
    assert (analysis_on(page).table.frame["amount"][1], analysis_on(page).spec) == (1.234, spec)
    assert analysis_on(click(page, "Undo")).table.frame["amount"][1] == 1234


def test_another_sheet_drops_the_excluded_rows():
    table = read_table(PITFALLS / "offset_table.xlsx")
    page = app_test("data", Analysis(table, Spec("output ~ speed", excluded=(2,))))
    faultless(page.selectbox(key="sheet").set_value("Repeat").run())
    assert (len(analysis_on(page).table.frame), analysis_on(page).spec.excluded) == (9, ())


def test_settling_a_limit_lets_the_model_fit():
    page = app_test("data", Analysis(read_table(PITFALLS / "stray_text.csv"), Spec("y ~ lead")))
    click(page, "Use half the limit")
    assert (analysis_on(page).table.frame["lead"][5], len(page.error)) == (0.005, 0)


def test_types_labels_and_ignoring():
    page = treat(upload(app_test(), "numeric_codes.csv"), "machine", "category")
    assert analysis_on(page).spec.preparation.types == (("machine", "category"),)
    assert analysis_on(treat(page, "machine", "ignore")).spec.formula == "y ~ x"
    assert analysis_on(treat(page, "machine", "label")).spec == Spec("y ~ x", label="machine")
    treat(page, "y", "ignore")
    assert "response" in page.error[0].value
    assert analysis_on(page).spec.preparation == Preparation()


def test_a_column_inside_the_weights_cannot_be_ignored():
    spec = Spec("prestige ~ income", weights="by(type, bc=1, prof=2, wc=3)")
    page = treat(app_test(analysis=Analysis(open_example("duncan").table, spec)), "type", "ignore")
    assert "for its weights" in page.error[0].value
    assert analysis_on(page).spec == spec


def test_a_code_for_missing_is_offered():
    page = upload(app_test(), "ages.csv", b"age,y\n20,1.5\n31,2.5\n-999,2\n45,4.5\n28,3\n33,3.5\n")
    assert analysis_on(click(page, "Mark as missing")).spec.preparation.missing_codes == (("age", -999),)
    assert page.dataframe[1].value["Missing"].tolist() == [1, 0]


def test_a_missing_code_is_read_as_the_file_spells_it_and_must_match_a_cell():
    page = upload(app_test(), "more/missing_code_comma.csv")
    page.selectbox(key="data-column").set_value("temp").run()
    faultless(page.multiselect(key="data-missing-codes").set_value(["-99,9"]).run())
    assert analysis_on(page).spec.preparation.missing_codes == (("temp", -99.9),)
    assert page.dataframe[1].value["Missing"].tolist() == [0, 0, 0, 4, 0]
    faultless(page.multiselect(key="data-missing-codes").set_value(["-99.9", "-99"]).run())
    assert "No cell of" in page.error[0].value
    assert analysis_on(page).spec.preparation.missing_codes == (("temp", -99.9),)


def test_a_filter_is_added_and_removed():
    page = on_tab(app_test("data", open_example("duncan")), "Rows and filters")
    page.selectbox(key="filter-column").set_value("income")
    on_tab(page, "Rows and filters").text_input[-1].set_value("59,5")
    next(button for button in page.button if button.label == "Add the filter").click()
    on_tab(page, "Rows and filters")
    assert analysis_on(page).spec.preparation.filters == (Filter("income", ">=", (59.5,)),)
    assert page.dataframe[0].value.index.tolist()[:3] == [1, 2, 3]
    assert page.dataframe[0].value["income"].min() >= 60
    assert (
        analysis_on(faultless(page.button(key="remove-filter-0").click().run())).spec.preparation.filters
        == ()
    )


def awkward_table():
    rng = np.random.default_rng(0)
    columns = {
        "**y**": rng.normal(size=3000),
        "huge": np.where(np.arange(3000) % 7, 1e308, -np.inf),
        "empty": np.nan,
        "constant": 1,
        "day": pd.Series(pd.date_range("2020-01-01", periods=3000)).mask(rng.random(3000) < 0.1),
        "many": pd.Categorical(rng.integers(0, 1500, 3000).astype(str)),
        "flag": rng.random(3000) < 0.5,
    }
    return Table(pd.DataFrame(columns).set_axis(pd.RangeIndex(1, 3001)), notes=["Restored without its file."])


@pytest.mark.parametrize(
    "analysis",
    [
        Analysis(awkward_table(), Spec()),
        Analysis(read_table(b"a,b\nx,y\n"), Spec()),
        replace(
            open_example("mtcars"),
            spec=Spec("mpg ~ cyl", preparation=Preparation(types=(("cyl", "category"),))),
        ),
    ],
    ids=["awkward", "one row of text", "prepared"],
)
def test_every_tab_copes(analysis):
    page = app_test("data", analysis)
    for tab in TABS:
        on_tab(page, tab)
        assert page.dataframe or page.get("bidi_component") or page.warning


def test_excluded_rows_that_a_filter_removes_are_counted_apart():
    duncan = open_example("duncan")
    low_income = Preparation(filters=(Filter("income", "<", (60,)),))
    spec = replace(duncan.spec, excluded=(1, 2, 3, 6), preparation=low_income)  # only row 6 earns under 60
    page = app_test("diagnostics", replace(duncan, spec=spec))
    assert "**1 row excluded**" in [said.value for said in page.markdown]
    assert any("filter anyway: 3 rows" in said.value for said in page.caption)
