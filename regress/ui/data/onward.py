"""From the data on to its model."""

import streamlit as st

from regress.analysis import Analysis
from regress.examples import EXAMPLES
from regress.ui import session
from regress.ui.shell import fit_or_explain


def to_model(analysis: Analysis) -> None:
    fitted = bool(analysis.spec.formula) and session.problem_with(analysis) is None
    if fitted and st.button("See the diagnostics", type="primary", icon=":material/arrow_forward:"):
        st.switch_page("pages/diagnostics.py")
    if st.button(
        "Change the model" if fitted else "Choose a model", type="secondary" if fitted else "primary"
    ):
        st.switch_page("pages/model.py")


def about(analysis: Analysis) -> None:
    """Why there is no fit, if there is none; and an example's story and credit."""
    with st.container(gap="xsmall"):
        fit_or_explain(analysis)
        if example := EXAMPLES.get(analysis.example or ""):
            st.caption(f"{example.about}. {example.shows} Data: {example.credit}.")
