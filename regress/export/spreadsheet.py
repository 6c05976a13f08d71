"""CSV for spreadsheets: no text cell and no header can run as a formula."""

import codecs
from collections.abc import Container

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from regress.design.levels import is_category, level_label

# Where the list separator is not a comma, a spreadsheet also starts a cell inside our quotes.
# Text that had a ' there already gains another, so that different texts stay different.
_FORMULA_START = r"""((?:^|[;\t\r\n])[\s\p{Z}\p{C}"]*)('*[=+\-@＝＋－＠])"""
_HARMLESS = r"^[+-]?([0-9.,]*|[0-9.,]*[0-9][eE][+-]?[0-9]+)%?$"  # a number, however a file spells it


def csv_bytes(frame: pd.DataFrame, index: bool | str = False) -> bytes:
    """UTF-8, with a byte order mark for Excel. Numbers keep every digit; formula-like text gains a `'`.

    `index` writes the index first: under its own name, or under the name given.
    """
    names = [str(name) for name in frame.columns]
    columns = [values for _, values in frame.items()]
    if index:
        names.insert(0, index if isinstance(index, str) else str(frame.index.name or "row"))
        columns.insert(0, frame.index.to_series())
    cells = [arrow_column(values) for values in columns]
    cells = [_defused(values) if pa.types.is_large_string(values.type) else values for values in cells]
    sink = pa.BufferOutputStream()
    sink.write(codecs.BOM_UTF8)
    csv.write_csv(pa.Table.from_arrays(cells, as_written(names)), sink, csv.WriteOptions(batch_size=8_192))
    return sink.getvalue().to_pybytes()


def as_written(texts: list[str]) -> list[str]:
    """What `csv_bytes` makes of each text."""
    return _defused(pa.array(texts, pa.string())).to_pylist()


def unused_name(wanted: str, taken: Container[str]) -> str:
    """`wanted`, with underscores added until it differs from the user's own names."""
    while wanted in taken:
        wanted += "_"
    return wanted


def arrow_column(values: pd.Series) -> pa.Array:
    """Numbers, dates, or text as a model names its levels."""
    if values.dtype.kind == "M":
        values = values.dt.tz_localize(None)
        present = values.dropna()
        if (present == present.dt.normalize()).all():
            return pa.array(values).cast(pa.date32())
        return pa.array(values.dt.as_unit("s") if (present == present.dt.floor("s")).all() else values)
    if isinstance(values.dtype, pd.StringDtype):
        return pa.array(values).cast(pa.large_string())
    if values.dtype.kind == "m" or is_category(values):
        codes, levels = pd.factorize(values)
        labels = pa.array([level_label(level) for level in levels.tolist()], pa.large_string())
        return labels.take(pa.array(codes, mask=codes < 0))
    return pa.array(values.astype(float) if values.dtype == object else values)


def _defused(text: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(text, _FORMULA_START)
    if not pc.any(risky).as_py():
        return text
    guarded = pc.replace_substring_regex(text, _FORMULA_START, r"\1'\2")
    return pc.if_else(pc.match_substring_regex(text, _HARMLESS), text, guarded)
