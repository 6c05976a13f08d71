"""The first and last rows, an overview of the columns, and one column's type and missing codes."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from regress.analysis import Analysis
from regress.design.steps import actions
from regress.tables import Preparation, Table, column_kind, identifier_columns, likely_missing_codes
from regress.tables.editing.conversion import value_text
from regress.tables.summary import summarize
from regress.ui import table_layout
from regress.ui.cache import derived
from regress.ui.cells import cell_table
from regress.ui.data import changes
from regress.ui.data.filters import commonest_values
from regress.ui.text import message
from regress.ui.widgets import bound, working
from regress.wording import quoted

ROLES = {"number": "Number", "category": "Category", "date": "Date", "label": "Row label", "ignore": "Ignore"}
_CHOSEN = "data-chosen-column"
_FIRST_ROWS, _LAST_ROWS, _FIRST_COLUMNS = 4, 3, 200
_ROOM = 1_190  # pixels, in a window of 1,280


def show(analysis: Analysis) -> None:
    table, spec = analysis.table, analysis.spec
    frame = changes.prepared(table, spec.preparation)
    # The last rows too, because totals hide there.
    ends = sorted({*range(len(frame))[:_FIRST_ROWS], *range(len(frame))[-_LAST_ROWS:]})
    cell_table(frame.iloc[ends, :_FIRST_COLUMNS], key="first-rows", row_height=28)
    # Ignored columns stay in the overview, so that they can be brought back.
    types = tuple(entry for entry in spec.preparation.types if entry[1] != "ignore")
    every = replace(spec.preparation, types=types, titles=())
    roles = {str(name): str(column_kind(cells)) for name, cells in changes.prepared(table, every).items()}
    names = list(roles)
    roles |= {name: kind for name, kind in spec.preparation.types if kind == "ignore"}
    roles |= {spec.label: "label"} if spec.label else {}
    chosen = st.session_state.get(_CHOSEN)
    _editor(analysis, names, roles, chosen if chosen in names else names[0])

    with working("Summarizing the columns"):
        overview = derived(_overview, table, every).copy()
    overview.insert(1, "Type", [ROLES[roles[name]] for name in names])
    overview.loc[overview["Type"].isin(["Row label", "Ignore"]), "Note"] = ""

    key = f"overview-{table.digest[:8]}"
    widths = _widths(overview)

    def pick() -> None:
        for row, _ in st.session_state[key].selection.cells:
            st.session_state[_CHOSEN] = names[row]

    st.container(key="table-overview").dataframe(
        overview if overview["Note"].any() else overview.drop(columns="Note"),
        key=key,
        hide_index=True,
        row_height=28,
        height="content" if len(names) <= 25 else 600,
        on_select=pick,
        selection_mode="single-cell",
        placeholder="",
        column_config={
            **{name: st.column_config.Column(width=width) for name, width in widths.items()},
            "Missing": st.column_config.NumberColumn(
                width=widths["Missing"],
                format="localized",
                alignment="left",
                help="Rows with no value in this column.",
            ),
            "Distribution": st.column_config.BarChartColumn(
                y_min=0,
                width=widths["Distribution"],
                color="#1F86C9",
                help="A histogram; for a category, its commonest levels.",
            ),
        },
    )


def _widths(overview: pd.DataFrame) -> dict[str, int]:
    """On a laptop's screen a note shows whole, and the summary gives way."""
    widths = {"Type": 85, "Missing": 80, "Distribution": 120}
    widths |= {name: table_layout.width([name, *overview[name].head(200)]) for name in ("Column", "Note")}
    widths["Column"] = min(widths["Column"], table_layout.WIDEST_COLUMN)
    return widths | {"Summary": max(_ROOM - sum(widths.values()), 200)}


def _overview(table: Table, preparation: Preparation) -> pd.DataFrame:
    frame = changes.prepared(table, preparation)
    notes = dict.fromkeys(identifier_columns(frame), "Looks like an identifier")
    notes |= dict.fromkeys(table.frame.attrs.get("unsettled", ()), "Cannot be used yet: see the note above")
    rows = [
        (name, summary.missing, summary.bars or None, summary.text, notes.get(str(name), summary.advice))
        for name, column in frame.items()
        for summary in [summarize(column)]
    ]
    return pd.DataFrame(rows, columns=["Column", "Missing", "Distribution", "Summary", "Note"])


def _editor(analysis: Analysis, names: list[str], roles: dict[str, str], name: str) -> None:
    def set_role(role: Any) -> None:
        changes.set_label(name) if role == "label" else changes.set_type(name, role)

    def choose(column: str) -> None:
        st.session_state[_CHOSEN] = column

    marked = [value_text(code) for column, code in analysis.spec.preparation.missing_codes if column == name]
    made = any(name in action.writes for action in actions(analysis.spec.preparation) if action.step.name)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(st.selectbox, "Column", key="data-column", value=name, change=choose, options=names, width=300)
        bound(
            st.text_input,
            "Shown as",
            key="data-title",
            value=dict(analysis.spec.preparation.titles).get(name, ""),
            change=lambda title: changes.set_title(name, title),
            placeholder="Such as Weight (kg)",
            help="A label with its unit, for plots and tables. Formulas keep the column's name.",
            width=180,
        )
        if made:
            st.caption("A step under Prepare makes this column, and decides its type and missing values.")
            return
        bound(
            st.segmented_control,
            "Treat as",
            key="data-type",
            value=roles[name],
            change=set_role,
            options=list(ROLES),
            format_func=ROLES.__getitem__,
            required=True,
            help="A number gets one slope, a category a coefficient per level, a date a slope per day. "
            "The row label names the points in plots and tables.",
        )
        bound(
            st.multiselect,
            "Values that mean missing",
            key="data-missing-codes",
            value=marked,
            change=lambda codes: changes.set_missing_codes(name, codes),
            options=list(dict.fromkeys([*marked, *derived(_levels, analysis.table, name)])),
            accept_new_options=True,
            placeholder="Such as -999",
            select_all=False,
            width=200,
        )


def _levels(table: Table, name: str) -> list[str]:
    """No numbers are suggested: Enter takes the nearest suggestion, so typing -99 would mark -999."""
    column = table.frame[name]
    return commonest_values(column) if column_kind(column) == "category" else []


def suspect_codes(analysis: Analysis) -> None:
    """Offers to mark values such as -999, which would otherwise be fitted as measurements."""
    marked = analysis.spec.preparation.missing_codes
    settled = {column for column, _ in (*marked, *analysis.spec.preparation.types)}
    suspects = tuple(entry for entry in derived(_suspects, analysis.table) if entry[0] not in settled)
    with st.container(horizontal=True, vertical_alignment="center", border=True) if suspects else st.empty():
        if suspects:
            shown = ", ".join(
                f"{quoted(value_text(code))} in {quoted(column)}" for column, code in suspects[:5]
            )
            more = f" and {len(suspects) - 5} more" if len(suspects) > 5 else ""
            sentence = f"Far from the other values, and perhaps a code for missing: {shown}{more}."
            st.markdown(f":orange-badge[Check] {message(sentence)}", width="stretch")
            st.button(
                "Mark as missing",
                on_click=changes.set_preparation,
                kwargs={"missing_codes": marked + suspects},
            )


def _suspects(table: Table) -> list[tuple[str, float]]:
    return likely_missing_codes(table.frame)
