"""What a format says beyond its values: number formats, hidden rows, labels, periods and precision."""

import bz2
import gzip
import io
import lzma
import zipfile
from contextlib import suppress
from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from regress.errors import RegressError
from regress.tables import read_table
from tests.support import DATA, PITFALLS
from tests.tables.test_formats import CELLS, CSV, workbook, zipped

FORMATS = DATA / "formats"


def edited(raw, edit):
    book = openpyxl.load_workbook(io.BytesIO(raw))
    edit(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_percents_are_read_as_shown_unless_the_sign_is_only_printed():
    def edit(sheet):
        sheet["A2"].number_format, sheet["A4"].number_format = "0%", "#,##0.0%;[Red]-0.0%"
        for row in (2, 3, 4):
            sheet[f"B{row}"].number_format = '0"%"'

    raw = edited(workbook(S=[["a", "b"], [0.07, 7], ["12%", 12], [0.12345, 3]]), edit)
    assert read_table(raw).frame.to_dict("list") == {"a": [7, 12, 12.345], "b": [7, 12, 3]}


def opendocument():
    def row(share, y, more=""):
        return (
            f"<table:table-row {more}>"
            f'<table:table-cell office:value-type="percentage" office:value="{share}"></table:table-cell>'
            f'<table:table-cell office:value-type="float" office:value="{y}"><text:p>{y}</text:p>'
            "</table:table-cell></table:table-row>"
        )

    names = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{n}</text:p></table:table-cell>'
        for n in ("share", "y")
    )
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    rows = row(0.25, 1) + row(0.07, 5, 'table:visibility="filter"') + row(0.125, 2)
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">'
        f"<table:table-row>{names}</table:table-row>{rows}</table:table>"
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(**{"mimetype": mimetype, "content.xml": content, "META-INF/manifest.xml": "<m/>"})


@pytest.mark.parametrize("source", [FORMATS / "formatted.xls", opendocument()], ids=["xls", "ods"])
def test_percents_and_hidden_rows_of_other_workbooks(source):
    table = read_table(source)
    assert (table.frame["share"].tolist(), "1 hidden row" in table.doubts[0]) == ([25, 7, 12.5], True)
    assert read_table(source, hidden_rows="drop").frame["y"].tolist() == [1, 2]


def written(fill):
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        fill(book.add_worksheet())
    return saved.getvalue()


def test_formulas_without_a_result_are_told_from_results_of_zero():
    assert "never computed" in read_table(workbook(S=[["x", "y"], [1, "=A2"], [2, "=A3"]])).doubts[0]

    def fill(sheet):
        sheet.write_column(0, 0, ["x", 1, 2])
        sheet.write(0, 1, "y")
        for row in (1, 2):
            sheet.write_formula(row, 1, f"=A{row + 1}-1", None, row - 1)

    table = read_table(written(fill))
    assert (table.frame["y"].tolist(), table.doubts) == ([0, 1], [])


def test_time_cells_are_seconds():
    rows = [["at", "took"], [time(8, 30), timedelta(hours=26)], [time(0, 0, 5), timedelta(seconds=90.5)]]
    assert read_table(workbook(S=rows)).frame.to_dict("list") == {"at": [30_600, 5], "took": [93_600, 90.5]}


def test_a_small_workbook_that_would_fill_the_memory_is_refused():
    far = edited(workbook(S=[["x", "y"], [1, 2], [3, 5]]), lambda sheet: sheet.cell(1_048_576, 95, "x"))
    with pytest.raises(RegressError, match="CQ1048576"):
        read_table(far)
    with pytest.raises(RegressError, match="long text is repeated"):
        read_table(written(lambda sheet: sheet.write_column(0, 0, ["long " * 6000] * 4000)))


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    def edit(sheet):
        sheet.cell(1_048_576, 95).number_format = "0.00"

    assert len(read_table(edited(workbook(S=[["x", "y"], [1, 2], [3, 5]]), edit)).frame) == 2


def test_pandas_metadata():
    frame = pd.DataFrame(
        {
            "cyl": pd.Categorical([8, 4, 8]),
            "quarter": pd.PeriodIndex(["2020Q1", None, "2020Q3"], freq="Q"),
            "dose": np.float32([0.1, 1234.567, np.nan]),
        },
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["firm", "year"]),
    )
    read = read_table(frame.to_parquet()).frame
    assert list(read) == ["firm", "year", *frame]
    assert (read["cyl"].cat.categories.tolist(), read["quarter"][3]) == ([4, 8], pd.Timestamp("2020-07-01"))
    assert read["dose"].tolist()[:2] == [0.1, 1234.567]


@given(st.lists(st.tuples(st.integers(-999_999, 999_999), st.integers(-12, 12)), min_size=1, max_size=9))
def test_six_digits_survive_single_precision(parts):
    typed = [float(f"{digits}e{exponent}") for digits, exponent in parts]
    assert read_table(pd.DataFrame({"v": np.float32(typed)}).to_parquet()).frame["v"].tolist() == typed


