"""From a path or an upload to bytes within the limits: unpacked and recognised."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, Literal

from regress.errors import RegressError
from regress.tables.formats.sizes import COPIES, Allowance, check_bytes
from regress.tables.table import Decision
from regress.wording import names, no_such, quoted

Source = str | os.PathLike[str] | bytes | BinaryIO
Format = Literal["text", "workbook", "parquet", "r", "sav", "por", "dta", "sas7bdat", "xport"]

_SIGNATURES: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
    "r": rb"RD[ABX][23]\r?\n|[BX]\n(\0\0\0[\x02\x03]|[\x02\x03]\0\0\0)|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n",
    "sav": rb"\$FL[23]",
    "por": rb".{0,200}SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_NO_TABLE = {
    "a PDF document": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s{0,99}<(!doctype|html|\?xml|table)",
    "JSON": rb'(\xef\xbb\xbf)?\s{0,99}(\[\s{0,99})?\{\s{0,99}"[^"]{0,99}"\s?:',
    "a database": rb"SQLite format 3",
}
SAVE_AS = "Save the table as CSV, Excel or Parquet and open that."
_COMPRESSIONS: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_OTHER_SUFFIX = re.compile(r"(?i)\.(sas7bcat|md|pdf|docx?|rtf|html?|json|xml|png|jpe?g|r|py|do|sps|sas)$")
_DESCRIPTION = re.compile(r"(?i)read_?me|meta_?data|licen[cs]e|codebook|dictionary|citation|\.names$")
_UNPACKED = "Unpacked, the file is"
_PIECE = 1 << 24


def load(source: Source) -> tuple[bytes, str]:
    """The bytes, and the file's own name if it has one."""
    if isinstance(source, bytes | bytearray | memoryview):
        check_bytes(len(source))
        return bytes(source), "data"
    if isinstance(source, str | os.PathLike):
        try:
            check_bytes(os.stat(source).st_size)
            with open(source, "rb") as file:
                raw = file.read() if os.path.isfile(source) else _drain(file, "The file is")
            return raw, Path(source).name
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "not a valid path"
            raise RegressError(f"Cannot open {quoted(source)}: {reason.lower()}.") from None
    if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
        raise RegressError("Give the table as a path, as bytes, or as a file opened in binary mode.")
    return _drain(source, "The file is"), Path(str(getattr(source, "name", "data"))).name


def _drain(file: BinaryIO | io.BufferedIOBase, what: str, allowance: Allowance | None = None) -> bytes:
    gathered = io.BytesIO()
    while piece := file.read(_PIECE):
        gathered.write(piece)
        check_bytes(gathered.tell(), what)
        if allowance:
            allowance.spend(COPIES * len(piece))
    return gathered.getvalue()


@dataclass(frozen=True)
class Unpacked:
    content: bytes
    catalog: bytes | None = None  # of SAS labels, zipped with the table
    decisions: tuple[Decision, ...] = ()


def unpack(raw: bytes, member: str | None = None) -> Unpacked:
    """The table in a compressed file or a zip; any other file as it is."""
    try:
        if raw.startswith(b"\x1f\x8b") and _could_unpack_to(raw):
            check_bytes(int.from_bytes(raw[-4:], "little"), _UNPACKED)
        for signature, opener in _COMPRESSIONS.items():
            if re.match(signature, raw):
                return Unpacked(_drain(opener(io.BytesIO(raw)), _UNPACKED, Allowance(len(raw))))
        return _from_zip(raw, member) if raw.startswith(b"PK\x03\x04") else Unpacked(raw)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError):
        raise RegressError(
            "The file is cut off, damaged or locked, and cannot be unpacked. Save it again."
        ) from None


def _from_zip(raw: bytes, member: str | None) -> Unpacked:
    archive = _checked_zip(raw)
    sizes = {
        entry.filename: entry.file_size
        for entry in archive.infolist()
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    }
    if {"[Content_Types].xml", "mimetype", "xl/workbook.xml"} & set(sizes):
        return Unpacked(raw)
    if {"project.json", "data.parquet"} == set(sizes):
        raise RegressError("This is a Regress project, not a table. Open it on the Data page.")
    catalogs = [name for name in sizes if name.lower().endswith(".sas7bcat")]
    tables = [name for name in sizes if not _OTHER_SUFFIX.search(name)]
    if not tables:
        raise RegressError(f"This zip file holds no table, only {names(sizes)}.")
    if member is not None and member not in tables:
        raise RegressError(no_such("file in this zip called", member, tables))
    data = [name for name in tables if not _DESCRIPTION.search(PurePosixPath(name).name)] or tables
    chosen = member or max(data, key=sizes.__getitem__)
    Allowance(len(raw)).spend(COPIES * sum(sizes[name] for name in (chosen, *catalogs[:1])))
    if (content := archive.read(chosen)).startswith(b"PK\x03\x04"):
        _checked_zip(content)
    note = f"This is {quoted(chosen)}. The zip file also holds {names(n for n in tables if n != chosen)}."
    choices = tuple((name, name) for name in tables)
    decision = Decision(note, "member", chosen, choices, doubtful=len(data) > 1 and not member)
    return Unpacked(content, archive.read(catalogs[0]) if catalogs else None, (decision,) * (len(tables) > 1))


def _checked_zip(raw: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(raw))
    check_bytes(sum(entry.file_size for entry in archive.infolist()), _UNPACKED)
    return archive


def _could_unpack_to(raw: bytes) -> bool:
    """A gzip file ends with its unpacked size, unless it is cut off. Deflate shrinks at most 1,032 times."""
    return int.from_bytes(raw[-4:], "little") <= 1032 * len(raw)


def format_of(raw: bytes) -> Format:
    if not raw or (len(raw) < 10_000 and not raw.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\n,;")):
        raise RegressError("The file is empty.")
    for what, signature in _NO_TABLE.items():
        if re.match(signature, raw):
            raise RegressError(f"This file is {what}, not a table. {SAVE_AS}")
    return next(
        (kind for kind, signature in _SIGNATURES.items() if re.match(signature, raw, re.DOTALL)), "text"
    )
