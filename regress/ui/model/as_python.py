"""The model as lines to paste into a notebook."""

import streamlit as st

from regress.analysis import Analysis
from regress.export.library_code import library_code


def button(analysis: Analysis) -> None:
    with st.popover("Copy as Python", type="tertiary", icon=":material/code:"):
        st.code(library_code(analysis), wrap_lines=True)
        st.caption("For a script that needs no Regress, see the Share page.")
