"""Refuses to start with settings that would leave the server less guarded than its owner meant."""

import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.types import ASGIApp, Receive, Scope, Send

from regress.errors import RegressError
from regress.server import access, address, settings

SIGN_IN_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")


class CheckSettings:
    """A layer of its own, because an error raised in the app's lifespan would be printed with a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            try:
                access.token()
                settings.current.sign_in = wants_sign_in()
            except RegressError as error:
                await receive()
                return await send({"type": "lifespan.startup.failed", "message": f"regress: {error}"})
        await self.app(scope, receive, send)


def wants_sign_in() -> bool:
    """Streamlit takes a broken secrets.toml for none at all, and any `[auth]` for this app's."""
    paths = [Path(name) for name in st.get_option("secrets.files") if name.endswith(".toml")]
    secrets = {key: value for path in paths for key, value in _read(path).items()}
    if "auth" not in secrets:
        sections = [secrets, *(value for value in secrets.values() if isinstance(value, dict))]
        if any("cookie_secret" in section or "server_metadata_url" in section for section in sections):
            raise RegressError("secrets.toml has settings for sign-in, but not under the heading `[auth]`.")
        return False
    if not address.is_shared():
        return False  # only a shared server has sign-in, so this section is another app's
    _check_section(secrets["auth"] if isinstance(secrets["auth"], dict) else {})
    return True


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) and not path.is_symlink():
            return {}
        cause = error.strerror if isinstance(error, OSError) else error
        raise RegressError(
            f"Cannot read {path.absolute()}, which may set up sign-in: {cause}. Mend or remove it."
        ) from None


def _check_section(auth: dict[str, Any]) -> None:
    advice = "Mend it or, if it is another app's, start Regress in another folder."
    if missing := [key for key in SIGN_IN_KEYS if not (isinstance(auth.get(key), str) and auth[key])]:
        raise RegressError(f"`[auth]` in secrets.toml lacks {', '.join(missing)}. {advice}")
    if not _is_our_callback(auth["redirect_uri"]):
        ours = f"{address.url(for_others=True)}/oauth2callback"
        raise RegressError(f"The redirect_uri in secrets.toml is not this server's, {ours}. {advice}")


def _is_our_callback(uri: str) -> bool:
    """Without a public address, it may use any name by which other machines reach this one."""
    ours = f"{address.url()}/oauth2callback"
    if settings.current.public_url:
        return uri.lower() == ours.lower()
    try:
        given, expected = urlsplit(uri), urlsplit(ours)
        same_place = (given.scheme, given.port, given.path) == (expected.scheme, expected.port, expected.path)
    except ValueError:
        return False
    return same_place and address.is_our_host(given.netloc) and not address.is_loopback(given.hostname or "")
