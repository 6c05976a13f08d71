"""Regress: linear regression that says whether it can be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regress.errors import RegressError

if TYPE_CHECKING:
    from regress.design.suggest import suggest
    from regress.diagnosis.findings import diagnose
    from regress.inference.fit import Fit, fit
    from regress.inference.selection.comparison import compare
    from regress.inference.selection.search import best_subsets, stepwise
    from regress.tables import Table, read_table

__version__ = "0.2.0"

# Loaded on first use, so that the server can set its BLAS threads before NumPy starts.
_HOMES = {
    "Fit": "regress.inference.fit",
    "Table": "regress.tables",
    "best_subsets": "regress.inference.selection.search",
    "compare": "regress.inference.selection.comparison",
    "diagnose": "regress.diagnosis.findings",
    "fit": "regress.inference.fit",
    "read_table": "regress.tables",
    "stepwise": "regress.inference.selection.search",
    "suggest": "regress.design.suggest",
}

__all__ = [
    "Fit",
    "RegressError",
    "Table",
    "best_subsets",
    "compare",
    "diagnose",
    "fit",
    "read_table",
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
