"""Some rows of the data, as they stand in the table."""

import streamlit as st

from regress.core.blocks import Positions
from regress.inference.fit import Fit
from regress.ui.cells import cell_table

MOST_ROWS, MOST_COLUMNS = 1_000, 200


def raw_rows(fit: Fit, positions: Positions, key: str, tickable: bool = False) -> list[int]:
    """`positions` are in the frame, and the label column comes first. Gives the ticked lines of the table."""
    shown = fit.design.frame.iloc[positions[:MOST_ROWS]]
    shown = shown[sorted(shown.columns, key=lambda name: name != fit.spec.label)[:MOST_COLUMNS]]
    ticking = {"on_select": "rerun", "selection_mode": "multi-row"} if tickable else {}
    event = cell_table(
        shown, key=key, hide_index=False, height="content" if len(shown) <= 8 else 315, **ticking
    )
    if len(positions) > MOST_ROWS:
        st.caption(f"The first {MOST_ROWS:,} of {len(positions):,} rows.")
    return list(event.selection.rows) if tickable else []
