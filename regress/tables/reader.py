"""The one reader behind the library, the command line and the page."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.errors import RegressError
from regress.tables.columns import column_kind, identifier_columns
from regress.tables.formats import sources
from regress.tables.formats.delimited import read_delimited
from regress.tables.formats.dialect import NO_SEPARATOR
from regress.tables.formats.encoding import to_utf8
from regress.tables.formats.labelled import read_labelled
from regress.tables.formats.typed_files import read_parquet
from regress.tables.layout.grid import Grid
from regress.tables.layout.naming import unique_names
from regress.tables.layout.trimming import settle_totals, trim
from regress.tables.options import ReadOptions
from regress.tables.table import Decision, Table
from regress.tables.values.interpret import column_decisions, interpret
from regress.tables.values.numbers import parse_numbers
from regress.tables.values.settling import Settled
from regress.wording import names, no_such, quoted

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
        content, catalog = sources.unpack(raw)
        kind = sources.format_of(content)
        frame, settled, decisions = _read(content, kind, catalog, options, progress or (lambda share: None))
    except MemoryError:
        raise RegressError(
            "The file does not fit in this machine's memory. Keep only the columns and rows you need."
        ) from None
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    if unsettled := {column: result.unsettled for column, result in settled.items() if result.unsettled}:
        frame.attrs["unsettled"] = unsettled
    decisions += column_decisions(settled) + _about_columns(frame)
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
    content: bytes,
    kind: sources.Format,
    catalog: bytes | None,
    options: ReadOptions,
    progress: Callable[[float], None],
) -> tuple[pd.DataFrame, dict[str, Settled], list[Decision]]:
    if kind == "text":
        text, about_encoding = to_utf8(content, options.encoding)
        grid = read_delimited(text, options)
        grid.decisions[:0] = about_encoding
    elif kind == "workbook":
        from regress.tables.formats.workbook import read_workbook

        grid = read_workbook(content, options)
    else:
        settled, decisions = (
            read_parquet(content, options)
            if kind == "parquet"
            else read_labelled(content, kind, catalog, options)
        )
        return _frame(settled), settled, decisions
    progress(_CUTTING_SHARE)
    frame, settled = _from_grid(
        grid, options, lambda share: progress(_CUTTING_SHARE + share * (1 - _CUTTING_SHARE))
    )
    return frame, settled, grid.decisions


def _from_grid(
    grid: Grid, options: ReadOptions, progress: Callable[[float], None]
) -> tuple[pd.DataFrame, dict[str, Settled]]:
    trim(grid, options)
    column_names, renamed = unique_names(grid.names)
    grid.decisions += renamed
    columns = dict(zip(column_names, grid.cells.columns, strict=True))
    settled = interpret(columns, options, grid.separator, grid.bare_na, grid.plain, progress)
    frame = _frame(settled)
    if grid.separator == NO_SEPARATOR and column_kind(frame.iloc[:, 0]) == "category":
        raise RegressError(
            "This file is plain text, not a table: "
            "no separator splits its lines evenly, and they are not numbers. "
            "If it is a table, name its separator."
        )
    is_number = [column_kind(column.values) == "number" for column in settled.values()]
    totals = [
        np.array(
            [
                parse_numbers(pa.chunked_array([[cell]])).with_decimal(column.decimal)[0]
                for cell, column, wanted in zip(row, settled.values(), is_number, strict=True)
                if wanted
            ]
        )
        for _, row in grid.totals
    ]
    return settle_totals(frame, grid, totals, options), settled


def _frame(settled: dict[str, Settled]) -> pd.DataFrame:
    return pd.DataFrame({name: column.values for name, column in settled.items()}, copy=False)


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
