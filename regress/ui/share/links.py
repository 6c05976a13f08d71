"""Making a link to the analysis, and the list of one's own links."""

import threading
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.server import access, address, keeper, settings, stores
from regress.server.cookies import DAY
from regress.server.jobs import queued
from regress.store import Entry
from regress.store.query import to_query
from regress.ui import identity
from regress.ui.classroom import lineup, modes
from regress.ui.share.entries import moment, row
from regress.ui.text import message
from regress.ui.widgets import pick, refusals_shown, working
from regress.wording import quoted

LIFETIMES = {"1 hour": 3600, "1 day": DAY, "7 days": 7 * DAY, "30 days": 30 * DAY, "1 year": 365 * DAY}
USUAL_LIFETIME, NEVER = "30 days", "Never"
PLOTS_FIRST = "Diagnostics, plots first"
PAGES = {
    "Data": "",
    "Model": "model",
    "Diagnostics": "diagnostics",
    PLOTS_FIRST: "diagnostics",
    "Lineup": "lineup",
    "Robustness": "robustness",
    "Compare": "compare",
    "Predict": "predict",
}


@dataclass
class LastLink:
    """The link that this tab made last, so that a second click on Share gives the same one."""

    entry: Entry | None = None
    subject: tuple[object, ...] = ()
    lifetime: int | None = None
    lock: threading.Lock = field(
        default_factory=threading.Lock
    )  # the second click's run overlaps the first's

    def of(self, analysis: Analysis) -> Entry | None:
        if self.entry is None or self.subject != _subject(analysis):
            return None
        return self.entry if stores.links().is_live(self.entry.key) else None

    def make(self, analysis: Analysis, owner: str, lifetime: int | None) -> None:
        with self.lock:
            if self.of(analysis) is None or lifetime != self.lifetime:
                self.entry = stores.links().save(analysis, owner, lifetime)
                self.subject, self.lifetime = _subject(analysis), lifetime


def show(analysis: Analysis) -> None:
    st.subheader("Link", anchor=False)
    if identity.is_guest():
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
    if entries := stores.links().entries(*identity.owners()):
        st.subheader("Your links", anchor=False)
    for entry in entries:
        with row(entry, f"Made {moment(entry.created)}. {_expiry(entry)}", f"link-{entry.key}"):
            with st.popover("Copy", icon=":material/link:"):
                st.code(_address("model" if entry.formula else "", {"link": entry.key}), language=None)
            with st.popover("Delete", icon=":material/delete:", key=f"confirm-{entry.key}"):
                _offer_deleting(entry)


def passable(page: str, query: dict[str, str]) -> str:
    """The address of something that needs no storage. On a shared server, a member's also lets a guest in."""
    inviting = address.is_shared() and identity.is_member()
    return _address(page, query | ({"guest": _guest_pass(LIFETIMES[USUAL_LIFETIME])} if inviting else {}))


def _offer_address(analysis: Analysis) -> None:
    st.markdown("This is a built-in example, so the address holds the whole analysis and nothing is saved.")
    query = to_query(analysis)
    with st.container(horizontal=True):
        page, extras = _choose_page(analysis)
        if address.is_shared():
            query["guest"] = _guest_pass(LIFETIMES[_choose_lifetime(list(LIFETIMES))])
    with st.container(key="address"):
        st.code(_address(page, query | extras), language=None, wrap_lines=True)


def _offer_saving(analysis: Analysis) -> None:
    owners, (rows, columns) = identity.owners(), analysis.table.frame.shape
    cells = f"{wording.count(rows, 'row')} and {wording.count(columns, 'column')}"
    st.markdown(
        f"**The link carries the data:** all {cells} of {message(quoted(analysis.table.name))}, including "
        "those that the model leaves out. Anyone who opens it can download them, and works on their own copy."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        page, extras = _choose_page(analysis)
        lifetime = LIFETIMES.get(_choose_lifetime([*LIFETIMES, NEVER]))
        clicked = st.button("Share", key="share", type="primary", icon=":material/link:", disabled=not owners)
    last: LastLink = st.session_state.setdefault("last-link", LastLink())
    if not owners:
        st.caption("Allow cookies for this site and reload: one is needed for you to delete the link later.")
    elif clicked:
        with refusals_shown(), working("Saving the data"), queued(rows * columns):
            last.make(analysis, owners[0], lifetime)
    if entry := last.of(analysis):
        with st.container(key="address"):
            st.code(_address(page, {"link": entry.key} | extras), language=None, wrap_lines=True)
        st.caption(f"Saved as it is now: your later changes do not reach it. {_expiry(entry)}")


def _subject(analysis: Analysis) -> tuple[object, ...]:
    return analysis.table.digest, analysis.table.name, analysis.spec, analysis.pinned


def _choose_page(analysis: Analysis) -> tuple[str, dict[str, str]]:
    """The page, and what its address says besides the analysis."""
    usual = "Model" if analysis.spec.formula else "Data"
    chosen = pick(st.selectbox, "Opens on", list(PAGES), key="link-page", default=usual, width=210)
    extras = {PLOTS_FIRST: {modes.PLOTS_FIRST: "1"}, "Lineup": lineup.current().query}
    return PAGES[chosen], extras.get(chosen, {})


def _choose_lifetime(choices: list[str]) -> str:
    return pick(
        st.selectbox, "Expires after", choices, key="link-lifetime", default=USUAL_LIFETIME, width=150
    )


def _guest_pass(lifetime: int) -> str:
    """Made once a visit, or the address on screen would change with every click."""
    return st.session_state.setdefault(f"guest-pass-{lifetime}", access.guest_pass(lifetime))


def _offer_deleting(entry: Entry) -> None:
    st.markdown(
        "The link stops working. Its data is removed from the server for good, with the work that others did "
        "on it, and **your own recent work on that table**. Other links to the table stay, as do downloads."
    )
    with st.container(horizontal=True):
        st.button(
            "Delete link and data",
            key=f"delete-{entry.key}",
            type="primary",
            on_click=_delete,
            args=[entry, True],
        )
        st.button(
            "Delete link, keep my work", key=f"unshare-{entry.key}", on_click=_delete, args=[entry, False]
        )


def _delete(entry: Entry, with_own_work: bool) -> None:
    with refusals_shown():
        stores.links().delete(entry.work, *identity.owners())
        keeper.drop_deleted_links()
        if with_own_work:
            keeper.forget(identity.work_owners(), entry.has_data_of)
        st.toast("The link and its data are deleted." if with_own_work else "The link is deleted.")


def _address(page: str, query: dict[str, str]) -> str:
    return f"{base_address()}/{page}?{urlencode(query)}"


def base_address() -> str:
    """Uses the host name in the sharer's address bar, unless that is loopback and the link is for others."""
    seen = urlsplit(st.context.url or "")
    base = f"{seen.scheme}://{seen.netloc}{address.base_path()}"
    only_here = address.is_shared() and address.is_loopback(seen.hostname or "")
    if settings.current.public_url or only_here or not seen.netloc:
        return address.url(for_others=True)
    return base


def _expiry(entry: Entry) -> str:
    return "It never expires." if entry.expires is None else f"It expires {moment(entry.expires)}."
