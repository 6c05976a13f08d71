"""What a visitor may do.

A member holds the access token. On a shared server, a guest holds a live link and nobody else gets in. On
loopback, anyone on the machine gets in, but sees nothing that a member opened or saved.
"""

import hmac
import math
import os
import secrets
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from regress.errors import RegressError
from regress.server import address, settings, stores, warm_up

Role = Literal["member", "guest"]

# Each cookie holds a random name, under which the store keeps that browser's own entries.
VISIT_COOKIE = "regress-visit"  # ends when the browser closes
OWNER_COOKIE = "regress-owner"  # lasts, for recent work and links
SHORTEST_TOKEN = 16
TICKET_SECONDS = 120
LINK_GONE = "This link has expired or was deleted. Ask whoever shared it for a new one."

_tickets: dict[str, float] = {}  # with the time at which each expires


def cookie_name(role: Role) -> str:
    """Includes the public port, because browsers send a host's cookies to every server on that host."""
    public = urlsplit(address.url())
    return f"regress-{role}-{public.port or public.scheme}"


def is_member(cookies: Mapping[str, str]) -> bool:
    held = cookies.get(cookie_name("member"))
    return isinstance(held, str) and is_token(held)


def is_admitted(cookies: Mapping[str, str]) -> bool:
    return (
        not address.is_shared() or is_member(cookies) or is_invitation(cookies.get(cookie_name("guest"), ""))
    )


def token() -> str:
    if "REGRESS_TOKEN" not in os.environ:
        return _kept_token(settings.current.data_dir / "token")
    chosen = os.environ["REGRESS_TOKEN"].strip()
    if len(chosen) < SHORTEST_TOKEN:
        raise RegressError(f"REGRESS_TOKEN could be guessed. Give it {SHORTEST_TOKEN} characters or more.")
    return chosen


def is_token(text: str) -> bool:
    return hmac.compare_digest(text.encode(), token().encode())


def new_ticket() -> str:
    """Stands in for the token, once, on the browser's command line, which other accounts can read."""
    ticket = secrets.token_urlsafe(24)
    _tickets[ticket] = time.monotonic() + TICKET_SECONDS
    return ticket


def redeem(ticket: str) -> bool:
    return time.monotonic() < _tickets.pop(ticket, -math.inf)


def guest_pass(lifetime: float) -> str:
    """Admits a guest to an address that has no entry in the store, such as an example's."""
    return _signed(str(round(time.time() + lifetime)))


def is_invitation(text: str) -> bool:
    """Whether `text` is a guest pass, or the key of a link or a room, that has not expired."""
    expiry, is_pass, _ = text.partition(".")
    if is_pass:
        return hmac.compare_digest(text.encode(), _signed(expiry).encode()) and int(expiry) > time.time()
    if text:
        warm_up.wait()  # the store imports pandas, which may still be loading
    return bool(text) and (stores.links().is_live(text) or stores.rooms().by_key(text) is not None)


def _signed(expiry: str) -> str:
    return f"{expiry}.{hmac.digest(token().encode(), expiry.encode(), 'sha256')[:16].hex()}"


@cache
def _kept_token(path: Path) -> str:
    """Kept on disk, so that a restart does not lock a class out."""
    fresh = secrets.token_urlsafe(24)
    try:
        if not path.exists() or len(path.read_bytes().strip()) < SHORTEST_TOKEN:
            from regress.store.files import make_private_folder, write_atomically  # loads pandas

            make_private_folder(path.parent)
            write_atomically(path, fresh.encode())
        return path.read_text(encoding="utf-8").strip()
    except OSError as error:
        if not address.is_shared():
            return fresh  # one user can work without a data folder, and gets a new link at each start
        raise RegressError(
            f"Cannot keep the access token in the data folder ({error.strerror}). Give another --data-dir."
        ) from error
