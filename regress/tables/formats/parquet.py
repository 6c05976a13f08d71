"""Parquet, with what pandas notes in it about row labels, categories and periods."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.tables.formats.sizes import check_bytes, check_shape
from regress.tables.formats.typed_files import damaged, is_text, typed_columns
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.settling import Settled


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
        table = _as_pandas_meant(table)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise damaged("Parquet", error) from None
    return typed_columns(table, options)


def parquet_text_bytes(raw: bytes) -> int:
    """The size of the text columns once unpacked: one long text, stored once, may stand in every row."""
    import pyarrow.parquet as pq

    texts = [field.name for field in pq.read_schema(pa.BufferReader(raw)) if is_text(field.type)]
    columns = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=texts).read(texts).columns
    chunks = (chunk for column in columns for chunk in column.chunks if pa.types.is_dictionary(chunk.type))
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks
    )


def _as_pandas_meant(table: pa.Table) -> pa.Table:
    """The row labels come first, as columns. Arrow alone would give periods as counts."""
    about: dict[str, Any] = table.schema.pandas_metadata or {}
    described = {column["field_name"]: column for column in about.get("columns", ())}
    labels: list[tuple[str, Any]] = []
    columns: list[tuple[str, Any]] = []
    for index in about.get("index_columns", ()):
        if isinstance(index, dict) and index["name"] is not None:  # a named range is stored as its ends
            labels.append((str(index["name"]), index["start"] + index["step"] * np.arange(table.num_rows)))
    for name, cells in zip(table.column_names, table.columns, strict=True):
        kind = described.get(name, {})
        if str(kind.get("numpy_type")).startswith("period["):
            counts = cells.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
            periods = pd.PeriodIndex.from_ordinals(counts, freq=kind["numpy_type"][len("period[") : -1])
            cells = pa.array(periods.to_timestamp())
        elif kind.get("pandas_type") == "categorical" and pa.types.is_primitive(cells.type):
            cells = pa.array(cells.to_pandas().astype("category"))
        is_label = name in about.get("index_columns", ())
        (labels if is_label else columns).append(("" if name.startswith("__index_level_") else name, cells))
    return pa.table([cells for _, cells in labels + columns], [name for name, _ in labels + columns])
