"""A column in another type, because the user says so."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.errors import RegressError
from regress.tables.columns import ColumnKind, as_numbers, column_kind
from regress.tables.values.dates import SPREADSHEET_ORIGIN, from_compact, from_days, parse_dates
from regress.tables.values.numbers import parse_numbers
from regress.tables.values.settling import whole_if_possible
from regress.wording import quoted

_LEAST_UNIX_SECONDS = 1e8


def convert(column: pd.Series, kind: ColumnKind) -> pd.Series:
    """Cells that do not fit the new type become missing; if none fits, the change is refused."""
    if column_kind(column) == kind:
        return column
    if kind == "category":  # in the order of the values, not of their spelling
        codes, levels = pd.factorize(column, sort=True)
        if levels.dtype.kind == "f":
            levels = pd.Index(whole_if_possible(levels.to_numpy()))
        return pd.Series(pd.Categorical.from_codes(codes, levels), column.index, name=column.name)
    if column_kind(column) == "category":
        codes, levels = pd.factorize(column)
        distinct = pd.Series(np.asarray(levels), name=column.name)
        if distinct.dtype == bool or set(distinct[:3]) <= {"True", "False"}:
            distinct = (distinct.astype(str) == "True").astype(float)
        converted = (
            _from_text(distinct, kind) if column_kind(distinct) == "category" else convert(distinct, kind)
        )
        values = converted.reindex(codes).to_numpy()
    else:
        values = as_numbers(column) if kind == "number" else _dates_from_numbers(column.to_numpy(float))
    if pd.isna(values).all() and column.notna().any():
        raise RegressError(f"No value of {quoted(column.name)} can be read as a {kind}.")
    return pd.Series(values, column.index, name=column.name)


def _from_text(distinct: pd.Series, kind: ColumnKind) -> pd.Series:
    cells = pa.chunked_array([pa.array(distinct.astype(str).tolist(), pa.string())])
    if kind == "date":
        dates = parse_dates(cells)
        orders = dates.best_orders()
        if len(orders) > 1 and not np.isnat(dates.readings[orders[0]]).all():
            raise RegressError(
                f"The dates in {quoted(distinct.name)} could be day first or month first. "
                "Change the column in the notes on reading."
            )
        return pd.Series(dates.readings[orders[0]])
    numbers = parse_numbers(cells)
    if "," in numbers.ambiguous and len(numbers.decimals) != 1:
        raise RegressError(
            f"The commas in {quoted(distinct.name)} could mark decimals or thousands. "
            "Change the column in the notes on reading."
        )
    values = numbers.with_decimal("," if numbers.decimals == {","} else ".").astype(float)
    values[np.union1d(numbers.below, numbers.above)] = np.nan
    # Among plain numbers, 12.3k or 3:45 stays missing here, so that stored models keep their numbers.
    if not np.isnan(np.delete(values, numbers.annotated)).all():
        values[numbers.annotated] = np.nan
    return pd.Series(values)


def _dates_from_numbers(values: np.ndarray) -> np.ndarray:
    """20240131, Unix seconds, a year, or a spreadsheet's day number, by the size of the typical value."""
    finite = np.isfinite(values)
    typical = np.median(values[finite]) if finite.any() else 0
    if not np.isnat(from_compact(np.sort(values[finite])[np.count_nonzero(finite) // 2 :][:1])).all():
        return from_compact(values)
    if 1800 <= typical < 2200:
        return from_compact(np.where(np.floor(values) == values, values * 10_000 + 101, 0))
    return from_days(values / 86_400 if typical > _LEAST_UNIX_SECONDS else values - SPREADSHEET_ORIGIN)


def typed_number(text: str) -> float:
    """A number as someone types it, with either decimal mark."""
    numbers = parse_numbers(pa.chunked_array([[text]], pa.string()))
    value = float(numbers.with_decimal(".")[0])
    if "," in numbers.ambiguous:
        raise RegressError(f"{quoted(text)} could be {value / 1000:.3f} or {value:.0f}. Type one of those.")
    if np.isnan(value) or len(numbers.below) or len(numbers.above):
        raise RegressError(f"{quoted(text)} is not a number.")
    return value


def comparable(column: pd.Series, values: tuple[float | str, ...]) -> list[Any]:
    """The values in the column's own type, without those that cannot be."""
    dtype = column.cat.categories.dtype if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
    text = pd.Series([value_text(value) for value in values], dtype="str")
    if dtype.kind == "M":
        return pd.to_datetime(text, format="ISO8601", errors="coerce").dropna().tolist()
    if dtype.kind == "b":
        return [word == "True" for word in text if word in ("True", "False")]
    if dtype.kind in "iuf":
        return pd.to_numeric(text, errors="coerce").dropna().tolist()
    return text.tolist()


def value_text(value: object) -> str:
    """A cell as a user would type it, with every digit: 3 for 3.0, and a date without its midnight."""
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
