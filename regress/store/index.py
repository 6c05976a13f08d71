"""The store's SQLite index. Its write lock also guards the folder of files beside it."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from regress.errors import RegressError
from regress.store.files import make_private_folder

INDEX, FILES = "index.sqlite3", "files"
# The statements that lead to each format from the one before. A new index runs them all.
MIGRATIONS = (
    (
        """CREATE TABLE entries (
            key TEXT PRIMARY KEY,
            owner TEXT NOT NULL,
            name TEXT NOT NULL,
            formula TEXT NOT NULL,
            created REAL NOT NULL,   -- Unix time
            expires REAL,            -- NULL for never
            frame_file TEXT,         -- NULL if a link holds the cells
            source_file TEXT,
            checksum TEXT NOT NULL,  -- of the record
            record BLOB NOT NULL     -- JSON
        )""",
    ),
    (
        "ALTER TABLE entries ADD COLUMN work TEXT",  # these three are described in `Entry`
        "ALTER TABLE entries ADD COLUMN link TEXT",
        "ALTER TABLE entries ADD COLUMN upload TEXT",
        "UPDATE entries SET work = key, upload = source_file",
        "CREATE TABLE expired (key TEXT PRIMARY KEY)",  # a key that is in neither table was deleted
        # The classroom's three tables are described in votes.py.
        """CREATE TABLE rooms (
            key TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE, owner TEXT NOT NULL UNIQUE,
            subject TEXT NOT NULL, page TEXT NOT NULL, query TEXT NOT NULL, link TEXT,
            revealed INTEGER NOT NULL, expires REAL NOT NULL
        )""",
        # No row numbers, which would tell in what order the votes came.
        "CREATE TABLE votes (room TEXT, voter TEXT, choice TEXT, PRIMARY KEY (room, voter)) WITHOUT ROWID",
        "CREATE TABLE wrong_tries (moment REAL NOT NULL)",
    ),
)
FORMAT = len(MIGRATIONS)


@contextmanager
def transaction(folder: Path, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """Commits on the way out. Any failure of the disk or the index becomes a refusal that names no path."""
    try:
        if not (folder / INDEX).exists():
            make_private_folder(folder / FILES)
            (folder / INDEX).touch(mode=0o600)  # SQLite gives its journal the same mode
        with closing(sqlite3.connect(folder / INDEX, timeout=60, isolation_level=None)) as index:
            index.execute("PRAGMA synchronous = EXTRA")  # a commit survives a power cut
            index.execute("PRAGMA secure_delete = ON")  # overwrite deleted rows, which may quote cells
            index.execute("BEGIN IMMEDIATE" if writing or _version(index) < FORMAT else "BEGIN")
            _migrate(index, folder)
            yield index
            index.execute("COMMIT")
    except (OSError, sqlite3.Error) as error:
        raise RegressError(_explained(error)) from error


def _version(index: sqlite3.Connection) -> int:
    return int(index.execute("PRAGMA user_version").fetchone()[0])


def _migrate(index: sqlite3.Connection, folder: Path) -> None:
    version = _version(index)
    if version > FORMAT:
        raise RegressError(
            f"A newer Regress wrote the saved analyses (format {version}; this one reads {FORMAT}). "
            "Update Regress, or start it with another --data-dir."
        )
    # A new index beside old files would have the next sweep delete files that a restored index needs.
    if version == 0 and any((folder / FILES).iterdir()):
        raise sqlite3.DatabaseError("the index is lost")
    for reached, statements in enumerate(MIGRATIONS[version:], version + 1):
        for statement in (*statements, f"PRAGMA user_version = {reached}"):
            index.execute(statement)


def _explained(error: OSError | sqlite3.Error) -> str:
    full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if full or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
        return "The server's disk is full, so nothing was saved. Free some space and try again."
    if isinstance(error, OSError | sqlite3.OperationalError):
        cause = error.strerror if isinstance(error, OSError) else error
        return f"The server's data folder cannot be used ({cause}). Repair it, or give another --data-dir."
    return "The index of saved analyses is damaged. Restore the data folder from a backup."
