"""Decides what parsing leaves open in a column of numbers or dates: marks, limits, order and stray words."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values import missing
from regress.tables.values.dates import SPREADSHEET_ORIGIN, Dates, from_compact, from_days
from regress.tables.values.numbers import Numbers
from regress.wording import excerpt, listed, quoted, rows

STRAY_CHOICES = (("missing", "Read as missing"), ("keep", "Make it a category"))
LIMIT_CHOICES = (("limit", "Use the limit"), ("half", "Use half the limit"), ("missing", "Leave the row out"))
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|datum|fecha|ymd|yyyymmdd)(?![a-z])|日期|(?-i:[a-z]Date)")
_TO_DATE = re.compile(r"(?i)to[\W_]?date")  # "sales to date" is an amount
_SERIAL_DAYS = (33_000, 55_000)  # 1990 to 2050 in a spreadsheet; Stata's and R's day counts are smaller


@dataclass
class Settled:
    values: pd.Series
    decisions: list[Decision] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # plain facts; columns that share one share a note
    unsettled: str | None = None
    decimal: str = "."


@dataclass(frozen=True)
class Conventions:
    """The notation that other columns prove, for a column whose own cells are ambiguous."""

    decimals: frozenset[str] = frozenset()
    date_orders: frozenset[str] = frozenset()
    separator: str = ""


def cells_at(cells: pa.ChunkedArray, positions: np.ndarray, most: int = 4) -> str:
    """ "`<0.01` in row 5 and `<0.02` in row 9"."""
    shown = (f"{quoted(excerpt(cells[int(at)].as_py(), 30))} in row {at + 1:,}" for at in positions)
    return listed(shown, most, len(positions))


def settle_numbers(
    name: str, cells: pa.ChunkedArray, numbers: Numbers, options: ReadOptions, file: Conventions
) -> Settled:
    decimal, decisions = _decimal_mark(name, cells, numbers, options, file)
    remarks = _notation_remarks(numbers, decimal, asked=bool(decisions))
    values = numbers.with_decimal(decimal)
    decisions += _odd_cells(name, cells, numbers, options)
    unsettled = None
    if len(numbers.below) or len(numbers.above):
        values, decision, unsettled = _beyond_limits(name, cells, numbers, values, options.below_limit)
        decisions.append(decision)
    if not numbers.unit and (dated := _numbers_as_dates(name, values)):
        return Settled(pd.Series(dated[0]), decisions, [*remarks, dated[1]])
    return Settled(editable(whole_if_possible(values)), decisions, remarks, unsettled, decimal)


def _decimal_mark(
    name: str, cells: pa.ChunkedArray, numbers: Numbers, options: ReadOptions, file: Conventions
) -> tuple[str, list[Decision]]:
    """The column's decimal mark, and a decision if cells such as 1,234 leave it open."""
    proved = numbers.decimals or set(file.decimals)
    decimal = options.decimal or (min(proved) if len(proved) == 1 else _likelier_decimal(numbers, file))
    if not numbers.ambiguous:
        return decimal, []
    mark, positions = max(numbers.ambiguous.items(), key=lambda item: len(item[1]))
    is_clear = len(proved) == 1 or (mark == "." and file.separator == "," and not proved)
    if is_clear and not any(entry[:2] == (name, "decimal") for entry in options.columns):
        return decimal, []
    whole = numbers.values[positions[0]]
    readings = {choice: f"{whole / 1000:.3f}" if choice == mark else f"{whole:.0f}" for choice in ".,"}
    note = (
        f"{quoted(name)} can be read two ways: {quoted(cells[int(positions[0])].as_py())} "
        f"is read as {readings[decimal]}, but could be {readings[',' if decimal == '.' else '.']}."
    )
    choices = tuple((c, f"{readings[c]} ({'decimals' if c == mark else 'thousands'})") for c in ".,")
    return decimal, [Decision(note, "decimal", decimal, choices, name, options.decimal is None)]


def _notation_remarks(numbers: Numbers, decimal: str, asked: bool) -> list[str]:
    """`asked` says that a decision already shows how the marks are read."""
    mixed = len(numbers.decimals) > 1
    has_comma = decimal == "," and (numbers.decimals or "," in numbers.ambiguous)
    applies = {
        "marks between thousands are dropped": not asked
        and (numbers.grouped or {*numbers.ambiguous} - {decimal}),
        "both points and commas serve as decimal marks": mixed,
        "the decimal mark is a comma": has_comma and not (mixed or asked),
        "12.5% is read as 12.5": numbers.unit == "%",
        f"the unit {quoted(numbers.unit)} is dropped": numbers.unit not in ("", "%"),
        "brackets or a final minus mean a negative number": numbers.accounting,
    }
    words = sorted(
        word for word in numbers.markers if word and word.lower() not in missing.SPREADSHEET_ERRORS
    )
    return [remark for remark in applies if applies[remark]] + [
        f"{quoted(w)} is read as missing" for w in words
    ]


def _odd_cells(name: str, cells: pa.ChunkedArray, numbers: Numbers, options: ReadOptions) -> list[Decision]:
    """Names the cells that lack the column's % sign, hold a spreadsheet's error, or are words."""
    decisions = [
        Decision(f"In {quoted(name)}, the error {quoted(word)} in {rows(positions + 1)} is read as missing.")
        for word, positions in sorted(numbers.markers.items())
        if word.lower() in missing.SPREADSHEET_ERRORS
    ]
    if np.any(numbers.values[numbers.unitless] != 0):
        note = f"{quoted(name)} is in percent, but {cells_at(cells, numbers.unitless)} has no % sign."
        decisions.append(Decision(f"{note} It is read as it stands.", doubtful=True))
    return decisions + _stray_words(name, cells, numbers.stray_words, "numbers", options)


