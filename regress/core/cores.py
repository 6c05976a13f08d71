"""Shares array work out among the machine's cores. NumPy lets go of Python's lock while it computes."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
T = TypeVar("T")

CORES = min(os.cpu_count() or 1, 4)  # more would only queue for the lock between their short calls
RUN_ROWS = 32_768  # the temporaries of so many rows stay in cache
FEWEST_SHARED_RUNS = 8


def across_cores(work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    """The results in the items' order, under the caller's `np.errstate`."""
    if CORES == 1 or len(items) < 2:
        return [work(item) for item in items]
    context = copy_context()
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(lambda item: context.copy().run(work, item), items))


def in_runs(work: Callable[[slice], T], n: int) -> list[T]:
    """`work` on each run of rows."""
    runs = [slice(start, min(start + RUN_ROWS, n)) for start in range(0, n, RUN_ROWS)]
    shares = [runs[at : at + FEWEST_SHARED_RUNS] for at in range(0, len(runs), FEWEST_SHARED_RUNS)]
    return [
        result for share in across_cores(lambda share: list(map(work, share)), shares) for result in share
    ]
