"""Decides what parsing leaves open in a column of numbers: marks, scale, dashes, limits and stray words."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values import missing
from regress.tables.values.dates import SPREADSHEET_ORIGIN, from_compact, from_days
from regress.tables.values.numbers import Numbers, to_digits
from regress.tables.values.settling import (
    Conventions,
    Settled,
    cells_at,
    editable,
    stray_words,
    whole_if_possible,
)
from regress.wording import quoted, rows

LIMIT_CHOICES = (("limit", "Use the limit"), ("half", "Use half the limit"), ("missing", "Leave the row out"))
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|datum|fecha|ymd|yyyymmdd)(?![a-z])|日期|(?-i:[a-z]Date)")
_TO_DATE = re.compile(r"(?i)to[\W_]?date")  # "sales to date" is an amount
_SERIAL_DAYS = (33_000, 55_000)  # 1990 to 2050 in a spreadsheet; Stata's and R's day counts are smaller
_PERCENT_CHOICES = (("shown", "25% is 25"), ("fraction", "25% is 0.25"))
_DASH_CHOICES = (("missing", "Missing"), ("zero", "Zero"))
_CLOCK_CHOICES = (("h:m", "Hours and minutes"), ("m:s", "Minutes and seconds"))
_ANNOTATED_CHOICES = (("missing", "Read as numbers"), ("keep", "Make it a category"))


@dataclass
class _Column:
    """A column on its way through the steps below. Each may replace `values` and add decisions."""

    name: str
    cells: pa.ChunkedArray
    numbers: Numbers
    options: ReadOptions
    values: np.ndarray
    decisions: list[Decision]
    remarks: list[str]
    refusal: str | None = None  # why no model may use the column yet

    def decide(
        self,
        note: str,
        option: str,
        default: str | None,
        choices: tuple[tuple[str, str], ...],
        doubtful: bool,
    ) -> None:
        """Records the user's choice for `option`, or else the default. A choice ends the doubt."""
        choice = getattr(self.options, option)
        self.decisions.append(
            Decision(note, option, choice or default, choices, self.name, doubtful and not choice)
        )

    def put(self, positions: np.ndarray, values: np.ndarray | float) -> None:
        self.values = self.values.astype(float)  # a copy, as Arrow's arrays are read-only
        self.values[positions] = values


def settle_numbers(
    name: str, cells: pa.ChunkedArray, numbers: Numbers, options: ReadOptions, file: Conventions
) -> Settled:
    decimal, decisions = _decimal_mark(name, cells, numbers, options, file)
    remarks = _notation_remarks(numbers, decimal, asked=bool(decisions))
    column = _Column(name, cells, numbers, options, numbers.with_decimal(decimal), decisions, remarks)
    _percents(column)
    _times(column)
    _dashes(column, file)
    _odd_cells(column)
    _beyond_limits(column)
    if not (numbers.unit or len(numbers.annotated)) and (dated := _numbers_as_dates(name, column.values)):
        return Settled(pd.Series(dated[0]), decisions, [*remarks, dated[1]])
    return Settled(editable(whole_if_possible(column.values)), decisions, remarks, column.refusal)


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
        f"the unit {quoted(numbers.unit)} is dropped": numbers.unit not in ("", "%"),
        "brackets or a final minus mean a negative number": numbers.accounting,
    }
    return [remark for remark in applies if applies[remark]]


def _percents(column: _Column) -> None:
    numbers, name = column.numbers, quoted(column.name)
    if numbers.unit != "%":
        return
    if is_fraction := column.options.percent == "fraction":
        signed = np.delete(np.arange(len(column.values)), numbers.unitless)
        column.put(signed, to_digits(column.values[signed] / 100, 15))
    note = f"In {name}, 12.5% is read as {0.125 if is_fraction else 12.5}."
    column.decide(note, "percent", "shown", _PERCENT_CHOICES, False)
    if np.any(numbers.values[numbers.unitless] != 0):
        note = f"{name} is in percent, but {cells_at(column.cells, numbers.unitless)} has no % sign."
        column.decisions.append(
            Decision(f"{note} It is read as it stands.", column=column.name, doubtful=True)
        )


def _times(column: _Column) -> None:
    times = column.numbers.times
    if column.numbers.two_part_times:
        likelier = "h:m" if np.nanmax(column.values, initial=0) <= 24 * 60 else "m:s"
        if is_hours := (column.options.clock or likelier) == "h:m":
            column.put(times, 60 * column.values[times])
        meaning = "hours and minutes" if is_hours else "minutes and seconds"
        example = quoted(column.cells[int(times[0])].as_py())
        note = (
            f"In {quoted(column.name)}, times such as {example} are read as {meaning}, and given in seconds."
        )
        column.decide(note, "clock", likelier, _CLOCK_CHOICES, True)
    elif len(times):
        column.remarks.append("times and durations are in seconds")


