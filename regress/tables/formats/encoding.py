"""Bytes to UTF-8, from the encoding that the user names or chardetng, Firefox's detector, finds."""

import codecs
import re

import pyarrow as pa
from chardetng_py import EncodingDetector

from regress.errors import RegressError
from regress.tables.table import Decision
from regress.wording import quoted

ENCODINGS = (
    *("utf-8", "utf-16", "windows-1252", "windows-1250", "windows-1251", "windows-1253", "windows-1254"),
    *("windows-1255", "windows-1256", "windows-1257", "cp874", "gb18030", "big5", "cp932", "cp949"),
    *("mac-roman", "cp850"),
)
_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# By these names the web means Windows' wider character sets, which Python calls otherwise.
_CODECS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950", "windows-874": "cp874", "UTF-8": "utf-8"}


def to_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, list[Decision]]:
    chosen = encoding or next((_MARKS[mark] for mark in _MARKS if raw.startswith(mark)), None) or _guess(raw)
    try:
        is_utf8 = codecs.lookup(chosen).name in ("utf-8", "utf-8-sig")
        utf8 = raw if is_utf8 and _is_valid(raw) else raw.decode(chosen).encode()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        advice = "The file is cut off there, or needs another encoding."
        raise RegressError(f"Line {line:,} is not {quoted(chosen)} text. {advice}") from None
    except (LookupError, ValueError):
        raise RegressError(f"There is no encoding {quoted(chosen)}. Try `utf-8` or `windows-1252`.") from None
    note = f"The text is read as {quoted(chosen.upper())}. If letters look wrong, choose another encoding."
    doubtful = not encoding and not chosen.startswith(("utf", "windows-1252"))
    decisions = [] if is_utf8 and not encoding else [Decision(note, "encoding", chosen, doubtful=doubtful)]
    return utf8.removeprefix(codecs.BOM_UTF8), decisions


def _guess(raw: bytes) -> str:
    """The detector skips ASCII quickly but is slow after it, so it gets only 100 kB past the first accent."""
    accent = None if raw.isascii() else re.search(rb"[\x80-\xff]", raw)
    detector = EncodingDetector()
    detector.feed(raw[: accent.start() + 100_000] if accent else b"", last=False)
    name = detector.guess(tld=b"uk", allow_utf8=True)  # a Western domain, so that a lone £ is read as one
    return _CODECS.get(name, name)


def _is_valid(utf8: bytes) -> bool:
    """Arrow checks in place; Python would decode a large file into several times its size."""
    offsets = pa.array([0, len(utf8)], pa.int64()).buffers()[1]
    try:
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(utf8)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def encoding_previews(raw: bytes) -> dict[str, str]:
    """By common encoding, how the file's first words with an accent read in it; "" if it has none."""
    words = re.search(rb"[^\n\r]{0,12}[\x80-\xff][^\n\r]{0,24}", raw[:1_000_000])
    return {name: words[0].decode(name, "replace") if words else "" for name in ENCODINGS}
