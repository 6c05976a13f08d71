"""R's own files: a data frame in an .rds file, or several in an .RData file."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.errors import RegressError
from regress.tables.formats.sizes import check_shape
from regress.tables.formats.typed_files import damaged, typed_columns
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.dates import from_days
from regress.tables.values.settling import Settled
from regress.wording import names, no_such, quoted

_SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def read_r(raw: bytes, options: ReadOptions) -> tuple[dict[str, Settled], list[Decision]]:
    frames = _data_frames(raw, options.encoding)
    if not frames:
        raise RegressError("This R file holds no data frame. In R, save `as.data.frame(x)` instead.")
    if options.sheet is not None and options.sheet not in frames:
        raise RegressError(no_such("data frame", options.sheet, frames))
    title = options.sheet or max(frames, key=lambda name: frames[name].size)
    frame = frames[title]
    check_shape(*frame.shape)
    columns = [(str(name), column) for name, column in frame.items()]
    if frame.index.dtype.kind not in "iu":  # row names, as in mtcars
        columns.insert(0, ("", frame.index.to_series()))
    try:
        table = pa.table([pa.array(column) for _, column in columns], [name for name, _ in columns])
    except (pa.ArrowException, ValueError) as error:
        raise damaged("R", error) from None
    settled, decisions = typed_columns(table, options)
    if len(frames) > 1:
        note = f"This is {quoted(title)}. The file also holds {names(n for n in frames if n != title)}."
        decisions.insert(0, Decision(note, "sheet", title, tuple((name, name) for name in frames)))
    return settled, decisions


def _data_frames(raw: bytes, encoding: str | None) -> dict[str, pd.DataFrame]:
    """rdata only parses the file. No R code in it is run."""
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: from_days(_doubles(days)),
        "POSIXct": lambda seconds, _: from_days(_doubles(seconds) / 86_400),
        "difftime": lambda amounts, about: pd.to_timedelta(
            _doubles(amounts) * _SECONDS_IN[about["units"][0]], "s"
        ),
        "integer64": lambda bits, _: pd.arrays.IntegerArray(whole := bits.view(np.int64), whole == -(2**63)),
    }
    try:
        with warnings.catch_warnings(action="ignore"):  # of classes such as tibble, which are data frames too
            file = rdata.parser.parse_data(raw)

            def converted(part: Any) -> Any:
                return rdata.conversion.convert(
                    replace(file, object=part), classes, default_encoding=encoding
                )

            # A workspace is a chain of named objects. rdata fails on functions.
            parts, link = {"data": file.object}, file.object
            while link.info.type.name == "LIST":
                parts[str(converted(link.tag))], link = link.value
            objects = {
                name: converted(part) for name, part in parts.items() if _is_data_frame(part, converted)
            }
    except Exception as error:  # the parser has no error of its own, and fails in many ways
        raise damaged("R", error) from None
    return {name: each for name, each in objects.items() if isinstance(each, pd.DataFrame)}


def _is_data_frame(part: Any, converted: Callable[[Any], Any]) -> bool:
    attributes = converted(part.attributes) if part.info.type.name == "VEC" and part.attributes else {}
    return "data.frame" in attributes.get("class", ())


def _doubles(values: np.ndarray) -> np.ndarray:
    return np.ma.filled(values.astype(float), np.nan)
