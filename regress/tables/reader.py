"""The one reader behind the library, the command line and the page."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from regress.errors import RegressError
from regress.tables.columns import column_kind, identifier_columns
from regress.tables.formats import sources
from regress.tables.formats.delimited import read_delimited
from regress.tables.formats.dialect import NO_SEPARATOR
from regress.tables.formats.encoding import to_utf8
from regress.tables.formats.labelled import read_labelled
from regress.tables.formats.parquet import read_parquet
from regress.tables.formats.r_data import read_r
from regress.tables.formats.sizes import Allowance
from regress.tables.layout.grid import Grid
from regress.tables.layout.naming import unique_names
from regress.tables.layout.summaries import summary_rows
from regress.tables.layout.trimming import drop_empty_columns, trim
from regress.tables.options import ReadOptions
from regress.tables.table import Decision, Table, attach_doubts
from regress.tables.values.interpret import column_decisions, interpret
from regress.tables.values.settling import Settled
from regress.wording import count, names, no_such, quoted

GRID_FORMATS = ("text", "workbook")  # the others state their own names and types
_CUTTING_SHARE = 0.4  # of the work, for the progress bar


def read_table(
    source: sources.Source,
    *,
    name: str | None = None,
    options: ReadOptions | None = None,
    progress: Callable[[float], None] | None = None,
    **overrides: Any,
) -> Table:
    """Reads a table as it was saved, and says in `.notes` what that took.

    `source` is a path, bytes or a binary file. The keywords `sheet`, `encoding`, `separator`, `decimal`,
    `header_row` and the other fields of `ReadOptions` override what the reader would decide.
    `progress` is called with the share of the work that is done.
    """
    options = _with_overrides(options or ReadOptions(), overrides)
    try:
        raw, own_name = sources.load(source)
        unpacked = sources.unpack(raw, options.member)
        kind = sources.format_of(unpacked.content)
        settled, decisions = _read(
            unpacked, kind, options, Allowance(len(raw)), progress or (lambda share: None)
        )
        frame = pd.DataFrame({name: column.values for name, column in settled.items()}, copy=False)
    except MemoryError:
        raise RegressError(
            "The file does not fit in this machine's memory. Keep only the columns and rows you need."
        ) from None
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    decisions = [*unpacked.decisions, *decisions, *column_decisions(settled), *_about_columns(frame)]
    if unsettled := {column: result.unsettled for column, result in settled.items() if result.unsettled}:
        frame.attrs["unsettled"] = unsettled
    attach_doubts(frame, decisions)
    return Table(frame, name or own_name, [d.note for d in decisions], options, tuple(decisions), raw, kind)


def _with_overrides(options: ReadOptions, overrides: dict[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions)]
    for keyword in overrides.keys() - known:
        raise RegressError(no_such("reading option", keyword, known))
    given = {keyword: value for keyword, value in overrides.items() if value is not None}
    if "sheet" in given:
        given["sheet"] = str(given["sheet"])
    if "columns" in given:
        given["columns"] = tuple(map(tuple, given["columns"]))
    return replace(options, **given)


def _read(
    unpacked: sources.Unpacked,
    kind: sources.Format,
    options: ReadOptions,
    allowance: Allowance,
    progress: Callable[[float], None],
) -> tuple[dict[str, Settled], list[Decision]]:
    if kind == "parquet":
        return read_parquet(unpacked.content, options, allowance)
    if kind == "r":
        return read_r(unpacked.content, options, allowance)
    if kind not in GRID_FORMATS:
        return read_labelled(unpacked.content, kind, unpacked.catalog, options, allowance)
    grid = cut_grid(unpacked.content, kind, options)
    progress(_CUTTING_SHARE)
    settled = data_of(grid, options, lambda share: progress(_CUTTING_SHARE + share * (1 - _CUTTING_SHARE)))
    return settled, grid.decisions


def cut_grid(content: bytes, kind: str, options: ReadOptions, as_written: bool = False) -> Grid:
    """`as_written` keeps every cell as text and every line number exact, which takes longer."""
    if kind == "workbook":
        from regress.tables.formats.workbook import read_workbook

        return read_workbook(content, options)
    text, about_encoding = to_utf8(content, options.encoding)
    grid = read_delimited(text, options, as_written)
    grid.decisions[:0] = about_encoding
    return grid


def data_of(
    grid: Grid, options: ReadOptions, progress: Callable[[float], None] = lambda share: None
) -> dict[str, Settled]:
    """The typed columns. The grid is left with just their cells."""

    def typed(report: Callable[[float], None]) -> tuple[dict[str, Settled], list[Decision]]:
        drop_empty_columns(grid)
        column_names, renamed = unique_names(grid.names)
        columns = dict(zip(column_names, grid.cells.columns, strict=True))
        return interpret(columns, options, grid.separator, grid.bare_na, grid.plain, report), renamed

    blank_lines = trim(grid, options)
    settled, renamed = typed(progress)
    if len(summaries := summary_rows(grid, [column.values for column in settled.values()], options)):
        grid.drop(summaries)
        settled, renamed = typed(lambda share: None)  # their labels and decimals misled the first typing
    if inside := int(np.count_nonzero(blank_lines < grid.lines[-1])):
        grid.decisions.append(Decision(f"Skipped {count(inside, 'empty row')} inside the table."))
    grid.decisions += renamed
    if grid.separator == NO_SEPARATOR and column_kind(next(iter(settled.values())).values) == "category":
        raise RegressError(
            "This file is plain text, not a table: no separator splits its lines evenly, "
            "and they are not numbers. If it is a table, name its separator."
        )
    return settled


def _about_columns(frame: pd.DataFrame) -> list[Decision]:
    notes = []
    if empty := [name for name, column in frame.items() if pd.isna(column.iloc[0]) and not column.count()]:
        notes.append(f"There are no values in {names(empty)}.")
    notes += [
        f"{quoted(name)} looks like an identifier, so it is not offered as a covariate by default."
        for name in identifier_columns(frame)
        if column_kind(frame[name]) == "number" and name != "row"
    ]
    return [Decision(note) for note in notes]
