"""Loads the slow modules while the browser is still starting, so that neither waits for the other.

Two threads that import one package at the same time can deadlock, and Python then fails one of the imports.
So a page waits until the modules that it needs are loaded.
"""

import gc
import importlib
import pkgutil
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

MOST_WAIT_SECONDS = 5  # for the first page to be drawn, before loading the other pages anyway
YOUNG_OBJECTS = 20_000  # between collections; at the default of 700, each click has dozens

first_page_drawn = threading.Event()
_loading = threading.Lock()


@dataclass(frozen=True)
class Modules:
    """Names of modules, or of whole packages, in the order in which they are needed."""

    first_page: tuple[str, ...]
    other_pages: tuple[str, ...]
    later: tuple[str, ...]  # slow ones that no page waits for


def start(modules: Modules) -> None:
    _loading.acquire()
    threading.Thread(target=_load, args=[modules], daemon=True).start()


def wait() -> None:
    """Returns once the first page's modules are loaded."""
    with _loading:
        pass


def load_other_pages(modules: Modules) -> None:
    with _loading:
        _import_all(modules.other_pages)


def _load(modules: Modules) -> None:
    try:
        _import_all(modules.first_page)
    finally:
        gc.freeze()  # modules live for ever, so later collections need not look through them
        gc.set_threshold(YOUNG_OBJECTS)
        gc.enable()
        _loading.release()
    first_page_drawn.wait(MOST_WAIT_SECONDS)
    load_other_pages(modules)
    _import_all(modules.later)


@cache
def _import_all(names: tuple[str, ...]) -> None:
    for name in names:
        path = getattr(importlib.import_module(name), "__path__", [])
        for module in pkgutil.walk_packages(path, f"{name}.", onerror=lambda name: None):
            with suppress(Exception):  # the page that needs the module will report the error
                importlib.import_module(module.name)
