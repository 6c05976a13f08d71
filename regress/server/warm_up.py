"""Loads the slow modules while the browser is still starting, so that neither waits for the other."""

import gc
import importlib
import pkgutil
import threading
from contextlib import suppress

# The first page needs neither. statsmodels takes a second, and no page waits for it.
LATER = ("pandas.io.formats.style", "regress.crosscheck")

_loading = threading.Lock()


def start() -> None:
    _loading.acquire()
    threading.Thread(target=_load, daemon=True).start()


def wait() -> None:
    """Two threads that import one package from different ends can deadlock, and Python then fails one."""
    with _loading:
        pass


def _load() -> None:
    gc.disable()  # modules are no garbage, and looking through them again and again takes a tenth of the time
    try:
        ui = importlib.import_module("regress.ui")
        for module in pkgutil.walk_packages(ui.__path__, "regress.ui.", onerror=lambda name: None):
            with suppress(Exception):  # the page that needs the module will report it
                importlib.import_module(module.name)
    finally:
        gc.enable()
        _loading.release()
    for name in LATER:
        importlib.import_module(name)
