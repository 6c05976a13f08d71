"""Bytes to UTF-8."""

import codecs
import re

import pyarrow as pa

from regress.errors import RegressError
from regress.tables.sources import SAVE_AS
from regress.tables.table import Decision
from regress.wording import quoted

_LEAD_IN, _WINDOW = 1_000, 200_000


def to_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, list[Decision]]:
    if encoding is None and raw.isascii() and b"\0" not in raw:
        return raw, []
    chosen = encoding or _detect(raw)
    try:
        is_utf8 = codecs.lookup(chosen).name in ("utf-8", "utf-8-sig")
        text = raw if is_utf8 and _is_utf8(raw) else raw.decode(chosen).encode()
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
    return text.removeprefix(codecs.BOM_UTF8), decisions


def _detect(raw: bytes) -> str:
    import chardet

    # Plain digits say nothing of the encoding, and megabytes of them may precede the first accent.
    telling = re.match(rb"[\x01-\x7f]*+", raw)
    start = max(telling.end() - _LEAD_IN, 0) if telling else 0
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(raw[start : start + _WINDOW], encoding_era=era, prefer_superset=True)["encoding"]
    if found is None:
        raise RegressError(
            f"This file holds control bytes, not text. {SAVE_AS} If it is text, name its encoding."
        )
    return found


def _is_utf8(raw: bytes) -> bool:
    """Checked in place: decoding a large file would take twice its memory."""
    offsets = pa.array([0, len(raw)], pa.int64()).buffers()[1]
    try:
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(raw)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
