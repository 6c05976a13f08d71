"""The user's choices about a table's columns and rows. They are part of the Spec."""

import operator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from regress.errors import RegressError
from regress.tables.columns import column_kind
from regress.tables.editing.conversion import comparable, convert, typed_number, value_text
from regress.tables.editing.step import Step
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
    """Applied in this order: missing codes, types, steps, filters."""

    missing_codes: tuple[tuple[str, float | str], ...] = ()
    types: tuple[tuple[str, ColumnType], ...] = ()
    filters: tuple[Filter, ...] = ()
    steps: tuple[Step, ...] = ()
    titles: tuple[tuple[str, str], ...] = ()  # what to call a column in plots and tables, with its unit

    def title(self, column: str) -> str:
        return dict(self.titles).get(column, column)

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
        sentences += [f"{step.describe()}." for step in self.steps]
        sentences += [f"{quoted(column)} stands for {quoted(title)}." for column, title in self.titles]
        if self.filters:
            sentences.append(f"Only rows where {listed(f.describe() for f in self.filters)} are used.")
        return sentences


def cleaned(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    """With its missing codes and types. The original is never changed."""
    types = [(name, kind) for name, kind in preparation.types if kind != "ignore"]
    if not (preparation.missing_codes or types):
        return frame
    frame = frame.copy(deep=False)
    for name, code in preparation.missing_codes:
        column = _column(frame, name)
        column = column.astype("category") if column.dtype == bool else column
        frame[name] = _without_unused_levels(column.mask(_among(column, (code,))))
    for name, kind in types:
        frame[name] = convert(_column(frame, name), kind)
    return frame


def filtered(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    """Without the rows that fail a filter, and the columns that are ignored."""
    if filters := preparation.filters:
        kept = np.logical_and.reduce([rule.keeps(_column(frame, rule.column)) for rule in filters])
        if not kept.any():
            raise RegressError(
                f"No row is left where {listed(f.describe() for f in filters)}. Loosen a filter."
            )
        frame = frame[kept]
        for name in frame.select_dtypes("category"):
            frame[name] = _without_unused_levels(frame[name])
    ignored = [name for name, kind in preparation.types if kind == "ignore"]
    return frame.drop(columns=ignored, errors="ignore") if ignored else frame


def _column(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame.columns:
        raise RegressError(no_such("column", name, map(str, frame.columns)))
    return frame[name]


def _without_unused_levels(column: pd.Series) -> pd.Series:
    """A model would report a level that was filtered out, or marked as missing, as lost."""
    return column.cat.remove_unused_categories() if isinstance(column.dtype, pd.CategoricalDtype) else column


def missing_code(column: pd.Series, text: str) -> float | str:
    """The code that a user typed for this column, refused unless some cell holds it."""
    code = typed_number(text) if column_kind(column) == "number" else text.strip()
    if not _among(column, (code,)).any():
        raise RegressError(f"No cell of {quoted(column.name)} holds {quoted(text)}, so nothing is marked.")
    return code


def _among(column: pd.Series, values: tuple[float | str, ...]) -> np.ndarray:
    return column.isin(comparable(column, values)).to_numpy()
