"""Settles a column of numbers or dates: the reading of two-way cells, limits, and stray words."""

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
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|datum|fecha|ymd|yyyymmdd)(?![a-z])|日期|(?-i:[a-z]Date)")
_TO_DATE = re.compile(r"(?i)to[\W_]?date")  # "sales to date" is an amount
_SERIAL_DAYS = (33_000, 55_000)  # 1990 to 2050 in a spreadsheet, and past today in Stata's and R's counts


@dataclass
class Settled:
    values: pd.Series
    decisions: list[Decision] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # plain facts; columns that share one share a note
    unsettled: str | None = None
    decimal: str = "."


@dataclass(frozen=True)
class Conventions:
    """What the rest of the file shows, for the cells that cannot show it themselves."""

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
    decisions, remarks, unsettled = [], [], None
    proved = numbers.decimals or set(file.decimals)
    decimal = options.decimal or (min(proved) if len(proved) == 1 else _likelier_decimal(numbers, file))
    values = numbers.with_decimal(decimal)
    own_choice = any(entry[:2] == (name, "decimal") for entry in options.columns)
    if numbers.two_way and (len(proved) != 1 or own_choice):
        mark, positions = max(numbers.two_way.items(), key=lambda item: len(item[1]))
        if own_choice or not (mark == "." and file.separator == "," and not proved):
            decisions.append(_two_way(name, cells, numbers, mark, int(positions[0]), decimal, options))
    elif numbers.grouped or set(numbers.two_way) - {decimal}:
        remarks.append("marks between thousands are dropped")
    if len(numbers.decimals) > 1:
        remarks.append("both points and commas serve as decimal marks")
    elif decimal == "," and (numbers.decimals or "," in numbers.two_way) and not decisions:
        remarks.append("the decimal mark is a comma")
    if numbers.unit:
        remarks.append(
            "12.5% is read as 12.5" if numbers.unit == "%" else f"the unit {quoted(numbers.unit)} is dropped"
        )
    if len(numbers.unitless) and np.any(values[numbers.unitless] != 0):
        note = (
            f"{quoted(name)} is in percent, but {cells_at(cells, numbers.unitless)} has no % sign. "
            "It is read as it stands."
        )
        decisions.append(Decision(note, doubtful=True))
    if numbers.accounting:
        remarks.append("brackets or a final minus mean a negative number")
    for word, positions in sorted(numbers.markers.items()):
        if word.lower() in missing.SPREADSHEET_ERRORS:
            note = f"In {quoted(name)}, the error {quoted(word)} in {rows(positions + 1)} is read as missing."
            decisions.append(Decision(note))
        elif word:
            remarks.append(f"{quoted(word)} is read as missing")
    decisions += _strays(name, cells, numbers.strays, "numbers", options)

    if len(bounded := np.union1d(numbers.below, numbers.above)):
        values = values.copy()
        found = f"{quoted(name)} has measurements beyond a limit: {cells_at(cells, bounded)}."
        if options.below_limit == "half":
            values[numbers.below] /= 2
        elif options.below_limit != "limit":
            values[bounded] = np.nan
        outcome = {
            None: (
                "Dropping them can bias a fit, so choose what stands "
                "in for them before a model uses this column."
            ),
            "limit": "The limit stands in for each.",
            "half": "Half the limit stands in for each"
            + (" below one, and the limit for each above." if len(numbers.above) else "."),
            "missing": "They are read as missing.",
        }[options.below_limit]
        note = f"{found} {outcome}"
        decisions.append(
            Decision(note, "below_limit", options.below_limit, LIMIT_CHOICES, name, not options.below_limit)
        )
        if options.below_limit is None:
            unsettled = (
                f"{found} Dropping them can bias the fit. "
                "Choose the limit, half the limit, or leaving the row out "
                "(`below_limit=` in `read_table`, or `--below-limit`, with `limit`, `half` or `missing`)."
            )
    if (
        _DATE_NAME.search(name)
        and not (numbers.unit or _TO_DATE.search(name))
        and len(present := values[~np.isnan(values)])
    ):
        if not np.isnat(from_compact(present[:100])).any() and not np.isnat(from_compact(present)).any():
            return Settled(
                pd.Series(from_compact(values)), decisions, [*remarks, "numbers such as 20240131 are dates"]
            )
        if _SERIAL_DAYS[0] < present.min() and present.max() < _SERIAL_DAYS[1]:
            remarks.append("numbers such as 45322 are a spreadsheet's dates")
            return Settled(pd.Series(from_days(values - SPREADSHEET_ORIGIN)), decisions, remarks)
    return Settled(editable(whole_if_possible(values)), decisions, remarks, unsettled, decimal)


def editable(values: np.ndarray) -> pd.Series:
    """Copies only what Arrow lent, which is read-only."""
    return pd.Series(np.require(values, requirements="W"), copy=False)


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    for part in (values[:100], values):
        if values.dtype.kind != "f" or not np.all((np.floor(part) == part) & (np.abs(part) < 2**53)):
            return values
    return values.astype(np.int64)


def _likelier_decimal(numbers: Numbers, file: Conventions) -> str:
    """For cells that nothing settles. Beside a bare 950, 1.234 is more likely a number of thousands."""
    if len(numbers.two_way) != 1 or file.separator == ",":
        return "."
    ((mark, positions),) = numbers.two_way.items()
    bare = np.abs(np.delete(numbers.values, positions))
    if not numbers.decimals and 100 <= np.fmax.reduce(bare, initial=0) < 1000:
        return "," if mark == "." else "."
    return mark if file.separator == ";" else "."


def _two_way(
    name: str,
    cells: pa.ChunkedArray,
    numbers: Numbers,
    mark: str,
    at: int,
    decimal: str,
    options: ReadOptions,
) -> Decision:
    whole = numbers.values[at]
    readings = {choice: f"{whole / 1000:.3f}" if choice == mark else f"{whole:.0f}" for choice in ".,"}
    other = readings["," if decimal == "." else "."]
    note = (
        f"{quoted(name)} can be read two ways: {quoted(cells[at].as_py())} "
        f"is read as {readings[decimal]}, but could be {other}."
    )
    choices = tuple(
        (choice, f"{value} ({'decimals' if choice == mark else 'thousands'})")
        for choice, value in readings.items()
    )
    return Decision(note, "decimal", decimal, choices, name, options.decimal is None)


def _strays(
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
        note = (
            f"The dates in {quoted(name)}, such as {quoted(dates.example)}, are read {_ORDER_NAMES[order]}."
        )
        if doubtful:
            note += (
                " Nothing in the file settles it: "
                f"they could be {_ORDER_NAMES['mdy' if order == 'dmy' else 'dmy']}."
            )
        offered = [other for other in _ORDER_NAMES if other != "ymd" or dates.short_years or order == "ymd"]
        choices = tuple((other, _ORDER_NAMES[other].capitalize()) for other in offered)
        decisions.append(Decision(note, "date_order", order, choices, name, doubtful))
    values = dates.readings[order]
    decisions += _strays(name, cells, np.flatnonzero(np.isnat(values) & ~dates.blank), "dates", options)
    remarks = ["a model counts dates as days since 1970-01-01"]
    remarks += ["times with a zone are turned into UTC"] * dates.zoned
    remarks += ["two-digit years are taken to lie from 1969 to 2068"] * dates.short_years
    return Settled(editable(values), decisions, remarks)
