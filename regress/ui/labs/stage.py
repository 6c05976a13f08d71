"""A scene's figures in the browser, and the handles that are dragged on the first of them."""

from dataclasses import asdict
from typing import Any

import streamlit as st

from regress.figures.description import describe
from regress.figures.labs.marks import INK, YOURS
from regress.figures.labs.picture import ENLARGED, Picture, legend
from regress.figures.sending import as_json
from regress.figures.theme import BLUE, CONFIG
from regress.labs.controls import Dragged
from regress.labs.lab import Handles
from regress.ui.components import component
from regress.ui.labs import address

_stage = component("lab_stage", "labs/handles.js", "labs/stage.js", html='<div class="lab-stage"></div>')


def show(
    key: str, picture: Picture, handles: Handles | None, dragged: Dragged | None, enlarged: bool
) -> None:
    scale = ENLARGED if enlarged else 1
    figures = picture.plain(scale)
    data: dict[str, Any] = {
        "figures": [as_json(figure).decode() for figure in figures],
        "descriptions": [describe(figure) for figure in picture.figures],
        "low": picture.low,
        "rows": list(picture.rows),
        "framed": list(picture.framed),
        "legend": legend(figures),
        "config": CONFIG,
        "colours": {"ink": INK, "yours": YOURS, "data": BLUE},
        "scale": scale,
        "turn": (_last_move(key) or {}).get("turn", 0),
    }
    if handles and dragged:
        data["handles"] = asdict(handles) | {
            "label": dragged.label,
            "fewest": dragged.fewest,
            "most": dragged.most,
        }
    _stage(key=key, data=data, default={"moved": None}, on_moved_change=lambda: _moved(key, handles, dragged))


def _last_move(key: str) -> dict[str, Any] | None:
    return st.session_state.get(key, {}).get("moved")


def _moved(key: str, handles: Handles | None, dragged: Dragged | None) -> None:
    """The browser sends its next step only once `turn` has come back, so that steps never queue up."""
    moved = _last_move(key)
    if moved and handles and dragged:
        values = {dragged.key: moved["places"]}
        if handles.kind == "points":
            values |= {"row": moved["focus"] + 1, "origins": moved["origins"]}
        (address.change if moved["released"] else address.hold)(**values)
