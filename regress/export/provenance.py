"""What an export says about where its numbers come from. Names stand in backticks, as in a note."""

import platform
from importlib.metadata import version

from regress import wording
from regress.analysis import Analysis
from regress.inference.fit import Fit
from regress.version import __version__
from regress.wording import quoted

PLOT_FILES = {
    "fitted": "residuals-fitted",
    "scale": "scale-location",
    "qq": "normal-qq",
    "leverage": "residuals-leverage",
    "cooks": "cooks-distance",
}
LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "plotly")


def model_facts(fit: Fit) -> dict[str, str]:
    references = (f"{quoted(c.levels[c.reference])} in {quoted(c.label)}" for c, _ in fit.design.categories)
    facts = {
        "Formula": quoted(fit.design.formula.text),
        "Standard errors": fit.uncertainty.label,
        "Confidence level": wording.percent(fit.spec.confidence),
        "Reference levels": ", ".join(references),
        "Other choices": "; ".join(fit.settings("errors", "confidence", "references")),
    }
    return {name: text for name, text in facts.items() if text}


def data_facts(analysis: Analysis, fit: Fit) -> dict[str, str]:
    table = analysis.table
    return {
        "Data": quoted(table.name),
        "Size": f"{wording.count(len(table.frame), 'row')}, {wording.count(table.frame.shape[1], 'column')}",
        "Rows in use": f"{fit.design.n:,}",
        "Digest of the cells": quoted(table.digest),
    }


def data_notes(analysis: Analysis, fit: Fit) -> list[str]:
    """What was decided in reading the file, and then by the user."""
    return [*analysis.table.notes, *fit.spec.preparation.describe(analysis.table.frame)]


def versions() -> str:
    libraries = (f"{name} {version(name)}" for name in LIBRARIES)
    return ", ".join([f"Regress {__version__}", f"Python {platform.python_version()}", *libraries])
