"""Saves visits' work in the background, so that no click waits for the disk."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from regress.server import stores

if TYPE_CHECKING:
    from regress.analysis import Analysis
    from regress.tables import Table

KEPT_HOURS = 24

_writer = ThreadPoolExecutor(1, "keeper")  # one thread, so that saves land in order
_waiting: "dict[str, Analysis]" = {}
_lock = threading.Lock()


def keep(key: str, owner: str, analysis: "Analysis", cells: bool) -> Future[None]:
    def write() -> None:
        if _waiting.get(key) is not analysis:
            return  # a later change is already in the queue
        try:
            stores.visits().save(analysis, owner, KEPT_HOURS * 3600, key, cells)
        finally:
            with _lock:
                if _waiting.get(key) is analysis:
                    del _waiting[key]

    with _lock:
        _waiting[key] = analysis
    return _writer.submit(write)


def recall(key: str, table: "Table | None" = None) -> "Analysis | None":
    return _waiting.get(key) or stores.visits().load(key, table)


def forget(owner: str) -> None:
    def delete() -> None:
        for entry in stores.visits().entries(owner):
            stores.visits().delete(entry.key, owner)

    _writer.submit(delete).result()


def flush() -> None:
    """Returns once every save that was asked for has ended."""
    _writer.submit(lambda: None).result()
