"""Opens what the address names, and keeps the address such that a reload comes back to the same work.

An example's address holds its Spec. Other work is kept on the server under this browser's cookie and the
`visit` in the address, so the address alone, copied to someone else, gives nothing away.
"""

import secrets
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import streamlit as st

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.examples import open_example
from regress.server import internals, keeper, stores
from regress.server.settings import opening
from regress.store.query import PARAMETERS, from_query, to_query
from regress.tables import Table
from regress.ui import identity, session
from regress.ui.text import message

RENEW_SECONDS = 3600  # work that is only looked at must not expire either
ASIDE = "aside-"  # in front of the parameters of the work that waits while a lab's data is open
OURS = {prefix + name for prefix in ("", ASIDE) for name in (*PARAMETERS, "link", "visit")}


@dataclass
class Slot:
    """One entry in the store of visits."""

    name: str = field(default_factory=lambda: secrets.token_urlsafe(6))
    kept: Analysis | None = None
    kept_at: float = 0.0
    saving: Future[None] | None = None


@dataclass
class Bookmark:
    slot: Slot = field(default_factory=Slot)
    aside_slot: Slot = field(default_factory=Slot)
    links: WeakKeyDictionary[Table, str] = field(default_factory=WeakKeyDictionary)  # where a table came from
    untouched: Analysis | None = None  # as the link or the command line gave it, which needs no keeping
    address: dict[str, str] | None = None  # as of the last run


def arrive() -> None:
    """Before each page. Within a visit the address may lag behind the clicks, so it is not followed."""
    query = st.session_state.get("paused_at") or st.query_params.to_dict()
    state, is_new = session.visit(), "bookmark" not in st.session_state
    mark = st.session_state.get("bookmark") or Bookmark()
    went_back = internals.came_by_history() and state.analysis is not None and state.analysis.example
    try:
        if is_new or ("example" in query and (went_back or "spec" not in query)):
            analysis = _named(query, mark)
            if analysis is None and state.analysis is None and identity.is_member():
                analysis = mark.untouched = opening()
            if analysis is not None:
                session.adopt(analysis)
        aside = {name.removeprefix(ASIDE): value for name, value in query.items() if name.startswith(ASIDE)}
        if is_new and aside:
            state.set_aside = _named(aside, mark)
    except RegressError as error:
        session.refuse(error)
    st.session_state["bookmark"] = mark  # only now, so that a run that was cut short arrives again
    st.session_state.pop("paused_at", None)


def update() -> None:
    """Before and after each page, since a connection may drop while the page is being drawn."""
    state, mark = session.visit(), st.session_state["bookmark"]
    wanted = _address_of(state.analysis, mark, mark.slot)
    wanted |= {
        ASIDE + name: value for name, value in _address_of(state.set_aside, mark, mark.aside_slot).items()
    }
    present = {name: value for name, value in st.query_params.items() if name in OURS}
    # The click that started this run may have crossed the last change of address on its way.
    if wanted != present or mark.address not in (None, wanted):
        # In one step, since each step becomes an entry in the browser's history.
        others = {name: st.query_params.get_all(name) for name in st.query_params if name not in OURS}
        st.query_params.from_dict({**others, **wanted})
    mark.address = wanted


def is_safe() -> bool:
    """Whether all the work would come back after a reload."""
    mark: Bookmark = st.session_state["bookmark"]
    return identity.browser_visit() is not None and all(
        slot.kept is None or (slot.saving is not None and slot.saving.done() and not slot.saving.exception())
        for slot in (mark.slot, mark.aside_slot)
    )


def close() -> None:
    """Ends this visit's work, in memory and on disk."""
    if (browser := identity.browser_visit()) is not None:
        keeper.forget(browser)
    st.session_state["visit"], st.session_state["bookmark"] = session.Visit(), Bookmark()


def _named(query: Mapping[str, str], mark: Bookmark) -> Analysis | None:
    if "example" in query:
        return from_query(query, open_example(query["example"].casefold()))
    link, slot, browser = query.get("link"), query.get("visit"), identity.browser_visit()
    shared = None if link is None else stores.links().load(link)
    if link is not None:
        if shared is None:
            raise RegressError("This link has expired or was deleted. Ask whoever shared it for a new one.")
        mark.links[shared.table], mark.untouched = link, shared
    if slot is None:
        return shared
    table = None if shared is None else shared.table
    kept = keeper.recall(identity.hashed(browser, slot, link), table) if browser else None
    if kept is None and shared is None:
        raise RegressError(
            "The work at this address has expired, or belongs to another browser. "
            "To pass an analysis on, make a link on the Share page."
        )
    return kept or shared


def _address_of(analysis: Analysis | None, mark: Bookmark, slot: Slot) -> dict[str, str]:
    """Keeps the analysis if it must be kept. A link's data is not copied: it has to go when the link does."""
    if analysis is None or analysis.example:
        slot.kept = None
        return {} if analysis is None else to_query(analysis)
    link, browser = mark.links.get(analysis.table), identity.browser_visit()
    query = {} if link is None else {"link": link}
    if browser is None or (analysis is mark.untouched and slot is mark.slot):
        slot.kept = None
        return query
    if slot.saving is not None and slot.saving.done() and (error := slot.saving.exception()):
        reason = str(error) if isinstance(error, RegressError) else "It could not be saved."
        st.toast(
            message(f"A reload would lose this work. {reason}"), icon=":material/warning:", duration="long"
        )
        slot.saving = None
    if analysis is not slot.kept or time.time() - slot.kept_at > RENEW_SECONDS:
        slot.saving = keeper.keep(identity.hashed(browser, slot.name, link), browser, analysis, link is None)
        slot.kept, slot.kept_at, mark.untouched = analysis, time.time(), None
    return query | {"visit": slot.name}
