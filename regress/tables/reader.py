"""The one reader behind the library, the command line and the page."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from regress.tables.options import ReadOptions
from regress.tables.table import Table


def read_table(
    source: Any,
    *,
    name: str | None = None,
    options: ReadOptions | None = None,
    progress: Any = None,
    **overrides: Any,
) -> Table:
    if isinstance(source, str | Path):
        name, source = name or Path(source).name, Path(source).read_bytes()
    raw = source if isinstance(source, bytes) else source.read()
    frame = (
        pd.read_excel(io.BytesIO(raw), engine="calamine")
        if raw[:2] == b"PK"
        else pd.read_csv(io.BytesIO(raw))
    )
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return Table(frame, name or "data", options=options or ReadOptions(**overrides), source=raw)
