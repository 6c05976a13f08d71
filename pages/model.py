"""Model: choose one, and read what it says."""

import streamlit as st

from regress.tables import prepare
from regress.ui import shell
from regress.ui.model import (
    coefficients,
    details,
    effects,
    headline,
    hypotheses,
    options,
    pickers,
    resampling,
    typed,
    verdict,
)
from regress.ui.widgets import tabs

analysis = shell.require_analysis()
table, spec = analysis.table, analysis.spec
controls, results = st.container(key="model-page").columns([1, 3], gap="medium")

with results:
    typed.formula_box(spec)
    fit = shell.fit_or_explain(analysis)

with controls, st.container(key="model-controls", gap="xsmall"):
    frame = fit.design.frame if fit else prepare(table.frame, spec.preparation)
    if formula := pickers.show(frame, spec, fit):
        options.show(frame, spec, formula, fit)

if fit is None:
    shell.end_page()

with results:
    headline.statistics(fit)
    with st.container(key="onwards", horizontal=True, vertical_alignment="center"):
        place = verdict.reserve(fit)
        st.page_link(
            "pages/diagnostics.py",
            label="Can you trust it? See the diagnostics",
            icon=":material/arrow_forward:",
            icon_position="right",
        )
    with st.container():  # always there, so that the tabs keep their place
        headline.notes(table, fit)
    tabs(
        "model-tab",
        {
            "Coefficients": lambda: coefficients.show(fit),
            "Effects": lambda: effects.show(fit),
            "Statistics": lambda: details.statistics(fit),
            "ANOVA": lambda: details.sums_of_squares(fit),
            "Tests": lambda: hypotheses.functions(fit),
            "Levels": lambda: hypotheses.levels(fit),
            "Bootstrap": lambda: resampling.show(fit),
            "Correlations": lambda: details.correlations(fit),
            "Rows": lambda: details.rows(table, fit),
            "Cross-check": lambda: verdict.details(fit),
        },
    )

verdict.deliver(place, fit)
