"""Decides what parsing leaves open in a column of dates: day or month first, and the century."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.dates import Dates
from regress.tables.values.settling import (
    Conventions,
    Settled,
    editable,
    stray_words,
)
from regress.wording import quoted

_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_CENTURY_CHOICES = (("past", "All in the past"), ("future", "1969 to 2068"))
_BIRTH = re.compile(r"(?i)birth|born|(?<![a-z])dob(?![a-z])|geb(urt|oren)|naiss|nacim|nascita|出生")
_NEAR_FUTURE = np.timedelta64(3653, "D")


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
        offered = [other for other in _ORDERS if other != "ymd" or dates.short_years.any() or order == "ymd"]
        choices = tuple((other, _ORDERS[other].capitalize()) for other in offered)
        decisions.append(Decision(note, "date_order", order, choices, name, doubtful))
    values = dates.readings[order]
    decisions += stray_words(name, cells, np.flatnonzero(np.isnat(values) & ~dates.blank), "dates", options)
    remarks = ["a model counts dates as days since 1970-01-01"]
    remarks += ["times with a zone are turned into UTC"] * dates.zoned
    if dates.short_years.any():
        values, decision = _in_century(name, values, dates.short_years, options.century)
        decisions.append(decision)
    return Settled(editable(values), decisions, remarks)


def _in_century(
    name: str, values: np.ndarray, is_short: np.ndarray, choice: str | None
) -> tuple[np.ndarray, Decision]:
    """Parsing puts two-digit years from 1969 to 2068. Most data lie in the past, and all births do."""
    today = np.datetime64(date.today()) + 1
    ahead, is_birth = is_short & (values > today), bool(_BIRTH.search(name))
    # Due dates lie a little ahead, and then the others are recent too.
    is_recent = not np.any((values > today + _NEAR_FUTURE) | (values < np.datetime64("2000")))
    chosen = choice or ("future" if is_recent and not is_birth else "past")
    if chosen == "past" and ahead.any():
        months = values.astype("datetime64[M]")
        values = np.where(ahead, (months - 1200) + (values - months), values)
    years = pd.DatetimeIndex(values).year.dropna()
    span = f" as {years.min():.0f} to {years.max():.0f}" if len(years) else ""
    note = f"The two-digit years in {quoted(name)} are read{span}."
    doubtful = bool(ahead.any()) and not (choice or is_birth)
    return values, Decision(note, "century", chosen, _CENTURY_CHOICES, name, doubtful)
