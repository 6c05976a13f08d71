"""The controls that serve predictions, and the first tab of a ridge fit."""

import streamlit as st

from regress.design.spec import Spec
from regress.figures.ridge import READING, trace_plots
from regress.inference.describing.equation import equation
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.cache import derived
from regress.ui.model.tables import result_table
from regress.ui.text import message
from regress.ui.widgets import bound, chart

MOST_IN_EQUATION = 8


def controls(spec: Spec, refused: bool) -> None:
    """They wait until the user asks for predictions, or a remedy has turned one on."""
    if spec.family != "gaussian":
        return
    if spec.purpose == "predict" or spec.method == "ridge" or refused:
        bound(
            st.toggle,
            "Ridge",
            key="ridge",
            value=spec.method == "ridge",
            change=lambda on: session.edit(
                method="ridge" if on else "ls", errors="classical", cluster=None, lags=None
            ),
            help="Shrinks the slopes by as much as predicts best. It takes more columns than rows, and gives "
            "no p-values.",
        )
    if spec.purpose == "predict" or spec.prediction_intervals == "empirical":
        bound(
            st.toggle,
            "Intervals from the residuals",
            key="empirical",
            value=spec.prediction_intervals == "empirical",
            change=lambda on: session.edit(prediction_intervals="empirical" if on else "normal"),
            help="Prediction intervals that follow the errors' own shape and spread, and not a normal curve.",
        )


def coefficients(fit: Fit) -> None:
    for place, (name, plot) in zip(st.columns([6, 5]), derived(trace_plots, fit).items(), strict=True):
        with place:
            chart(plot, key=f"ridge-{name}")
            st.caption(READING[name])
    result_table(fit.coefficients.dropna(axis=1, how="all"), fit, "coefficients", "Coefficient")
    st.container(key="equation").markdown(message(equation(fit, MOST_IN_EQUATION)))
