"""Shares array work out among the machine's cores.

It pays only where NumPy's calls are long or write fresh memory. Between short ones, threads queue for
Python's lock, so summing a fit's cross products gains nothing.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from regress.core.checkpoints import checkpoint

Item = TypeVar("Item")

CORES = min(os.cpu_count() or 1, 4)


def across_cores(work: Callable[[Item], object], items: Sequence[Item]) -> None:
    """Under the caller's `np.errstate`."""
    checkpoint()
    if len(items) == 1:
        work(items[0])
        return
    context = copy_context()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda item: context.copy().run(work, item), items))
