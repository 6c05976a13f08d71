"""From a path or an upload to bytes within the limits: unpacked and recognised."""

import gzip
import io
import os
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import BinaryIO, Literal

from regress.errors import RegressError
from regress.tables.formats.sizes import check_bytes
from regress.wording import names, quoted

Source = str | os.PathLike[str] | bytes | BinaryIO
Format = Literal["text", "workbook", "parquet", "sav", "por", "dta", "sas7bdat", "xport"]

_SIGNATURES: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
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


def _drain(file: BinaryIO | io.BufferedIOBase, what: str) -> bytes:
    gathered = io.BytesIO()
    while piece := file.read(_PIECE):
        gathered.write(piece)
        check_bytes(gathered.tell(), what)
    return gathered.getvalue()


def unpack(raw: bytes) -> tuple[bytes, bytes | None]:
    """The one table in a gzip or zip file, and the SAS catalog of labels that may be zipped with it."""
    try:
        if raw.startswith(b"\x1f\x8b"):
            check_bytes(
                int.from_bytes(raw[-4:], "little") if _could_unpack_to(raw) else 0, "Unpacked, the file is"
            )
            return _drain(gzip.GzipFile(fileobj=io.BytesIO(raw)), "Unpacked, the file is"), None
        if not raw.startswith(b"PK\x03\x04"):
            return raw, None
        archive = zipfile.ZipFile(io.BytesIO(raw))
        check_bytes(sum(entry.file_size for entry in archive.infolist()), "Unpacked, the file is")
        members = [
            m for m in archive.namelist() if not m.endswith("/") and not PurePosixPath(m).name.startswith(".")
        ]
        if {"[Content_Types].xml", "mimetype", "xl/workbook.xml"} & set(members):
            return raw, None
        catalogs = [member for member in members if member.lower().endswith(".sas7bcat")]
        tables = [member for member in members if member not in catalogs]
        if len(tables) != 1:
            raise RegressError(
                f"This zip file holds {names(tables)}. Unpack it and open the one table you want."
            )
        inner = archive.read(tables[0])
        if inner.startswith(b"PK\x03\x04"):
            unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(inner)).infolist())
            check_bytes(unpacked, "Unpacked, the file is")
        return inner, archive.read(catalogs[0]) if catalogs else None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise RegressError(
            "The file is cut off, damaged or locked, and cannot be unpacked. Save it again."
        ) from None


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
