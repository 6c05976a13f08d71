"""A table's cells as Parquet, and back exactly. The bytes may come from a stranger's project file."""

from dataclasses import dataclass
from typing import Any, Literal

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from regress.errors import RegressError
from regress.limits import limit
from regress.wording import quoted


@dataclass(frozen=True)
class Extras:
    """What Parquet forgets: it keeps neither every category's levels nor dates in whole seconds."""

    levels: dict[str, list[str | int | float | bool]]
    ordered: list[str]
    time_units: dict[str, Literal["s", "ms", "us", "ns"]]
    attrs: dict[str, dict[str, Any]]


def to_parquet(frame: pd.DataFrame) -> bytes:
    types = {str(name): dtype for name, dtype in frame.dtypes.items()}
    categories = {name: dtype for name, dtype in types.items() if isinstance(dtype, pd.CategoricalDtype)}
    extras = Extras(
        levels={name: dtype.categories.tolist() for name, dtype in categories.items()},
        ordered=[name for name, dtype in categories.items() if dtype.ordered],
        time_units={name: frame[name].dt.unit for name, dtype in types.items() if dtype.kind in "mM"},
        attrs={str(key): value for key, value in frame.attrs.items()},
    )
    cells = pa.Table.from_pandas(frame, preserve_index=False)
    if unreadable := _unreadable(cells.schema):
        raise RegressError(
            f"{quoted(unreadable[0])} holds lists or the like, so it cannot be saved. Drop it."
        )
    cells = cells.replace_schema_metadata({**cells.schema.metadata, b"regress": msgspec.json.encode(extras)})
    sink = pa.BufferOutputStream()
    # Floats seldom repeat, and dictionary-encoding them would take most of the time of writing.
    pq.write_table(cells, sink, use_dictionary=[name for name, dtype in types.items() if dtype.kind != "f"])
    return sink.getvalue().to_pybytes()


def from_parquet(raw: bytes) -> pd.DataFrame:
    """Raises RegressError past the limits, and ValueError for anything that we did not write."""
    try:
        _check_size(raw)
        cells = pq.ParquetFile(pa.BufferReader(raw)).read()
        extras = msgspec.json.decode(cells.schema.metadata[b"regress"], type=Extras)
        frame: pd.DataFrame = cells.to_pandas()
        for name, levels in extras.levels.items():
            frame[name] = frame[name].astype("category").cat.set_categories(levels, name in extras.ordered)
        for name, unit in extras.time_units.items():
            frame[name] = frame[name].dt.as_unit(unit)
    except (pa.ArrowException, OSError, LookupError, TypeError, AttributeError, AssertionError) as error:
        raise ValueError("not a saved table") from error
    if not frame.columns.is_unique or not all(isinstance(name, str) for name in frame.columns):
        raise ValueError("not a saved table")
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    frame.attrs = dict(extras.attrs.items())
    return frame


def _unreadable(schema: pa.Schema) -> list[str]:
    """The columns whose size could not be told before reading them."""
    return [
        one.name for one in schema if pa.types.is_nested(one.type) or pa.types.is_fixed_size_binary(one.type)
    ]


def _check_size(raw: bytes) -> None:
    """A few kilobytes of Parquet can unpack to more than all the memory."""
    file = pq.ParquetFile(pa.BufferReader(raw))
    schema = file.schema_arrow
    groups = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
    rows = sum(group.num_rows for group in groups)
    if _unreadable(schema):
        raise ValueError("not a saved table")
    most = 8 * limit("REGRESS_MAX_FILE_BYTES")  # a one-byte number in a text file takes eight bytes in memory
    size = max(8 * rows * len(schema), sum(group.total_byte_size for group in groups))
    texts = [
        name
        for place, name in enumerate(schema.names)
        if file.schema.column(place).physical_type == "BYTE_ARRAY"
        and not pa.types.is_dictionary(schema.types[place])
    ]
    if texts and size <= most:  # count a dictionary-encoded text once for each row that has it
        for column in pq.ParquetFile(pa.BufferReader(raw), read_dictionary=texts).read(texts).columns:
            for chunk in column.chunks:
                size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    if rows > limit("REGRESS_MAX_ROWS") or size > most:
        raise RegressError(
            f"The saved table, of {rows:,} rows, is larger than this installation takes. "
            "Raise REGRESS_MAX_ROWS or REGRESS_MAX_FILE_BYTES to open it."
        )
