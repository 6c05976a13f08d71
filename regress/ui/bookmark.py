"""Opens what the address names, and keeps the address such that a reload comes back to the same work.

An example's address holds its Spec. Other work is kept on the server under this browser's cookie and the
`visit` in the address, so the address alone, copied to someone else, gives nothing away.
"""

import secrets
import time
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


@dataclass
class Bookmark:
    tab: str = field(default_factory=lambda: secrets.token_urlsafe(6))
    links: WeakKeyDictionary[Table, str] = field(default_factory=WeakKeyDictionary)  # where a table came from
    untouched: Analysis | None = None  # as the link or the command line gave it, which needs no keeping
    kept: Analysis | None = None
    kept_at: float = 0.0
    saving: Future[None] | None = None


def arrive() -> None:
    """Before each page. Within a visit the address may lag behind the clicks, so it is not followed."""
    query = st.session_state.get("paused_at") or st.query_params.to_dict()
    analysis = session.current()
    is_new = "bookmark" not in st.session_state
    mark = st.session_state.get("bookmark") or Bookmark()
    went_back = internals.came_by_history() and analysis is not None and analysis.example is not None
    try:
        if "example" in query and (is_new or went_back or "spec" not in query):
            session.adopt(from_query(query, open_example(query["example"].casefold())))
        elif is_new and ("link" in query or "visit" in query):
            _reopen(mark, query.get("link"), query.get("visit"))
        elif is_new and analysis is None and (first := opening()) is not None and identity.is_member():
            session.adopt(first)
            mark.untouched = session.current()
    except RegressError as error:
        session.refuse(error)
    st.session_state["bookmark"] = mark  # only now, so that a run that was cut short arrives again
    st.session_state.pop("paused_at", None)


def update() -> None:
    """Before and after each page, since a connection may drop while the page is being drawn."""
    analysis = session.current()
    wanted = {} if analysis is None else to_query(analysis) if analysis.example else _keep(analysis)
    query = st.query_params.to_dict()
    others = {
        name: st.query_params.get_all(name) for name in query if name not in (*PARAMETERS, "link", "visit")
    }
    if {name: value for name, value in query.items() if name not in others} != wanted:
        for name in query.keys() - others.keys() - wanted.keys():
            del st.query_params[name]
        st.query_params.update(wanted)


def is_safe() -> bool:
    """Whether the current work would come back after a reload."""
    mark: Bookmark = st.session_state["bookmark"]
    if session.current() is mark.untouched:
        return True
    if session.current() is not mark.kept or mark.saving is None:
        return False
    return mark.saving.done() and mark.saving.exception() is None


def close() -> None:
    """Ends this visit's work, in memory and on disk."""
    if (browser := identity.browser_visit()) is not None:
        keeper.forget(browser)
    st.session_state["visit"], st.session_state["bookmark"] = session.Visit(), Bookmark()


def _reopen(mark: Bookmark, link: str | None, tab: str | None) -> None:
    shared = None if link is None else stores.links().load(link)
    if link is not None and shared is None:
        raise RegressError("This link has expired or was deleted. Ask whoever shared it for a new one.")
    browser = identity.browser_visit()
    kept = (
        keeper.recall(identity.hashed(browser, tab, link), shared and shared.table)
        if browser and tab
        else None
    )
    if (analysis := kept or shared) is None:
        raise RegressError(
            "The work at this address has expired, or belongs to another browser. "
            "To pass an analysis on, make a link on the Share page."
        )
    session.adopt(analysis)
    if link is not None and (adopted := session.current()) is not None:
        mark.links[adopted.table] = link
        mark.untouched = None if kept else adopted


def _keep(analysis: Analysis) -> dict[str, str]:
    """A link's data is not copied, so that deleting the link leaves none of it on disk."""
    mark: Bookmark = st.session_state["bookmark"]
    link, browser = mark.links.get(analysis.table), identity.browser_visit()
    query = {} if link is None else {"link": link}
    if analysis is mark.untouched or browser is None:
        return query
    if mark.saving is not None and mark.saving.done() and (error := mark.saving.exception()):
        reason = str(error) if isinstance(error, RegressError) else "It could not be saved."
        st.toast(
            message(f"A reload would lose this work. {reason}"), icon=":material/warning:", duration="long"
        )
        mark.saving = None
    if analysis is not mark.kept or time.time() - mark.kept_at > RENEW_SECONDS:
        mark.saving = keeper.keep(identity.hashed(browser, mark.tab, link), browser, analysis, link is None)
        mark.kept, mark.kept_at, mark.untouched = analysis, time.time(), None
    return query | {"visit": mark.tab}
