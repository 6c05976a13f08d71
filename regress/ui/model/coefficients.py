"""The first tab: the coefficients as a table, an equation, a plot and sentences, and the VIFs."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from regress.diagnosis.dependencies import vif_caption
from regress.figures.coefficients import coefficient_plot, units_hide_intervals
from regress.inference.describing.equation import equation
from regress.inference.describing.notes import scaling_notes
from regress.inference.describing.sentences import scaling_sentences, sentences
from regress.inference.fit import Fit
from regress.inference.predicting.averages import coefficients_to_read
from regress.server.turns import is_crowded
from regress.ui.cache import derived
from regress.ui.model import ridge, trust
from regress.ui.model.tables import result_table
from regress.ui.text import bullets, message
from regress.ui.widgets import bound, chart, expander, pick, working
from regress.wording import quoted

MOST_IN_EQUATION = 8
MOST_SENTENCES = 12


def show(fit: Fit) -> None:
    if "tests" in fit.estimates.unsupported:
        return ridge.coefficients(fit)
    with working("Computing the coefficients and VIFs"):
        table, vif = coefficients_to_read(fit), fit.vif
    standardizable = bool(fit.coefficients["std_estimate"].notna().any())
    if not standardizable:
        table = table.drop(columns="std_estimate", errors="ignore")
    if not vif.empty:
        table["vif"] = _vif_by_coefficient(fit)
    result_table(table, fit, "coefficients", "Coefficient", trust.doubts(fit))
    st.container(key="equation").markdown(message(equation(fit, MOST_IN_EQUATION)))
    if said := derived(_scaling, fit):
        st.caption(message(said))
    if is_crowded():
        expander("The plot, the VIFs and the words", "more-results", partial(_further, fit, standardizable))
    else:
        _further(fit, standardizable)


def _further(fit: Fit, standardizable: bool) -> None:
    plot, inflation = st.container(key="plot-and-vif").columns([6, 5], gap="medium")
    with plot:
        with st.container(horizontal=True, vertical_alignment="center", key="plot-heading"):
            st.markdown("**Coefficients and their intervals**", width="stretch")
            standardized = standardizable and _standardized(fit)
        chart(derived(coefficient_plot, fit, standardized), key="coefficient-plot")
        if standardized and fit.design.layout.has_products and fit.spec.scaling == "none":
            st.caption(
                "Standardized, a term inside a product or a polynomial is taken at the means, and in the "
                "table at zero. The two can differ in sign."
            )
    with inflation:
        _vif(fit, fit.vif)
    _sentences(fit)


def _standardized(fit: Fit) -> bool:
    """The switch follows the model until the user sets it."""
    chosen = st.session_state.get("standardized-chosen")
    value = derived(units_hide_intervals, fit) if chosen is None else bool(chosen)
    bound(
        st.toggle,
        "Standardized",
        key="standardized",
        value=value,
        change=lambda on: st.session_state.update({"standardized-chosen": on}),
        help=f"{'In SDs of the response per' if fit.spec.family == 'gaussian' else 'Per'} SD of the "
        "covariate, so that any units compare. "
        "It starts on where the units would hide an interval, unless that would change what a term means.",
    )
    return value


def _vif_by_coefficient(fit: Fit) -> np.ndarray:
    """Each coefficient has its term's VIF, so that however many there are, the VIFs are in view with them."""
    values = np.full(len(fit.coefficients), np.nan)
    for term, vif in zip(fit.design.layout.terms, fit.vif["vif"], strict=True):
        values[term.columns] = vif
    return np.where(fit.parameters.kept, values, np.nan)


def _scaling(fit: Fit) -> str:
    return " ".join([*scaling_sentences(fit), *scaling_notes(fit)])


def _vif(fit: Fit, vif: pd.DataFrame) -> None:
    st.container(key="vif-heading").markdown("**Variance inflation, by term**")
    if vif.empty:
        st.caption("The model has no covariates yet.")
        return
    result_table(vif, fit, "vif", "Term")
    if caption := derived(vif_caption, fit):
        st.caption(message(caption))


def _sentences(fit: Fit) -> None:
    names = fit.design.names
    said = derived(sentences, fit, MOST_SENTENCES)
    lines = bullets([f"{quoted(name)}: {sentence}" for name, sentence in said.items()])
    st.container(key="sentences").markdown(f"**In words**\n{lines}")
    st.caption("These compare fitted values in this data. They do not show that one thing causes another.")
    if len(names) > MOST_IN_EQUATION:
        expander("The whole equation, and any coefficient in words", "all-words", lambda: _everything(fit))


def _everything(fit: Fit) -> None:
    st.code(equation(fit, digits=7, name=str), language=None, wrap_lines=True, height=160)
    name = pick(st.selectbox, "Coefficient", fit.design.names, key="sentence-of")
    st.markdown(message(derived(sentences, fit)[name]))
