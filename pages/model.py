"""Model: choose one, and read what it says."""

from functools import partial

import streamlit as st

from regress.design.steps import prepare
from regress.ui import question, shell
from regress.ui.model import (
    absorbing,
    as_python,
    coefficients,
    details,
    effects,
    headline,
    hypotheses,
    options,
    pickers,
    resampling,
    trust,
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
    with st.container():  # always there, so that the pickers keep their place
        if fit:
            question.control(fit)
    frame = fit.design.frame if fit else prepare(table.frame, spec.preparation)
    if formula := pickers.show(frame, spec, fit):
        options.show(frame, spec, formula, fit)

if fit is None:
    shell.end_page()

with results:
    headline.statistics(fit)
    with st.container(key="onwards", horizontal=True, vertical_alignment="center"):
        place = verdict.reserve(fit)
        as_python.button(analysis)
        st.page_link(
            "pages/diagnostics.py",
            label="Can you trust it? See the diagnostics",
            icon=":material/arrow_forward:",
            icon_position="right",
        )
    trust_place = st.container(key="trust")
    with st.container():  # always there, so that the tabs keep their place
        headline.notes(table, fit)
        absorbing.offer(fit)
    tabs(
        "model-tab",
        {
            "Coefficients": partial(coefficients.show, fit),
            "Effects": {"Plots": partial(effects.show, fit), "Levels": partial(hypotheses.levels, fit)},
            "Tests": {
                "Hypotheses": partial(hypotheses.functions, fit),
                "ANOVA": partial(details.sums_of_squares, fit),
                "Bootstrap": partial(resampling.show, fit),
            },
            "Fit": {
                "Statistics": partial(details.statistics, fit),
                "Correlations": partial(details.correlations, fit),
            },
            "Rows": partial(details.rows, table, fit),
            "Cross-check": partial(verdict.details, fit),
        },
    )

with trust_place:
    trust.show(fit)
verdict.deliver(place, fit)
