"""The selected rows' raw values, and what excluding them would do."""

from dataclasses import replace
from typing import Literal

import streamlit as st

from regress.analysis import Analysis
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.diagnostics.excluded import show_effect
from regress.ui.diagnostics.raw_rows import raw_rows
from regress.ui.linked import selection

MOST_PREVIEW_CELLS = 500_000  # a refit on every click must stay unnoticed
EXCLUDING = "Refit without these rows, to see how much rests on them. Your data is not changed."


def show(analysis: Analysis, fit: Fit) -> None:
    design, chosen = fit.design, selection.positions(fit)
    if not len(chosen):
        return
    previewed = design.n * len(design.names) <= MOST_PREVIEW_CELLS
    with st.container(key="selected-rows", border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            title = "The selected rows" + (", and the coefficients without them" if previewed else "")
            st.markdown(f"**{title}**", width="stretch")
            exclude_button(fit, "exclude-rows-below", "secondary")
        values, *effect = st.columns(2 if previewed else 1)
        with values:
            raw_rows(fit, chosen if design.positions is None else design.positions[chosen], "selected")
        if previewed:
            excluded = tuple(sorted({*analysis.spec.excluded, *design.index[chosen].tolist()}))
            with effect[0]:
                show_effect(analysis, analysis.spec, replace(analysis.spec, excluded=excluded), "if-excluded")


def exclude_button(fit: Fit, key: str, kind: Literal["primary", "secondary"]) -> None:
    st.button("Exclude", key=key, type=kind, help=EXCLUDING, on_click=_exclude, args=[fit])


def _exclude(fit: Fit) -> None:
    session.exclude(selection.rows(fit))
    if session.visit().refusal is None:
        selection.clear()
