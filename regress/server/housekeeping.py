"""Work that no visitor asks for: letting go of what has expired."""

import asyncio
import gc
import importlib
import logging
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
