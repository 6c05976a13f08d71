"""Analyses under keys that cannot be guessed: rows in SQLite, cells in Parquet files.

A file is whole and flushed before the row that names it is committed, and is removed only after that row's
deletion is. So a crash can leave a file that no row names, which the next sweep removes, and nothing worse.
"""

import secrets
import sqlite3
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from weakref import WeakKeyDictionary, WeakValueDictionary

import msgspec

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.store.files import content_name, read_verified, write_atomically
from regress.store.frames import from_parquet, to_parquet
from regress.store.index import FILES, INDEX, transaction
from regress.store.record import Reading, Record
from regress.store.spare import set_aside, with_spare_room
from regress.tables import Table

LIVE = "(expires IS NULL OR expires > ?)"
OWNED = "(?1 IS NULL OR owner = ?1)"
GUEST_SHARE = 0.02  # of the quota, for each guest
OPEN_TO_GUESTS = 0.8  # of the quota; the rest is the members', however many guests come
FileNames = tuple[str | None, str | None]  # of the frame, and of the file that it was read from


@dataclass(frozen=True)
class Entry:
    key: str
    name: str
    formula: str
    created: float
    expires: float | None
    work: str  # the same for each tab's copy of one piece of work; for a link, its key
    link: str | None  # the key of the link that the data came from
    frame_file: str | None
    upload: str | None  # a hash of the file that the table was read from

    def has_data_of(self, other: "Entry") -> bool:
        """Whether both hold the same cells, or were read from the same file."""
        pairs = (self.frame_file, other.frame_file), (self.upload, other.upload)
        return any(ours is not None and ours == theirs for ours, theirs in pairs)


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
        work: str | None = None,
        link: str | None = None,
        is_guest: bool = False,
    ) -> Entry:
        """Returns once the entry is safe on disk. Without `cells`, `load` must be given the table."""
        table, record = analysis.table, msgspec.json.encode(Record.of(analysis))
        names, contents = self._files_of(table, afresh=key is None) if cells else ((None, None), {})
        now, key = self.clock(), key or secrets.token_urlsafe(16)
        entry = Entry(
            key=key,
            name=table.name,
            formula=analysis.spec.formula,
            created=now,
            expires=None if lifetime is None else now + lifetime,
            work=work or key,
            link=link,
            frame_file=names[0],
            upload=names[1] or (content_name(table.source, ".source") if table.source else None),
        )
        row = vars(entry) | {"owner": owner, "source_file": names[1]}
        row |= {"checksum": content_name(record), "record": record}
        if contents:
            self.sweep()  # to make room
        with transaction(self.folder, writing=True) as index:
            places = ", ".join("?" * len(row))
            index.execute(
                f"INSERT OR REPLACE INTO entries ({', '.join(row)}) VALUES ({places})", [*row.values()]
            )
            sizes = {path.name: path.stat().st_size for path in (self.folder / FILES).iterdir()}
            if any(name and name not in sizes and name not in contents for name in names):
                _, contents = self._files_of(table, afresh=True)  # swept since they were last saved
            sizes |= {name: len(content) for name, content in contents.items()}
            self._check_quota(index, sizes, owner if is_guest else None, adds_data=bool(contents))
            for name, content in contents.items():
                write_atomically(self.folder / FILES / name, content)
        set_aside(self.folder)
        return entry

    def load(self, key: str, table: Table | None = None) -> Analysis | None:
        """None if there is no such entry, or no longer. All who load the same cells share one table."""
        rows = self._live("frame_file, source_file, checksum, record", "key", key)
        if not rows:
            return None
        frame_file, source_file, checksum, encoded = rows[0]
        try:
            if content_name(encoded) != checksum:
                raise ValueError("the record does not match its checksum")
            record = msgspec.json.decode(encoded, type=Record)
            if frame_file is not None:
                table = self._table((frame_file, source_file), record.reading)
            return None if table is None else record.analysis(table)
        except (OSError, ValueError, TypeError) as error:
            raise RegressError(
                "This saved analysis is damaged. Share it again, or restore the data folder from a backup."
            ) from error

    def is_live(self, key: str) -> bool:
        return bool(self._live("1", "key", key))

    def was_deleted(self, key: str) -> bool:
        """True of a key that is gone for any reason other than its expiry."""
        query = "SELECT 1 FROM entries WHERE key = ?1 UNION SELECT 1 FROM expired WHERE key = ?1"
        return not self._rows(query, key)

    def entries(self, *owners: str) -> list[Entry]:
        """Newest first."""
        columns = ", ".join(field.name for field in fields(Entry))
        return [Entry(*row) for row in self._live(columns, "owner", *owners)]

    def latest(self) -> str | None:
        """The key that was saved last, whoever owns it. For a store that serves one person."""
        return next(
            (key for (key,) in self._rows("SELECT key FROM entries ORDER BY created DESC LIMIT 1")), None
        )

    def linked(self) -> list[str]:
        """The keys of the links whose data the entries use."""
        return [link for (link,) in self._rows("SELECT DISTINCT link FROM entries WHERE link IS NOT NULL")]

    def renew(self, key: str, lifetime: float) -> None:
        """Counts the entry's lifetime from now. One that was deleted stays deleted."""
        now = self.clock()
        self._change("UPDATE entries SET created = ?, expires = ? WHERE key = ?", now, now + lifetime, key)

    def delete(self, work: str, *owners: str) -> None:
        """Deletes a link, or every copy of a piece of work. Its files go unless another entry uses them."""
        self._change(f"DELETE FROM entries WHERE work = ? AND {_among('owner', owners)}", work, *owners)

    def delete_linked(self, link: str) -> None:
        """Deletes everyone's work on that link's data."""
        self._change("DELETE FROM entries WHERE link = ?", link)

    def sweep(self) -> None:
        """Removes expired entries, then every file that no entry names."""
        if (self.folder / INDEX).exists():
            self._change("")

    def _change(self, statement: str, *values: object) -> None:
        """Then sweeps."""
        with_spare_room(self.folder, lambda: self._change_and_sweep(statement, values))

    def _change_and_sweep(self, statement: str, values: tuple[object, ...]) -> None:
        with transaction(self.folder, writing=True) as index:
            now = self.clock()
            index.execute(statement, values)
            index.execute("INSERT OR IGNORE INTO expired SELECT key FROM entries WHERE expires <= ?", (now,))
            index.execute("DELETE FROM entries WHERE expires <= ?", (now,))
        with transaction(self.folder, writing=True) as index:
            named = _named_files(index)
            for path in (self.folder / FILES).iterdir():
                if path.name not in named:
                    path.unlink()

    def _live(self, columns: str, field: str, *values: str) -> list[tuple]:
        query = (
            f"SELECT {columns} FROM entries WHERE {_among(field, values)} AND {LIVE} ORDER BY created DESC"
        )
        return self._rows(query, *values, self.clock())

    def _rows(self, query: str, *values: object) -> list[tuple]:
        if not self.folder.exists():
            return []
        with transaction(self.folder) as index:
            return index.execute(query, values).fetchall()

    def _files_of(self, table: Table, afresh: bool) -> tuple[FileNames, dict[str, bytes]]:
        """The files' names, and the contents to write. A new link rewrites them, in case one is damaged."""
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

    def _check_quota(
        self, index: sqlite3.Connection, sizes: dict[str, int], guest: str | None, adds_data: bool
    ) -> None:
        def used(owner: str | None = None) -> float:
            query = f"SELECT total(length(record)) FROM entries WHERE {OWNED}"
            records = float(index.execute(query, [owner]).fetchone()[0])
            return records + sum(sizes.get(name, 0) for name in _named_files(index, owner))

        if guest and used(guest) > GUEST_SHARE * self.quota:
            raise RegressError(
                f"A guest may keep {GUEST_SHARE * self.quota / 1e6:,.6g} MB here, so nothing was saved. "
                "Download the project file instead."
            )
        if (total := used()) > self.quota:
            raise RegressError(
                f"This would take the saved analyses past their limit of {self.quota / 1e6:,.6g} MB, "
                "so nothing was saved. Delete a link or recent work, or download the project file instead."
            )
        if guest and adds_data and total > OPEN_TO_GUESTS * self.quota:
            raise RegressError(
                "The server has no more room for guests' data. Download the project file instead."
            )

    def _table(self, names: FileNames, reading: Reading) -> Table:
        with self._loading:  # a whole class may open one link at once; read its file only once
            table = self._tables.get((names, reading))
            if table is None:
                parquet, source = (name and read_verified(self.folder / FILES / name) for name in names)
                table = reading.table(from_parquet(parquet or b""), source or None)
                self._tables[names, reading], self._names[table] = table, names
            return table


def _among(field: str, values: tuple[str, ...]) -> str:
    return f"{field} IN ({', '.join('?' * len(values))})"


def _named_files(index: sqlite3.Connection, owner: str | None = None) -> set[str]:
    rows = index.execute(f"SELECT DISTINCT frame_file, source_file FROM entries WHERE {OWNED}", [owner])
    return {name for row in rows for name in row if name}
