"""Opens what the address names, and keeps the address such that a reload comes back to the same work.

An example's address holds its Spec. For other work the address holds only a name, which is of no use without
the cookie or account that the work was saved under.
"""

from collections.abc import Mapping

import streamlit as st

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.examples import open_example
from regress.server import internals, settings
from regress.store.query import PARAMETERS, from_query, to_query
from regress.ui import identity, keeping, session

ASIDE = "aside-"  # prefixes the parameters of the work that is set aside while a lab's data is open
OURS = {prefix + name for prefix in ("", ASIDE) for name in (*PARAMETERS, "link", "visit")}


def arrive() -> None:
    """Before each page. After the first, the address is mostly ignored: it can lag behind quick clicks."""
    query = st.session_state.get("paused_at") or st.query_params.to_dict()
    try:
        if "arrived" not in st.session_state:
            _open_address(query)
        elif _asks_for_example(query):
            session.adopt(_example(query))
        keeping.close_withdrawn()
    except RegressError as error:
        session.refuse(error)
    st.session_state["arrived"] = True  # set last, so that an interrupted first run is repeated
    st.session_state.pop("paused_at", None)


def update() -> None:
    """Before and after each page, since a connection may drop while the page is being drawn."""
    state = session.visit()
    aside = _address_of(state.set_aside, is_aside=True)
    wanted = _address_of(state.analysis) | {ASIDE + name: value for name, value in aside.items()}
    present = {name: value for name, value in st.query_params.items() if name in OURS}
    # A click can report an address that the browser has since changed, so send every change of ours too.
    if wanted != present or st.session_state.get("last-address", wanted) != wanted:
        # In one step, since each step becomes an entry in the browser's history.
        others = {name: st.query_params.get_all(name) for name in st.query_params if name not in OURS}
        st.query_params.from_dict({**others, **wanted})
    st.session_state["last-address"] = wanted


def _open_address(query: Mapping[str, str]) -> None:
    analysis, opening = _named(query), settings.current.opening
    if analysis is None and session.current() is None and opening is not None and identity.is_member():
        analysis = keeping.note_origin(opening)
    if analysis is not None:
        session.adopt(analysis)
    if aside := {name.removeprefix(ASIDE): value for name, value in query.items() if name.startswith(ASIDE)}:
        session.visit().set_aside = _named(aside)


def _asks_for_example(query: Mapping[str, str]) -> bool:
    """Whether a page's link leads to an example, or Back or Forward moved among an example's models."""
    analysis = session.current()
    went_back = internals.came_by_history() and analysis is not None and analysis.example is not None
    return "example" in query and (went_back or "spec" not in query)


def _example(query: Mapping[str, str]) -> Analysis:
    return from_query(query, open_example(query["example"].casefold()))


def _named(query: Mapping[str, str]) -> Analysis | None:
    if "example" in query:
        return _example(query)
    if "link" in query or "visit" in query:
        return keeping.recall(query.get("link"), query.get("visit"))
    return None


def _address_of(analysis: Analysis | None, is_aside: bool = False) -> dict[str, str]:
    if analysis is None:
        return {}
    # The server's own file needs no address while it is open, but it does once it is set aside.
    return to_query(analysis) if analysis.example else keeping.keep(analysis, even_unchanged=is_aside)
