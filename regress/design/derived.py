"""Columns that a formula makes for itself: `lag(x)`, `diff(log(y))`, `season(date)`, `I(g == "a")`.

Each is added to the model's frame under the text of its call, and from then on is a column like any other.
A real column of that name is used as it is.
"""

from collections.abc import Callable, Container, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regress.design.expression import RELATIONS, Problem
from regress.design.levels import encode_levels, recode
from regress.design.notation import derivation, write
from regress.design.rows import Cells
from regress.design.spec import Spec
from regress.design.syntax import DERIVING, Call, Chain, Name, Node, Number, Text, walk, with_children
from regress.design.timeline import Timeline, timeline
from regress.errors import RegressError
from regress.tables.columns import as_numbers
from regress.wording import no_such, quoted

DATE_PARTS: dict[str, Callable[[Any], pd.Series]] = {
    "year": lambda date: date.year,
    "quarter": lambda date: date.quarter,
    "month": lambda date: date.month,
    "weekday": lambda date: date.day_of_week + 1,
    "season": lambda date: date.month,
}
DAYS_IN_A_YEAR = 365.25
_EXAMPLES = {
    "lag": "`lag(x)` or `lag(x, 2)`",
    "diff": "`diff(x)` or `diff(x, 12)`",
    "trend": "`trend(date)`, or `trend()` along the rows' order",
    "season": "`season(date)`, or `season(12)` along the rows' order",
    "interaction": "`interaction(a, b)`",
}


def inner_columns(call: Node) -> list[str]:
    return list(dict.fromkeys(node.name for node in walk(call) if isinstance(node, Name)))


def follows_time(call: Call) -> bool:
    """Whether a row's value depends on its place among the others."""
    return call.function in ("lag", "diff") or not inner_columns(call)


def source_columns(names: Iterable[str], real: Container[str] = (), through_time: bool = True) -> list[str]:
    """The table's own columns that these are made of. Without `through_time`, a lag counts as one."""
    sources = []
    for name in names:
        call = None if name in real else derivation(name)
        opens = call is not None and (through_time or not follows_time(call))
        sources += source_columns(inner_columns(call), real, through_time) if call and opens else [name]
    return list(dict.fromkeys(sources))


