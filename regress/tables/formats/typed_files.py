"""Parquet, and any other columns that come with their types."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.errors import RegressError
from regress.tables.formats.sizes import check_bytes, check_shape
from regress.tables.layout.naming import unique_names
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.categories import as_categories, parse_levels
from regress.tables.values.interpret import interpret
from regress.tables.values.settling import Settled, editable, whole_if_possible
from regress.wording import excerpt, quoted

_NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null)


def read_parquet(raw: bytes, options: ReadOptions) -> tuple[dict[str, Settled], list[Decision]]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(raw))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        check_bytes(
            sum(about.row_group(g).total_byte_size for g in range(about.num_row_groups)),
            "Unpacked, the file is",
        )
        check_bytes(parquet_text_bytes(raw), "Unpacked, the file is")
        table = file.read()
        table.validate(full=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise damaged("Parquet", error) from None
    # pandas stores its row labels last, under a name of its own.
    if table.column_names[-1:] == ["__index_level_0__"]:
        table = table.select([table.num_columns - 1, *range(table.num_columns - 1)])
        table = table.rename_columns(["", *table.column_names[1:]])
    return typed_columns(table, options)


def parquet_text_bytes(raw: bytes) -> int:
    """The size of the text columns once unpacked: one long text, stored once, may stand in every row."""
    import pyarrow.parquet as pq

    texts = [field.name for field in pq.read_schema(pa.BufferReader(raw)) if _is_text(field.type)]
    columns = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=texts).read(texts).columns
    chunks = (chunk for column in columns for chunk in column.chunks if pa.types.is_dictionary(chunk.type))
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks
    )


def damaged(program: str, error: Exception) -> RegressError:
    return RegressError(
        f"This {program} file is cut off or damaged ({quoted(excerpt(str(error)))}). Save it again."
    )


def typed_columns(table: pa.Table, options: ReadOptions) -> tuple[dict[str, Settled], list[Decision]]:
    if not table.num_rows or not table.num_columns:
        raise RegressError("The file has no rows of data.")
    column_names, decisions = unique_names(table.column_names)
    columns = dict(zip(column_names, table.columns, strict=True))
    text = {name: cells.cast(pa.string()) for name, cells in columns.items() if _is_text(cells.type)}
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


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)


def _native(name: str, cells: pa.ChunkedArray, options: ReadOptions) -> Settled | None:
    kind = cells.type
    if pa.types.is_dictionary(kind) and _is_text(kind.value_type):  # declared categories keep their order
        return Settled(cells.to_pandas().cat.remove_unused_categories().cat.as_unordered())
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
    if pa.types.is_duration(kind):
        return Settled(
            pd.Series(cells.to_numpy() / np.timedelta64(1, "s")), remarks=["durations are in seconds"]
        )
    try:
        words = cells.cast(pa.string())
    except pa.ArrowException:
        return None
    return Settled(*as_categories(name, parse_levels(words), options.of_column(name), set(), False))
