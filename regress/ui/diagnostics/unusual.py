"""The table of outliers, high-leverage and influential rows. Its ticks are the page's selection."""

import numpy as np
import pandas as pd
import streamlit as st

from regress.diagnosis.unusual import Unusual, unusual_rows
from regress.figures.rows import MOST_POINTS
from regress.inference.describing import glossary
from regress.inference.fit import Fit
from regress.ui.cache import derived
from regress.ui.linked import selection
from regress.ui.widgets import number_table
from regress.wording import count, number

KEY = "unusual"
HEADINGS = {"row": "Row", "kind": "Unusual as", "bonferroni_p": "Bonferroni p", "observed": "Observed"}
EXPLANATIONS = {
    "Unusual as": "An outlier has an unusual response, a high-leverage row has unusual covariates, "
    "and an influential row moves the coefficients.",
    "Bonferroni p": "At most the chance that a sound model gives any row a studentized residual this large.",
}
KEYBOARD = "Tick rows to select them. By keyboard, move with the arrow keys and press Shift+Space."
ROW_BY_ROW = (
    "The findings can count more outliers, since they also see those that hide each other; or fewer, where "
    "a curve or an uneven spread explains them."
)
LISTED = " The most extreme rows of each kind are listed, and every influential one."


def show(fit: Fit) -> None:
    above, everything = st.container(), False
    with st.container(horizontal=True, vertical_alignment="center"):
        if fit.design.n <= MOST_POINTS:
            everything = st.toggle("List every row", key="every-row", persist_state="session")
        st.caption(KEYBOARD + ("" if everything else LISTED))
    found = derived(unusual_rows, fit, everything)
    with above:
        st.markdown(_summary(fit, found), help=ROW_BY_ROW)
        if len(found.table):
            # Row numbers sort as numbers.
            _table(found.table if fit.spec.label else found.table.assign(row=found.table.index))


def _table(table: pd.DataFrame) -> None:
    ticked = np.flatnonzero(table.index.isin(selection.view().rows)).tolist()
    if ticked != sorted(_ticks()):  # echoing the user's own ticks would undo any that came since
        st.session_state[KEY] = {"selection": {"rows": ticked}}
    shown = table.rename(columns=HEADINGS | glossary.headings(table.columns))
    explanations = EXPLANATIONS | glossary.explanations(table.columns)
    number_table(
        shown,
        key=KEY,
        explanations=explanations,
        p_values=["Bonferroni p"],
        hide_index=True,
        height="content" if len(table) <= 10 else 390,
        on_select=lambda: _take_ticks(table.index),
        selection_mode="multi-row",
    )


def _ticks() -> list[int]:
    return st.session_state[KEY]["selection"]["rows"] if KEY in st.session_state else []


def _take_ticks(listed: pd.Index) -> None:
    """Selected rows that the table does not list stay selected."""
    ticked = listed[[line for line in _ticks() if line < len(listed)]]  # a late tick may be of a longer list
    selection.select(np.union1d(np.setdiff1d(selection.view().rows, listed), ticked))


def _summary(fit: Fit, found: Unusual) -> str:
    def counted(kind: str, noun: str, rule: str) -> str:
        return f"**{count(found.counts[kind], noun)}** ({rule})"

    limits = found.cutoffs
    outliers = counted("outlier", "outlier", f"studentized residual beyond ±{limits.student_residual:.2g}")
    leverage = counted("high leverage", "high-leverage row", f"above {number(limits.leverage, 2)}")
    influential = counted(
        "influential", "influential row", f"Cook's distance above {limits.cooks_distance:.2g}"
    )
    if fit.estimates.exact:
        return f"The fit is exact, so no row is an outlier or influential. {leverage}"
    return "Row by row: " + " · ".join([outliers, leverage, influential])
