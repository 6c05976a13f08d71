"""Making a link to the analysis, and the list of one's own links."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode, urlsplit

import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.server import access, address, settings, stores
from regress.server.cookies import DAY
from regress.store import Entry
from regress.store.query import to_query
from regress.ui import identity
from regress.ui.cache import queued
from regress.ui.text import message
from regress.ui.widgets import refusals_shown, working
from regress.wording import quoted

LIFETIMES = {"1 hour": 3600, "1 day": DAY, "7 days": 7 * DAY, "30 days": 30 * DAY, "1 year": 365 * DAY}
USUAL_LIFETIME, NEVER = "30 days", "Never"
PAGES = {
    "Data": "",
    "Model": "model",
    "Diagnostics": "diagnostics",
    "Compare": "compare",
    "Predict": "predict",
}


def show(analysis: Analysis) -> None:
    st.subheader("Link", anchor=False)
    if not identity.is_member():
        st.markdown(
            "You came in by a shared link, and only those with this server's access token can make new ones. "
            "To pass your work on, download the project file."
        )
        return
    (_offer_address if analysis.example else _offer_saving)(analysis)
    if not address.is_shared():
        st.caption(
            "This Regress listens on this computer only, so its links open only here. "
            "Start it with `--host 0.0.0.0` for others to use them, or send the project file."
        )


def show_own() -> None:
    owner = identity.link_owner()
    entries = [] if owner is None else stores.links().entries(owner)
    if owner is None or not entries:
        return
    st.subheader("Your links", anchor=False)
    for entry in entries:
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"link-{entry.key}"):
            about = "  ·  ".join(quoted(text[:80]) for text in (entry.name, entry.formula) if text)
            dates = f"Made {_moment(entry.created)}. {_expiry(entry)}"
            st.markdown(f"{message(about)}  \n:gray[{dates}]", width="stretch")
            with st.popover("Copy", icon=":material/link:"):
                st.code(_address("model" if entry.formula else "", {"link": entry.key}), language=None)
            with st.popover("Delete", icon=":material/delete:", key=f"confirm-{entry.key}"):
                st.markdown("The link stops working and its data is removed from the server, for good.")
                st.button(
                    "Delete link and data",
                    key=f"delete-{entry.key}",
                    type="primary",
                    on_click=_delete,
                    args=[entry.key, owner],
                )


def passable(page: str, query: dict[str, str]) -> str:
    """The address of something that needs no storage. On a shared server, a member's also lets a guest in."""
    inviting = address.is_shared() and identity.is_member()
    return _address(page, query | ({"guest": _guest_pass(LIFETIMES[USUAL_LIFETIME])} if inviting else {}))


def _offer_address(analysis: Analysis) -> None:
    st.markdown("This is a built-in example, so the address holds the whole analysis and nothing is saved.")
    query = to_query(analysis)
    with st.container(horizontal=True):
        page = _choose_page(analysis)
        if address.is_shared():
            query["guest"] = _guest_pass(LIFETIMES[_choose_lifetime(list(LIFETIMES))])
    with st.container(key="address"):
        st.code(_address(page, query), language=None, wrap_lines=True)


def _offer_saving(analysis: Analysis) -> None:
    owner, (rows, columns) = identity.link_owner(), analysis.table.frame.shape
    cells = f"{wording.count(rows, 'row')} and {wording.count(columns, 'column')}"
    st.markdown(
        f"**The link carries the data:** all {cells} of {message(quoted(analysis.table.name))}, including "
        "those that the model leaves out. Anyone who opens it can download them, and works on their own copy."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        page = _choose_page(analysis)
        lifetime = LIFETIMES.get(_choose_lifetime([*LIFETIMES, NEVER]))
        clicked = st.button(
            "Share", key="share", type="primary", icon=":material/link:", disabled=owner is None
        )
    if owner is None:
        st.caption("Allow cookies for this site and reload: one is needed for you to delete the link later.")
    elif clicked:
        with refusals_shown(), working("Saving the data"), queued(rows * columns):
            st.session_state["shared"] = _identified(analysis), stores.links().save(analysis, owner, lifetime)
    shared, entry = st.session_state.get("shared", (None, None))
    if entry is not None and shared == _identified(analysis) and stores.links().is_live(entry.key):
        with st.container(key="address"):
            st.code(_address(page, {"link": entry.key}), language=None, wrap_lines=True)
        st.caption(f"Saved as it is now: your later changes do not reach it. {_expiry(entry)}")


def _identified(analysis: Analysis) -> tuple[object, ...]:
    return analysis.table.digest, analysis.spec, analysis.pinned


def _choose_page(analysis: Analysis) -> str:
    usual = list(PAGES).index("Model" if analysis.spec.formula else "Data")
    return PAGES[st.selectbox("Opens on", list(PAGES), usual, key="link-page", width=150)]


def _choose_lifetime(choices: list[str]) -> str:
    return st.selectbox(
        "Expires after", choices, choices.index(USUAL_LIFETIME), key="link-lifetime", width=150
    )


def _guest_pass(lifetime: int) -> str:
    """The same one all through a visit, so that the address does not change under the reader's eyes."""
    return st.session_state.setdefault(f"guest-pass-{lifetime}", access.guest_pass(lifetime))


def _delete(key: str, owner: str) -> None:
    with refusals_shown():
        stores.links().delete(key, owner)
        st.toast("The link and its data are deleted.")


def _address(page: str, query: dict[str, str]) -> str:
    """By the name that the sharer's browser uses, unless that name means nothing on another machine."""
    seen = urlsplit(st.context.url or "")
    base = f"{seen.scheme}://{seen.netloc}{address.base_path()}"
    only_here = address.is_shared() and address.is_loopback(seen.hostname or "")
    if settings.current.public_url or only_here or not seen.netloc:
        base = address.url(for_others=True)
    return f"{base}/{page}?{urlencode(query)}"


def _expiry(entry: Entry) -> str:
    return "It never expires." if entry.expires is None else f"It expires {_moment(entry.expires)}."


def _moment(timestamp: float) -> str:
    local = datetime.fromtimestamp(timestamp, UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    return f"{local.day} {local:%b %Y at %H:%M}"
