"""What turns a plain `st.App` into our server: guards, the plotly.js route, and start-up."""

import importlib
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from regress.server import address, settings
from regress.server.guard import SameSiteOnly

# In the order in which a visit needs them. They load while the browser is still starting.
SLOW_IMPORTS = ("pandas", "pyarrow.parquet", "scipy.linalg", "scipy.special", "plotly.graph_objects")


def equipment() -> dict[str, Any]:
    """Keywords for `st.App`. The call itself must stand in app.py, where `streamlit run` looks for it."""
    return {
        # Streamlit does not put its sub-path, which is not yet known here, in front of our routes.
        "routes": [Route("/{prefix:path}vendor/plotly.min.js", _plotly_js)],
        "middleware": [Middleware(SameSiteOnly)],
        "lifespan": _lifespan,
    }


async def _plotly_js(request: Request) -> Response:
    package = find_spec("plotly")
    assert package and package.origin
    files = StaticFiles(directory=Path(package.origin).parent / "package_data")
    response = await files.get_response("plotly.min.js", request.scope)
    response.headers["Cache-Control"] = "private, max-age=86400"
    return response


@asynccontextmanager
async def _lifespan(_app: st.App) -> AsyncIterator[None]:
    print(f"Regress is running at {address.url()}/\nPress Ctrl+C to stop it.", flush=True)
    open_browser = settings.current.open_browser
    if not st.get_option("server.headless") if open_browser is None else open_browser:
        threading.Thread(target=webbrowser.open, args=[f"{address.url()}/"], daemon=True).start()
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def _warm_up() -> None:
    for module in SLOW_IMPORTS:
        importlib.import_module(module)
