"""The `regress` command: the dashboard, or `regress fit` in the terminal."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from regress import __version__
from regress.errors import RegressError

if TYPE_CHECKING:
    from regress.analysis import Analysis


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        _serve(words)
    except RegressError as error:
        print(f"regress: {error}", file=sys.stderr)
        return 1
    return 0


def _serve(words: list[str]) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from regress.server import options

    parser = argparse.ArgumentParser(prog="regress")
    parser.add_argument("file", nargs="?", metavar="FILE")
    parser.add_argument("formula", nargs="?", metavar="FORMULA")
    options.add_arguments(parser)
    arguments = parser.parse_intermixed_args(words)
    opening = None
    if arguments.file:
        from regress.analysis import Analysis
        from regress.design.suggest import suggest_spec
        from regress.tables import read_table

        table = read_table(arguments.file)
        spec = suggest_spec(table.frame)
        opening = Analysis(table, replace(spec, formula=arguments.formula or spec.formula))
    from regress.server.launch import serve

    serve(**options.chosen(arguments), opening=opening)
