"""From the data on to its model."""

import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.examples import EXAMPLES
from regress.ui.shell import fit_or_explain
from regress.ui.text import message


def to_model(analysis: Analysis) -> None:
    with st.container(key="onward", gap="xsmall"):
        fit = fit_or_explain(analysis)
        with st.container(horizontal=True, vertical_alignment="center"):
            if fit is not None and st.button(
                "See the diagnostics", type="primary", icon=":material/arrow_forward:"
            ):
                st.switch_page("pages/diagnostics.py")
            if st.button(
                "Change the model" if fit else "Choose a model", type="secondary" if fit else "primary"
            ):
                st.switch_page("pages/model.py")
            if fit is not None:
                formula = fit.design.layout.formula
                terms = wording.names(formula.covariate_columns, 5) if formula.terms else "its mean alone"
                sentence = f"A model of {wording.names(formula.response_columns)} on {terms} is fitted."
                st.markdown(message(sentence), width="stretch")
        if example := EXAMPLES.get(analysis.example or ""):
            st.caption(f"{example.about}. {example.shows} Data: {example.credit}.")
