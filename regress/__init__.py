"""Regress: linear regression that says whether it can be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regress.errors import RegressError
from regress.version import __version__

if TYPE_CHECKING:
    from regress.design.suggest import suggest
    from regress.diagnosis.mending import mend
    from regress.inference.selection.search import best_subsets, stepwise
    from regress.library.analyses import compare, diagnose, robustness
    from regress.library.dashboard import show
    from regress.library.projects import load
    from regress.library.results import Fit, fit
    from regress.tables import Table, read_table

# Loaded on first use, so that the server can set its BLAS threads before NumPy starts.
_HOMES = {
    "Fit": "regress.library.results",
    "Table": "regress.tables",
    "best_subsets": "regress.inference.selection.search",
    "compare": "regress.library.analyses",
    "diagnose": "regress.library.analyses",
    "fit": "regress.library.results",
    "load": "regress.library.projects",
    "mend": "regress.diagnosis.mending",
    "robustness": "regress.library.analyses",
    "show": "regress.library.dashboard",
    "read_table": "regress.tables",
    "stepwise": "regress.inference.selection.search",
    "suggest": "regress.design.suggest",
}

__all__ = [
    "Fit",
    "RegressError",
    "Table",
    "__version__",
    "best_subsets",
    "compare",
    "diagnose",
    "fit",
    "load",
    "mend",
    "read_table",
    "robustness",
    "show",
    "stepwise",
    "suggest",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'regress' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
