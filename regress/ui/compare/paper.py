"""The pinned models and the current one as a table for a paper: a preview, and four downloads."""

from functools import partial

import streamlit as st

from regress.analysis import Analysis
from regress.diagnosis.findings import diagnose
from regress.export.paper.document import models_of
from regress.export.paper.formats import FORMATS, html
from regress.export.paper.methods import methods
from regress.export.paper.table import paper_table
from regress.ui.cache import derived, fit_of
from regress.ui.share import write_up
from regress.ui.widgets import download_button, pick, working

NAMES = {".docx": "Word", ".tex": "LaTeX", ".html": "HTML", ".md": "Markdown"}


def show(analysis: Analysis) -> None:
    with working("Fitting and checking the models"):
        fits = [fit_of(analysis.table, spec) for spec in models_of(analysis)]
        findings = [derived(diagnose, fit) for fit in fits]
    with st.container(horizontal=True, vertical_alignment="center"):
        under = pick(
            st.segmented_control,
            "Under each estimate",
            ["Standard errors", "Intervals"],
            key="paper-under",
            required=True,
            label_visibility="collapsed",
        )
        stars = st.toggle("Stars", key="paper-stars", persist_state="session")
        write_up.editor(analysis, fits)
        table = paper_table(fits, findings, under == "Intervals", stars)
        parts = table, methods(analysis, fits, findings), analysis.write_up.title
        for suffix, name in NAMES.items():
            download_button(name, partial(FORMATS[suffix], *parts), f"models{suffix}", key=f"paper-{name}")
    st.container(key="paper", border=True).html(html(*parts, whole_page=False).decode())
    st.caption(
        "Each model stands on its own rows. Pin more under “Side by side”, and give a column a label with "
        "its unit on the Data page."
    )
