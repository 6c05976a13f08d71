"""The reader's notes, each with the control that changes it; and the file's own lines, to point at."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from regress.errors import RegressError
from regress.tables import Decision, ReadOptions, Table
from regress.tables.formats.dialect import SEPARATORS
from regress.tables.formats.encoding import encoding_previews
from regress.tables.formats.sources import format_of, unpack
from regress.tables.reader import GRID_FORMATS
from regress.tables.source_view import raw_grid
from regress.ui import session
from regress.ui.data.changes import read_again
from regress.ui.text import bullets, message
from regress.ui.widgets import bound

_NO_SOURCE = "This table was saved without its file. Upload the file again to read it another way."
_TARGETS = {"header_row": "Names", "first_row": "First row of data", "last_row": "Last row of data"}
_PARTS = ("member", "sheet")  # the options that choose one table among several
_MOST_ON_TOP, _MOST_CONTROLS = 4, 40


def settle(column: str) -> None:
    """Draws the control that settles an unsettled column."""
    if (analysis := session.current()) is None:
        return
    table = analysis.table
    if table.source is None:
        st.caption(_NO_SOURCE)
    for decision in table.decisions if table.source else ():
        if decision.column == column and decision.chosen is None:
            with st.container(horizontal=True):
                for choice, words in decision.choices:
                    st.button(
                        words,
                        key=f"settle-{choice}",
                        on_click=read_again,
                        args=[decision.option, choice, column],
                    )


def notes(table: Table) -> None:
    """Doubts and the choice of sheet stand open; the other notes, and the overrides, are a click away."""
    decisions = list(table.decisions) or [Decision(note) for note in table.notes]
    chosen_for = {(column, option) for column, option, _ in table.options.columns}
    pressing = [
        d for d in decisions if d.doubtful or d.option in _PARTS or (d.column, d.option) in chosen_for
    ]
    on_top = pressing[:_MOST_ON_TOP]
    rest = sorted((d for d in decisions if d not in on_top), key=lambda d: not d.doubtful)
    with st.container(key="reading-notes", gap="xsmall"):
        with st.container(key="pressing-notes", border=True, gap="xsmall") if on_top else st.empty():
            for decision in on_top:
                _note(table, decision, decisions.index(decision))
        # A few short notes are quicker read than opened.
        brief = (
            [d.note for d in rest]
            if sum(len(d.note) + 20 for d in rest) <= 420 and pressing == on_top
            else []
        )
        if brief:
            st.caption(message(" ".join(brief)))
        doubts = sum(d.doubtful for d in rest)
        label = (
            "Change how the file is read"
            if brief or not rest
            else f"How the file was read: {len(rest)} notes"
        )
        box = st.expander(
            label + (f", {doubts} to check" if doubts else ""), key="reading", on_change="rerun"
        )
        if box.open:
            with box:
                for decision in rest[:_MOST_CONTROLS]:
                    if decision.choices or not brief:
                        _note(table, decision, decisions.index(decision))
                if rest[_MOST_CONTROLS:]:
                    st.markdown(bullets([decision.note for decision in rest[_MOST_CONTROLS:]]))
                _overrides(table)


def _note(table: Table, decision: Decision, number: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            (":orange-badge[Check] " if decision.doubtful else "") + message(decision.note), width="stretch"
        )
        if table.source is None or decision.option is None or not decision.choices:
            return
        option, words = decision.option, dict(decision.choices)
        # Sheet names are the user's text, which only a select box shows as it is.
        widget = (
            partial(st.selectbox, width=220)
            if option in _PARTS
            else partial(st.segmented_control, required=True)
        )
        bound(
            widget,
            "Read as",
            key=option if option in _PARTS else f"choice-{option}-{number}",
            value=decision.chosen,
            change=lambda choice: read_again(option, choice, decision.column),
            options=list(words),
            format_func=words.__getitem__,
            label_visibility="collapsed",
        )
        if decision.doubtful and decision.chosen is not None:
            st.button(
                "That is right",
                key=f"confirm-{number}",
                type="tertiary",
                icon=":material/check:",
                on_click=read_again,
                args=[option, decision.chosen, decision.column],
            )


def _overrides(table: Table) -> None:
    if table.source is None:
        st.caption(_NO_SOURCE)
    elif table.format in GRID_FORMATS:
        layout_controls(table.source, table.options, "read", read_again)
    elif not table.notes:
        st.caption("This file states its own names and types, so there was nothing to decide.")


def has_lines(raw: bytes) -> bool:
    """Whether the file is text or a workbook, whose layout the user can point out."""
    try:
        return format_of(unpack(raw).content) in GRID_FORMATS
    except RegressError:
        return False


def layout_controls(
    raw: bytes, options: ReadOptions, prefix: str, change: Callable[[str, Any], None]
) -> None:
    """The overrides that apply to a whole file, and the file's own lines to point at."""
    view = _view_of(raw, options)
    _controls(options, prefix, change, view.encodings)
    _pointer(view, options, prefix, change)


