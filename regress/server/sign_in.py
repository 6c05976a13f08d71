"""What Streamlit's OIDC sign-in leaves undone: guarding files, and returning to the link that was opened."""

from urllib.parse import quote, unquote

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from regress.server import address, internals, settings
from regress.server.cookies import adding, cookie_header, is_page_load

RETURN_COOKIE = "regress-return"
FILE_ROUTES = ("/media/", "/_stcore/upload_file/")
SIGN_IN_ROUTES = ("/auth/", "/oauth2callback")


class SignIn:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if settings.current.sign_in and scope["type"] == "http":
            connection = HTTPConnection(scope)
            route = scope["path"].removeprefix(address.base_path())
            signed_in = internals.is_signed_in(connection.cookies)
            if route.startswith(FILE_ROUTES):
                answer = self.app if signed_in else PlainTextResponse("Sign in first.", 403)
            elif is_page_load(connection) and not route.startswith(SIGN_IN_ROUTES):
                wanted = unquote(connection.cookies.get(RETURN_COOKIE, ""))
                if not signed_in and connection.url.query:
                    here = quote(f"{route.lstrip('/')}?{connection.url.query}", safe="")
                    send = adding([cookie_header(RETURN_COOKIE, here, 900)], send)
                elif signed_in and wanted and not connection.url.query:
                    answer = RedirectResponse(f"{address.base_path()}/{wanted.lstrip('/')}", 303)
                    send = adding([cookie_header(RETURN_COOKIE, "", 0)], send)
        await answer(scope, receive, send)
