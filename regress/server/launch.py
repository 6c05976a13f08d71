"""Starts the dashboard, from a checkout or an installed wheel."""

import gc
import os
import runpy
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from regress.errors import RegressError
from regress.limits import limit
from regress.server import settings

if TYPE_CHECKING:
    from regress.analysis import Analysis

PACKAGE = Path(__file__).parents[1]


def serve(
    *,
    port: int | None = None,
    host: str = "127.0.0.1",
    open_browser: bool = True,
    data_dir: Path | None = None,
    public_url: str | None = None,
    opening: "Analysis | None" = None,
    examples: "dict[str, Analysis] | None" = None,
) -> None:
    """Serves until interrupted. Port 0 takes any free port; the address is printed."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # visitors' own threads already use the cores
    config: dict[str, Any] = {
        "server.address": host,
        "server.headless": True,  # or Streamlit asks questions and offers to install things
        "server.maxUploadSize": -(-limit("REGRESS_MAX_FILE_BYTES") // 10**6),
    }
    if port is not None:
        if not 0 <= port <= 65535:
            raise RegressError("The port must lie between 0 and 65535.")
        config["server.port"] = port
    if public_url is not None:
        public_url = public_url.rstrip("/")
        config |= _behind_proxy(public_url)
    settings.current = settings.Settings(
        (data_dir or settings.default_data_dir()).expanduser().absolute(),
        public_url,
        open_browser,
        opening,
        examples or {},
    )
    gc.disable()  # until warm_up is done: collecting during imports takes a tenth of the start-up time
    try:
        _run(config, host)
    finally:
        gc.enable()


def _run(config: dict[str, Any], host: str) -> None:
    bundled = PACKAGE / "_app" / "app.py"
    script = str(bundled if bundled.exists() else PACKAGE.parent / "app.py")
    sys.argv = [script]  # Streamlit looks for .streamlit/config.toml beside argv[0]
    try:
        runpy.run_path(script)["app"].run(config=config)
    except KeyboardInterrupt:
        pass
    except OSError as error:
        raise RegressError(f"Cannot listen on `{host}`: {error.strerror}. Give another --host.") from None


def _behind_proxy(public_url: str) -> dict[str, Any]:
    address = urlsplit(public_url)
    if address.scheme not in ("http", "https") or not address.hostname or address.query or address.fragment:
        raise RegressError("Give --public-url as a whole address, such as `https://example.org/regress`.")
    return {"server.baseUrlPath": address.path.strip("/"), "browser.serverAddress": address.hostname}
