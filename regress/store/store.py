"""Analyses under keys that cannot be guessed: rows in SQLite, cells in Parquet files.

A file is whole and flushed before the row that names it is committed, and is removed only after that row's
deletion is. So a crash can leave a file that no row names, which the next sweep removes, and nothing worse.
"""

import secrets
import sqlite3
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary, WeakValueDictionary

import msgspec

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.store.files import content_name, read_verified, write_atomically
from regress.store.frames import from_parquet, to_parquet
from regress.store.index import FILES, INDEX, transaction
from regress.store.record import Reading, Record, to_json
from regress.tables import Table

LIVE = "(expires IS NULL OR expires > ?)"
FileNames = tuple[str | None, str | None]  # of the frame, and of the file that it was read from


@dataclass(frozen=True)
class Entry:
    key: str
    name: str
    formula: str
    created: float
    expires: float | None


class Store:
    def __init__(
        self, folder: Path, quota: int, *, keeps_sources: bool = False, clock: Callable[[], float] = time.time
    ) -> None:
        """`keeps_sources` also saves the original files, which may hold more than the table shows."""
        self.folder, self.quota, self.keeps_sources, self.clock = folder, quota, keeps_sources, clock
        self._names: WeakKeyDictionary[Table, FileNames] = WeakKeyDictionary()
        self._tables: WeakValueDictionary[tuple[FileNames, Reading], Table] = WeakValueDictionary()
        self._loading = threading.Lock()

    def save(
        self,
        analysis: Analysis,
        owner: str,
        lifetime: float | None,
        key: str | None = None,
        cells: bool = True,
    ) -> Entry:
        """Returns once the entry is safe on disk. Without `cells`, `load` must be given the table."""
        now = self.clock()
        expires = None if lifetime is None else now + lifetime
        entry = Entry(
            key or secrets.token_urlsafe(16), analysis.table.name, analysis.spec.formula, now, expires
        )
        record = to_json(Record.of(analysis))
        names, contents = self._files_of(analysis.table, afresh=key is None) if cells else ((None, None), {})
        self.sweep()
        with transaction(self.folder, writing=True) as index:
            index.execute(
                "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    entry.key,
                    owner,
                    entry.name,
                    entry.formula,
                    now,
                    expires,
                    *names,
                    content_name(record),
                    record,
                ),
            )
            sizes = {path.name: path.stat().st_size for path in (self.folder / FILES).iterdir()}
            if any(name and name not in sizes and name not in contents for name in names):
                _, contents = self._files_of(analysis.table, afresh=True)  # swept since they were last saved
            self._check_quota(index, sizes | {name: len(content) for name, content in contents.items()})
            for name, content in contents.items():
                write_atomically(self.folder / FILES / name, content)
        return entry

    def load(self, key: str, table: Table | None = None) -> Analysis | None:
        """None if there is no such entry, or no longer. All who load the same cells share one table."""
        rows = self._select("frame_file, source_file, checksum, record", "key", key)
        if not rows:
            return None
        frame_file, source_file, checksum, encoded = rows[0]
        try:
            if content_name(encoded) != checksum:
                raise ValueError("the record does not match its checksum")
            record = msgspec.json.decode(encoded, type=Record)
            if frame_file is not None:
                table = self._table((frame_file, source_file), record.reading)
        except (OSError, ValueError, TypeError) as error:
            raise RegressError(
                "This saved analysis is damaged. Share it again, or restore the data folder from a backup."
            ) from error
        return None if table is None else Analysis(table, record.spec, record.pinned)

    def is_live(self, key: str) -> bool:
        return bool(self._select("1", "key", key))

    def entries(self, owner: str) -> list[Entry]:
        """Newest first."""
        return [Entry(*row) for row in self._select("key, name, formula, created, expires", "owner", owner)]

    def delete(self, key: str, owner: str) -> None:
        """Its cells go too, unless another entry holds the very same ones."""
        with transaction(self.folder, writing=True) as index:
            index.execute("DELETE FROM entries WHERE key = ? AND owner = ?", (key, owner))
        self.sweep()

    def sweep(self) -> None:
        """Removes expired entries, then every file that no entry names."""
        if not (self.folder / INDEX).exists():
            return
        with transaction(self.folder, writing=True) as index:
            index.execute("DELETE FROM entries WHERE expires <= ?", (self.clock(),))
        with transaction(self.folder, writing=True) as index:
            named = _named_files(index)
            for path in (self.folder / FILES).iterdir():
                if path.name not in named:
                    path.unlink()

    def _select(self, columns: str, field: str, value: str) -> list[tuple]:
        if not self.folder.exists():
            return []
        with transaction(self.folder) as index:
            query = f"SELECT {columns} FROM entries WHERE {field} = ? AND {LIVE} ORDER BY created DESC"
            return index.execute(query, (value, self.clock())).fetchall()

    def _files_of(self, table: Table, afresh: bool) -> tuple[FileNames, dict[str, bytes]]:
        """A new entry writes its files afresh, so that it never rests on a damaged one."""
        if not afresh and table in self._names:
            return self._names[table], {}
        parquet = to_parquet(table.frame)
        frame_file, source_file = content_name(parquet, ".parquet"), None
        contents = {frame_file: parquet}
        if self.keeps_sources and table.source is not None:
            source_file = content_name(table.source, ".source")
            contents[source_file] = table.source
        self._names[table] = frame_file, source_file
        return self._names[table], contents

    def _check_quota(self, index: sqlite3.Connection, sizes: dict[str, int]) -> None:
        records = index.execute("SELECT total(length(record)) FROM entries").fetchone()[0]
        if records + sum(sizes.get(name, 0) for name in _named_files(index)) > self.quota:
            raise RegressError(
                f"This would take the saved analyses past their limit of {self.quota / 1e6:,.6g} MB, "
                "so nothing was saved. Delete a link, or download the project file instead."
            )

    def _table(self, names: FileNames, reading: Reading) -> Table:
        with self._loading:  # a class opens one link at the same moment
            table = self._tables.get((names, reading))
            if table is None:
                parquet, source = (name and read_verified(self.folder / FILES / name) for name in names)
                table = reading.table(from_parquet(parquet or b""), source or None)
                self._tables[names, reading], self._names[table] = table, names
            return table


def _named_files(index: sqlite3.Connection) -> set[str]:
    rows = index.execute("SELECT DISTINCT frame_file, source_file FROM entries")
    return {name for row in rows for name in row if name}
