"""The dashboard's command-line options. Light to import, so that `regress fit` starts quickly."""

import argparse
from pathlib import Path
from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free port from 8501")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on; 0.0.0.0 serves a team, behind an access token (default: 127.0.0.1)",
    )
    parser.add_argument("--no-browser", dest="open_browser", action="store_false", help="open no browser")
    parser.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="keeps links and recent work (default: your data folder)"
    )
    parser.add_argument(
        "--public-url",
        metavar="URL",
        help="the address that visitors use, such as https://example.org/regress behind a proxy",
    )


def chosen(arguments: argparse.Namespace) -> dict[str, Any]:
    """The parsed options as keywords for `serve`."""
    names = ("port", "host", "open_browser", "data_dir", "public_url")
    return {name: getattr(arguments, name) for name in names}
