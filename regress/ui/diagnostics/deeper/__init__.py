"""The deeper views of the Diagnostics page, as tabs that compute nothing until they are opened."""

from collections.abc import Callable

from regress.analysis import Analysis
from regress.inference.fit import Fit
from regress.ui.diagnostics.deeper import collinearity, covariates, influence, lineup, partial

_TAB_OF = {
    "covariate": "Each covariate",
    "order": "Each covariate",
    "groups": "Each covariate",
    "influence": "Influence",
    "collinearity": "Collinearity",
}


def panels(analysis: Analysis, fit: Fit) -> dict[str, Callable[[], None]]:
    return {
        "Each covariate": lambda: covariates.show(fit),
        "Partial plots": lambda: partial.show(fit),
        "Influence": lambda: influence.show(fit),
        "Collinearity": lambda: collinearity.show(fit),
        "Lineup": lambda: lineup.show(analysis, fit),
    }


def point_at(plot: str, variable: str | None = None) -> str:
    """From a callback: readies the view that a finding refers to, and gives its tab's label."""
    if plot in ("covariate", "order", "groups"):
        covariates.point_at(plot, variable)
    return _TAB_OF[plot]
