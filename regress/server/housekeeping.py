"""Periodic clean-up: frees closed sessions' memory, and removes what has expired from the stores."""

import asyncio
import ctypes
import gc
import importlib
import itertools
import logging
import platform
from collections.abc import Callable

from regress.errors import RegressError
from regress.server import internals, keeper, stores, warm_up

INTERVAL_SECONDS = 15
ROUNDS_PER_COLLECTION = 8

chores: list[Callable[[], None]] = []  # higher layers add their own clean-up here


async def run_for_ever() -> None:
    await asyncio.to_thread(warm_up.wait)
    for done in itertools.count():
        await asyncio.sleep(INTERVAL_SECONDS)
        if internals.drop_expired_sessions() or done % ROUNDS_PER_COLLECTION == 0:
            await asyncio.to_thread(_collect)
        await asyncio.to_thread(_tidy)


def _collect() -> None:
    """A full garbage collection, which is needed because sessions hold their tables in reference cycles.

    It halts all pages for a fifth of a second, so it runs only here. Freezing the survivors keeps Python's
    automatic collections short.
    """
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _tidy() -> None:
    gc.collect()
    sweeps = stores.rooms().sweep, stores.links().sweep, keeper.drop_deleted_links, stores.visits().sweep
    for chore in (*sweeps, *chores):
        try:
            chore()
        except RegressError as error:
            logging.getLogger("regress").warning("%s", str(error))
    importlib.import_module("pyarrow").default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # glibc returns freed memory to the system only when asked
        ctypes.CDLL(None).malloc_trim(0)
