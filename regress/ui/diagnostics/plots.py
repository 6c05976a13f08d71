"""The four plots, and the way to each finding's plot."""

import streamlit as st

from regress.diagnosis.finding import Finding
from regress.figures import calibration
from regress.figures.diagnostics import READING, cooks_plot, diagnostic_plots, readings
from regress.inference.fit import Fit
from regress.ui import linked
from regress.ui.cache import derived
from regress.ui.linked import selection
from regress.ui.widgets import chart, working

TABS = "diagnostic-tabs"
BELOW = "diagnostic-details"  # the container of the tabs
CALIBRATION = "calibration"


def show_four(fit: Fit) -> None:
    # The place is kept while the plots are computed, so that the old ones stay up until the new ones come.
    place = st.container()
    with working("Drawing the plots"):
        figures = derived(diagnostic_plots, fit)
    with place:
        linked.plots("four-plots", fit, figures, hints=readings(fit), fill_window=True)


def show_calibration(fit: Fit) -> None:
    """Of a logistic or Poisson fit."""
    if figures := derived(calibration.calibration_plots, fit):
        for column, (name, figure) in zip(
            st.container(key=CALIBRATION).columns(2), figures.items(), strict=False
        ):
            with column:
                chart(figure, key=f"{name}-plot")
                st.caption(calibration.READING[name])


def show_cooks(fit: Fit) -> None:
    linked.plots("cooks-plot", fit, {"cooks": derived(cooks_plot, fit, 360)}, hints=READING)


def look(finding: Finding) -> None:
    """A button's callback: selects the finding's rows and brings its plot into view."""
    selection.select(finding.rows)
    if finding.plot in (*READING, CALIBRATION):
        selection.bring_into_view(finding.plot)
        return
    from regress.ui.diagnostics.deeper import point_at

    st.session_state[TABS] = point_at(finding.plot, next(iter(finding.variables), None))
    selection.bring_into_view(BELOW)