class Deriver:
    """Adds columns to the frame of `cells`. To predict, that has `known` fitted rows, then new ones."""

    def __init__(self, cells: Cells, spec: Spec, known: int | None = None) -> None:
        self.cells, self.spec, self.known = cells, spec, slice(known)
        self.first_new = known or 0
        self.made: dict[str, Call] = {}  # each after those that it reads
        self.problems: list[Problem] = []

    def add(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.cells.frame.columns and (call := derivation(name)):
                self.add(inner_columns(call))
                self.define(name, call)

    def define(self, name: str, call: Call) -> None:
        self.cells.replace(name, self.values(call))
        self.made[name] = call

    @cached_property
    def timeline(self) -> Timeline:
        line = timeline(self.cells.frame, self.spec.order, self.spec.unit)
        if self.spec.order is None:  # nothing says that new rows come straight after the fitted ones
            line.units[: self.first_new] = -1
        return line

    def values(self, call: Call) -> Any:
        match call.function, None if call.keywords else call.arguments:
            case "lag" | "diff", (inner,):
                return self.lagged(call, inner, 1)
            case "lag" | "diff", (inner, Number(steps)) if steps in range(1, 10_000):
                return self.lagged(call, inner, int(steps))
            case "trend", ():
                return self.periods() + 1
            case "season", (Number(length),) if length in range(2, 400):
                return pd.Categorical(self.periods() % length + 1)
            case function, (Name(name),) if function == "trend" or function in DATE_PARTS:
                return self.date_part(function, name)
            case "is.na", (Name(name),):
                return self.cells.series(name).isna().astype(float).to_numpy()
            case "scale", (inner,):
                values = self.numbers(inner)
                return (values - np.nanmean(values[self.known])) / (
                    np.nanstd(values[self.known], ddof=1) or 1
                )
            case "interaction", (_, _, *_) if all(isinstance(part, Name) for part in call.arguments):
                return self.crossed(inner_columns(call))
            case "ifelse", (condition, yes, no) if isinstance(yes, Text) or isinstance(no, Text):
                return self.chosen_text(self.numbers(condition), yes, no)
            case function, _ if function in DERIVING:
                usage = _EXAMPLES.get(function, f"`{function}(x)`")
                raise RegressError(f"Write {usage}, not {quoted(write(call))}.")
        return self.numbers(call)

    def numbers(self, node: Node) -> Any:
        """Comparisons with text are worked out first, so that only arithmetic is left."""
        own = Cells(self.cells.frame)

        def arithmetic(part: Node) -> Node:
            match part:
                case Chain(Name(name), ((symbol, Text(text)),)) if symbol in RELATIONS:
                    own.replace(write(part), _compared(own.series(name), symbol, text))
                    return Chain(Name(write(part)), (("==", Number(1.0)),))
            return with_children(part, arithmetic)

        values = own.numbers(arithmetic(node))
        self.problems += own.problems
        return np.broadcast_to(values, len(own.frame))

    def lagged(self, call: Call, inner: Node, steps: int) -> Any:
        if Timeline(*(each[self.first_new :] for each in vars(self.timeline).values())).has_ties:
            within = f" within one {quoted(self.spec.unit)}" if self.spec.unit else ""
            raise RegressError(
                f"{quoted(write(call))} needs one row for each time, but {quoted(self.spec.order)} repeats"
                f"{within}. Name the column that tells the series apart as the `unit`."
            )
        earlier = self.timeline.earlier(steps)
        if call.function == "lag" and isinstance(inner, Name) and self.cells.holds_category(inner):
            return self.cells.series(inner.name).astype("category").array.take(earlier, allow_fill=True)
        values = self.numbers(inner)
        before = np.append(values, np.nan)[earlier]
        return before if call.function == "lag" else values - before

    def periods(self) -> Any:
        if self.first_new and self.spec.order is None:
            raise RegressError("A trend or season needs the new rows' times. Name the `order` column first.")
        periods = np.where(self.timeline.periods < 0, np.nan, self.timeline.periods)
        return periods - np.nanmin(periods[self.known])

    def date_part(self, function: str, name: str) -> Any:
        dates = self.cells.series(name)
        if dates.dtype.kind != "M":
            raise RegressError(f"`{function}()` needs dates, but {quoted(name)} holds none. Change its type.")
        days = pd.Series(as_numbers(dates))
        if function == "trend":
            return ((days - days[self.known].min()) / DAYS_IN_A_YEAR).to_numpy()
        parts = DATE_PARTS[function](pd.to_datetime(np.floor(days), unit="D").dt).to_numpy(dtype=float)
        return pd.Categorical(parts) if function == "season" else parts

    def chosen_text(self, condition: Any, *branches: Node) -> "pd.Categorical[str]":
        """The levels come in the order in which they are written."""
        codes, levels = np.full(len(condition), -1), list[str]()
        for branch, taken in zip(branches, (np.abs(condition) > 0, condition == 0), strict=True):
            if isinstance(branch, Text):
                own, labels = np.zeros(len(codes), int), [branch.value]
            elif isinstance(branch, Name) and self.cells.holds_category(branch):
                own, labels = encode_levels(self.cells.series(branch.name))
            else:
                raise RegressError("The two values of `ifelse()` must both be numbers, or both be text.")
            levels = list(dict.fromkeys([*levels, *labels]))
            codes[taken] = recode(own, labels, levels)[taken]
        return pd.Categorical.from_codes(codes, pd.Index(levels))

    def crossed(self, names: list[str]) -> "pd.Categorical[str]":
        levels = [encode_levels(self.cells.series(name)) for name in names]
        complete = np.logical_and.reduce([codes >= 0 for codes, _ in levels])
        codes = np.full(len(complete), -1)
        codes[complete], cells = pd.MultiIndex.from_arrays([own[complete] for own, _ in levels]).factorize(
            sort=True
        )
        labels = [
            ":".join(own[code].replace(":", "::") for code, (_, own) in zip(cell, levels, strict=True))
            for cell in cells
        ]
        return pd.Categorical.from_codes(codes, pd.Index(labels))


def _compared(cells: pd.Series, symbol: str, text: str) -> Any:
    """1, 0 or missing. A level that the data lack is a typing mistake, which would give a column of zeros."""
    name = str(cells.name)
    if cells.dtype.kind == "M":
        if pd.isna(moment := pd.to_datetime(text, format="ISO8601", errors="coerce")):
            raise RegressError(f'Write a date as "2024-01-31", not as {quoted(text)}.')
        days, value = as_numbers(cells), as_numbers(pd.Series([moment]))[0]
        days = days if ":" in text else np.floor(days)
        return np.where(np.isnan(days), np.nan, RELATIONS[symbol](days, value))
    if symbol not in ("==", "!="):
        raise RegressError(f"{quoted(name)} can be compared with text by `==`, `!=` or `%in%` alone.")
    codes, labels = encode_levels(cells)
    if text not in labels:
        raise RegressError(no_such(f"level of {quoted(name)} called", text, labels))
    return np.where(codes < 0, np.nan, RELATIONS[symbol](codes, labels.index(text)))
