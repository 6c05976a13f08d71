"""The list of recent work, to reopen or delete, and the note on how long work is kept."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.server import keeper
from regress.store import Entry
from regress.ui import identity, keeping, session
from regress.ui.share.entries import moment, row
from regress.ui.widgets import expander, refusals_shown, working

SHOWN_AT_FIRST = 3


def on_first_page() -> None:
    with refusals_shown():
        if entries := keeper.recent(identity.owners()):
            st.subheader("Or carry on with recent work")
            _list(entries, _reopen)


def in_popover(key: str, opened: Callable[[], None]) -> None:
    """For the Data page once it has a table. The store is read only while the popover is open."""

    def reopen(entry: Entry) -> None:
        _reopen(entry)
        opened()

    if identity.owners() and (box := st.popover("Recent", key=key, on_change="rerun")).open:
        with box, refusals_shown(), st.container(width=600):
            _list(keeper.recent(identity.owners()), reopen)


def show_keeping(analysis: Analysis) -> None:
    if keeping.was_deleted(analysis):
        st.caption(
            "This work was deleted from the server. It ends with this tab, unless you change it again."
        )
        return
    st.caption(_how_long())
    with st.popover("Forget it now", type="tertiary"):
        st.markdown("This closes the analysis and removes it from the server. Links stay.")
        st.button("Close and forget", type="primary", on_click=_attempt, args=[keeping.forget_open_work])


def _how_long() -> str:
    if not identity.work_owners():
        return "This browser takes no cookies, so the server cannot keep its work."
    if identity.is_guest():
        return (
            f"For reloads, the server keeps a guest's work for {keeper.GUEST_HOURS} hours. "
            "It cannot be reopened once the browser is closed."
        )
    holder = "your account" if identity.account() else "this browser"
    return (
        f"The server keeps your work and its data for {keeper.KEPT_DAYS} days after it was last open, "
        f"for {holder} alone. Examples are not kept."
    )


def _list(entries: list[Entry], reopen: Callable[[Entry], None]) -> None:
    def rows(some: list[Entry]) -> None:
        for entry in some:
            _row(entry, reopen)

    st.caption(_how_long() if entries else f"There is nothing yet. {_how_long()}")
    with st.container(key="recent-work", gap="xsmall"):
        rows(entries[:SHOWN_AT_FIRST])
        if earlier := entries[SHOWN_AT_FIRST:]:
            expander("Earlier work", "earlier-work", partial(rows, earlier))


def _row(entry: Entry, reopen: Callable[[Entry], None]) -> None:
    assert entry.expires is not None
    dates = f"Last open {moment(entry.created)}. Kept until {moment(entry.expires)}"
    dates += ", unless the link that it came from is deleted." if entry.link else "."
    with row(entry, dates, f"recent-{entry.work}"):
        st.button("Open", key=f"reopen-{entry.work}", on_click=reopen, args=[entry])
        with st.popover("Delete", icon=":material/delete:", key=f"confirm-{entry.work}"):
            st.markdown("This removes the work and its data from the server, for good. Links to it stay.")
            delete = partial(keeping.delete, entry.work)
            st.button(
                "Delete work", key=f"delete-{entry.work}", type="primary", on_click=_attempt, args=[delete]
            )


def _reopen(entry: Entry) -> None:
    with working("Opening the work"):
        _attempt(partial(keeping.reopen, entry))


def _attempt(action: Callable[[], None]) -> None:
    try:
        action()
    except RegressError as error:
        session.refuse(error)
