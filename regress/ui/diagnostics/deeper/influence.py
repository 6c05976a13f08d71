"""What leaving out each row alone would do: DFBETAS, DFFITS and the covariance ratio."""

import streamlit as st

from regress.diagnosis.deletion import deletion_table
from regress.diagnosis.partial import estimated
from regress.export.spreadsheet import csv_bytes
from regress.figures.partial import READING, covariance_ratio_plot, dfbetas_plot, dffits_plot
from regress.inference.fit import Fit
from regress.server.jobs import queued
from regress.ui import linked
from regress.ui.cache import derived
from regress.ui.diagnostics.deeper.choosing import a_few, view
from regress.ui.widgets import download_button, working

EACH, WHOLE = "On each coefficient", "On the whole fit"


def show(fit: Fit) -> None:
    if fit.estimates.exact or fit.estimates.df_residual < 2:
        st.info("With one row left out this model fits exactly, so there is no standard error to measure by.")
        return

    def table() -> bytes:
        with queued():
            return csv_bytes(deletion_table(fit), index="row")

    with st.container(horizontal=True):
        each = view("influence-view", [EACH, WHOLE]) == EACH
        shown = a_few("influence-coefficients", estimated(fit)) if each else ()
        download_button("All values as CSV", table, "influence.csv")
    classical = " As in R, these use classical standard errors." * fit.uncertainty.robust
    st.caption((READING["dfbetas"] if each else f"{READING['dffits']} {READING['ratio']}") + classical)
    with working("Drawing the plots"):
        if each:
            figures = {name: derived(dfbetas_plot, fit, name) for name in shown}
        else:
            figures = {"dffits": derived(dffits_plot, fit), "ratio": derived(covariance_ratio_plot, fit)}
        linked.plots("influence-plots", fit, figures)
