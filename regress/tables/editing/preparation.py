"""The user's choices about a table's columns and rows. They are part of the Spec."""

import operator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from regress.errors import RegressError
from regress.tables.columns import column_kind
from regress.tables.editing.conversion import comparable, convert, typed_number, value_text
from regress.wording import listed, names, no_such, quoted

ColumnType = Literal["number", "category", "date", "ignore"]
Comparison = Literal["<", "<=", ">", ">=", "in", "not in"]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SYMBOLS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "in": "is", "not in": "is not"}


@dataclass(frozen=True)
class Filter:
    """Keeps the rows whose value in `column` compares so with `values`. Dates are ISO text.

    A row whose value is missing passes `not in` alone.
    """

    column: str
    comparison: Comparison
    values: tuple[float | str, ...]

    def describe(self) -> str:
        shown = [quoted(value_text(value)) for value in self.values[:6]]
        if len(self.values) > 6:
            shown.append(f"{len(self.values) - 6:,} more")
        return f"{quoted(self.column)} {_SYMBOLS[self.comparison]} {' or '.join(shown)}"

    def keeps(self, column: pd.Series) -> np.ndarray:
        if column_kind(column) == "date" and all(
            len(str(value)) == len("2024-01-31") for value in self.values
        ):
            column = column.dt.normalize()  # a day stands for all its hours
        if self.comparison in ("in", "not in"):
            return _among(column, self.values) == (self.comparison == "in")
        if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype.kind in "ifM":
            column = convert(column, "date" if column.cat.categories.dtype.kind == "M" else "number")
        bounds = comparable(column, self.values)
        if column_kind(column) == "category" or len(bounds) != 1:
            raise RegressError(
                f"The filter {self.describe()} does not suit the type of that column. Remove it."
            )
        return _ORDERINGS[self.comparison](column, bounds[0]).to_numpy()


@dataclass(frozen=True)
class Preparation:
    """Applied in this order: missing codes, types, filters."""

    missing_codes: tuple[tuple[str, float | str], ...] = ()
    types: tuple[tuple[str, ColumnType], ...] = ()
    filters: tuple[Filter, ...] = ()

    def describe(self, frame: pd.DataFrame | None = None) -> list[str]:
        """Given the unprepared `frame`, it also tells which missing codes match no cell."""
        sentences = [
            f"In {quoted(column)}, {quoted(value_text(code))} is marked as missing."
            if frame is None or _among(frame[column], (code,)).any()
            else f"In {quoted(column)}, the missing code {quoted(value_text(code))} matches no cell."
            for column, code in self.missing_codes
        ]
        for kind, words in (("number", "numbers"), ("category", "categories"), ("date", "dates")):
            if columns := [column for column, chosen in self.types if chosen == kind]:
                sentences.append(f"Treated as {words}: {names(columns)}.")
        if ignored := [column for column, chosen in self.types if chosen == "ignore"]:
            sentences.append(f"Ignored: {names(ignored)}.")
        if self.filters:
            sentences.append(f"Only rows where {listed(f.describe() for f in self.filters)} are used.")
        return sentences


def prepare(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    """The frame as the user wants it, on its own index. The original is never changed."""
    if not (preparation.missing_codes or preparation.types or preparation.filters):
        return frame
    needed = [column for column, _ in preparation.missing_codes] + [f.column for f in preparation.filters]
    for name in needed + [column for column, kind in preparation.types if kind != "ignore"]:
        if name not in frame.columns:
            raise RegressError(no_such("column", name, map(str, frame.columns)))
    frame = frame.copy(deep=False)
    for name, code in preparation.missing_codes:
        column = frame[name].astype("category") if frame[name].dtype == bool else frame[name]
        frame[name] = column.mask(_among(column, (code,)))
    for name, kind in preparation.types:
        if kind != "ignore":
            frame[name] = convert(frame[name], kind)
    if preparation.filters:
        kept = np.logical_and.reduce([f.keeps(frame[f.column]) for f in preparation.filters])
        if not kept.any():
            raise RegressError(
                f"No row is left where {listed(f.describe() for f in preparation.filters)}. Loosen a filter."
            )
        frame = frame[kept]
    frame = frame.drop(
        columns=[name for name, kind in preparation.types if kind == "ignore"], errors="ignore"
    )
    # Drop the levels that were filtered out or marked as missing, or a model would report them as lost.
    for name in (
        frame.columns if preparation.filters else {name for name, _ in preparation.missing_codes} & set(frame)
    ):
        if isinstance(frame[name].dtype, pd.CategoricalDtype):
            frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def missing_code(column: pd.Series, text: str) -> float | str:
    """The code that a user typed for this column, refused unless some cell holds it."""
    code = typed_number(text) if column_kind(column) == "number" else text.strip()
    if not _among(column, (code,)).any():
        raise RegressError(f"No cell of {quoted(column.name)} holds {quoted(text)}, so nothing is marked.")
    return code


def _among(column: pd.Series, values: tuple[float | str, ...]) -> np.ndarray:
    return column.isin(comparable(column, values)).to_numpy()
