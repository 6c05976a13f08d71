"""The user's choices about a table's columns and rows. They are part of the Spec."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

ColumnType = Literal["number", "category", "date", "ignore"]
Comparison = Literal["<", "<=", ">", ">=", "in", "not in"]


@dataclass(frozen=True)
class Filter:
    """Keeps the rows whose value in `column` compares so with `values`. Dates are ISO text."""

    column: str
    comparison: Comparison
    values: tuple[float | str, ...]


@dataclass(frozen=True)
class Preparation:
    """Applied in this order: missing codes, types, filters."""

    missing_codes: tuple[tuple[str, float | str], ...] = ()
    types: tuple[tuple[str, ColumnType], ...] = ()
    filters: tuple[Filter, ...] = ()


def prepare(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    if preparation == Preparation():
        return frame
    raise NotImplementedError