@pytest.mark.parametrize(
    ("kind", "shown", "value", "expected"),
    [  # Stata's are the examples in its manual's chapter on dates
        ("dta", "%tdDD/NN/CCYY", 18_282, "2010-01-20"),
        ("dta", "%tc", 1_579_598_122_120, "2010-01-20 09:15:22.120"),
        ("dta", "%tw", 2601, "2010-01-08"),
        ("dta", "%tm", 600, "2010-01-01"),
        ("dta", "%tq", 201, "2010-04-01"),
        ("dta", "%th", -1, "1959-07-01"),
        ("sav", "MOYR8", 12_219_379_200, "1970-01-01"),
        ("sav", "QYR8", 12_219_379_200, "1970-01-01"),
        ("sav", "DATETIME20", 12_219_379_260, "1970-01-01 00:01"),
        ("xport", "MONYY7", 366, "1961-01-01"),
        ("xport", "DATETIME18", 86_460, "1960-01-02 00:01"),
    ],
)
def test_date_formats(tmp_path, kind, shown, value, expected):
    frame, path = pd.DataFrame({"v": [value, np.nan], "y": [1, 2]}), str(tmp_path / "data")
    getattr(pyreadstat, f"write_{kind}")(frame, path, variable_format={"v": shown})
    assert read_table(path).frame["v"].dropna().tolist() == [pd.Timestamp(expected)]


def test_nonanswers_by_wording_or_by_place(tmp_path):
    frame = pd.DataFrame({"vote": [1, 2, 8, 1, 2], "age": [30, 41, -7, 25, 89]})
    labels = {"vote": {1: "yes", 2: "no", 8: "DK"}, "age": {-7: "En osaa sanoa", 89: "89 or older"}}
    pyreadstat.write_sav(frame, path := str(tmp_path / "data"), variable_value_labels=labels)
    table = read_table(path)
    assert table.frame["vote"].cat.categories.tolist() == ["yes", "no"]
    assert (table.frame["age"].dropna().tolist(), len(table.doubts)) == ([30, 41, 25, 89], 1)


def test_r_workspace():
    frame = read_table(FORMATS / "frames.RData").frame
    first = [
        "Ann",
        1,
        0.5,
        "low",
        "é",
        True,
        pd.Timestamp("2024-01-31"),
        pd.Timestamp("2024-01-31 12:00:01"),
        3600,
    ]
    assert (frame.loc[1].tolist(), frame.isna().sum().tolist()) == (first, [0, 1, 1, 1, 1, 0, 1, 0, 1])
    assert frame["dose"].cat.categories.tolist() == ["low", "high"]
    assert read_table(FORMATS / "frames.RData", sheet="small").frame.to_dict("list") == CELLS


def test_r_columns_made_by_a_falling_sequence_and_by_scale():
    frame = read_table(FORMATS / "frames.RData", sheet="made").frame
    assert frame.to_dict("list") == {"down": [5, 4, 3, 2, 1], "z": [-1, -1, 0, 1, 1]}


def test_archives():
    with_notes = zipped(**{"README.txt": b"Read me. " * 50, "paper.pdf": b"%PDF-" * 99, "data/x.csv": CSV})
    for raw in (bz2.compress(CSV), lzma.compress(CSV), with_notes):
        table = read_table(raw)
        assert (table.frame.to_dict("list"), table.doubts) == (CELLS, [])
    two = zipped(a=CSV, b=CSV + b"7,8.5\n")
    assert (len(read_table(two).doubts), len(read_table(two, member="a").frame)) == (1, 3)


def _parts(raw):
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


MORE = PITFALLS / "more"
BINARY = [
    gzip.decompress((MORE / "r_data_file.rds").read_bytes()),
    lzma.decompress((FORMATS / "frames.RData").read_bytes()),
    *((MORE / name).read_bytes() for name in ("index_column.parquet", "zip_with_readme.zip")),
    bz2.compress(CSV),
]
BOOKS = [
    _parts(opendocument()),
    *(
        _parts((MORE / f"{name}.xlsx").read_bytes())
        for name in ("percent_format", "hidden_rows", "uncomputed_formulas")
    ),
]


@st.composite
def damaged_files(draw):
    def damaged(raw):
        at = draw(st.integers(0, len(raw) - 1))
        return (
            raw[:at]
            + draw(st.sampled_from([b"", b"0", b"9", b"A", b'"', b"\0"]))
            + raw[at + draw(st.sampled_from([1, 1, 9, 9999])) :]
        )

    if draw(st.booleans()):
        return damaged(draw(st.sampled_from(BINARY)))
    parts = dict(draw(st.sampled_from(BOOKS)))
    name = draw(st.sampled_from([name for name in parts if name.startswith(("xl/", "content"))]))
    return zipped(**parts | {name: damaged(parts[name])})


@settings(max_examples=200)
@given(damaged_files())
def test_a_damaged_file_gives_a_table_or_a_refusal(raw):
    with suppress(RegressError):
        assert read_table(raw).frame.size
