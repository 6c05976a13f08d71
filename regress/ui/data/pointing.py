"""The file's own lines, where a click says which holds the names, or where the data start or end."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from regress.errors import RegressError
from regress.tables import ReadOptions
from regress.tables.formats.encoding import encoding_previews
from regress.tables.formats.sources import format_of, unpack
from regress.tables.source_view import raw_grid

_TARGETS = {"header_row": "Names", "first_row": "First row of data", "last_row": "Last row of data"}


@dataclass(frozen=True)
class View:
    key: int  # of the file and its options
    grid: pd.DataFrame | None  # None if the file cannot even be cut into lines
    encodings: dict[str, str]  # how the menu words each; empty for a workbook


def view_of(raw: bytes, options: ReadOptions) -> View:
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


def show(view: View, options: ReadOptions, prefix: str, change: Callable[[str, Any], None]) -> None:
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
    st.container(key="table-raw-grid").dataframe(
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
