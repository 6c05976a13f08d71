"""Keeps this tab's work on the server, for reloads and for the list of recent work.

Each table that is opened starts a piece of work. Each tab saves its own copy of that work, so two tabs never
overwrite each other, and the list of recent work shows the latest copy.
"""

import secrets
import time
import weakref
from concurrent.futures import Future
from dataclasses import dataclass, field

import streamlit as st

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.server import keeper, stores
from regress.server.access import LINK_GONE
from regress.store import Entry
from regress.tables import Table
from regress.ui import identity, session
from regress.ui.text import message

RENEW_SECONDS = 3600  # how often an open tab restarts the lifetime of unchanged work


@dataclass
class Copy:
    """This tab's copy of one piece of work."""

    work: str = field(default_factory=lambda: secrets.token_urlsafe(6))
    link: str | None = None  # the key of the link that the data came from
    tab: str = field(default_factory=lambda: secrets.token_urlsafe(3))
    latest: weakref.ref[Analysis] | None = None  # weak, or the table could never be freed
    place: keeper.Place | None = None  # None until the first save
    saved_at: float = 0.0
    saving: Future[None] | None = None


def note_origin(analysis: Analysis, link: str | None = None) -> Analysis:
    """For what a link or the command line gave, which needs no saving until it is changed."""
    _copies()[analysis.table] = Copy(link=link, latest=weakref.ref(analysis))
    return analysis


def keep(analysis: Analysis, *, even_unchanged: bool = False) -> dict[str, str]:
    """Saves it if need be, and gives the query parameters with which `recall` finds it."""
    copy, owners = _copy_of(analysis), identity.work_owners()
    name = f"{copy.work}.{copy.tab}"
    _report_failure(copy)
    is_changed = copy.latest is None or copy.latest() is not analysis
    if owners and (is_changed or (even_unchanged and copy.place is None)):
        key = identity.hashed(owners[0], name, copy.link)
        copy.place = keeper.Place(key, owners[0], copy.work, copy.link, identity.is_guest())
        copy.saving = keeper.keep(copy.place, analysis)
        copy.latest, copy.saved_at = weakref.ref(analysis), time.time()
    elif copy.place is not None and time.time() - copy.saved_at > RENEW_SECONDS:
        keeper.renew(copy.place)
        copy.saved_at = time.time()
    return ({"link": copy.link} if copy.link else {}) | ({"visit": name} if copy.place else {})


def recall(link: str | None, name: str | None) -> Analysis:
    """This visitor's saved copy of that name, or else the link's own analysis."""
    if link is not None and _is_withdrawn(link):
        raise RegressError(LINK_GONE)
    shared = None if link is None else stores.links().load(link)
    for owner in identity.work_owners() if name else ():
        if kept := keeper.recall(
            identity.hashed(owner, name, link), None if shared is None else shared.table
        ):
            _copies()[kept.table] = Copy(str(name).partition(".")[0], link)
            return kept
    if shared is not None:
        return note_origin(shared, link)
    raise RegressError(
        LINK_GONE
        if link is not None
        else "The work at this address has expired, was deleted, or belongs to another browser. "
        "To pass an analysis on, make a link on the Share page."
    )


def reopen(entry: Entry) -> None:
    """Opens recent work in place of all that this tab holds."""
    analysis = keeper.recall(entry.key)
    if analysis is None:
        raise RegressError("That work has expired or was deleted.")
    st.session_state["visit"] = session.Visit()
    _copies()[analysis.table] = Copy(entry.work, entry.link)
    session.adopt(analysis)


def delete(work: str) -> None:
    """From the server, and from this tab."""
    keeper.forget(identity.work_owners(), lambda entry: entry.work == work)
    _close({table for table, copy in _copies().items() if copy.work == work})


def forget_open_work() -> None:
    """Closes the analysis and deletes it. For a guest, who has no list of work, deletes all of it."""
    open_work = {_copy_of(analysis).work for analysis in _open_analyses()}
    keeper.forget(identity.work_owners(), lambda entry: entry.work in open_work or identity.is_guest())
    st.session_state["visit"] = session.Visit()
    _copies().clear()


def close_withdrawn() -> None:
    """A tab that is still open loses a link's data too, even if something else lets its visitor in."""
    if tables := {table for table, copy in _copies().items() if copy.link and _is_withdrawn(copy.link)}:
        was_open = any(analysis.table in tables for analysis in _open_analyses())
        _close(tables)
        if was_open:
            session.refuse(RegressError(LINK_GONE))


def is_safe() -> bool:
    """Whether all the open work would come back after a reload."""
    return bool(identity.work_owners()) and all(
        copy.place is None or (_has_finished(copy) and stores.visits().is_live(copy.place.key))
        for copy in map(_copy_of, _open_analyses())
    )


def was_deleted(analysis: Analysis) -> bool:
    """Whether it was saved, and has since been deleted from the server."""
    copy = _copy_of(analysis)
    return copy.place is not None and _has_finished(copy) and stores.visits().was_deleted(copy.place.key)


def _copies() -> weakref.WeakKeyDictionary[Table, Copy]:
    return st.session_state.setdefault("copies", weakref.WeakKeyDictionary())


def _copy_of(analysis: Analysis) -> Copy:
    """A new table starts new work, unless only the reading of the previous file has changed."""
    copies, past = _copies(), session.visit().past
    if analysis.table not in copies:
        continues = past and past[-1].table in copies and _differ_only_in_reading(past[-1], analysis)
        copies[analysis.table] = copies[past[-1].table] if continues else Copy()
    return copies[analysis.table]


def _differ_only_in_reading(one: Analysis, other: Analysis) -> bool:
    same_file = one.table.source is not None and one.table.source == other.table.source
    return same_file and (one.spec, one.pinned) == (other.spec, other.pinned)


def _open_analyses() -> list[Analysis]:
    state = session.visit()
    return [analysis for analysis in (state.analysis, state.set_aside) if analysis is not None]


def _close(tables: set[Table]) -> None:
    """Removes these tables from the tab, its undo history included."""
    state = session.visit()
    state.past = [step for step in state.past if step.table not in tables]
    state.future = [step for step in state.future if step.table not in tables]
    if state.analysis is not None and state.analysis.table in tables:
        state.analysis, state.set_aside, state.refusal = state.set_aside, None, None
    elif state.set_aside is not None and state.set_aside.table in tables:
        state.set_aside = None
    for table in tables:
        _copies().pop(table, None)


def _is_withdrawn(link: str) -> bool:
    """Deletion takes a link's data from everyone. Expiry takes it only from guests."""
    return not stores.links().is_live(link) if identity.is_guest() else stores.links().was_deleted(link)


def _has_finished(copy: Copy) -> bool:
    return copy.saving is not None and copy.saving.done() and not copy.saving.exception()


def _report_failure(copy: Copy) -> None:
    if copy.saving is not None and copy.saving.done() and (error := copy.saving.exception()):
        reason = str(error) if isinstance(error, RegressError) else "It could not be saved."
        st.toast(
            message(f"A reload would lose this work. {reason}"), icon=":material/warning:", duration="long"
        )
        copy.saving = None
