"""Trades the token for a cookie. On a shared server, turns away whoever has neither it nor a live link."""

import html
import time
from collections.abc import Mapping
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regress.errors import RegressError
from regress.server import access, address, join
from regress.server.cookies import DAY, Header, adding, cookie_header
from regress.server.guard import refuse

RECHECK_SECONDS = 1.0
SECRETS = ("token", "ticket", "guest")  # parameters that must not stay in the address bar
REFUSAL_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Regress</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 16px/1.5 system-ui; max-width: 30em; margin: 15vh auto; padding: 0 1em">
<h1>Regress</h1><p>{reason}</p>
<form>{address}<label>Access token <input name="token" type="password" required style="font: inherit"></label>
<button style="font: inherit">Open</button></form>"""


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = not address.is_shared() and not scope.get("query_string")
        if is_open or scope.get("path") in (None, f"{address.base_path()}/_stcore/health"):
            return await self.app(scope, receive, send)
        connection = HTTPConnection(scope)
        try:
            outcome = await run_in_threadpool(_admit, connection)
        except RegressError as error:
            outcome = _refusal(connection, str(error))
        if isinstance(outcome, Response):
            return await refuse(outcome, scope, receive, send)
        if scope["type"] == "websocket":
            receive = _while_admitted(connection, receive, send)
        elif outcome is not None:
            send = adding([cookie_header(access.cookie_name("guest"), outcome)], send)
        await self.app(scope, receive, send)


def _admit(connection: HTTPConnection) -> Response | str | None:
    """A redirect or a refusal; or else, to let the request through, any link key to remember in a cookie."""
    query = connection.query_params if connection.scope["type"] == "http" else {}
    if "token" in query and not access.is_token(query["token"].strip()):
        return _refusal(connection, "That is not this server's access token.")
    if "token" in query or access.redeem(query.get("ticket", "")):
        return _redirect(connection, cookie_header(access.cookie_name("member"), access.token(), 30 * DAY))
    if "ticket" in query:
        return _redirect(connection)
    if not address.is_shared():
        return None
    if connection.scope["type"] == "http" and join.is_asked(connection):
        return join.answer(connection)
    return _admit_guest(connection, query)


def _admit_guest(connection: HTTPConnection, query: Mapping[str, str]) -> Response | str | None:
    if "guest" in query and access.is_invitation(query["guest"]):
        return _redirect(connection, cookie_header(access.cookie_name("guest"), query["guest"]))
    for name in ("room", "link"):
        if name in query and access.is_invitation(query[name]):
            return query[name]
    if access.is_admitted(connection.cookies):
        return None
    if "room" in query:
        return join.form(join.ENDED, 403)
    if "link" in query or "guest" in query or access.cookie_name("guest") in connection.cookies:
        return _refusal(connection, access.LINK_GONE)
    return _refusal(
        connection, "This server is private. Open a link that was shared with you, or enter its access token."
    )


def _redirect(connection: HTTPConnection, *cookies: Header) -> Response:
    """Takes secrets out of the address bar, from where they would be copied or projected on a wall."""
    rest = urlencode(_without_secrets(connection))
    path = quote("/" + connection.scope["path"].lstrip("/"))  # "//name" would lead to another site
    response = RedirectResponse(f"{path}?{rest}" if rest else path, 303, {"Cache-Control": "no-store"})
    response.raw_headers.extend(cookies)
    return response


def _refusal(connection: HTTPConnection, reason: str) -> Response:
    """A form replaces the address's whole query, so the token form carries it in hidden fields."""
    fields = "".join(
        f'<input type="hidden" name="{html.escape(name)}" value="{html.escape(value)}">'
        for name, value in _without_secrets(connection)
    )
    page = REFUSAL_PAGE.format(reason=html.escape(reason), address=fields)
    return HTMLResponse(page, 403, {"Cache-Control": "no-store"})


def _without_secrets(connection: HTTPConnection) -> list[tuple[str, str]]:
    return [(name, value) for name, value in connection.query_params.multi_items() if name not in SECRETS]


def _while_admitted(connection: HTTPConnection, receive: Receive, send: Send) -> Receive:
    """Closes an open page's connection at its next message, once its link is deleted or has expired."""
    checked = time.monotonic()

    async def receive_while_admitted() -> Message:
        nonlocal checked
        message = await receive()
        if message["type"] == "websocket.receive" and time.monotonic() - checked > RECHECK_SECONDS:
            checked = time.monotonic()
            if not await run_in_threadpool(access.is_admitted, connection.cookies):
                await send({"type": "websocket.close", "code": 1008})
                return {"type": "websocket.disconnect", "code": 1008}
        return message

    return receive_while_admitted
