"""A cache bounded in bytes, and the measuring that it needs."""

import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

SAMPLE = 100  # a long list is measured by about this many of its items


def size_in_bytes(value: object, apart_from: Iterable[object] = ()) -> int:
    """An estimate that follows containers and our own objects, but does not count those in `apart_from`."""
    seen = {id(other) for other in apart_from}

    def size(item: Any) -> int:
        while isinstance(item, np.ndarray) and isinstance(item.base, np.ndarray):
            item = item.base  # a view keeps the whole array alive
        if id(item) in seen:
            return 0
        seen.add(id(item))
        if isinstance(item, np.ndarray | pd.Series | pd.Index):
            return int(item.nbytes)
        if isinstance(item, pd.DataFrame):
            return 8 * item.size
        if isinstance(item, dict | list | tuple | set | frozenset):
            parts = list(item.values() if isinstance(item, dict) else item)
            step = len(parts) // SAMPLE + 1 if len(parts) > 2 * SAMPLE else 1
            return sys.getsizeof(item) + step * sum(map(size, parts[::step]))
        package = type(item).__module__.partition(".")[0]
        return size(vars(item)) if package == "regress" and hasattr(item, "__dict__") else sys.getsizeof(item)

    return size(value)


@dataclass
class Kept:
    value: Any
    size: int
    digest: str | None  # of the table that it came from
    used: float


class BoundedCache:
    """Drops the least recently used items. Those used in the last `grace` seconds may exceed `most_bytes`."""

    def __init__(
        self, most_bytes: int, most_items: int, grace: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.most_bytes, self.most_items, self.grace, self.clock = most_bytes, most_items, grace, clock
        self.size = 0
        self._items: OrderedDict[Hashable, Kept] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Kept | None:
        with self._lock:
            if (kept := self._items.get(key)) is not None:
                kept.used = self.clock()
                self._items.move_to_end(key)
            return kept

    def put(self, key: Hashable, value: Any, size: int, digest: str | None) -> Kept:
        kept = Kept(value, size, digest, self.clock())
        with self._lock:
            self._drop(key)
            self._items[key] = kept
            self.size += size
            self._trim()
        return kept

    def keep_only(self, digests: Collection[str]) -> None:
        """Drops the items that came from any other table."""
        with self._lock:
            for key, kept in list(self._items.items()):
                if kept.digest not in digests and not self._in_use(kept):
                    self._drop(key)
            self._trim()

    def _trim(self) -> None:
        while self._items:
            key, oldest = next(iter(self._items.items()))
            if len(self._items) <= self.most_items and (self.size <= self.most_bytes or self._in_use(oldest)):
                return
            self._drop(key)

    def _in_use(self, kept: Kept) -> bool:
        return self.clock() - kept.used < self.grace

    def _drop(self, key: Hashable) -> None:
        if (kept := self._items.pop(key, None)) is not None:
            self.size -= kept.size
