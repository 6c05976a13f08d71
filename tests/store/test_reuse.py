import io
from dataclasses import replace

import pandas as pd

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.store.reuse import applied_to
from regress.tables import read_table

SPEC = Spec("y ~ .", scaling="center", errors="HC3")


def workbook(sheet):
    buffer = io.BytesIO()
    pd.DataFrame({"y": [1.5, 2, 4], "x": [3, 2, 7]}).to_excel(buffer, sheet_name=sheet, index=False)
    return buffer.getvalue()


def test_the_reading_and_the_models_carry_over():
    may = Analysis(
        read_table(b"y;x\n1,250;1\n2,500;2\n", name="may.csv", decimal=","), SPEC, (Spec("y ~ 1"),)
    )
    june, notes = applied_to(may, b"y;x\n3,125;1\n4,750;2\n", "june.csv")
    assert june.table.frame["y"].tolist() == [3.125, 4.75] and june.table.options == may.table.options
    assert (june.table.name, june.spec, june.pinned, notes) == ("june.csv", SPEC, may.pinned, [])


def test_excluded_rows_do_not_carry_over():
    without_one = replace(SPEC, excluded=(1,))
    may = Analysis(read_table(b"y,x\n1,2\n3,4\n", name="may.csv"), without_one, (without_one, SPEC))
    june, notes = applied_to(may, b"y,x\n5,6\n7,8\n", "june.csv")
    assert (june.spec, june.pinned) == (SPEC, (SPEC,)) and "No rows are excluded" in notes[0]


def test_other_columns_are_named():
    may = Analysis(read_table(b"y,x\n1,2\n3,4\n", name="may.csv"), SPEC)
    _, notes = applied_to(may, b"y,z\n5,6\n7,8\n", "june.csv")
    assert "lacks `x`" in notes[0] and "adds `z`" in notes[1]


def test_a_sheet_named_after_the_month():
    may = Analysis(read_table(workbook("May"), name="may.xlsx", sheet="May"), SPEC)
    june, notes = applied_to(may, workbook("June"), "june.xlsx")
    assert len(june.table.frame) == 3 and "no sheet `May`" in notes[0]
