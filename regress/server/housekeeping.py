"""Work that no visitor asks for: letting go of what has expired."""

import asyncio
import ctypes
import gc
import importlib
import logging
import platform
from collections.abc import Callable

from regress.errors import RegressError
from regress.server import internals, stores, warm_up

INTERVAL_SECONDS = 15

chores: list[Callable[[], None]] = []  # what the layers above want done at each round


async def keep_house() -> None:
    await asyncio.to_thread(warm_up.wait)
    while True:
        await asyncio.sleep(INTERVAL_SECONDS)
        internals.drop_expired_sessions()
        await asyncio.to_thread(_tidy)


def _tidy() -> None:
    gc.collect()  # sessions hold their tables in reference cycles
    for chore in (stores.links().sweep, stores.visits().sweep, *chores):
        try:
            chore()
        except RegressError as error:
            logging.getLogger("regress").warning("%s", str(error))
    importlib.import_module("pyarrow").default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # which otherwise keeps freed memory for itself
        ctypes.CDLL(None).malloc_trim(0)
