"""The project file: a zip of `project.json` and `data.parquet` that opens on any installation."""

import io
import zipfile
import zlib
from dataclasses import dataclass

import msgspec
import pandas as pd

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.limits import limit
from regress.store.frames import from_parquet, to_parquet
from regress.store.record import Record

PROJECT_SUFFIX = ".regress"
FORMAT = 2  # in format 1, Specs named no version
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)
MOST_JSON_BYTES = 200_000_000  # room to exclude every row of the largest table


@dataclass(frozen=True)
class Header:
    """All that is read of `project.json` until its format is known."""

    format: int


def project_bytes(analysis: Analysis) -> bytes:
    """Holds the table as it was read, but not the original file, whose other sheets may be private."""
    description = msgspec.json.encode({"format": FORMAT, **vars(Record.of(analysis))})
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("project.json", msgspec.json.format(description))
        archive.writestr("data.parquet", to_parquet(analysis.table.frame))
    return buffer.getvalue()


def is_project(name: str, start: bytes) -> bool:
    """By its name or, if it was renamed, by its first 42 bytes, where a zip names its first member."""
    return name.lower().endswith(PROJECT_SUFFIX) or (start[:2], start[30:42]) == (b"PK", b"project.json")


def read_project(raw: bytes) -> Analysis:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            description = _member(archive, "project.json", MOST_JSON_BYTES)
            version = msgspec.json.decode(description, type=Header).format
            if version > FORMAT:
                raise RegressError(
                    f"A newer Regress saved this project (format {version}; this one reads "
                    f"{FORMAT}). Update Regress to open it."
                )
            record = msgspec.json.decode(description, type=Record)
            frame = from_parquet(_member(archive, "data.parquet", limit("REGRESS_MAX_FILE_BYTES")))
            return record.analysis(record.reading.table(frame))
    except _DAMAGE as error:
        raise RegressError(
            "This is not a Regress project file, or it is damaged. Download the project again."
        ) from error


def extra_table(raw: bytes, name: str) -> pd.DataFrame | None:
    """A further table in a project file that `read_project` has accepted; None if it is absent or damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            return from_parquet(_member(archive, name, limit("REGRESS_MAX_FILE_BYTES")))
    except _DAMAGE:
        return None


def _member(archive: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("packed in a way whose size cannot be bounded")
    if member.file_size > most_bytes:
        raise RegressError(
            f"The project unpacks to {member.file_size / 1e6:,.0f} MB, which is more than this installation "
            "takes. REGRESS_MAX_FILE_BYTES sets the limit."
        )
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)  # reading past the end makes zipfile check the CRC
