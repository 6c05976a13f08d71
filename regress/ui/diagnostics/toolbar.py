"""The line above the plots: what is selected, what to do with it, and the colouring."""

import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.core.blocks import Positions
from regress.inference.fit import Fit
from regress.ui.diagnostics.excluded import largest_move
from regress.ui.diagnostics.selected import exclude_button
from regress.ui.linked import selection
from regress.ui.text import message
from regress.ui.widgets import bound

MOST_NAMED = 3
INVITATION = "Click a point or drag over several to select rows. Shift adds more."


def show(analysis: Analysis, fit: Fit) -> None:
    chosen = selection.positions(fit)
    with st.container(key="plot-toolbar", horizontal=True, vertical_alignment="center"):
        with st.container(key="selection-line", horizontal=True, vertical_alignment="center"):
            if len(chosen):
                _selected(fit, chosen)
            elif analysis.spec.excluded and (move := largest_move(analysis, fit)):
                rows = "row" if len(analysis.spec.excluded) == 1 else "rows"
                st.markdown(message(f"Without the excluded {rows}, {move}."))
            else:
                st.caption(INVITATION)
        columns, colour = list(fit.design.frame.columns), selection.view().colour
        bound(
            st.selectbox,
            "Colour by",
            key="colour-by",
            value=colour if colour in columns else "",
            change=selection.colour_by,
            options=["", *columns],
            format_func=lambda name: f"Colour by {name}" if name else "Colour by (none)",
            label_visibility="collapsed",
            width=200,
        )


def _selected(fit: Fit, chosen: Positions) -> None:
    names = ""
    if len(chosen) <= MOST_NAMED:
        shown = fit.design.row_names(chosen)
        names = ": " + (wording.names(shown) if fit.spec.label else wording.listed(shown))
    st.markdown(f"**{wording.count(len(chosen), 'row')} selected**{message(names)}", width="content")
    exclude_button(fit, "exclude-rows", "primary")
    st.button("Deselect", key="clear-selection", type="tertiary", on_click=selection.clear)
