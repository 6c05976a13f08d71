"""Loads the slow modules while the browser is still starting, so that neither waits for the other.

Two threads that import one package from different ends can deadlock, and Python then fails one. So a page
waits for whatever is being loaded.
"""

import gc
import importlib
import pkgutil
import threading
from contextlib import suppress
from functools import cache

# statsmodels takes a second, and no page waits for it.
LATER = ("pandas.io.formats.style", "regress.crosscheck")
MOST_WAIT_SECONDS = 5  # for the first page, before loading the others anyway

first_page_drawn = threading.Event()
_loading = threading.Lock()


def start() -> None:
    _loading.acquire()
    threading.Thread(target=_load, daemon=True).start()


def wait() -> None:
    """For what the shell and the Data page need."""
    with _loading:
        pass


def load_all_pages() -> None:
    with _loading:
        _import_all("regress.ui")


def _load() -> None:
    try:
        importlib.import_module("regress.ui.shell")
        _import_all("regress.ui.data")
    finally:
        gc.freeze()  # modules are no garbage; see housekeeping
        gc.enable()
        _loading.release()
    first_page_drawn.wait(MOST_WAIT_SECONDS)
    load_all_pages()
    for name in LATER:
        importlib.import_module(name)


@cache
def _import_all(package: str) -> None:
    path = importlib.import_module(package).__path__
    for module in pkgutil.walk_packages(path, f"{package}.", onerror=lambda name: None):
        with suppress(Exception):  # the page that needs the module will report it
            importlib.import_module(module.name)
