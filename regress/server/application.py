"""What turns a plain `st.App` into our server: guards, the plotly.js route, and start-up."""

import asyncio
import os
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Route

from regress.server import access, address, housekeeping, internals, keeper, logs, settings, warm_up
from regress.server.assets import PLOTLY, PackedAssets, plotly_js
from regress.server.checks import CheckSettings
from regress.server.cookies import NameBrowsers
from regress.server.gate import Gate
from regress.server.guard import SameSiteOnly
from regress.server.sign_in import SignIn


def app_options(modules: warm_up.Modules) -> dict[str, Any]:
    """Keywords for `st.App`. The call itself must stand in app.py, where `streamlit run` looks for it."""
    return {
        # Streamlit does not put its sub-path, which is not yet known here, in front of our routes.
        "routes": [Route("/{prefix:path}" + PLOTLY, plotly_js)],
        "middleware": [
            Middleware(layer)
            for layer in (CheckSettings, SameSiteOnly, Gate, SignIn, NameBrowsers, PackedAssets)
        ],
        "lifespan": partial(_lifespan, modules),
    }


@asynccontextmanager
async def _lifespan(modules: warm_up.Modules, _app: st.App) -> AsyncIterator[None]:
    internals.name_downloads_safely()
    internals.unlock_cached_properties()
    if address.is_shared():
        logs.withhold_messages()
    welcome = _welcome()
    warm_up.start(modules)
    print(f"{welcome}\nPress Ctrl+C to stop it.", flush=True)
    if _opens_browser():
        first_page = f"{address.url()}/?ticket={access.new_ticket()}"
        threading.Thread(target=webbrowser.open, args=[first_page], daemon=True).start()
    housekeeper = asyncio.create_task(housekeeping.run_for_ever())
    yield
    housekeeper.cancel()
    keeper.flush()


def _welcome() -> str:
    # A token from the environment is not printed, because a service's output goes to a log.
    query = "" if "REGRESS_TOKEN" in os.environ else f"?token={access.token()}"
    lines = [f"Regress is running at {address.url()}/{query}"]
    if address.is_shared():
        if address.url(for_others=True) != address.url():
            lines.append(f"On other machines, open {address.url(for_others=True)}/{query}")
        lines.append("Only those who have the access token or a shared link get in.")
        lines.append(f"Sign-in is {'on' if settings.current.sign_in else 'off'}.")
    return "\n".join(lines)


def _opens_browser() -> bool:
    chosen = settings.current.open_browser
    wanted = not st.get_option("server.headless") if chosen is None else chosen
    return wanted and not address.is_shared()
