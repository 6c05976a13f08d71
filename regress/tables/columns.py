"""What a column is: its kind, and whether it only names the rows."""

import re
from typing import Literal

import numpy as np
import pandas as pd

ColumnKind = Literal["number", "category", "date"]

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key)$|^id[\W_]"
    r"|^(#|no\.?|nr\.?|index|idx|(row|obs|observation|case|record|run|serial|subject|participant|respondent)"
    r"[\W_]?(no\.?|nr\.?|num|number|names?)?|unnamed: 0|序号|编号)$)|[a-z](ID|Id)$"
)
_FIRST_LOOK = 2_000


def column_kind(column: pd.Series) -> ColumnKind:
    if pd.api.types.is_datetime64_any_dtype(column.dtype):
        return "date"
    if pd.api.types.is_numeric_dtype(column.dtype) and not pd.api.types.is_bool_dtype(column.dtype):
        return "number"
    return "category"


def as_numbers(column: pd.Series) -> np.ndarray:
    """Doubles, with NaN for missing. Dates count days from 1970-01-01, and durations days."""
    dtype = column.dtype
    if dtype == np.float64:
        return column.to_numpy()
    if dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz).as_unit("s")
    if column.dtype.kind == "m":
        return column.to_numpy() / np.timedelta64(1, "D")
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def identifier_columns(frame: pd.DataFrame) -> list[str]:
    """Text that differs in every row, and whole numbers that do so under a name such as `id`."""
    return [str(name) for name, column in frame.items() if is_identifier(str(name), column)]


def sounds_like_identifier(name: str) -> bool:
    return _IDENTIFIER_NAME.search(name) is not None


def suggest_label(frame: pd.DataFrame) -> str | None:
    """The column that best names the rows: a complete identifier, and words before numbers."""
    complete = [name for name in identifier_columns(frame) if not frame[name].hasnans]
    words = [name for name in complete if column_kind(frame[name]) != "number"]
    return next(iter(words or complete), None)


def is_identifier(name: str, column: pd.Series) -> bool:
    kind = column_kind(column)
    if kind == "date" or len(column) < 3 or (kind == "number" and not sounds_like_identifier(name)):
        return False
    if not column.iloc[:_FIRST_LOOK].dropna().is_unique:
        return False
    present = column.dropna()
    if 2 * len(present) <= len(column) or (kind == "number" and (np.floor(present) != present).any()):
        return False
    return present.is_unique
