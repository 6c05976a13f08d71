"""Work that no visitor asks for: letting go of what has expired."""

import asyncio
import ctypes
import gc
import importlib
import itertools
import logging
import platform
from collections.abc import Callable

from regress.errors import RegressError
from regress.server import internals, stores, warm_up

INTERVAL_SECONDS = 15
ROUNDS_A_COLLECTION = 8

chores: list[Callable[[], None]] = []  # what the layers above want done at each round


async def keep_house() -> None:
    await asyncio.to_thread(warm_up.wait)
    for done in itertools.count():
        await asyncio.sleep(INTERVAL_SECONDS)
        if internals.drop_expired_sessions() or done % ROUNDS_A_COLLECTION == 0:
            await asyncio.to_thread(_collect)
        await asyncio.to_thread(_tidy)


def _collect() -> None:
    """Sessions hold their tables in reference cycles.

    Looking through every object halts all pages for a fifth of a second. So that is done only here, and what
    survives is hidden from the collections that Python starts by itself.
    """
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _tidy() -> None:
    gc.collect()
    for chore in (stores.links().sweep, stores.visits().sweep, *chores):
        try:
            chore()
        except RegressError as error:
            logging.getLogger("regress").warning("%s", str(error))
    importlib.import_module("pyarrow").default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # which otherwise keeps freed memory for itself
        ctypes.CDLL(None).malloc_trim(0)
