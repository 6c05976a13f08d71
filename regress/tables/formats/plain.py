"""Columns whose first rows are plain numbers. In a large file, Arrow converts those as it cuts the lines."""

import re
from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

from regress.tables.values import missing

_WHOLE = re.compile(r"-?\d{1,18}")
_DECIMAL = {mark: re.compile(rf"-?\d+([{mark}]\d+)?([eE][-+]?\d+)?") for mark in ".,"}
_AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_MARKERS = (missing.ALWAYS | missing.AMONG_NUMBERS) - {*missing.DASHES}  # a dash may be zero
_JUDGED_ROWS = 40


@dataclass
class PlainColumns:
    """Guessed from the first rows. If a later cell does not fit, the file is read again with all as text."""

    types: dict[int, pa.DataType] = field(default_factory=dict)
    decimal: str = "."
    markers: set[str] = field(default_factory=set)  # the words for "missing" among them


def plain_columns(rows: list[list[str]], may_hold_hex: bool) -> PlainColumns:
    """Arrow would take 0x1F for 31, so whole numbers stay text where a cell could look so."""
    marks: dict[int, str] = {}
    markers: set[str] = set()
    for position, column in enumerate(zip(*rows[:_JUDGED_ROWS], strict=True)):
        words = {cell for cell in column if cell.lower() in _MARKERS}
        cells = [cell for cell in column if cell not in words]
        if cells and all(map(_WHOLE.fullmatch, cells)) and not may_hold_hex:
            marks[position] = ""
        for mark, grammar in _DECIMAL.items():
            proved = any(mark in cell and not _AMBIGUOUS.fullmatch(cell) for cell in cells)
            if proved and all(map(grammar.fullmatch, cells)):
                marks[position] = mark
        if position in marks:
            markers |= words
    votes = Counter(marks.values())
    decimal = max(".,", key=votes.__getitem__)
    types = {at: pa.float64() if mark else pa.int64() for at, mark in marks.items() if mark in ("", decimal)}
    return PlainColumns(types, decimal, markers - {""})
