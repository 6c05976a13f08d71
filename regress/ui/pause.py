"""On a shared server, a tab that is left open on a large table gives its memory back until it is used."""

import time

import streamlit as st

from regress.limits import limit
from regress.server import address, internals
from regress.ui import bookmark, keeping, session
from regress.ui.classroom.modes import HOSTING

LARGE_CELLS = 1_000_000


def watch() -> None:
    """At the end of each page. The timer also makes Streamlit redraw the page after a lost connection."""
    patience = limit("REGRESS_MAX_IDLE_SECONDS")
    st.fragment(_pause_after, run_every=patience)(time.monotonic() + patience * 0.9)


def stop_if_paused() -> None:
    """Drawing an empty page makes Streamlit drop the widgets and downloads that still hold the table."""
    if st.session_state.get("paused"):
        st.subheader("Paused")
        st.caption("This tab was idle, so the server put its data aside until you need it.")
        st.button("Carry on", type="primary", on_click=lambda: st.session_state.update(paused=False))
        st.stop()


def _pause_after(deadline: float) -> None:
    if time.monotonic() < deadline:
        return
    bookmark.update()  # an open tab's work does not expire
    analysis = session.current()
    is_large = analysis is not None and analysis.table.frame.size >= LARGE_CELLS
    if is_large and address.is_shared() and keeping.is_safe() and not st.session_state.get(HOSTING):
        st.session_state.clear()
        st.session_state.update(paused=True, paused_at=st.query_params.to_dict())
        internals.drop_uploads()
        st.rerun()
