"""An Excel workbook. Each cell is written as its own type, so text is never taken for a formula or a link."""

import io
import math
from collections.abc import Callable
from datetime import date
from typing import Any

import pandas as pd
import pyarrow as pa
import xlsxwriter

from regress.analysis import Analysis
from regress.diagnosis.findings import diagnose
from regress.export import provenance, tables
from regress.export.spreadsheet import arrow_column
from regress.inference.fit import Fit

# Excel's own limits, and past MOST_CELLS a wait of a minute for what CSV does in a second.
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 1_048_575, 16_384, 3_000_000
TOO_LARGE = "The data is too large for a sheet. The CSV export holds every row with its diagnostics."
WIDEST = 70


def holds_data(fit: Fit) -> bool:
    rows, columns = len(fit.design.frame), fit.design.frame.shape[1] + 9
    return rows <= MOST_ROWS and columns <= MOST_COLUMNS and rows * columns <= MOST_CELLS


def workbook(analysis: Analysis, fit: Fit) -> bytes:
    found = diagnose(fit)
    findings = [(f.check, f.level, f.title, f"{f.seen} {f.consequence}".strip()) for f in found]
    about = [
        *provenance.model_facts(fit).items(),
        *provenance.data_facts(analysis, fit).items(),
        *(("Note", note) for note in dict.fromkeys([*provenance.data_notes(analysis, fit), *fit.notes])),
        ("Versions", provenance.versions()),
    ]
    sheets = {
        "Coefficients": tables.coefficients(fit, found),
        "Statistics": tables.statistics(fit),
        "VIF": tables.vif(fit),
        "Findings": pd.DataFrame(findings, columns=["check", "level", "finding", "detail"]),
        "Data": tables.observations(fit) if holds_data(fit) else pd.DataFrame({"note": [TOO_LARGE]}),
        "About": pd.DataFrame(about, columns=["item", "value"]),
    }
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, table in sheets.items():
            _write_sheet(book, book.add_worksheet(name), table)
    return content.getvalue()


def _write_sheet(book: Any, sheet: Any, table: pd.DataFrame) -> None:
    heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEF2F6"})
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    sheet.freeze_panes(1, 1)
    for position, (name, values) in enumerate(table.items()):
        _write_text(sheet, 0, position, str(name), heading)
        cells = arrow_column(values)
        is_text = pa.types.is_large_string(cells.type)
        longest = max((len(text or "") for text in cells[:200].to_pylist()), default=0) if is_text else 11
        longest = max(19 if pa.types.is_timestamp(cells.type) else longest, len(str(name)))
        sheet.set_column(position, position, min(longest + 2, WIDEST), wrapped if longest > WIDEST else None)
        write = _writer(book, sheet, values, cells.type)
        for row, cell in enumerate(cells.to_pylist(), 1):
            if cell is not None:
                write(row, position, cell)


def _writer(book: Any, sheet: Any, values: pd.Series, kind: pa.DataType) -> Callable[[int, int, Any], Any]:
    def as_text(row: int, column: int, cell: Any) -> None:
        _write_text(sheet, row, column, str(cell))

    if pa.types.is_temporal(kind):
        style = book.add_format({"num_format": "yyyy-mm-dd" + " hh:mm:ss" * pa.types.is_timestamp(kind)})
        if values.isna().all() or values.min().date() < date(1900, 3, 1):  # before Excel's calendar
            return as_text
        return lambda row, column, cell: sheet.write_datetime(row, column, cell, style)
    if pa.types.is_large_string(kind):
        return as_text
    # Excel has no infinity, and keeps 15 digits of a long identifier.
    reach = 10**15 if pa.types.is_integer(kind) else math.inf
    if values.abs().max() >= reach:
        return lambda row, column, cell: (sheet.write_number if abs(cell) < reach else as_text)(
            row, column, cell
        )
    return sheet.write_number


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)
