"""Who may use a shared server: members, who hold the access token, and guests, who hold a live link."""

import hmac
import os
import secrets
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import streamlit as st

from regress.errors import RegressError
from regress.server import address, settings, stores, warm_up

Role = Literal["member", "guest"]

# Random names for a browser. They grant nothing on the server but that browser's own entries.
VISIT_COOKIE = "regress-visit"  # ends when the browser closes
OWNER_COOKIE = "regress-owner"  # lasts, so that the sharer can come back and delete a link
SHORTEST_TOKEN = 16


def cookie_name(role: Role) -> str:
    """Browsers send a cookie to every port of a host, and two servers there have two tokens."""
    return f"regress-{role}-{st.get_option('server.port')}"


def role_of(cookies: Mapping[str, str]) -> Role | None:
    if not address.is_shared() or is_token(cookies.get(cookie_name("member"), "")):
        return "member"
    return "guest" if is_invitation(cookies.get(cookie_name("guest"), "")) else None


def token() -> str:
    chosen = os.environ.get("REGRESS_TOKEN")
    if chosen is None:
        return _kept_token(settings.current.data_dir / "token")
    if len(chosen) < SHORTEST_TOKEN:
        raise RegressError(f"REGRESS_TOKEN could be guessed. Give it {SHORTEST_TOKEN} characters or more.")
    return chosen


def is_token(text: str) -> bool:
    return hmac.compare_digest(text.encode(), token().encode())


def guest_pass(lifetime: float) -> str:
    """Admits a guest to an address that has no entry in the store, such as an example's."""
    return _signed(str(round(time.time() + lifetime)))


def is_invitation(text: str) -> bool:
    """Whether `text` is a guest pass or a link's key, and still good."""
    expiry, is_pass, _ = text.partition(".")
    if is_pass:
        return hmac.compare_digest(text.encode(), _signed(expiry).encode()) and int(expiry) > time.time()
    if text:
        warm_up.wait()  # the store needs pandas
    return bool(text) and stores.links().is_live(text)


def _signed(expiry: str) -> str:
    return f"{expiry}.{hmac.digest(token().encode(), expiry.encode(), 'sha256')[:16].hex()}"


@cache
def _kept_token(path: Path) -> str:
    """Kept on disk, so that a restart does not lock a class out."""
    from regress.store.files import make_private_folder, write_atomically

    try:
        if not path.exists() or len(path.read_bytes().strip()) < SHORTEST_TOKEN:
            make_private_folder(path.parent)
            write_atomically(path, secrets.token_urlsafe(24).encode())
        return path.read_text(encoding="utf-8").strip()
    except OSError as error:
        raise RegressError(
            f"Cannot keep the access token in the data folder ({error.strerror}). Give another --data-dir."
        ) from error
