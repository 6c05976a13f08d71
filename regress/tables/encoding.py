"""Bytes to UTF-8, from the encoding that the user names or chardet finds."""

import codecs

from regress.errors import RegressError
from regress.tables.sources import SAVE_AS
from regress.tables.table import Decision
from regress.wording import quoted


def to_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, list[Decision]]:
    chosen = encoding or _detect(raw)
    if chosen is None:
        raise RegressError(
            f"This file holds control bytes, not text. {SAVE_AS} If it is text, name its encoding."
        )
    if encoding is None and chosen == "ascii":  # already UTF-8, so a large file is spared a copy
        return raw, []
    try:
        text = raw.decode(chosen)
        is_utf8 = codecs.lookup(chosen).name in ("ascii", "utf-8", "utf-8-sig")
        utf8 = raw if is_utf8 else text.encode()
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
    """From the whole file, less DOS's end mark: megabytes of digits may precede the first accent."""
    import chardet

    return chardet.detect(
        raw.removesuffix(b"\x1a"),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(raw) + 1,
        prefer_superset=False,
    )["encoding"]
