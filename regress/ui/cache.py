"""Fits and what is derived from them, shared by all visitors and keyed on content. Never mutate a result."""

import copy
import threading
from collections.abc import Callable, Hashable
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakSet

from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.limits import limit
from regress.server import housekeeping
from regress.server.jobs import alone
from regress.tables import Table
from regress.ui.memory import BoundedCache, size_in_bytes

T = TypeVar("T")

ROW_TABLE_BYTES = 120  # per row, for the residuals and influence measures that a fit computes later

_results = BoundedCache(limit("REGRESS_MAX_CACHE_BYTES"), most_items=1000, grace=5)
_lock = threading.Lock()
_origins: WeakKeyDictionary[Fit | Table, tuple[str | None, Hashable]] = WeakKeyDictionary()
_tables: WeakSet[Table] = WeakSet()


def fit_of(table: Table, spec: Spec) -> Fit:
    """Raises RegressError where the model is refused."""

    def fit_or_refusal() -> tuple[Fit | RegressError, int]:
        try:
            fit = Fit(table.frame, spec)
        except RegressError as error:
            return _without_traceback(error), size_in_bytes(error.rows)
        with _lock:
            _origins[fit] = table.digest, spec
        return fit, size_in_bytes(fit, [table.frame, fit.data]) + ROW_TABLE_BYTES * fit.design.n

    hold_once(table)
    outcome = _once((table.digest, spec), table.digest, 0, fit_or_refusal)
    if isinstance(outcome, RegressError):
        raise _without_traceback(outcome)
    return outcome


def derived(function: Callable[..., T], subject: Fit | Table, *arguments: Hashable) -> T:
    """`function(subject, *arguments)`, computed once. `function` is module-level and calls no Streamlit."""
    is_table = isinstance(subject, Table)
    frame = subject.frame if isinstance(subject, Table) else subject.data
    # A table's digest does not cover its name and notes, so its results are keyed on the object itself.
    own = (subject.digest if isinstance(subject, Table) else None, object())
    with _lock:
        origin = _origins.setdefault(subject, own)

    def measured() -> tuple[T, int]:
        result = function(subject, *arguments)
        return result, size_in_bytes(result, [subject, frame, *(() if is_table else vars(subject).values())])

    return _once((origin, function, arguments), origin[0], frame.size if is_table else 0, measured)


def is_derived(function: Callable[..., object], subject: Fit) -> bool:
    """Whether `derived` has the result at hand."""
    with _lock:
        origin = _origins.get(subject)
    return _results.get((origin, function, ())) is not None


def hold_once(table: Table) -> None:
    """Saves memory: if any visitor has a table with the same cells open, this table shares its frame."""
    digest = table.digest
    with _lock:
        if table not in _tables:
            if twin := next((other for other in _tables if other.digest == digest), None):
                source = twin.source if twin.source == table.source else table.source
                vars(table).update(frame=twin.frame, source=source)  # Table is frozen; the values are equal
            _tables.add(table)


def release_unused() -> None:
    """Drops the cached results of tables that no visitor has open."""
    with _lock:
        digests = {table.digest for table in _tables}
    _results.keep_only(digests)


housekeeping.chores.append(release_unused)


def _once(key: Hashable, digest: str | None, cells: int, compute: Callable[[], tuple[T, int]]) -> T:
    """The cached result. If several threads miss it together, one computes it and the others wait."""
    if (kept := _results.get(key)) is None:
        with alone(key, cells):
            kept = _results.get(key) or _results.put(key, *compute(), digest)
    return kept.value


def _without_traceback(error: RegressError) -> RegressError:
    """A traceback would keep every array of the failed fit in memory."""
    return copy.copy(error)
