"""One visitor's selected rows, and the column that colours them. Rows go by the frame's index."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from regress.core.blocks import Positions
from regress.inference.fit import Fit
from regress.ui import session


@dataclass
class View:
    digest: str  # of the table; another table gets a new View
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    origin: str = ""  # who last changed it, so that the browser can ignore a late answer to its own pick
    colour: str = ""
    focus: dict[str, str] | None = None


def view() -> View:
    analysis = session.current()
    digest = analysis.table.digest if analysis else ""
    if "linked" not in st.session_state or st.session_state["linked"].digest != digest:
        st.session_state["linked"] = View(digest, origin=_server_stamp())
    return st.session_state["linked"]


def select(rows: Iterable[Any], origin: str | None = None) -> None:
    """Make these the selected rows. Call it from a widget's callback, before any plot is drawn."""
    state = view()
    state.rows = np.asarray(rows if isinstance(rows, np.ndarray | pd.Index) else list(rows), dtype=np.int64)
    state.origin = origin or _server_stamp()


def clear() -> None:
    select(())


def positions(fit: Fit) -> Positions:
    """The positions of the selected rows among those in use, ascending."""
    chosen = view().rows
    if not len(chosen):
        return np.empty(0, dtype=np.intp)
    return np.flatnonzero(fit.design.index.isin(chosen))


def rows(fit: Fit) -> pd.Index:
    """The selected rows that this fit uses."""
    return fit.design.index[positions(fit)]


def colour_by(column: str) -> None:
    view().colour = column


def bring_into_view(target: str) -> None:
    """Scroll to the plot of this name, or else to the container with this key."""
    view().focus = {"target": target, "stamp": _server_stamp()}


def _server_stamp() -> str:
    return f"server-{secrets.token_hex(6)}"
