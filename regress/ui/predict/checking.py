"""An upload that has responses is a test of the model."""

import streamlit as st

from regress.diagnosis.monitoring.result import Checked, check
from regress.diagnosis.monitoring.scoring import response_sources
from regress.errors import RegressError
from regress.figures.monitoring import observed_plot
from regress.inference.fit import Fit
from regress.server.jobs import queued
from regress.tables import Table
from regress.ui.diagnostics.levels import BADGES, MEANING
from regress.ui.text import message
from regress.ui.widgets import chart, working
from regress.wording import signed


def show(fit: Fit, table: Table) -> None:
    if not response_sources(fit.design, table.frame)[1]:
        return
    try:
        with working("Checking the predictions"), queued(table.frame.size):
            checked = check(fit, table.frame)
    except RegressError:  # the responses are blank, or no row has a prediction, which the table below says
        return
    with st.container(key="checked", border=True):
        said, plot = st.columns(2, gap="medium")
        with said:
            _findings(checked)
        with plot:
            chart(observed_plot(checked), "observed")


def _findings(checked: Checked) -> None:
    st.markdown(f"**{checked.verdict}**", help=MEANING)
    with st.container(horizontal=True, gap="medium"):
        for name, meaning, value in checked.figures:
            st.metric(name, signed(value), help=message(meaning), width="content")
    for found in checked.findings:
        if found.is_remark:
            text = f"**{message(found.title)}.** {message(found.seen)} {message(found.consequence)}"
            st.markdown(f"{BADGES[found.level]} {text}")
    quiet = [f"{one.check.title()}: {one.title.lower()}." for one in checked.findings if not one.is_remark]
    st.caption(message(" ".join([*quiet, *checked.notes])))
