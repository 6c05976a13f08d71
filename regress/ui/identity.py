"""Who this visitor is: the browser, the role that the gate gave it, and the account if there is sign-in."""

import hashlib

import streamlit as st

from regress.server import access, internals
from regress.ui.text import message
from regress.wording import quoted


def is_member() -> bool:
    return access.role_of(st.context.cookies) == "member"


def browser_visit() -> str | None:
    """Names this browser until it closes. None if it takes no cookies."""
    cookie = st.context.cookies.get(access.VISIT_COOKIE)
    return hashed(cookie, *_account()) if isinstance(cookie, str) and cookie else None


def link_owner() -> str | None:
    if account := _account():
        return hashed(*account)
    cookie = st.context.cookies.get(access.OWNER_COOKIE)
    return hashed(cookie) if isinstance(cookie, str) and cookie else None


def hashed(*parts: object) -> str:
    """The store never holds a cookie itself, so reading the store does not let one pose as a visitor."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def require_sign_in() -> None:
    """Where sign-in is set up, ends the run of a visitor who has not signed in."""
    if internals.has_sign_in() and not st.user.get("is_logged_in"):
        st.subheader("Sign in to use Regress")
        st.button("Sign in", type="primary", on_click=st.login)
        st.stop()


def show_account() -> None:
    if _account():
        with st.container(horizontal=True, vertical_alignment="center"):
            name = st.user.get("name") or st.user.get("email") or st.user.get("sub")
            st.caption(message(f"Signed in as {quoted(name)}."), width="content")
            st.button("Sign out", type="tertiary", on_click=st.logout)


def _account() -> tuple[object, ...]:
    return (st.user.get("iss"), st.user.get("sub")) if st.user.get("is_logged_in") else ()
