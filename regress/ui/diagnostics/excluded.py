"""The excluded rows: each coefficient before and after, and the way back."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.diagnosis.exclusion import Exclusion, exclusion
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.cache import fit_of
from regress.ui.diagnostics.raw_rows import MOST_ROWS, raw_rows
from regress.ui.text import message
from regress.ui.widgets import number_table

HEADINGS = {
    "before": "With them",
    "after": "Without",
    "shift": "Change in SEs",
    "p_before": "p with",
    "p_after": "p without",
}
SHIFT = "The change in the estimate, divided by its standard error with the rows in."


def show(analysis: Analysis, fit: Fit) -> None:
    excluded = analysis.spec.excluded
    if not excluded:
        return
    with st.container(key="excluded-rows", border=True):
        title = st.container(horizontal=True, vertical_alignment="center")
        values, effect = st.columns(2)
        frame = fit.design.frame
        positions = frame.index.get_indexer(pd.Index(excluded))
        positions = positions[positions >= 0]
        title.markdown(f"**{wording.count(len(positions), 'row')} excluded**", width="stretch")
        if filtered := len(excluded) - len(positions):
            st.caption(f"Also excluded, but left out by a filter anyway: {wording.count(filtered, 'row')}.")
        with values:
            # A new key for each set of rows, or a tick would pass to whichever row took its place.
            ticked = raw_rows(fit, positions, f"excluded-{hash(excluded):x}", tickable=True)
        back = frame.index[positions[:MOST_ROWS][ticked]].tolist()
        title.button("Restore all", key="restore-all", on_click=_restore, args=[excluded])
        title.button(
            "Restore the ticked rows", key="restore-ticked", on_click=_restore, args=[back], disabled=not back
        )
        with effect:
            show_effect(analysis, replace(analysis.spec, excluded=()), analysis.spec, "before-after")


def show_effect(analysis: Analysis, with_rows: Spec, without: Spec, key: str) -> None:
    """Either model may be refused: some rows are excluded because the model cannot take them."""
    fits = []
    for spec, case in ((with_rows, "With"), (without, "Without")):
        try:
            fits.append(fit_of(analysis.table, spec))
        except RegressError as error:
            st.info(message(f"{case} these rows the model cannot be fitted. {error}"))
            return
    _table(exclusion(*fits), key)


def largest_move(analysis: Analysis, fit: Fit) -> str:
    try:
        return exclusion(fit_of(analysis.table, replace(analysis.spec, excluded=())), fit).largest_move
    except RegressError:
        return ""


def _table(effect: Exclusion, key: str) -> None:
    number_table(
        effect.table.rename(columns=HEADINGS).rename_axis("Coefficient"),
        key=key,
        explanations={HEADINGS["shift"]: SHIFT},
        p_values=[HEADINGS["p_before"], HEADINGS["p_after"]],
        column_config={HEADINGS["shift"]: st.column_config.NumberColumn(help=SHIFT, format="%+.2f")},
        height="content" if len(effect.table) <= 8 else 315,
    )
    for note in effect.notes:
        st.caption(message(note))


def _restore(rows: list[int]) -> None:
    if analysis := session.current():
        back = set(rows)
        session.edit(excluded=tuple(row for row in analysis.spec.excluded if row not in back))
