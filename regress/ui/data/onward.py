"""The Data page's buttons that lead on to the model, and its remark on that model."""

import streamlit as st

from regress.analysis import Analysis
from regress.design.suggest import suggest
from regress.examples import EXAMPLES
from regress.tables import Table
from regress.ui import session
from regress.ui.cache import derived
from regress.ui.shell import fit_or_explain
from regress.ui.text import message
from regress.wording import count, names


def to_model(analysis: Analysis) -> None:
    fitted = bool(analysis.spec.formula) and session.problem_with(analysis) is None
    if fitted and st.button("See the diagnostics", type="primary", icon=":material/arrow_forward:"):
        st.switch_page("pages/diagnostics.py")
    if st.button(
        "Change the model" if fitted else "Choose a model", type="secondary" if fitted else "primary"
    ):
        st.switch_page("pages/model.py")


def about(analysis: Analysis) -> None:
    """Why the fit is refused; an example's story and credit; or that the model is our guess."""
    with st.container(gap="xsmall"):
        fit = fit_or_explain(analysis)
        if example := EXAMPLES.get(analysis.example or ""):
            st.caption(f"{example.about}. {example.shows} Data: {example.credit}.")
        elif fit and analysis.spec.formula == derived(_guess, analysis.table):
            formula = fit.design.formula
            st.caption(
                message(
                    f"The model is a first guess: it explains {names(formula.response_columns)} by "
                    f"{count(len(formula.covariate_columns), 'other column')}. "
                    "Change it if your question is another."
                )
            )


def _guess(table: Table) -> str:
    return suggest(table.frame).formula
