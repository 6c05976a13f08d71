"""Residuals against each covariate, each unused column, and groups and time."""

import streamlit as st

from regress.diagnosis.findings import diagnose
from regress.figures import structure
from regress.figures.covariates import READING, covariate_plots, unused_columns, used_covariates
from regress.inference.fit import Fit
from regress.ui import linked, session
from regress.ui.cache import derived
from regress.ui.diagnostics.deeper.choosing import a_few, view
from regress.ui.widgets import working

USED, UNUSED, ORDER = "In the model", "Not in the model", "Groups and time"


def point_at(plot: str, variable: str | None) -> None:
    session.visit().picks["covariates-view"] = USED if plot == "covariate" else ORDER
    session.visit().picks["covariates-wanted"] = variable


def show(fit: Fit) -> None:
    _turn_to_wanted(fit)
    with st.container(horizontal=True):
        chosen = view("covariates-view", [USED, UNUSED, ORDER])
        kind = "used" if chosen == USED else "unused"
        names = (
            []
            if chosen == ORDER
            else used_covariates(fit)
            if chosen == USED
            else derived(unused_columns, fit)
        )
        shown = a_few(f"covariates-{kind}", names)
    if chosen == ORDER:
        _groups_and_time(fit)
    elif shown:
        st.caption(READING[kind])
        with working("Drawing the plots"):
            linked.plots("covariate-plots", fit, derived(covariate_plots, fit, shown))
    else:
        st.info("The model has no covariate." if chosen == USED else "The data has no other column to plot.")


def _groups_and_time(fit: Fit) -> None:
    """Along what the independence check found, or else what the model names."""
    with working("Drawing the plots"):
        found = next(each for each in derived(diagnose, fit) if each.check == "independence")
        grouping = found.grouping or next(iter(fit.spec.groupings), fit.spec.unit)
        order = found.order or fit.spec.order
        plots = derived(structure.structure_plots, fit, grouping, order)
    if order is None:
        st.caption("No column of time is in use, so the rows stand as they do in the file.")
    linked.plots("order-plots", fit, plots, hints=structure.READING)


def _turn_to_wanted(fit: Fit) -> None:
    """A finding names a covariate by its column or by its term."""
    if (wanted := session.visit().picks.pop("covariates-wanted", None)) is None:
        return
    layout = fit.design.layout
    if wanted in layout.formula.absorbed:
        session.visit().picks["covariates-used"] = wanted
    for part in (part for term in layout.terms for part in term.parts):
        if wanted in (part.factor.label, *part.factor.columns):
            session.visit().picks["covariates-used"] = layout.variables[part.variable].label
            return
