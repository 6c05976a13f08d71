"""Bytes to UTF-8, from the encoding that the user names or chardet finds."""

import codecs
import re

import pyarrow as pa

from regress.errors import RegressError
from regress.tables.formats.sources import SAVE_AS
from regress.tables.table import Decision
from regress.wording import quoted

_LEAD_IN, _SAMPLE = 1_000, 200_000


def to_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, list[Decision]]:
    chosen = encoding or _detect(raw)
    if chosen is None:
        raise RegressError(
            f"This file holds control bytes, not text. {SAVE_AS} If it is text, name its encoding."
        )
    if encoding is None and chosen == "ascii":  # already UTF-8, so a large file is spared a copy
        return raw, []
    try:
        is_utf8 = codecs.lookup(chosen).name in ("utf-8", "utf-8-sig")
        utf8 = raw if is_utf8 and _is_valid(raw) else raw.decode(chosen).encode()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise RegressError(
            f"Line {line:,} is not {quoted(chosen)} text. "
            "The file is cut off there, or needs another encoding."
        ) from None
    except (LookupError, ValueError):
        raise RegressError(
            f"There is no encoding {quoted(chosen)}. Try `utf-8`, `windows-1252` or `gb18030`."
        ) from None
    note = f"The text is read as {quoted(chosen)}. If letters look wrong, choose another encoding."
    decisions = [] if is_utf8 and encoding is None else [Decision(note, "encoding", chosen)]
    return utf8.removeprefix(codecs.BOM_UTF8), decisions


def _detect(raw: bytes) -> str | None:
    """Megabytes of digits may precede the first accent, so chardet's sample starts just before it."""
    import chardet

    accent = None if raw.isascii() else re.search(rb"[\x80-\xff]", raw)
    start = max(accent.start() - _LEAD_IN, 0) // 4 * 4 if accent else 0
    sample = raw[start : start + _SAMPLE + 1].removesuffix(b"\x1a")  # less DOS's end mark
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, max_bytes=_SAMPLE, prefer_superset=accent is not None)[
        "encoding"
    ]


def _is_valid(utf8: bytes) -> bool:
    """Arrow checks in place; Python would decode a large file into several times its size."""
    offsets = pa.array([0, len(utf8)], pa.int64()).buffers()[1]
    try:
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(utf8)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