def _dashes(column: _Column, file: Conventions) -> None:
    """A lone dash is missing, unless it is padded as Excel's Accounting format writes zero."""
    for dash in missing.DASHES:
        if len(positions := column.numbers.markers.get(dash, np.empty(0, np.intp))):
            is_padded = (
                re.fullmatch(r" -  +", column.cells[int(positions[0])].as_py()) and file.separator != "|"
            )
            default = "zero" if is_padded and not np.any(column.values == 0) else "missing"
            if is_zero := (column.options.dash or default) == "zero":
                column.put(positions, 0)
            note = f"In {quoted(column.name)}, {quoted(dash)} is read as {'zero' if is_zero else 'missing'}."
            column.decide(note, "dash", default, _DASH_CHOICES, False)
    if len(np.setdiff1d(column.numbers.in_words, column.numbers.below)):
        column.remarks.append("a dash beside the currency sign is zero")


def _odd_cells(column: _Column) -> None:
    """Names the cells that say "missing", hold an error, carry a flag or a size, or are words."""
    numbers, name = column.numbers, quoted(column.name)
    for word, positions in sorted(numbers.markers.items()):
        if word == missing.UNCOMPUTED:
            note = (
                f"The formulas of {name} in {rows(positions + 1, 3)} were never computed, so they have no "
                "values. Open the workbook in Excel and save it."
            )
            column.decisions.append(Decision(note, column=column.name, doubtful=True))
            column.refusal = note if np.isnan(column.values).all() else None
        elif word.lower() in missing.SPREADSHEET_ERRORS:
            note = f"In {name}, the error {quoted(word)} in {rows(positions + 1)} is read as missing."
            column.decisions.append(Decision(note))
        elif word and not (word in missing.DASHES and len(positions)):
            column.remarks.append(f"{quoted(word)} is read as missing")
    if len(numbers.flagged):
        note = f"In {name}, numbers are read without their flags: {cells_at(column.cells, numbers.flagged)}."
        column.decide(note, "stray_text", "missing", _ANNOTATED_CHOICES, False)
    if len(sized := numbers.sized):
        note = f"In {name}, {cells_at(column.cells, sized[:1])} is read as {column.values[sized[0]]:,.15g}"
        # With no currency, decimals or plain numbers beside it, 3M may be three months.
        may_be_codes = len(sized) == len(column.values) and not (numbers.unit or numbers.decimals)
        column.decide(f"{note}, and so on.", "stray_text", "missing", _ANNOTATED_CHOICES, may_be_codes)
    column.decisions += stray_words(column.name, column.cells, numbers.stray_words, "numbers", column.options)


def _beyond_limits(column: _Column) -> None:
    """Replaces cells such as <0.01, ND and 90+ as chosen. Until then, no model may use the column."""
    numbers, choice = column.numbers, column.options.below_limit
    if not len(censored := np.union1d(numbers.below, numbers.above)):
        return
    found = f"{quoted(column.name)} has measurements beyond a limit: {cells_at(column.cells, censored)}."
    outcome = {
        None: "Dropping them can bias a fit, so choose what stands in for them before they are used.",
        "limit": "The limit stands in for each.",
        "half": "Half the limit stands in for each"
        + (" below one, and the limit for each above." if len(numbers.above) else "."),
        "missing": "They are read as missing.",
    }[choice]
    if len(unstated := np.intersect1d(numbers.in_words, numbers.below)) and choice != "missing":
        positive = column.values[column.values > 0]
        column.put(unstated, limit := positive.min() if len(positive) else 0)
        outcome += f" Where no limit is stated, it is taken as the smallest positive value, {limit:.6g}."
    if choice == "half":
        column.put(numbers.below, column.values[numbers.below] / 2)
    elif choice != "limit":
        column.put(censored, np.nan)
    column.decide(f"{found} {outcome}", "below_limit", None, LIMIT_CHOICES, True)
    if not choice:
        column.refusal = (
            f"{found} Dropping them can bias the fit. Choose the limit, half the limit, or leaving the row "
            "out (`below_limit=` in `read_table`, or `--below-limit`, with `limit`, `half` or `missing`)."
        )


def _numbers_as_dates(name: str, values: np.ndarray) -> tuple[np.ndarray, str] | None:
    """The dates and a remark, if the column is named like a date and all its numbers could be one."""
    if not _DATE_NAME.search(name) or _TO_DATE.search(name) or not len(present := values[~np.isnan(values)]):
        return None
    if not np.isnat(from_compact(present[:100])).any() and not np.isnat(from_compact(present)).any():
        return from_compact(values), "numbers such as 20240131 are dates"
    if _SERIAL_DAYS[0] < present.min() and present.max() < _SERIAL_DAYS[1]:
        return from_days(values - SPREADSHEET_ORIGIN), "numbers such as 45322 are a spreadsheet's dates"
    return None


def _likelier_decimal(numbers: Numbers, file: Conventions) -> str:
    """The guess when no cell proves a mark. In a column that also holds 950, 1.234 likely means 1234."""
    if len(numbers.ambiguous) != 1 or file.separator == ",":
        return "."
    ((mark, positions),) = numbers.ambiguous.items()
    bare = np.abs(np.delete(numbers.values, positions))
    if not numbers.decimals and 100 <= np.fmax.reduce(bare, initial=0) < 1000:
        return "," if mark == "." else "."
    return mark if file.separator == ";" else "."
