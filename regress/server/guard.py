"""The outermost layer: refuses other sites' requests, and keeps the page from contacting any."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regress.server import address

PROTECTIVE_HEADERS = {
    # Streamlit and plotly's WebGL need inline and generated code. The policy only bars other sites.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "no-referrer",  # an address may hold a shared link's key
    "X-Content-Type-Options": "nosniff",
}


class SameSiteOnly:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not address.is_our_host(host):
            reason = "Regress does not answer to this name. To use it, start Regress with --public-url."
            return await refuse(PlainTextResponse(reason, 403), scope, receive, send)
        if origin is not None and not address.is_our_origin(origin, host):
            return await refuse(
                PlainTextResponse("Other sites may not use Regress.", 403), scope, receive, send
            )

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(PROTECTIVE_HEADERS)
            await send(message)

        await self.app(scope, receive, send_protected)


async def refuse(response: Response, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": 1008})  # before the handshake this is a 403
    else:
        await response(scope, receive, send)
