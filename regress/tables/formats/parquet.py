"""Parquet, with what pandas notes in it about row labels, categories and periods."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.tables.formats.sizes import COPIES, Allowance, check_bytes, check_shape
from regress.tables.formats.typed_files import damaged, typed_columns
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.settling import Settled

FEWEST_BATCH_ROWS, BATCH_BYTES = 64, 50_000_000
ROW_BYTES = 64  # of memory, while one column is converted
CELL_BYTES = {"BOOLEAN": 2, "INT32": 5}  # others count as 8; these widen only in their last copy


def read_parquet(
    raw: bytes, options: ReadOptions, allowance: Allowance
) -> tuple[dict[str, Settled], list[Decision]]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(raw))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        allowance.spend(ROW_BYTES * file.metadata.num_rows)
        unpacked = 0
        for size in _unpacked_sizes(raw, file):
            check_bytes(unpacked := unpacked + size, "Unpacked, the file is")
            allowance.spend(COPIES * size)
        table = file.read()
        table.validate(full=True)
        table = _as_pandas_meant(table)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise damaged("Parquet", error) from None
    return typed_columns(table, options)


def _unpacked_sizes(raw: bytes, file: Any) -> Iterator[int]:
    """In parts, and what the file states first: the texts have to be read to be measured."""
    import pyarrow.parquet as pq

    about, texts = file.metadata, []
    categories = {field.name for field in file.schema_arrow if pa.types.is_dictionary(field.type)}
    for group, place in product(range(about.num_row_groups), range(about.num_columns)):
        chunk, length = about.row_group(group).column(place), file.schema.column(place).length
        yield max(
            chunk.total_uncompressed_size,
            chunk.num_values * max(length, CELL_BYTES.get(chunk.physical_type, 8)),
        )
        # Only these encodings store a text once for many rows.
        is_text = chunk.physical_type == "BYTE_ARRAY" and chunk.path_in_schema not in categories
        if is_text and re.search("DICTIONARY|DELTA_BYTE", " ".join(chunk.encodings)):
            texts.append((group, place, chunk))
    coded = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=[place for _, place, _ in texts])
    for group, _, chunk in texts:
        if any(encoding.startswith("DELTA") for encoding in chunk.encodings):  # Arrow cannot keep these coded
            rows = max(BATCH_BYTES // max(chunk.total_uncompressed_size, 1), FEWEST_BATCH_ROWS)
            yield from (batch.nbytes for batch in file.iter_batches(rows, [group], [chunk.path_in_schema]))
        else:
            for batch in coded.iter_batches(row_groups=[group], columns=[chunk.path_in_schema]):
                yield sum(map(_text_bytes, batch.columns))


def _text_bytes(cells: pa.Array) -> int:
    """Of the coded texts in these cells, at any depth, once they are written out."""
    if pa.types.is_dictionary(cells.type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if pa.types.is_struct(cells.type):
        return sum(map(_text_bytes, cells.flatten()))
    return _text_bytes(cells.values) if pa.types.is_nested(cells.type) else 0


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
