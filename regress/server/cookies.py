"""Our cookies: out of scripts' reach, not sent with other sites' requests, and only under our own path."""

import secrets

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regress.server import access, address

DAY = 86_400
LONGEST_LIFETIME = 400 * DAY  # browsers keep no cookie for longer
Header = tuple[bytes, bytes]


def cookie_header(name: str, value: str, lifetime: int | None = None) -> Header:
    """With no lifetime, the cookie ends when the browser closes."""
    response = Response()
    secure = address.url().startswith("https:")
    response.set_cookie(name, value, lifetime, path=address.base_path() or "/", secure=secure, httponly=True)
    return response.raw_headers[-1]


def adding(headers: list[Header], send: Send) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message.get("headers", ()), *headers]
        await send(message)

    return send_with_headers


def is_page_load(connection: HTTPConnection) -> bool:
    return connection.scope["type"] == "http" and "text/html" in connection.headers.get("accept", "")


class NameBrowsers:
    """Gives each browser the random names under which its work and its links are kept."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and is_page_load(connection := HTTPConnection(scope)):
            lifetimes = {access.VISIT_COOKIE: None, access.OWNER_COOKIE: LONGEST_LIFETIME}
            headers = [
                cookie_header(name, connection.cookies.get(name) or secrets.token_urlsafe(24), lifetime)
                for name, lifetime in lifetimes.items()
            ]
            send = adding(headers, send)
        await self.app(scope, receive, send)