def _controls(
    options: ReadOptions,
    prefix: str,
    change: Callable[[str, Any], None],
    encodings: dict[str, str],
) -> None:
    """An empty control leaves the decision to the reader. `encodings` is empty for a workbook."""

    def control(widget: Callable[..., Any], label: str, option: str, **settings: Any) -> None:
        value = getattr(options, option)
        settings = {"placeholder": "Automatic", "width": 190} | settings
        bound(
            widget, label, key=f"{prefix}-{option}", value=value, change=partial(change, option), **settings
        )

    def select(label: str, option: str, words: dict[str, str], **settings: Any) -> None:
        own = [value] if (value := getattr(options, option)) and value not in words else []
        shown = {
            "options": [*words, *own],
            "format_func": lambda choice: words.get(choice, choice),
            "index": None,
        }
        control(st.selectbox, label, option, **shown, **settings)

    with st.container(horizontal=True):
        explanation = "The line or row that holds the names, counted from 1; 0 if there are none."
        control(
            partial(st.number_input, value=None),
            "Header row",
            "header_row",
            min_value=0,
            max_value=100_000,
            step=1,
            help=explanation,
        )
        select(
            "Under the header",
            "under_header",
            {"data": "Data", "units": "Units", "names": "More of the names"},
        )
        select("Decimal mark", "decimal", {".": "Point", ",": "Comma"})
        if encodings:
            select(
                "Separator",
                "separator",
                {mark: name.capitalize() for mark, name in SEPARATORS.items()},
                accept_new_options=True,
            )
            select("Encoding", "encoding", encodings, accept_new_options=True, width=280)


@dataclass(frozen=True)
class View:
    key: int  # of the file and its options
    grid: pd.DataFrame | None  # None if the file cannot even be cut into lines
    encodings: dict[str, str]  # how the menu words each; empty for a workbook


def _view_of(raw: bytes, options: ReadOptions) -> View:
    """Making it reads the whole file again, so the session keeps the latest."""
    key = hash((raw, options))
    if (view := st.session_state.get("data-raw-view")) is not None and view.key == key:
        return view
    grid, previews = None, {}
    try:
        if format_of(content := unpack(raw, options.member).content) == "text":
            previews = encoding_previews(content)
        grid = raw_grid(raw, options)
    except RegressError:
        pass  # the refusal is already on the page
    view = View(key, grid, {name: f"{name}: {words}" if words else name for name, words in previews.items()})
    st.session_state["data-raw-view"] = view
    return view


def _pointer(view: View, options: ReadOptions, prefix: str, change: Callable[[str, Any], None]) -> None:
    """A click on a line says that it holds the names, or that the data start or end there."""
    if (grid := view.grid) is None:
        return
    key, target = f"{prefix}-grid-{view.key:x}", f"{prefix}-target"  # a new key clears the last click

    def point() -> None:
        for position, _ in st.session_state[key].selection.cells:
            change(st.session_state[target], int(grid.index[position]))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Click a line of the file to make it the",
            list(_TARGETS),
            default="header_row",
            format_func=_TARGETS.__getitem__,
            required=True,
            key=target,
        )
        for option, words in (("first_row", "start"), ("last_row", "end")):
            if getattr(options, option):
                label = f"Find the {words} automatically"
                st.button(
                    label,
                    key=f"{prefix}-clear-{option}",
                    type="tertiary",
                    on_click=change,
                    args=[option, None],
                )
    st.container(key=f"table-{prefix}-grid").dataframe(
        grid.style.apply(_looks, axis=None),
        key=key,
        on_select=point,
        selection_mode="single-cell",
        row_height=28,
        height="content" if len(grid) <= 12 else 380,
        column_config={
            "_index": st.column_config.Column("Line"),
            "Read as": st.column_config.Column(pinned=True),
        },
    )


def _looks(grid: pd.DataFrame) -> pd.DataFrame:
    """Translucent tints, which suit the light and the dark theme."""
    tints = {"Names": "rgba(31, 134, 201, 0.25)", "Left out": "rgba(230, 159, 0, 0.22)"}
    looks = [f"background-color: {tints[role]}" if role in tints else "" for role in grid["Read as"]]
    return pd.DataFrame(dict.fromkeys(grid.columns, looks), grid.index)
