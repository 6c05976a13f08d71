"""A sheet of an xlsx, xls or ods workbook to a Grid."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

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
from regress.tables.formats.rehearsal import rehearse
from regress.tables.formats.sheet_facts import SheetFacts, sheet_facts
from regress.tables.formats.sizes import check_shape
from regress.tables.layout.cells import cell_kind
from regress.tables.layout.grid import Grid
from regress.tables.layout.header import HEAD_ROWS, find_header
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.missing import UNCOMPUTED
from regress.wording import count, excerpt, listed, names, no_such, quoted

# The cell 1.234 is a number already. A fourth decimal keeps it from being taken for 1,234.
_THREE_DECIMALS = r"^(-?[1-9]\d?\d?\.\d{3})$"
_HIDDEN_CHOICES = (("keep", "Use all rows"), ("drop", "Use only the visible rows"))
_TABLE_SIZE = 30  # a sheet whose first block holds this many numbers is a table, whatever the others hold


@dataclass
class _Sheet:
    title: str
    titles: list[str]  # of all the workbook's sheets
    top: int  # the number of empty rows above its cells
    columns: list[pa.Array]
    hidden_rows: list[int]

    def rows(self, start: int, stop: int) -> list[list[str]]:
        pieces = (column[start:stop].fill_null("").to_pylist() for column in self.columns)
        return [list(row) for row in zip(*pieces, strict=True)]


def read_workbook(raw: bytes, options: ReadOptions) -> Grid:
    sheet = _open(raw, options)
    if options.last_row:
        sheet.columns = [column[: max(options.last_row - sheet.top, 0)] for column in sheet.columns]
    width, lines = len(sheet.columns), sheet.top + 1 + np.arange(len(sheet.columns[0]))
    head = sheet.rows(0, HEAD_ROWS + options.top)
    header = find_header(head, lines[: len(head)].tolist(), width, options, "row")
    cells = pa.table(sheet.columns, names=[str(number) for number in range(width)]).slice(header.body_start)
    grid = Grid(header.names or [""] * width, cells, lines[header.body_start :], "row", header.decisions)
    grid.names_line = header.line
    if len(sheet.titles) > 1:
        others = names(title for title in sheet.titles if title != sheet.title)
        note = f"This is the sheet {quoted(sheet.title)}. The workbook also has {others}."
        grid.decisions.insert(0, Decision(note, "sheet", sheet.title, tuple((t, t) for t in sheet.titles)))
    if sheet.hidden_rows:
        _settle_hidden(grid, sheet.hidden_rows, options.hidden_rows)
    return grid


def sheet_rows(raw: bytes, options: ReadOptions, at_each_end: int) -> dict[int, list[str]]:
    """The first and last rows of the sheet, by their numbers."""
    sheet = _open(raw, options)
    starts = (0, max(len(sheet.columns[0]) - at_each_end, 0))
    return {
        n: row for at in starts for n, row in enumerate(sheet.rows(at, at + at_each_end), sheet.top + at + 1)
    }


def _settle_hidden(grid: Grid, hidden_rows: list[int], choice: str | None) -> None:
    hidden = np.flatnonzero(np.isin(grid.lines - 1, hidden_rows))
    if not len(hidden := np.setdiff1d(hidden, grid.rows_matching([""] * len(grid.names)))):
        return
    outcome = "Only the visible rows are used" if choice == "drop" else "They are used like the others"
    note = f"The sheet has {count(len(hidden), 'hidden row')} ({listed(grid.lines[hidden], 4)}). {outcome}."
    grid.decisions.append(Decision(note, "hidden_rows", choice or "keep", _HIDDEN_CHOICES, None, not choice))
    if choice == "drop":
        grid.drop(hidden)


def _open(raw: bytes, options: ReadOptions) -> _Sheet:
    try:
        rehearse(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]
        if options.sheet is not None and options.sheet not in titles:
            raise RegressError(no_such("sheet", options.sheet, titles))
        sheet, facts = _chosen_sheet(raw, book, titles if options.sheet is None else [options.sheet])
        rows = sheet.to_python(preserve_errors=True)
    except PasswordError:
        raise RegressError("This workbook is locked with a password. Save a copy without one.") from None
    except (CalamineError, BadZipFile, zlib.error, ParseError, LookupError, ValueError, OSError) as error:
        if "Cell limit" in str(error):
            raise RegressError(
                "A cell lies very far from the table. Delete it, or copy the table to a new sheet."
            ) from None
        raise RegressError(
            f"This file is damaged or is no workbook ({quoted(excerpt(str(error)))}). Save it again."
        ) from None
    top, left = sheet.start
    _show_formats(rows, facts, top, left)
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        _fill_merged(rows, sheet.merged_cell_ranges, top, left)
    return _Sheet(sheet.name, titles, top, [_as_text(c) for c in zip(*rows, strict=True)], facts.hidden_rows)


def _chosen_sheet(raw: bytes, book: CalamineWorkbook, titles: list[str]) -> tuple[Any, SheetFacts]:
    """The first sheet that opens with a fair block of numbers, unlike a cover or a regression's output."""
    found = []
    for title in titles:
        facts = sheet_facts(raw, title)
        try:
            sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        except MergedCellsNotSupported:  # OpenDocument
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        if sheet.start is not None:
            check_shape(sheet.height, sheet.width)
            found.append((min(_first_block(sheet.to_python(nrows=HEAD_ROWS)), _TABLE_SIZE), sheet, facts))
            if found[-1][0] == _TABLE_SIZE:
                break
    if not found:
        raise RegressError(
            f"The sheet {quoted(titles[0])} is empty." if len(titles) == 1 else "The workbook is empty."
        )
    best = max(size for size, _, _ in found)
    return next((sheet, facts) for size, sheet, facts in found if size >= 0.6 * best)


