"""Pages are drawn one after another, in the order in which they were asked for.

Python runs one thread at a time, so ten pages drawn together would all finish late. Drawn in turn, only the
last one does.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

LONGEST_TURN = 0.15  # seconds, after which a slow page carries on beside the next


@dataclass
class Turn:
    begun: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    deadline: float = 0.0


_lock = threading.Lock()
_latest: Turn | None = None


@contextmanager
def taking_turn() -> Iterator[None]:
    global _latest
    turn = Turn()
    with _lock:
        ahead, _latest = _latest, turn
    if ahead is not None:
        ahead.begun.wait()
        ahead.ended.wait(ahead.deadline - time.monotonic())
    turn.deadline = time.monotonic() + LONGEST_TURN
    turn.begun.set()
    try:
        yield
    finally:
        turn.ended.set()
