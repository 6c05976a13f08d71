"""Take the analysis away, or hand it to someone else."""

import streamlit as st

from regress.ui import identity, session
from regress.ui.share import exports, links, projects, recent
from regress.ui.shell import fit_or_explain, status
from regress.ui.widgets import refusals_shown

status()
analysis = session.current()
if analysis is None:
    st.subheader("There is nothing to share yet")
    st.page_link("pages/data.py", label="Upload a table on the Data page", icon=":material/upload:")
    with st.container(border=True):
        projects.show(None)
else:
    link_card, project_card = st.columns(2, border=True)
    with link_card, refusals_shown():
        links.show(analysis)
    with project_card:
        projects.show(analysis)
        if analysis.example is None:
            recent.show_keeping(analysis)
    if fit := fit_or_explain(analysis):
        exports.show(analysis, fit)
with refusals_shown():
    links.show_own()
identity.show_account()
