"""The file that a script reads, and how each column that it needs stands in that file."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from regress.design.derived import follows_time, source_columns
from regress.design.expression import columns_of, inputs_of
from regress.design.levels import encode_levels, level_label
from regress.design.steps import actions
from regress.export.spreadsheet import arrow_column, as_written, csv_bytes, unused_name
from regress.inference.fit import Fit
from regress.tables import Table
from regress.tables.columns import as_numbers
from regress.tables.editing.conversion import comparable

Storage = Literal["number", "date", "text"]

# R and pandas part ways over a quote inside a field, and over lines that are empty or end in a bare CR.
_FIELD = r'(?:"(?:[^"\r]|"")*"|[^",\r\n]*)'
_REGULAR_CSV = rf"^(?:{_FIELD}(?:,{_FIELD})+(?:\r?\n|$))+$"
_LONGEST_EXACT = 1e15  # R names a level by its first 15 digits


@dataclass(frozen=True)
class Column:
    header: str
    position: int  # in the file, from 1
    storage: Storage
    missing_codes: list[str]
    guarded: Mapping[str, str]  # the texts that the file holds otherwise, so that no spreadsheet runs them


@dataclass(frozen=True)
class ScriptData:
    frame: pd.DataFrame  # what a cleaned copy holds
    plain: bool  # the user's own file serves
    missing_marks: list[str]
    columns: Mapping[str, Column]
    required: list[str]  # a row that lacks one of these is left out

    def cleaned_copy(self) -> bytes:
        return csv_bytes(self.frame, index=unused_name("row", self.frame.columns))

    def stored_as(self, storage: Storage) -> list[str]:
        return [name for name, column in self.columns.items() if column.storage == storage]


def script_data(table: Table, fit: Fit, original_at_hand: bool) -> ScriptData:
    spec, formula, preparation = fit.spec, fit.design.formula, fit.spec.preparation
    weighing = inputs_of(fit.design.weighting) if fit.design.weighting else []
    measured = [*formula.response_columns, *(each for each in weighing if isinstance(each, str))]
    modelled = [*formula.response_columns, *formula.input_columns, *fit.design.weighting_columns]
    required = list(dict.fromkeys([*modelled, *fit.uncertainty.columns]))
    in_time = [spec.order, spec.unit] * any(map(follows_time, fit.design.derived.values()))
    read = [*source_columns(required, fit.design.table.columns), *filter(None, in_time)]
    deciding = list(dict.fromkeys([*read, *(rule.column for rule in preparation.filters)]))
    needed = list(dict.fromkeys([*deciding, *filter(None, [spec.label])]))
    measured += [rule.column for rule in preparation.filters if "in" not in rule.comparison]
    measured += [name for basis, _ in fit.design.measurements for name in columns_of(basis.expression)]

    measured = source_columns([*measured, *formula.offset_columns], fit.design.table.columns)

    typed = fit.design.before_steps
    for_steps = [name for action in actions(preparation) for name in action.reads(typed)]
    measured, deciding = [*measured, *for_steps], [*deciding, *for_steps]
    needed = [name for name in dict.fromkeys([*needed, *for_steps]) if name in typed]
    # Turning text into numbers or dates takes our reader, so the copy holds the result.
    converted = {
        name: as_numbers(typed[name]) if typed[name].dtype.kind == "m" else typed[name]
        for name in needed
        if storage_of(typed[name]) != storage_of(table.frame[name]) or typed[name].dtype.kind == "m"
    }
    frame = table.frame.drop(
        columns=[n for n in table.frame if n not in fit.design.frame and n not in needed]
    )
    for name, values in converted.items():
        frame[name] = values
    storage = {name: storage_of(frame[name], name not in measured) for name in needed}

    marks = _plain_marks(table, storage) if original_at_hand and not converted else None
    headers = list(table.frame.columns) if marks else ["", *as_written(list(frame.columns))]
    columns = {}
    for name in needed:
        position = list(table.frame).index(name) if marks else list(frame).index(name) + 1
        codes = tuple(code for column, code in preparation.missing_codes if column == name)
        missing = [] if name in converted else [level_label(code) for code in comparable(frame[name], codes)]
        texts = (
            encode_levels(frame[name])[1]
            if not marks and storage[name] == "text" and name in deciding
            else []
        )
        guarded = {held: text for held, text in zip(as_written(texts), texts, strict=True) if held != text}
        if "" in texts:  # which both readers would take for a missing cell
            guarded[mark := unused_name("blank", texts)] = ""
            frame[name] = frame[name].astype("str").replace("", mark)
        columns[name] = Column(headers[position], position + 1, storage[name], missing, guarded)
    return ScriptData(frame, marks is not None, marks or [""], columns, required)


def storage_of(values: pd.Series, only_names: bool = False) -> Storage:
    held = values.cat.categories.to_series() if isinstance(values.dtype, pd.CategoricalDtype) else values
    if held.dtype.kind in "iu" and only_names and held.abs().max() >= _LONGEST_EXACT:
        return "text"
    return "number" if held.dtype.kind in "iuf" else "date" if held.dtype.kind == "M" else "text"


def _plain_marks(table: Table, storage: Mapping[str, Storage]) -> list[str] | None:
    """The marks of a missing cell under which an ordinary CSV reader gets our values; None if none does."""
    source = table.source
    if source is None or source.startswith(codecs.BOM_UTF8):
        return None
    try:
        if not pc.match_substring_regex(pa.scalar(source).cast(pa.large_string()), _REGULAR_CSV).as_py():
            return None
        layout = csv.ParseOptions(newlines_in_values=True)
        if csv.open_csv(pa.BufferReader(source), parse_options=layout).schema.names != list(table.frame):
            return None
        as_text = csv.ConvertOptions(
            column_types=dict.fromkeys(storage, pa.large_string()), include_columns=list(storage)
        )
        cells = csv.read_csv(pa.BufferReader(source), parse_options=layout, convert_options=as_text)
    except pa.ArrowInvalid:
        return None
    for marks in ([""], ["", "NA"]):
        if all(_same(cells[name], marks, table.frame[name], kind) for name, kind in storage.items()):
            return marks
    return None


def _same(cells: pa.ChunkedArray, marks: list[str], values: pd.Series, storage: Storage) -> bool:
    cells = pc.if_else(pc.is_in(cells, pa.array(marks, pa.large_string())), None, cells)
    if storage != "number":
        return cells.equals(pa.chunked_array([arrow_column(values).cast(pa.large_string())]))
    try:
        numbers = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return False
    spelt_out = np.isnan(numbers).sum() > cells.null_count  # pandas takes no "nan" for a number
    return not spelt_out and np.array_equal(numbers, as_numbers(values), equal_nan=True)
