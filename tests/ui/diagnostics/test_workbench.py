import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import EXAMPLES, open_example
from regress.tables import read_table
from regress.ui.linked.selection import View
from tests.support import PITFALLS, app_test, faultless


def pitfall(name, formula, **settings):
    return Analysis(read_table(PITFALLS / f"{name}.csv"), Spec(formula, **settings))


def with_selection(analysis, rows):
    page = app_test("diagnostics", analysis)
    page.session_state["linked"] = View(analysis.table.digest, np.array(rows))
    return faultless(page.run())


def table_with(page, column):
    return next(table.value for table in page.dataframe if column in table.value.columns)


def words(page):
    return " ".join(text.value for text in (*page.markdown, *page.info)).replace("\\", "")


def excluded(page):
    return page.session_state["visit"].analysis.spec.excluded


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_lists_its_most_influential_rows_first(name):
    cooks = table_with(app_test("diagnostics", open_example(name)), "Unusual as")["Cook's distance"].dropna()
    assert len(cooks) >= 4
    assert cooks.is_monotonic_decreasing


def test_selected_rows_keep_their_numbers_past_missing_ones():
    page = with_selection(pitfall("missing_row_identity", "y ~ x"), [2, 11])  # row 2 is not in use
    assert "**1 row selected**: 11" in words(page)
    assert table_with(page, "x").index.tolist() == [11]
    assert excluded(faultless(page.button(key="exclude-rows").click().run())) == (11,)


def test_the_preview_is_what_excluding_gives():
    page = with_selection(open_example("duncan"), [6, 16])
    preview = table_with(page, "Without")
    assert excluded(page) == ()
    faultless(page.button(key="exclude-rows-below").click().run())
    assert table_with(page, "Without").equals(preview)
    assert "`income` moves most, from 0.5987 to 0.8674" in words(page)
    assert "selected" not in words(page)


def test_only_the_ticked_rows_are_restored():
    duncan = open_example("duncan")
    page = app_test("diagnostics", replace(duncan, spec=replace(duncan.spec, excluded=(6, 16))))
    ticks = {"selection": {"rows": [1]}}
    key = next(table.key for table in page.dataframe if table.key and table.key.startswith("excluded"))
    page.session_state[key] = ticks
    page.run()
    assert excluded(faultless(page.button(key="restore-ticked").click().run())) == (6,)


def test_excluding_too_much_is_refused_and_the_selection_stays():
    page = with_selection(open_example("duncan"), range(2, 46))
    assert "Without these rows the model cannot be fitted" in words(page)
    faultless(page.button(key="exclude-rows").click().run())
    assert excluded(page) == ()
    assert page.error
    assert "44 rows selected" in words(page)


def test_rows_that_the_model_cannot_take_have_no_before():
    page = app_test("diagnostics", pitfall("log_nonpositive", "y ~ log(conc)", excluded=(4, 9)))
    assert "With these rows the model cannot be fitted" in words(page)
    assert excluded(faultless(page.button(key="restore-all").click().run())) == (4, 9)


def test_an_exact_fit_says_so():
    page = app_test("diagnostics", pitfall("perfect_fit", "fahrenheit ~ celsius"))
    assert "The fit is exact, so no row is an outlier" in words(page)


def test_other_data_starts_without_a_selection():
    page = with_selection(open_example("duncan"), [6])
    page.session_state["visit"].analysis = open_example("trees")
    assert "selected" not in words(faultless(page.run()))


def test_every_row_can_be_listed_with_its_number():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["x", "y"])
    table = read_table(io.BytesIO(frame.to_csv(index=False).encode()), name="noise.csv")
    page = app_test("diagnostics", Analysis(table, Spec("y ~ x")))
    faultless(page.toggle(key="every-row").set_value(True).run())
    assert sorted(table_with(page, "Unusual as")["Row"]) == list(range(1, 301))
