"""What a presenter shares with a class, and the class's votes. Both are rows in the index of the links."""

import secrets
import sqlite3
from collections import Counter
from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields
from urllib.parse import urlencode

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.store.index import INDEX, transaction
from regress.store.query import to_query
from regress.store.store import Store

ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ"  # none that look alike, and no vowels to spell words with
CODE_LENGTH = 6
# Counted for the whole server, since a class behind a proxy or a router has a single address.
MOST_WRONG_TRIES, TRIES_SECONDS = 60, 60
LIFETIME = 180  # seconds after the presenter's page was last heard from
VOTES_KEPT = 86_400  # after that, for a presenter who comes back and shares the same thing


@dataclass(frozen=True)
class Room:
    key: str  # cannot be guessed, and admits a guest
    code: str  # short enough to type, and is traded for the key
    owner: str
    subject: str  # a hash of what is shared
    page: str
    query: str  # the page's settings, and an example's model
    link: str | None  # the entry that holds the analysis, if it is no example
    revealed: bool
    expires: float


COLUMNS = ", ".join(field.name for field in fields(Room))


class Rooms:
    """Each presenter has one room at most, which shows one thing at a time."""

    def __init__(self, links: Store) -> None:
        self.links, self.folder, self.clock = links, links.folder, links.clock

    def share(
        self, owner: str, subject: str, page: str, query: Mapping[str, str], analysis: Analysis | None
    ) -> Room:
        """An open room keeps its code. Its votes are kept only if the subject is the same."""
        link = None
        if analysis is not None and analysis.example:
            query = {**query, **to_query(analysis)}
        elif analysis is not None:
            link = self.links.save(analysis, _link_owner(owner), LIFETIME).key
        with transaction(self.folder, writing=True) as index:
            now, last = self.clock(), _find(index, "owner = ?", owner)
            is_same = last is not None and last.subject == subject
            stays = last is not None and (is_same or last.expires > now)
            key, code = (last.key, last.code) if last and stays else _new_names(index)
            revealed = bool(last and is_same and last.revealed)
            room = Room(key, code, owner, subject, page, urlencode(query), link, revealed, now + LIFETIME)
            if last:
                _remove(index, last, with_votes=not is_same)
            index.execute(f"INSERT INTO rooms ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(room))
        self.links.sweep()
        return room

    def by_key(self, key: str) -> Room | None:
        return self._open("key", key)

    def by_owner(self, owner: str) -> Room | None:
        return self._open("owner", owner)

    def by_code(self, typed: str) -> Room | None:
        """Past the limit a right code is refused too, or else guessing could simply go on."""
        code = "".join(filter(str.isalnum, typed)).upper()
        with transaction(self.folder, writing=True) as index:
            now = self.clock()
            index.execute("DELETE FROM wrong_tries WHERE moment <= ?", (now - TRIES_SECONDS,))
            if index.execute("SELECT count(*) FROM wrong_tries").fetchone()[0] >= MOST_WRONG_TRIES:
                raise RegressError("Too many wrong codes were tried. Scan the QR code, or wait a minute.")
            room = _find(index, "code = ? AND expires > ?", code, now)
            if room is None:
                index.execute("INSERT INTO wrong_tries VALUES (?)", (now,))
        return room

    def keep_open(self, room: Room) -> None:
        """Cheap enough to call every second: it writes only now and then."""
        now = self.clock()
        if room.expires - now < LIFETIME * 5 / 6:
            with transaction(self.folder, writing=True) as index:
                for table, key in (("rooms", room.key), ("entries", room.link)):
                    index.execute(f"UPDATE {table} SET expires = ? WHERE key = ?", (now + LIFETIME, key))

    def reveal(self, room: Room) -> None:
        """This also ends the vote."""
        with transaction(self.folder, writing=True) as index:
            index.execute(
                "UPDATE rooms SET revealed = 1 WHERE key = ? AND subject = ?", (room.key, room.subject)
            )

    def close(self, owner: str) -> None:
        """Deletes the room, with its votes and its data."""
        with transaction(self.folder, writing=True) as index:
            if room := _find(index, "owner = ?", owner):
                _remove(index, room)
        self.links.sweep()

    def vote(self, room: Room, voter: str, choice: str) -> None:
        """Does nothing if this voter has voted, or if the room has moved on from what they saw."""
        with transaction(self.folder, writing=True) as index:
            index.execute(
                "INSERT OR IGNORE INTO votes SELECT key, ?, ? FROM rooms "
                "WHERE key = ? AND subject = ? AND NOT revealed AND expires > ?",
                (voter, choice, room.key, room.subject, self.clock()),
            )

    def votes(self, room: Room) -> dict[str, str]:
        """Each voter's choice."""
        with transaction(self.folder) as index:
            return dict(index.execute("SELECT voter, choice FROM votes WHERE room = ?", (room.key,)))

    def tally(self, room: Room) -> Counter[str]:
        return Counter(self.votes(room).values())

    def sweep(self) -> None:
        if (self.folder / INDEX).exists():
            with transaction(self.folder, writing=True) as index:
                while room := _find(index, "expires <= ?", self.clock() - VOTES_KEPT):
                    _remove(index, room)

    def _open(self, field: str, value: str) -> Room | None:
        if not self.folder.exists():
            return None
        with transaction(self.folder) as index:
            return _find(index, f"{field} = ? AND expires > ?", value, self.clock())


def _find(index: sqlite3.Connection, condition: str, *values: object) -> Room | None:
    row = index.execute(f"SELECT {COLUMNS} FROM rooms WHERE {condition}", values).fetchone()
    return Room(*row) if row else None


def _remove(index: sqlite3.Connection, room: Room, with_votes: bool = True) -> None:
    index.execute("DELETE FROM rooms WHERE key = ?", (room.key,))
    index.execute("DELETE FROM entries WHERE key = ?", (room.link,))
    if with_votes:
        index.execute("DELETE FROM votes WHERE room = ?", (room.key,))


def _new_names(index: sqlite3.Connection) -> tuple[str, str]:
    """A key and a code."""
    while True:
        code = "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH))
        if not _find(index, "code = ?", code):
            return secrets.token_urlsafe(16), code


def _link_owner(owner: str) -> str:
    """Another name than the presenter's, so that the entry is not listed among their links."""
    return f"room-{owner}"
