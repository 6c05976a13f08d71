"""R's own files: a data frame in an .rds file, or several in an .RData file."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.errors import RegressError
from regress.tables.formats.sizes import COPIES, Allowance, check_shape
from regress.tables.formats.typed_files import damaged, typed_columns
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.dates import from_days
from regress.tables.values.settling import Settled
from regress.wording import names, no_such, quoted

TEXT_BYTES, SEQUENCE_BYTES = 300, 48  # of memory, that rdata takes for a text and for a number of `1:n`
_TEXT_HEADS = (0x40009, 0x8009, 0x4009)  # the type of a text, with its flag for ASCII, UTF-8 or Latin-1
_SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def read_r(
    raw: bytes, options: ReadOptions, allowance: Allowance
) -> tuple[dict[str, Settled], list[Decision]]:
    frames = _data_frames(raw, options.encoding, allowance)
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


def _data_frames(raw: bytes, encoding: str | None, allowance: Allowance) -> dict[str, pd.DataFrame]:
    """rdata only parses the file. No R code in it is run."""
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "factor": _factor,
        "ordered": _factor,
        "data.frame": _frame,
        "Date": lambda days, _: from_days(_doubles(days)),
        "POSIXct": lambda seconds, _: from_days(_doubles(seconds) / 86_400),
        "difftime": lambda amounts, about: pd.to_timedelta(
            _doubles(amounts) * _SECONDS_IN[about["units"][0]], "s"
        ),
        "integer64": lambda bits, _: pd.arrays.IntegerArray(whole := bits.view(np.int64), whole == -(2**63)),
    }
    allowance.spend(2 * len(raw) + TEXT_BYTES * _texts_in(raw))
    expanding = {
        name: partial(_expanded, name, expand, allowance)
        for name, expand in rdata.parser.DEFAULT_ALTREP_MAP.items()
    }
    try:
        with warnings.catch_warnings(action="ignore"):  # of classes such as tibble, which are data frames too
            file = rdata.parser.parse_data(raw, altrep_constructor_dict=expanding)

            def converted(part: Any) -> Any:
                return rdata.conversion.convert(
                    replace(file, object=part), classes, default_encoding=encoding
                )

            # A workspace is a chain of named objects. rdata fails on functions.
            parts, link = {"data": file.object}, file.object
            while link.info.type.name == "LIST":
                parts[str(converted(link.tag))], link = link.value
            parts = {name: part for name, part in parts.items() if _is_data_frame(part, converted)}
            allowance.spend(sum(map(_converted_bytes, parts.values())))
            objects = {name: converted(part) for name, part in parts.items()}
    except (RegressError, MemoryError):
        raise
    except Exception as error:  # the parser has no error of its own, and fails in many ways
        raise damaged("R", error) from None
    return {name: each for name, each in objects.items() if isinstance(each, pd.DataFrame)}


def _is_data_frame(part: Any, converted: Callable[[Any], Any]) -> bool:
    attributes = converted(part.attributes) if part.info.type.name == "VEC" and part.attributes else {}
    return "data.frame" in attributes.get("class", ())


def _texts_in(raw: bytes) -> int:
    """About how many, since the parser makes several objects of each and cannot be stopped on the way."""
    if re.match(rb"(RDA.\s+)?A", raw):  # saved as ASCII, with a line for each number and three for a text
        return raw.count(b"\n") // 3
    order: Literal["big", "little"] = "big" if re.match(rb"(RDX.\s+)?X", raw) else "little"
    flagged = sum(raw.count(head.to_bytes(4, order)) for head in _TEXT_HEADS)
    # One with no flag starts as the number 9 does, but its letters, or the length −1 of NA, follow.
    plain = re.escape((9).to_bytes(4, order)) + rb"(\xff{4}|(\0\0..|..\0\0)[^\0]{2})"
    return flagged + sum(1 for _ in re.finditer(plain, raw, re.DOTALL))


def _expanded(name: bytes, expand: Callable[[Any], Any], allowance: Allowance, state: Any) -> Any:
    """R stores `1:n` as its ends, and `as.character` of numbers as the numbers."""
    if name.startswith(b"compact_"):
        allowance.spend(SEQUENCE_BYTES * state.value[0])
    elif name == b"deferred_string":
        allowance.spend(TEXT_BYTES * len(state.value[0].value))
    info, values = expand(state)
    if name == b"compact_intseq" and state.value[2] < 0:  # rdata ends `n:1` too early
        values = (state.value[1] - np.arange(state.value[0])).astype(np.int32)
    return info, values


def _converted_bytes(part: Any) -> int:
    """What converting takes. rdata pads each text of a vector to the longest, at four bytes a letter."""
    if part is None:
        return 0
    own, kind = 0, part.info.type.name
    if kind == "STR":
        lengths = [len(text.value or "") for text in part.value]
        own = 4 * len(lengths) * max(lengths, default=0) + 2 * COPIES * sum(lengths)
    elif kind in ("INT", "LGL"):
        own = 24 * len(part.value)  # they become doubles, in several steps
    elif kind in ("VEC", "LIST"):
        own = sum(map(_converted_bytes, part.value))
    return own + _converted_bytes(part.attributes)


def _factor(codes: np.ndarray, about: Mapping[str, Any]) -> pd.Categorical:
    """rdata's own copies the label for every row."""
    levels = pd.Index(about["levels"], dtype="str")
    places, labels = pd.factorize(levels)  # `addNA` makes a level of the missing value
    return pd.Categorical.from_codes(np.append(-1, places)[np.ma.filled(codes, 0)], labels)


def _frame(columns: Any, about: Mapping[str, Any]) -> pd.DataFrame:
    """pandas would repeat a single value for as many rows as the file states."""
    from rdata.conversion import dataframe_constructor

    stated = about["row.names"]
    rows = abs(stated[1]) if np.ma.is_masked(stated) else len(stated)
    if isinstance(columns, dict):  # `scale` makes a matrix of one column
        columns = {
            name: np.ravel(cells) if getattr(cells, "shape", None) == (rows, 1) else cells
            for name, cells in columns.items()
        }
    vectors = columns.values() if isinstance(columns, dict) else ()
    if any(np.shape(cells) == (1,) != (rows,) for cells in vectors if not isinstance(cells, list)):
        raise ValueError("a column is shorter than the table")
    return dataframe_constructor(columns, about)


def _doubles(values: np.ndarray) -> np.ndarray:
    return np.ma.filled(values.astype(float), np.nan)
