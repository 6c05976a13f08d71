"""Who this visitor is: a member or not, which browser, and which account if there is sign-in."""

import hashlib
from pathlib import Path

import streamlit as st

from regress.server import access, address, settings
from regress.ui.text import message
from regress.wording import quoted

SHUT_OUT_SCRIPT = Path(__file__).with_name("shut_out.js").read_text(encoding="utf-8")


def is_member() -> bool:
    return access.is_member(st.context.cookies)


def is_guest() -> bool:
    return address.is_shared() and not is_member()


def owners() -> list[str]:
    """The names under which this visitor's links and recent work are kept. New entries take the first.

    They follow the account, or else the browser. What a member saves has a name that needs the token too.
    """
    holder = account() or _cookie(access.OWNER_COOKIE)
    if not holder or is_guest():
        return []
    return [hashed(*holder, "member"), hashed(*holder)] if is_member() else [hashed(*holder)]


def work_owners() -> list[str]:
    """`owners`, and then a name that lasts until the browser closes, which is all that a guest has."""
    cookie = _cookie(access.VISIT_COOKIE)
    return owners() + ([hashed(*cookie, *account())] if cookie else [])


def voter(room: str) -> str | None:
    """Another name in each room, so that no vote can be traced to a person or to their work."""
    holder = account() or _cookie(access.OWNER_COOKIE)
    return hashed(*holder, room) if holder else None


def account() -> tuple[object, ...]:
    """Empty without sign-in."""
    signed_in = settings.current.sign_in and st.user.get("is_logged_in")
    return (st.user.get("iss"), st.user.get("sub")) if signed_in else ()


def hashed(*parts: object) -> str:
    """The store never holds a cookie itself, so reading the store does not let one pose as a visitor."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def require_sign_in() -> None:
    """Where sign-in is set up, ends the run of a visitor who has not signed in."""
    if settings.current.sign_in and not account():
        st.subheader("Sign in to use Regress")
        st.button("Sign in", type="primary", on_click=st.login)
        st.stop()


def explain_when_shut_out() -> None:
    """Once a visit."""
    if address.is_shared():
        st.html(f'<script type="module">{SHUT_OUT_SCRIPT}</script>', unsafe_allow_javascript=True)


def show_account() -> None:
    if account():
        with st.container(horizontal=True, vertical_alignment="center"):
            name = st.user.get("name") or st.user.get("email") or st.user.get("sub")
            st.caption(message(f"Signed in as {quoted(name)}."), width="content")
            st.button("Sign out", type="tertiary", on_click=st.logout)


def _cookie(name: str) -> tuple[str, ...]:
    value = st.context.cookies.get(name)
    return (value,) if isinstance(value, str) and value else ()
