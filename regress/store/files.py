"""Files that only their owner can read, written whole or not at all, and named by their content."""

import hashlib
import os
import tempfile
from pathlib import Path


def content_name(content: bytes, suffix: str = "") -> str:
    return hashlib.sha256(content).hexdigest() + suffix


def make_private_folder(folder: Path) -> None:
    """Also makes missing parents. A folder that is already there keeps its permissions."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _flush_folder(folder.parent)


def write_atomically(path: Path, content: bytes) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")  # mode 0600
    try:
        with open(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    _flush_folder(path.parent)


def read_verified(path: Path) -> bytes:
    content = path.read_bytes()
    if content_name(content, path.suffix) != path.name:
        raise ValueError("the content does not match the name")
    return content


def _flush_folder(folder: Path) -> None:
    """A new file survives a power cut only once its folder is flushed too. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
