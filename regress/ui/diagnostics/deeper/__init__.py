"""The deeper views of the Diagnostics page, as tabs that compute nothing until they are opened."""

from collections.abc import Callable

import streamlit as st

from regress.inference.fit import Fit
from regress.ui.diagnostics.deeper import collinearity, covariates, influence, partial

_TAB_OF = {
    "covariate": "Each covariate",
    "order": "Each covariate",
    "groups": "Each covariate",
    "influence": "Influence",
    "collinearity": "Collinearity",
}


def panels(fit: Fit) -> dict[str, Callable[[], None]]:
    return {
        "Each covariate": lambda: covariates.show(fit),
        "Partial plots": lambda: partial.show(fit),
        "Influence": lambda: influence.show(fit),
        "Collinearity": lambda: collinearity.show(fit),
        "Lineup": _lead_to_lineup,
    }


def _lead_to_lineup() -> None:
    st.markdown(
        "Is the pattern more than chance? A lineup hides the real plot among simulated sound ones. It has a "
        "page of its own, so that the Share page can link to it for someone who has not seen these plots."
    )
    st.page_link("pages/lineup.py", label="Open the lineup", icon=":material/grid_view:")


def point_at(plot: str, variable: str | None = None) -> str:
    """From a callback: readies the view that a finding refers to, and gives its tab's label."""
    if plot in ("covariate", "order", "groups"):
        covariates.point_at(plot, variable)
    return _TAB_OF[plot]
