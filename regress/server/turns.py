"""Pages are drawn one after another, in the order in which they were asked for.

Python runs one thread at a time, so ten pages drawn together would all finish late. Drawn in turn, only the
last one does. While the line is long, pages leave out what is dear and can wait: see `is_crowded`.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

LONGEST_TURN = 0.15  # seconds, after which a slow page carries on beside the next
RUSH, CROWD = 3, 8  # pages in the line
CROWDED_SECONDS = 60  # for which it then counts as crowded, so that pages do not keep changing their look


@dataclass
class Turn:
    begun: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    deadline: float = 0.0


_lock = threading.Lock()
_latest: Turn | None = None
_waiting, _crowded_until = 0, 0.0
_rushed = ContextVar("rushed", default=False)


def is_crowded() -> bool:
    return time.monotonic() < _crowded_until


def is_rushed() -> bool:
    """Whether several others wait behind this very page. In a crowd, many pages still find the line short."""
    return _rushed.get()


@contextmanager
def taking_turn() -> Iterator[None]:
    global _latest, _waiting, _crowded_until
    turn = Turn()
    with _lock:
        ahead, _latest = _latest, turn
        _waiting += 1
        if _waiting >= CROWD:
            _crowded_until = time.monotonic() + CROWDED_SECONDS
    if ahead is not None:
        ahead.begun.wait()
        ahead.ended.wait(ahead.deadline - time.monotonic())
    with _lock:
        _waiting -= 1
        _rushed.set(is_crowded() and _waiting >= RUSH)
    turn.deadline = time.monotonic() + LONGEST_TURN
    turn.begun.set()
    try:
        yield
    finally:
        turn.ended.set()
