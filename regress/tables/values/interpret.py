"""Gives each column of text its type. All are parsed first, so that one can settle another's doubts."""

import os
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.core.sampling import sample_positions
from regress.tables.formats.plain import PlainColumns
from regress.tables.layout.cells import cell_kind
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.categories import Levels, as_categories, parse_levels
from regress.tables.values.date_column import settle_dates
from regress.tables.values.dates import Dates, parse_dates
from regress.tables.values.number_column import settle_numbers
from regress.tables.values.numbers import Numbers, parse_numbers
from regress.tables.values.settling import STRAY_CHOICES, Conventions, Settled, cells_at
from regress.wording import names, quoted

_SAMPLE = 60
_THREADED_ROWS = 20_000
_FEW_CODES = 10


@dataclass
class _Parsed:
    result: Numbers | Dates | Levels
    words: np.ndarray | None = None  # the rows whose words made a mostly numeric column a category


def interpret(
    columns: dict[str, pa.ChunkedArray],
    options: ReadOptions,
    separator: str = "",
    bare_na: bool = False,
    plain: PlainColumns | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> dict[str, Settled]:
    def parse(name: str) -> _Parsed:
        if plain and (cells := columns[name]).type != pa.string():
            markers = dict.fromkeys(plain.markers if cells.null_count else (), np.empty(0, np.intp))
            decimals = {plain.decimal} if cells.type == pa.float64() else set()
            return _Parsed(Numbers(cells.to_numpy(), decimals, markers=markers))
        return _parse(columns[name], options.of_column(name))

    parsed = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        is_long = any(len(cells) > _THREADED_ROWS for cells in columns.values())
        for name, column in zip(columns, (pool.map if is_long else map)(parse, columns), strict=True):
            parsed[name] = column
            progress(len(parsed) / len(columns))

    results = [column.result for column in parsed.values()]
    numbers = [result for result in results if isinstance(result, Numbers)]
    orders = [result.best_orders() for result in results if isinstance(result, Dates)]
    file = Conventions(
        frozenset(mark for result in numbers for mark in result.decimals),
        frozenset(best[0] for best in orders if len(best) == 1),
        separator,
    )
    shown_missing = {word.lower() for result in numbers for word in result.markers} | (
        {"na"} if bare_na else set()
    )
    has_blanks = any(
        cells.null_count
        for cells in columns.values()
        if cells.type == pa.string() or not (plain and plain.markers)
    ) or any(result.has_blanks for result in results if isinstance(result, Levels))
    settled = {}
    for name, cells in columns.items():
        column, own = parsed[name], options.of_column(name)
        if isinstance(column.result, Numbers):
            settled[name] = settle_numbers(name, cells, column.result, own, file)
        elif isinstance(column.result, Dates):
            settled[name] = settle_dates(name, cells, column.result, own, file)
        else:
            settled[name] = Settled(*as_categories(name, column.result, own, shown_missing, has_blanks))
        if column.words is not None:
            note = f"{quoted(name)} is read as categories because of {cells_at(cells, column.words, 3)}."
            settled[name].decisions.append(
                Decision(note, "stray_text", "keep", STRAY_CHOICES, name, not own.stray_text)
            )
    return settled


def column_decisions(settled: dict[str, Settled]) -> list[Decision]:
    """Every column's decisions, and one note for each remark that columns share."""
    shared: dict[str, list[str]] = {}
    for name, column in settled.items():
        for remark in column.remarks:
            shared.setdefault(remark, []).append(name)
    decisions = [decision for column in settled.values() for decision in column.decisions]
    return decisions + [Decision(f"In {names(columns, 6)}, {remark}.") for remark, columns in shared.items()]


def _parse(cells: pa.ChunkedArray, options: ReadOptions) -> _Parsed:
    if not cells.null_count and pc.min(pc.binary_length(cells)).as_py() == 0:
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
    present = cells.drop_null() if 2 * cells.null_count > len(cells) else cells
    spots = sample_positions(len(present), _SAMPLE)
    kinds = Counter(cell_kind(present[spot].as_py() or "") for spot in spots.tolist())
    values = kinds["number"] + kinds["date"]
    if not values and options.na_text == "keep":  # a column of nothing but `None` is then a category
        return _Parsed(parse_levels(cells))
    if values < kinds["word"] / 2 and not (values and options.stray_text == "missing"):
        return _Parsed(parse_levels(cells))

    result: Numbers | Dates
    if kinds["date"] > kinds["number"]:
        result = parse_dates(cells)
        unread = np.isnat(result.readings[result.best_orders()[0]])
        words = np.flatnonzero(unread & ~result.blank)
        read = int(np.count_nonzero(~unread))
        is_values = len(words) <= max(int(read > 1), read // 4)
    else:
        result = parse_numbers(cells)
        words = np.union1d(result.stray_words, np.union1d(result.below, result.above))
        no_number = np.count_nonzero(np.isnan(result.values)) + len(result.below) + len(result.above)
        read = len(cells) - int(no_number)
        is_values = _are_numbers(result, cells, words, read)
        if options.stray_text == "keep" and len(result.annotated):
            words = np.union1d(words, result.annotated)
    if not len(words) or (options.stray_text == "missing" if options.stray_text else is_values):
        return _Parsed(result)
    return _Parsed(parse_levels(cells), words if read > len(words) or options.stray_text else None)


def _are_numbers(numbers: Numbers, cells: pa.ChunkedArray, words: np.ndarray, read: int) -> bool:
    """Whether these are measurements with stray words, and not codes such as 206 and 207a."""
    if len(words) <= 1:
        return read > 1
    first = np.delete(numbers.values, words)[:5000]
    first = first[~np.isnan(first)]
    few = len(pd.unique(first)) <= min(_FEW_CODES, len(first) / 2)
    lettered = pc.all(pc.match_substring_regex(cells.take(words[:1000]), r"^(\pL+\d+|\d+\pL)$")).as_py()
    if (few or lettered) and np.all(np.floor(first) == first):
        return len(words) <= read / 50
    stray_words = numbers.stray_words
    return read > 0 and (
        len(stray_words) <= read / 4
        or (len(stray_words) < read and len(cells.take(stray_words).unique()) <= 3)
    )
