"""Saves visitors' work in the background, so that no click waits for the disk; lists and deletes it."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from regress.server import stores

if TYPE_CHECKING:
    from regress.analysis import Analysis
    from regress.store import Entry
    from regress.tables import Table

KEPT_DAYS = 30
GUEST_HOURS = 24

_writer = ThreadPoolExecutor(1, "keeper")  # one thread, so that saves and deletions happen in order
_waiting: "dict[str, Analysis]" = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class Place:
    """Where one tab's copy of a piece of work is kept. `Entry` describes the fields."""

    key: str
    owner: str
    work: str
    link: str | None
    is_guest: bool

    @property
    def lifetime(self) -> int:
        return 3600 * (GUEST_HOURS if self.is_guest else 24 * KEPT_DAYS)


def keep(place: Place, analysis: "Analysis") -> Future[None]:
    """A guest's work on a link's data is kept without the cells, so that it ends when the link expires."""
    key, cells = place.key, not (place.is_guest and place.link)

    def write() -> None:
        if _waiting.get(key) is not analysis:
            return  # a later change is already in the queue
        try:
            stores.visits().save(
                analysis, place.owner, place.lifetime, key, cells, place.work, place.link, place.is_guest
            )
        finally:
            with _lock:
                if _waiting.get(key) is analysis:
                    del _waiting[key]

    with _lock:
        _waiting[key] = analysis
    return _writer.submit(write)


def renew(place: Place) -> None:
    _writer.submit(stores.visits().renew, place.key, place.lifetime)


def recall(key: str, table: "Table | None" = None) -> "Analysis | None":
    return _waiting.get(key) or stores.visits().load(key, table)


def recent(owners: Sequence[str]) -> "list[Entry]":
    """The latest copy of each piece of work, newest first."""
    latest: dict[str, Entry] = {}
    for entry in stores.visits().entries(*owners):
        latest.setdefault(entry.work, entry)
    return list(latest.values())


def forget(owners: Sequence[str], chosen: "Callable[[Entry], bool]") -> None:
    """Deletes these owners' chosen pieces of work, with every tab's copy of them."""
    flush()
    for work in {entry.work for entry in stores.visits().entries(*owners) if chosen(entry)}:
        stores.visits().delete(work, *owners)


def drop_deleted_links() -> None:
    """Deletes all work on the data of a deleted link. Run often, it also catches links deleted by hand."""
    flush()
    for link in filter(stores.links().was_deleted, stores.visits().linked()):
        stores.visits().delete_linked(link)


def flush() -> None:
    """Returns once every save that was asked for has ended."""
    _writer.submit(lambda: None).result()