def _first_block(rows: list[list[Any]]) -> int:
    """How many numbers stand in the first run of three or more rows that have any."""
    numbers = (sum(cell_kind(str(cell)) == "number" for cell in row[:100]) for row in rows)
    runs = (list(run) for has_numbers, run in groupby(numbers, bool) if has_numbers)
    return next((sum(run) for run in runs if len(run) > 2), 0)


def _show_formats(rows: list[list[Any]], facts: SheetFacts, top: int, left: int) -> None:
    """Writes percents as the sheet shows them, with every digit, and marks formulas without a result."""

    def inside(cells: list[tuple[int, int]]) -> Iterator[tuple[list[Any], int]]:
        height, width = len(rows), len(rows[0])
        return (
            (rows[r - top], c - left) for r, c in cells if 0 <= r - top < height and 0 <= c - left < width
        )

    for row, column in inside(facts.percents):
        if type(row[column]) in (int, float):
            row[column] = re.sub(_THREE_DECIMALS, r"\g<1>0", f"{100 * row[column]:.15g}") + "%"
    for row, column in inside(facts.uncomputed):
        row[column] = UNCOMPUTED


def _fill_merged(rows: list[list[Any]], ranges: list[Any], top: int, left: int) -> None:
    """A cell merged down over several rows belongs to each of them."""
    for (first, column), (last, last_column) in ranges:
        if column == last_column and top <= first < top + len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]


def _as_text(column: tuple[Any, ...]) -> pa.Array:
    """Text that reads back to the very same values, so that sheets and text files share all the rest."""
    # Arrow writes numbers several times faster than Python. It would give long whole ones an exponent.
    floats = pa.array(
        [cell if type(cell) is float and abs(cell) < 1e9 else None for cell in column], pa.float64()
    )
    others = [None if type(cell) is float and abs(cell) < 1e9 else _written(cell) for cell in column]
    exact = pc.replace_substring_regex(floats.cast(pa.string()), _THREE_DECIMALS, r"\10")
    text = pc.coalesce(exact, pa.array(others, pa.string()))
    return pc.if_else(pc.equal(text, ""), None, text)


def _written(cell: object) -> str:
    if not isinstance(cell, timedelta):
        return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
    minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)  # not Python's "1 day, 2:00:00"
    return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
