"""A sheet of an xlsx, xls or ods workbook to a Grid."""

import io
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from regress.errors import RegressError
from regress.tables.formats.sizes import check_shape
from regress.tables.layout.cells import cell_kind
from regress.tables.layout.grid import Grid
from regress.tables.layout.header import HEAD_ROWS, find_header
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.wording import excerpt, names, no_such, quoted


def read_workbook(raw: bytes, options: ReadOptions) -> Grid:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]
        if options.sheet is not None and options.sheet not in titles:
            raise RegressError(no_such("sheet", options.sheet, titles))
        title, sheet = _chosen_sheet(book, titles if options.sheet is None else [options.sheet])
        rows = sheet.to_python(preserve_errors=True)
    except PasswordError:
        raise RegressError("This workbook is locked with a password. Save a copy without one.") from None
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise RegressError(
                "A cell lies very far from the table. Delete it, or copy the table to a new sheet."
            ) from None
        raise RegressError(
            f"This file is damaged or is no workbook ({quoted(excerpt(str(error)))}). Save it again."
        ) from None

    top, left = sheet.start
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        _fill_merged(rows, sheet.merged_cell_ranges, top, left)
    columns = [_as_text(column) for column in zip(*rows, strict=True)]
    depth = HEAD_ROWS + (options.header_row or 0)
    head = [
        [cell or "" for cell in row] for row in zip(*(c[:depth].to_pylist() for c in columns), strict=True)
    ]
    header = find_header(head, list(range(top + 1, top + 1 + len(head))), len(columns), options, "row")
    cells = pa.table(columns, names=[str(number) for number in range(len(columns))]).slice(header.body_start)
    decisions = header.decisions
    if len(titles) > 1:
        note = (
            f"This is the sheet {quoted(title)}. "
            f"The workbook also has {names(t for t in titles if t != title)}."
        )
        decisions.insert(0, Decision(note, "sheet", title, tuple((other, other) for other in titles)))
    return Grid(header.names or [""] * len(columns), cells, top + 1 + header.body_start, "row", decisions)


def _chosen_sheet(book: CalamineWorkbook, titles: list[str]) -> tuple[str, Any]:
    """The first sheet with rows of numbers, which passes over a cover sheet; else any with cells."""
    fallback = None
    for title in titles:
        try:
            sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        except MergedCellsNotSupported:  # OpenDocument
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        if sheet.start is None:
            continue
        check_shape(sheet.height, sheet.width)
        if (
            sheet.width > 1
            and sum(
                any(cell_kind(str(cell)) == "number" for cell in row[:100])
                for row in sheet.to_python(nrows=HEAD_ROWS)
            )
            > 2
        ):
            return title, sheet
        fallback = fallback or (title, sheet)
    if fallback is None:
        raise RegressError(
            f"The sheet {quoted(titles[0])} is empty." if len(titles) == 1 else "The workbook is empty."
        )
    return fallback


def _fill_merged(rows: list[list[Any]], ranges: list[Any], top: int, left: int) -> None:
    """A cell merged down over several rows belongs to each of them."""
    for (first, column), (last, last_column) in ranges:
        if column == last_column and top <= first < top + len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]


def _as_text(column: tuple[Any, ...]) -> pa.Array:
    """Text that reads back to the very same values, so that sheets and text files share all the rest."""
    text = pa.array(map(str, column), pa.string(), size=len(column))
    is_float = np.fromiter(map(float.__instancecheck__, column), bool, len(column))
    if is_float.any():
        # The cell 1.234 is a number already. A fourth decimal keeps it from being taken for 1,234.
        exact = pc.replace_substring_regex(
            pc.replace_substring_regex(text, r"\.0$", ""), r"^(-?[1-9]\d?\d?\.\d{3})$", r"\10"
        )
        text = pc.if_else(is_float, exact, text)
    return pc.if_else(pc.equal(text, ""), None, text)
