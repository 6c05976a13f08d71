"""The rows: the filters that choose them, and a look at those that remain."""

from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.errors import RegressError
from regress.tables import Filter, Preparation, Table, column_kind
from regress.tables.editing.conversion import typed_number, value_text
from regress.ui import session
from regress.ui.cache import derived
from regress.ui.cells import cell_table
from regress.ui.data import changes
from regress.ui.text import message

_MOST_LEVELS = 200
_PREVIEW_CELLS, _PREVIEW_COLUMNS = 50_000, 200
_CONDITIONS = {
    ">=": "is at least",
    ">": "is above",
    "<=": "is at most",
    "<": "is below",
    "in": "is",
    "not in": "is not",
}


def show(analysis: Analysis) -> None:
    preparation = analysis.spec.preparation
    _new_filter(analysis.table, preparation)
    frame = changes.prepared(analysis.table, preparation)
    shown = frame.iloc[
        : _PREVIEW_CELLS // min(max(len(frame.columns), 1), _PREVIEW_COLUMNS), :_PREVIEW_COLUMNS
    ]
    cell_table(shown, key="preview")
    if shown.shape != frame.shape:
        st.caption(
            f"The first {wording.count(len(shown), 'row')} and {len(shown.columns):,} columns, "
            f"of {len(frame):,} and {len(frame.columns):,}."
        )


def in_force(analysis: Analysis) -> None:
    """Each filter with its way out. They bear on every tab, so they stand above all of them."""
    filters = analysis.spec.preparation.filters
    with st.container(horizontal=True, vertical_alignment="center", key="filters") if filters else st.empty():
        for number, rule in enumerate(filters):
            st.button(
                message(rule.describe()),
                key=f"remove-filter-{number}",
                icon=":material/close:",
                help="Remove this filter",
                on_click=changes.set_preparation,
                kwargs={"filters": filters[:number] + filters[number + 1 :]},
            )
        if filters:
            kept = len(changes.prepared(analysis.table, analysis.spec.preparation))
            total = len(changes.prepared(analysis.table, replace(analysis.spec.preparation, filters=())))
            st.caption(f"{kept:,} of {wording.count(total, 'row')} pass.", width="content")


def commonest_values(column: pd.Series) -> list[str]:
    counts = column.value_counts(sort=False)
    return [value_text(level) for level in counts.nlargest(_MOST_LEVELS).sort_index().index]


def _levels(table: Table, unfiltered: Preparation, name: str) -> list[str]:
    return commonest_values(changes.prepared(table, unfiltered)[name])


def _new_filter(table: Table, preparation: Preparation) -> None:
    unfiltered = replace(preparation, filters=())
    frame = changes.prepared(table, unfiltered)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Keep only the rows where",
            list(frame.columns),
            index=None,
            key="filter-column",
            placeholder="Choose a column",
            width=240,
        )
        if name is None:
            return
        kind = column_kind(frame[name])
        conditions: list[Any] = ["in", "not in"] if kind == "category" else list(_CONDITIONS)
        comparison = st.selectbox(
            "Condition",
            conditions,
            format_func=_CONDITIONS.__getitem__,
            key=f"filter-condition-{kind}",
            width=150,
        )
        with st.container(key="filter-value", width=280):
            values = _values(
                table,
                unfiltered,
                frame[name],
                f"value-{table.digest[:8]}-{frame.columns.get_loc(name)}-{kind}",
            )

        def add() -> None:
            # Read again: a value typed and left by clicking this button arrives with the click.
            if not (entered := st.session_state[values]):
                return
            try:
                rule = Filter(name, comparison, _filter_values(entered))
            except RegressError as error:
                session.refuse(error)
            else:
                changes.set_preparation(filters=tuple(dict.fromkeys((*preparation.filters, rule))))

        st.button("Add the filter", on_click=add)


def _filter_values(entered: list[str] | date | str) -> tuple[float | str, ...]:
    if isinstance(entered, list):
        return tuple(entered)
    return (entered.isoformat() if isinstance(entered, date) else typed_number(entered),)


def _values(table: Table, unfiltered: Preparation, column: pd.Series, key: str) -> str:
    """Draws the box for the filter's value, and gives its key."""
    if column_kind(column) == "category":
        st.multiselect(
            "Value", derived(_levels, table, unfiltered, str(column.name)), key=key, accept_new_options=True
        )
    elif column_kind(column) == "date":
        st.date_input("Value", None, date(1, 1, 1), date(9999, 12, 31), key=key, format="YYYY-MM-DD")
    else:
        span = f"{wording.number(column.min())} to {wording.number(column.max())}"
        st.text_input("Value", key=key, placeholder=span)  # a number box would drop the comma of 3,5
    return key
