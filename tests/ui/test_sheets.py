import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.tables import read_table
from tests.support import app_test, faultless

SHEETS = {"One": "abc", "Two": "def", "Three": "ghi", "Four": "jkl", "Like one": "abc"}


@pytest.fixture
def work():
    file, random = io.BytesIO(), np.random.default_rng(0)
    with pd.ExcelWriter(file) as book:
        for sheet, names in SHEETS.items():
            frame = pd.DataFrame(random.normal(size=(12, 3)), columns=list(names))
            frame.to_excel(book, sheet_name=sheet, index=False)
    table = read_table(file.getvalue(), name="book.xlsx", footer="keep")
    return Analysis(table, Spec("a ~ b + I(b^2)", errors="HC3", excluded=(3,)), (Spec("a ~ c"),))


def open_sheets(page, *sheets):
    for sheet in sheets:
        faultless(page.selectbox("sheet").set_value(sheet).run())
    return page.session_state["visit"].analysis


@pytest.mark.parametrize("detour", [["Two"], ["Like one"], ["Two", "Three", "Four", "Like one", "Two"]])
def test_coming_back_to_a_sheet_brings_back_its_reading_model_and_pins(work, detour):
    back = open_sheets(app_test("data", work), *detour, "One")
    assert (back.spec, back.pinned, back.table.options) == (work.spec, work.pinned, work.table.options)
    pd.testing.assert_frame_equal(back.table.frame, work.table.frame)


def test_a_sheet_with_the_same_columns_takes_the_model_without_its_exclusions(work):
    assert open_sheets(app_test("data", work), "Like one").spec == replace(work.spec, excluded=())


def test_another_header_row_and_back_keeps_the_model(work):
    page = app_test("data", work)
    for row in (0, 1):
        page.session_state["reading"] = True
        page.run().number_input("read-header_row").set_value(row)
        page.session_state["reading"] = True
        assert (faultless(page.run()).session_state["visit"].analysis.spec == work.spec) == (row == 1)


@pytest.mark.parametrize(("most_cells", "steps"), [(10_000_000, 4), (10, 2)])
def test_undo_reaches_back_through_every_sheet_unless_they_are_large(work, most_cells, steps, monkeypatch):
    monkeypatch.setattr("regress.ui.session.MOST_CELLS_KEPT", most_cells)
    page = app_test("data", work)
    open_sheets(page, "Two", "Three", "Four", "Like one")
    past = page.session_state["visit"].past
    assert len(past) == steps and (work in past) == (steps == 4)
