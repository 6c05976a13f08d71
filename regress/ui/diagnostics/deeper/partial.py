"""Added-variable and component-plus-residual plots."""

import streamlit as st

from regress import wording
from regress.diagnosis.partial import additive_covariates, estimated
from regress.figures.covariates import used_covariates
from regress.figures.partial import READING, added_variable_plot, component_plot
from regress.inference.fit import Fit
from regress.ui import linked
from regress.ui.cache import derived
from regress.ui.diagnostics.deeper.choosing import a_few, view
from regress.ui.text import message
from regress.ui.widgets import working

ADDED, COMPONENT = "Added variable", "Component plus residual"


def show(fit: Fit) -> None:
    with st.container(horizontal=True):
        added = view("partial-view", [ADDED, COMPONENT]) == ADDED
        names = estimated(fit)[: fit.statistics.df_model] if added else additive_covariates(fit)
        shown = a_few("partial-coefficients" if added else "partial-covariates", names)
    if shown:
        st.caption(READING["added" if added else "component"])
        draw = added_variable_plot if added else component_plot
        with working("Drawing the plots"):
            linked.plots("partial-plots", fit, {name: derived(draw, fit, name) for name in shown})
    if not fit.statistics.df_model:
        st.info("The model has no covariate.")
    elif not added and (others := [name for name in used_covariates(fit) if name not in names]):
        st.info(
            message(
                f"No component of its own, being constant or in an interaction: {wording.names(others)}. "
                "The added-variable plots cover every coefficient."
            )
        )
