"""Columns that come with their types, as from Parquet, R, SPSS, Stata and SAS."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.errors import RegressError
from regress.tables.layout.naming import unique_names
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.categories import as_categories, parse_levels
from regress.tables.values.interpret import interpret
from regress.tables.values.numbers import to_digits
from regress.tables.values.settling import Settled, editable, whole_if_possible
from regress.wording import excerpt, quoted

_NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null)


def damaged(program: str, error: Exception) -> RegressError:
    return RegressError(
        f"This {program} file is cut off or damaged ({quoted(excerpt(str(error)))}). Save it again."
    )


def typed_columns(table: pa.Table, options: ReadOptions) -> tuple[dict[str, Settled], list[Decision]]:
    if not table.num_rows or not table.num_columns:
        raise RegressError("The file has no rows of data.")
    column_names, decisions = unique_names(table.column_names)
    columns = dict(zip(column_names, table.columns, strict=True))
    text = {name: cells.cast(pa.string()) for name, cells in columns.items() if is_text(cells.type)}
    # Declared as text and padded with zeros, these are codes and not amounts.
    text = {
        name: cells
        for name, cells in text.items()
        if not pc.any(pc.match_substring_regex(cells[:1000], r"^0\d+$")).as_py()
    }
    from_text = interpret(text, options)
    settled = {}
    for name, cells in columns.items():
        if column := from_text.get(name) or _native(name, cells, options):
            settled[name] = column
        else:
            kind = quoted(excerpt(str(cells.type)))
            decisions.append(
                Decision(f"{quoted(name)} holds {kind}, which no model can use, and is left out.")
            )
    if not settled:
        raise RegressError("The file has no column of numbers, dates or text.")
    return settled, decisions


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)


def _native(name: str, cells: pa.ChunkedArray, options: ReadOptions) -> Settled | None:
    kind = cells.type
    if pa.types.is_dictionary(kind):  # declared categories keep their order
        column = cells.to_pandas().cat.remove_unused_categories().cat.as_unordered()
        if (levels := column.cat.categories).dtype.kind == "f":
            return Settled(column.cat.rename_categories(whole_if_possible(levels.to_numpy())))
        return Settled(column if levels.dtype.kind in "iu" else column.cat.rename_categories(str))
    if kind == pa.float32():
        return Settled(editable(whole_if_possible(_as_typed(cells.to_numpy()))))
    if pa.types.is_signed_integer(kind) and not cells.null_count:
        return Settled(editable(cells.cast(pa.int64()).to_numpy()))
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.string())  # a direct cast does not round to the nearest
    if any(test(kind) for test in _NUMERIC):
        return Settled(editable(whole_if_possible(cells.cast(pa.float64(), safe=False).to_numpy())))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        remarks = ["a model counts dates as days since 1970-01-01"] + [
            "times with a zone are turned into UTC"
        ] * bool(getattr(kind, "tz", None))
        return Settled(pd.Series(cells.cast(pa.timestamp("us"), safe=False).to_numpy()), remarks=remarks)
    if pa.types.is_time(kind):
        cells = cells.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
    if pa.types.is_duration(cells.type):
        return Settled(
            pd.Series(cells.to_numpy() / np.timedelta64(1, "s")),
            remarks=["times and durations are in seconds"],
        )
    try:
        words = cells.cast(pa.string())
    except pa.ArrowException:
        return None
    return Settled(*as_categories(name, parse_levels(words), options.of_column(name), set(), False))


def _as_typed(singles: np.ndarray) -> np.ndarray:
    """Single precision holds 0.2 as 0.20000000298. Gives the decimals that were typed, if they were."""

    def shortened(part: np.ndarray) -> np.ndarray:
        doubles = part.astype(float)
        for digits in (7, 6):
            rounded = to_digits(part.astype(float), digits)
            doubles = np.where(rounded.astype(np.float32) == part, rounded, doubles)
        return doubles

    with np.errstate(over="ignore"):
        first = shortened(singles[:500])
        # Computed values use all their digits, and rounding a long column of them would only take time.
        is_computed = np.count_nonzero(np.abs(to_digits(first, 7) - first) > 0) > len(first) / 4 > 100
        return singles.astype(float) if is_computed else shortened(singles)
