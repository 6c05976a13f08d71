import streamlit as st

from regress.ui import question
from regress.ui.classroom import guessing, modes
from regress.ui.diagnostics import deeper, excluded, findings, mending, plots, selected, toolbar, unusual
from regress.ui.shell import require_fit
from regress.ui.widgets import refusals_shown, tabs

analysis, fit = require_fit()

verdicts, workbench = st.container(key="workbench").columns([1, 2.8])
# The plots are drawn first: on large data they need not wait for the findings.
with workbench:
    toolbar.show(analysis, fit)
    plots.show_four(fit)
    with st.container():
        selected.show(analysis, fit)
    with st.container():
        excluded.show(analysis, fit)
    plots.show_calibration(fit)
with verdicts, refusals_shown():
    if modes.withholds_findings():
        guessing.ask(analysis, fit)
    else:
        guessing.mark(analysis, fit)
        question.control(fit)
        findings.show(analysis, fit, plots.look)
        mending.show_preview(analysis, fit)

with st.container(key=plots.BELOW):
    rows = {"Table": lambda: unusual.show(fit), "Cook's distance": lambda: plots.show_cooks(fit)}
    tabs(plots.TABS, {"Unusual rows": rows, **deeper.panels(fit)})
