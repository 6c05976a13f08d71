"""The selected rows' raw values, and what excluding them would do."""

from dataclasses import replace

import streamlit as st

from regress.analysis import Analysis
from regress.inference.fit import Fit
from regress.ui.diagnostics.excluded import show_effect
from regress.ui.diagnostics.raw_rows import raw_rows
from regress.ui.linked import selection

MOST_PREVIEW_CELLS = 500_000  # a refit on every click must stay unnoticed


def show(analysis: Analysis, fit: Fit) -> None:
    design, chosen = fit.design, selection.positions(fit)
    if not len(chosen):
        return
    previewed = design.n * len(design.names) <= MOST_PREVIEW_CELLS
    with st.container(key="selected-rows", border=True):
        values, *effect = st.columns(2 if previewed else 1)
        with values:
            st.markdown("**The selected rows**")
            raw_rows(fit, chosen if design.positions is None else design.positions[chosen], "selected")
        if previewed:
            excluded = tuple(sorted({*analysis.spec.excluded, *design.index[chosen].tolist()}))
            with effect[0]:
                st.markdown("**If you excluded them**")
                show_effect(analysis, analysis.spec, replace(analysis.spec, excluded=excluded), "if-excluded")
