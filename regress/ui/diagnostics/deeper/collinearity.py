"""Dependencies in words, with the VIFs, condition indices and variance proportions behind them."""

import streamlit as st

from regress.diagnosis.dependencies import dependencies
from regress.figures.dependencies import MOST_COLUMNS, MOST_DIRECTIONS, proportions_figure
from regress.inference.describing import glossary
from regress.inference.fit import Fit
from regress.ui.cache import derived
from regress.ui.diagnostics.deeper.choosing import view
from regress.ui.text import bullets
from regress.ui.widgets import chart, number_table, working

CENTRED, WITH_INTERCEPT = "About the means", "With the intercept"
MOST_SENTENCES = 8
READING = (
    "Each row is one combination of the columns. The larger its condition index, the nearer it is to zero; "
    "**bold** marks the near ones. Two or more large shares in such a row name the columns caught in it."
)
BELSLEY = (
    "With the intercept as a column, as Belsley, SAS and SPSS have it, a covariate that varies little about "
    "a large mean counts too. That harms only the intercept, so the VIFs and the sentences leave it out."
)


def show(fit: Fit) -> None:
    if fit.statistics.df_model < 1 or len(fit.design.names) - fit.design.formula.intercept < 2:
        st.info("Collinearity takes two covariates or more.")
        return
    words, picture = st.columns([2, 3], gap="large")
    with picture:
        centred = (
            fit.design.formula.intercept and view("collinearity-view", [CENTRED, WITH_INTERCEPT]) == CENTRED
        )
        with working("Looking for near dependencies"):
            found = derived(dependencies, fit, centred)
        chart(proportions_figure(found), "proportions")
        st.caption(READING)
        if fit.design.formula.intercept and not centred:
            st.caption(BELSLEY)
        if len(found.eigenvalues) > min(MOST_COLUMNS, MOST_DIRECTIONS):
            st.caption(f"Shown: the {MOST_DIRECTIONS} worst rows, and at most {MOST_COLUMNS} columns.")
    with words:
        sentences = found.sentences
        if len(sentences) > MOST_SENTENCES + 1:
            sentences[MOST_SENTENCES - 1 : -1] = [f"There are {len(sentences) - MOST_SENTENCES} more."]
        st.markdown(bullets(sentences))
        number_table(
            fit.vif.rename(columns=glossary.headings(fit.vif.columns, fit)),
            key="collinearity-vif",
            explanations=glossary.explanations(fit.vif.columns, fit),
            digits=3,
        )
