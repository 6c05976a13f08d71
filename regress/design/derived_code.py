"""Python and R code for the columns of `derived`. The scripts print it, and the cross-check runs it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from regress.design.derived import follows_time
from regress.design.levels import encode_levels, is_category
from regress.design.spec import Spec
from regress.design.spelling import Speller
from regress.design.syntax import Call, Name, Number
from regress.design.timeline import time_ranks


def compare(a: "Any", symbol: str, b: "Any") -> pd.Series:
    """1 where it holds, 0 where it does not, and missing where either side is."""
    pair = pd.DataFrame({"a": a, "b": b})
    holds: Any = pair.dropna().eval(f"a {symbol} b", engine="python")
    return holds.astype(float).reindex(pair.index)


def ifelse(condition: pd.Series, yes: "Any", no: "Any") -> pd.Series:
    return pd.Series(np.where(condition != 0, yes, no), condition.index).where(condition.notna())


def periods(times: pd.Series, gaps: dict[int, int]) -> pd.Series:
    """Numbers the distinct times from 1. `gaps` has the periods that are skipped before some of them."""
    ranks = times.rank(method="dense")
    return ranks + sum(skipped * (ranks >= rank) for rank, skipped in gaps.items())


def lagged(x: pd.Series, unit: "Any", period: pd.Series, steps: int) -> pd.Series:
    now = pd.DataFrame({"unit": unit, "period": period})
    before = now.dropna().assign(period=period + steps, x=x)
    return now.merge(before, how="left")["x"].set_axis(x.index)


def cells_of(*columns: pd.Series) -> pd.Series:
    return columns[0].groupby(list(columns)).ngroup()


PYTHON_HELPERS = (compare, ifelse, periods, lagged, cells_of)
R_HELPERS = {
    "periods": "periods <- function(times, before = NULL, skipped = NULL) {\n"
    "  ranks <- match(times, sort(unique(times)))\n"
    "  ranks + vapply(ranks, function(rank) sum(skipped[before <= rank]), 0)\n}",
    "lagged": "lagged <- function(x, unit, period, steps) {\n"
    "  key <- function(period) ifelse(is.na(unit) | is.na(period), NA, paste(unit, as.integer(period)))\n"
    "  x[match(key(period - steps), key(period), incomparables = NA)]\n}",
    "date_part": "date_part <- function(days, code) {\n"
    '  as.numeric(format(as.Date(floor(days), origin = "1970-01-01"), code))\n}',
}

_DATE = 'pd.to_datetime(np.floor({0}), unit="D").dt'
_TEMPLATES = {  # Python's and R's
    "year": (f"{_DATE}.year", 'date_part({0}, "%Y")'),
    "quarter": (f"{_DATE}.quarter", 'ceiling(date_part({0}, "%m") / 3)'),
    "month": (f"{_DATE}.month", 'date_part({0}, "%m")'),
    "season": (f"{_DATE}.month", 'date_part({0}, "%m")'),
    "weekday": (f"{_DATE}.day_of_week + 1", 'date_part({0}, "%u")'),
    "trend": ("({0} - {0}.min()) / 365.25", "({0} - min({0}, na.rm = TRUE)) / 365.25"),
    "scale": ("({0} - {0}.mean()) / {0}.std()", "drop(scale({0}))"),
    "is.na": ("{0}.isna().astype(float)", "as.numeric(is.na({0}))"),
}


def period_code(calls: Iterable[Call], table: pd.DataFrame, spec: Spec, speller: Speller) -> str | None:
    """Each row's period, counted from 1, which `column_code` knows as `period`. None if nothing needs it."""
    order, unit, is_r = spec.order, spec.unit, speller.language
    if not any(map(follows_time, calls)):
        return None
    if order is None:
        units = speller.cells(unit) if unit else ("np.zeros(len(data))", "rep(1, nrow(data))")[is_r]
        return ("data.groupby({0}).cumcount() + 1", "ave(seq_len(nrow(data)), {0}, FUN = seq_along)")[
            is_r
        ].format(units)
    if is_category(times := table[order]):
        codes, labels = encode_levels(times)
        first = codes[codes >= 0].min()
        return speller.lookup(order, {label: float(code - first + 1) for code, label in enumerate(labels)})
    skipped = np.diff(time_ranks(times)[1]) - 1
    gaps = {rank + 2: int(skipped[rank]) for rank in np.flatnonzero(skipped).tolist()}
    in_r = "".join(f", c({', '.join(map(str, part))})" for part in (gaps, gaps.values()) if gaps)
    return f"periods({speller.column(order)}{(f', {gaps}', in_r)[is_r]})"


def column_code(call: Call, speller: Speller, unit: str | None = None) -> str:
    """Dates are days since 1970."""
    is_r = speller.language
    if call.function == "trend" and not call.arguments:
        return "period"
    if call.function == "season" and isinstance(length := call.arguments[0], Number):
        return f"(period - 1) {('%', '%%')[is_r]} {length.value:g} + 1"
    parts = [
        speller.cells(part.name) if isinstance(part, Name) else f"({speller.expression(part)})"
        for part in call.arguments
        if not isinstance(part, Number)
    ]
    if call.function in ("lag", "diff"):
        steps = speller.expression(call.arguments[1]) if len(call.arguments) > 1 else "1"
        before = f"lagged({parts[0]}, {speller.cells(unit) if unit else 1}, period, {steps})"
        return before if call.function == "lag" else f"{parts[0]} - {before}"
    if call.function == "interaction":
        return ("cells_of({})", "as.numeric(interaction({}, drop = TRUE))")[is_r].format(", ".join(parts))
    if call.function in _TEMPLATES:
        return _TEMPLATES[call.function][is_r].format(*parts)
    return speller.expression(call)
