"""Fits and what is derived from them, shared by all visitors and keyed on content. Never mutate a result."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from regress.design.spec import Spec
from regress.inference.fit import Fit
from regress.tables import Table

T = TypeVar("T")

_lock = threading.Lock()
_fits: LRUCache[tuple[str, Spec], Fit] = LRUCache(32)
_derived: WeakKeyDictionary[Fit | Table, LRUCache[Hashable, Any]] = WeakKeyDictionary()


def fit_of(table: Table, spec: Spec) -> Fit:
    """Raises RegressError where the model is refused."""
    key = (table.digest, spec)
    with _lock:
        fit = _fits.get(key)
    if fit is None:
        fit = Fit(table.frame, spec)
        with _lock:
            fit = _fits.setdefault(key, fit)
    return fit


def derived(function: Callable[..., T], subject: Fit | Table, *arguments: Hashable) -> T:
    """`function(subject, *arguments)`, computed once. `function` is module-level and calls no Streamlit."""
    key = (function, arguments)
    with _lock:
        known = _derived.setdefault(subject, LRUCache(64))
        if key in known:
            return known[key]
    result = function(subject, *arguments)
    with _lock:
        known[key] = result
    return result
