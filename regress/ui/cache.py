"""Fits and what is derived from them, shared by all visitors and keyed on content. Never mutate a result."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.limits import limit
from regress.server import housekeeping
from regress.tables import Table
from regress.ui.memory import BoundedCache, size_in_bytes

T = TypeVar("T")

HEAVY_CELLS = 1_000_000
ROW_TABLE_BYTES = 120  # a row's share of the tables that a fit computes on first use

_results = BoundedCache(limit("REGRESS_MAX_CACHE_BYTES"), most_items=1000, grace=5)
_lock = threading.Lock()
_origins: WeakKeyDictionary[Fit | Table, tuple[str | None, Hashable]] = WeakKeyDictionary()
_tables: WeakSet[Table] = WeakSet()
_computing: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
# Two at least, so that a cross-check in the background never makes its own page wait.
_heavy_slots = threading.Semaphore(max(2, (os.cpu_count() or 1) // 2))
_thread = threading.local()


def fit_of(table: Table, spec: Spec) -> Fit:
    """Raises RegressError where the model is refused."""

    def fit_or_refusal() -> tuple[Fit | RegressError, int]:
        try:
            fit = Fit(table.frame, spec)
        except RegressError as error:
            return _afresh(error), size_in_bytes(error.rows)
        with _lock:
            _origins[fit] = table.digest, spec
        return fit, size_in_bytes(fit, [table.frame, fit.data]) + ROW_TABLE_BYTES * fit.design.n

    hold_once(table)
    outcome = _once((table.digest, spec), table.digest, table.frame.size, fit_or_refusal)
    if isinstance(outcome, RegressError):
        raise _afresh(outcome)
    return outcome


def derived(function: Callable[..., T], subject: Fit | Table, *arguments: Hashable) -> T:
    """`function(subject, *arguments)`, computed once. `function` is module-level and calls no Streamlit."""
    is_table = isinstance(subject, Table)
    frame = subject.frame if isinstance(subject, Table) else subject.data
    # A table also has a name and notes, which its digest does not cover, so only that very table matches.
    own = (subject.digest if isinstance(subject, Table) else None, object())
    with _lock:
        origin = _origins.setdefault(subject, own)

    def measured() -> tuple[T, int]:
        result = function(subject, *arguments)
        return result, size_in_bytes(result, [subject, frame, *(() if is_table else vars(subject).values())])

    return _once((origin, function, arguments), origin[0], frame.size, measured)


def hold_once(table: Table) -> None:
    """If any visitor has the very same cells open, this table lets go of its own copy and uses those."""
    digest = table.digest
    with _lock:
        if table not in _tables:
            if twin := next((other for other in _tables if other.digest == digest), None):
                source = twin.source if twin.source == table.source else table.source
                vars(table).update(frame=twin.frame, source=source)  # frozen, but nothing in it changes
            _tables.add(table)


@contextmanager
def queued(cells: int) -> Iterator[None]:
    """Work on many cells waits its turn, which bounds the memory and the cores that it takes from others."""
    if cells < HEAVY_CELLS or getattr(_thread, "has_turn", False):
        yield
        return
    with _heavy_slots:
        _thread.has_turn = True
        try:
            yield
        finally:
            _thread.has_turn = False


def release_unused() -> None:
    """Lets go of the results of tables that no visit holds any longer."""
    with _lock:
        digests = {table.digest for table in _tables}
    _results.keep_only(digests)


housekeeping.chores.append(release_unused)


def _once(key: Hashable, digest: str | None, cells: int, compute: Callable[[], tuple[T, int]]) -> T:
    """Of all who ask at the same moment, one computes and the rest wait for it."""
    if (kept := _results.get(key)) is None:
        with _lock:
            computing = _computing.setdefault(key, threading.RLock())
        with queued(cells), computing:
            kept = _results.get(key) or _results.put(key, *compute(), digest)
    return kept.value


def _afresh(error: RegressError) -> RegressError:
    """A copy with no traceback, which would keep every array of the failed fit alive."""
    return RegressError(str(error), rows=error.rows, column=error.column)