def _beyond_limits(
    name: str, cells: pa.ChunkedArray, numbers: Numbers, values: np.ndarray, choice: str | None
) -> tuple[np.ndarray, Decision, str | None]:
    """Replaces cells such as <0.01 as chosen. With no choice, the last result is a model's refusal."""
    censored, values = np.union1d(numbers.below, numbers.above), values.copy()
    if choice == "half":
        values[numbers.below] /= 2
    elif choice != "limit":
        values[censored] = np.nan
    found = f"{quoted(name)} has measurements beyond a limit: {cells_at(cells, censored)}."
    outcome = {
        None: "Dropping them can bias a fit, so choose what stands in for them before they are used.",
        "limit": "The limit stands in for each.",
        "half": "Half the limit stands in for each"
        + (" below one, and the limit for each above." if len(numbers.above) else "."),
        "missing": "They are read as missing.",
    }[choice]
    refusal = (
        f"{found} Dropping them can bias the fit. Choose the limit, half the limit, or leaving the row out "
        "(`below_limit=` in `read_table`, or `--below-limit`, with `limit`, `half` or `missing`)."
    )
    decision = Decision(f"{found} {outcome}", "below_limit", choice, LIMIT_CHOICES, name, not choice)
    return values, decision, None if choice else refusal


def _numbers_as_dates(name: str, values: np.ndarray) -> tuple[np.ndarray, str] | None:
    """The dates and a remark, if the column is named like a date and all its numbers could be one."""
    if not _DATE_NAME.search(name) or _TO_DATE.search(name) or not len(present := values[~np.isnan(values)]):
        return None
    if not np.isnat(from_compact(present[:100])).any() and not np.isnat(from_compact(present)).any():
        return from_compact(values), "numbers such as 20240131 are dates"
    if _SERIAL_DAYS[0] < present.min() and present.max() < _SERIAL_DAYS[1]:
        return from_days(values - SPREADSHEET_ORIGIN), "numbers such as 45322 are a spreadsheet's dates"
    return None


def editable(values: np.ndarray) -> pd.Series:
    """A Series that users can write to. Arrays that share Arrow's memory are read-only, and are copied."""
    return pd.Series(np.require(values, requirements="W"), copy=False)


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    for part in (values[:100], values):
        if values.dtype.kind != "f" or not np.all((np.floor(part) == part) & (np.abs(part) < 2**53)):
            return values
    return values.astype(np.int64)


def _likelier_decimal(numbers: Numbers, file: Conventions) -> str:
    """The guess when no cell proves a mark. In a column that also holds 950, 1.234 likely means 1234."""
    if len(numbers.ambiguous) != 1 or file.separator == ",":
        return "."
    ((mark, positions),) = numbers.ambiguous.items()
    bare = np.abs(np.delete(numbers.values, positions))
    if not numbers.decimals and 100 <= np.fmax.reduce(bare, initial=0) < 1000:
        return "," if mark == "." else "."
    return mark if file.separator == ";" else "."


def _stray_words(
    name: str, cells: pa.ChunkedArray, positions: np.ndarray, kind: str, options: ReadOptions
) -> list[Decision]:
    if not len(positions):
        return []
    note = (
        f"{quoted(name)} holds {kind}, so {cells_at(cells, positions)} "
        f"{'is' if len(positions) == 1 else 'are'} read as missing."
    )
    return [Decision(note, "stray_text", "missing", STRAY_CHOICES, name, options.stray_text is None)]


def settle_dates(
    name: str, cells: pa.ChunkedArray, dates: Dates, options: ReadOptions, file: Conventions
) -> Settled:
    orders, decisions = dates.best_orders(), []
    order = orders[0]
    if dates.example:
        shown = [other for other in orders if other in file.date_orders] or orders
        continental = "/" not in dates.example or file.separator == ";" or file.decimals == {","}
        order = options.date_order or (shown[0] if len(shown) == 1 or continental else "mdy")
        same = all(
            np.array_equal(dates.readings[order], dates.readings[other], equal_nan=True) for other in shown
        )
        doubtful = not options.date_order and not same
        note = f"The dates in {quoted(name)}, such as {quoted(dates.example)}, are read {_ORDERS[order]}."
        if doubtful:
            other = "mdy" if order == "dmy" else "dmy"
            note += f" Nothing in the file settles it: they could be {_ORDERS[other]}."
        offered = [other for other in _ORDERS if other != "ymd" or dates.short_years or order == "ymd"]
        choices = tuple((other, _ORDERS[other].capitalize()) for other in offered)
        decisions.append(Decision(note, "date_order", order, choices, name, doubtful))
    values = dates.readings[order]
    decisions += _stray_words(name, cells, np.flatnonzero(np.isnat(values) & ~dates.blank), "dates", options)
    remarks = ["a model counts dates as days since 1970-01-01"]
    remarks += ["times with a zone are turned into UTC"] * dates.zoned
    remarks += ["two-digit years are taken to lie from 1969 to 2068"] * dates.short_years
    return Settled(editable(values), decisions, remarks)
