"""On a shared server, turns away whoever has neither the access token nor a live link."""

import html
import time
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regress.errors import RegressError
from regress.server import access, address
from regress.server.cookies import DAY, adding, cookie_header
from regress.server.guard import refuse

RECHECK_SECONDS = 1.0
REFUSAL_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Regress</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 16px/1.5 system-ui; max-width: 30em; margin: 15vh auto; padding: 0 1em">
<h1>Regress</h1><p>{reason}</p>
<form><label>Access token <input name="token" type="password" required style="font: inherit"></label>
<button style="font: inherit">Open</button></form>"""


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not address.is_shared() or scope.get("path") in (None, f"{address.base_path()}/_stcore/health"):
            return await self.app(scope, receive, send)
        connection = HTTPConnection(scope)
        try:
            outcome = await run_in_threadpool(_admit, connection)
        except RegressError as error:
            outcome = _refusal(str(error))
        if isinstance(outcome, Response):
            return await refuse(outcome, scope, receive, send)
        if scope["type"] == "websocket":
            receive = _while_admitted(connection, receive, send)
        elif outcome is not None:
            send = adding([cookie_header(access.cookie_name("guest"), outcome)], send)
        await self.app(scope, receive, send)


def _admit(connection: HTTPConnection) -> Response | str | None:
    """The answer to give in the app's place; or else the link key, if any, to remember in a cookie."""
    query = connection.query_params if connection.scope["type"] == "http" else {}
    if "token" in query:
        if not access.is_token(query["token"]):
            return _refusal("That is not this server's access token.")
        return _trade_for_cookie(connection, "token", "member", 30 * DAY)
    if "guest" in query and access.is_invitation(query["guest"]):
        return _trade_for_cookie(connection, "guest", "guest", None)
    if "link" in query and access.is_invitation(query["link"]):
        return query["link"]
    if access.role_of(connection.cookies):
        return None
    if "link" in query or "guest" in query:
        return _refusal("This link has expired or was deleted. Ask whoever shared it for a new one.")
    return _refusal(
        "This server is private. Open a link that was shared with you, or enter its access token."
    )


def _trade_for_cookie(
    connection: HTTPConnection, parameter: str, role: access.Role, lifetime: int | None
) -> Response:
    """Takes the secret out of the address bar, from where it would be copied or projected on a wall."""
    rest = urlencode([item for item in connection.query_params.multi_items() if item[0] != parameter])
    path = quote("/" + connection.scope["path"].lstrip("/"))  # "//name" would lead to another site
    response = RedirectResponse(f"{path}?{rest}" if rest else path, 303, {"Cache-Control": "no-store"})
    secret = connection.query_params[parameter]
    response.raw_headers.append(cookie_header(access.cookie_name(role), secret, lifetime))
    return response


def _refusal(reason: str) -> Response:
    return HTMLResponse(REFUSAL_PAGE.format(reason=html.escape(reason)), 403, {"Cache-Control": "no-store"})


def _while_admitted(connection: HTTPConnection, receive: Receive, send: Send) -> Receive:
    """A page that is already open stops working too, once its link is deleted or expires."""
    checked = time.monotonic()

    async def receive_while_admitted() -> Message:
        nonlocal checked
        message = await receive()
        if message["type"] == "websocket.receive" and time.monotonic() - checked > RECHECK_SECONDS:
            checked = time.monotonic()
            if not await run_in_threadpool(access.role_of, connection.cookies):
                await send({"type": "websocket.close", "code": 1008})
                return {"type": "websocket.disconnect", "code": 1008}
        return message

    return receive_while_admitted
