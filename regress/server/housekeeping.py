"""Work that no visitor asks for: loading slow modules early, and letting go of what has expired."""

import asyncio
import gc
import importlib
import logging
from collections.abc import Callable

from regress.errors import RegressError
from regress.server import internals, stores

# In the order in which a visit needs them. They load while the browser is still starting.
SLOW_IMPORTS = ("pandas", "regress.store", "scipy.linalg", "scipy.special", "plotly.graph_objects")
INTERVAL_SECONDS = 20

chores: list[Callable[[], None]] = []  # what the layers above want done at each round


async def keep_house() -> None:
    await asyncio.to_thread(_warm_up)
    while True:
        internals.drop_expired_sessions()
        await asyncio.to_thread(_tidy)
        await asyncio.sleep(INTERVAL_SECONDS)


def _warm_up() -> None:
    for module in SLOW_IMPORTS:
        importlib.import_module(module)


def _tidy() -> None:
    for chore in (stores.links().sweep, stores.visits().sweep, *chores):
        try:
            chore()
        except RegressError as error:
            logging.getLogger("regress").warning("%s", str(error))
    gc.collect()  # sessions hold their tables in reference cycles
    importlib.import_module("pyarrow").default_memory_pool().release_unused()
