"""The browser's code: plotly.js, and on a shared server, compressed copies of it and of Streamlit's.

Each file is compressed once. Streamlit sends its own files plain, and would compress ours for each visitor.
"""

import gzip
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from regress.server import address, internals
from regress.server.cookies import adding, is_page_load

PLOTLY = "vendor/plotly.min.js"
TYPES = {".js": "text/javascript", ".css": "text/css"}


def plotly_js(request: Request) -> Response:
    tag = f'W/"{version("plotly")}"'
    headers = {"Cache-Control": "private, max-age=86400", "Vary": "Accept-Encoding", "ETag": tag}
    if request.headers.get("If-None-Match") == tag:
        return Response(status_code=304, headers=headers)
    package = find_spec("plotly")
    assert package and package.origin
    path = Path(package.origin).parent / "package_data" / "plotly.min.js"
    if _gains_from_packing(request):
        return _packed_response(path, headers)
    return Response(path.read_bytes(), 200, headers | {"Content-Encoding": "identity"}, TYPES[".js"])


class PackedAssets:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "GET" and _gains_from_packing(connection := HTTPConnection(scope)):
            name = scope["path"].removeprefix(f"{address.base_path()}/")
            if path := internals.frontend_files().get(name):
                # The file's name holds a hash of its content.
                headers = {"Cache-Control": "public, immutable, max-age=31536000", "Vary": "Accept-Encoding"}
                response = await run_in_threadpool(_packed_response, path, headers)
                return await response(scope, receive, send)
            if is_page_load(connection):  # fetch plotly.js while the line is idle and Streamlit starts
                hint = f"<{address.base_path()}/{PLOTLY}>; rel=prefetch"
                send = adding([(b"link", hint.encode())], send)
        await self.app(scope, receive, send)


def _gains_from_packing(connection: HTTPConnection) -> bool:
    return address.is_shared() and "gzip" in connection.headers.get("Accept-Encoding", "")


def _packed_response(path: Path, headers: dict[str, str]) -> Response:
    return Response(_packed(path), 200, headers | {"Content-Encoding": "gzip"}, TYPES[path.suffix])


@cache
def _packed(path: Path) -> bytes:
    return gzip.compress(path.read_bytes())
