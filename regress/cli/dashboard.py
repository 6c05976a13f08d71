"""`regress [FILE [FORMULA]]` starts the dashboard."""

import argparse
from pathlib import Path
from typing import Any

from regress.cli.parser import Parser
from regress.server import options
from regress.version import __version__


def run(words: list[str]) -> None:
    # Parse the server's options first. With no others, pandas need not load before the server starts.
    plain = Parser(prog="regress", add_help=False, allow_abbrev=False)
    options.add_arguments(plain)
    arguments, others = plain.parse_known_args(words)
    arguments, tables = _with_tables(words) if others else (arguments, {})
    from regress.server.launch import serve

    serve(**options.chosen(arguments), **tables)


def _with_tables(words: list[str]) -> tuple[argparse.Namespace, dict[str, Any]]:
    from regress.cli.arguments import add_analysis_arguments, analysis_from
    from regress.cli.opening import open_folder

    parser = Parser(
        prog="regress",
        usage="regress [FILE [FORMULA]] [options]\n       regress fit FILE FORMULA [options]\n"
        "       regress check PROJECT FILE\n       regress exercises FILE FORMULA --students N",
        description="Start the dashboard, on that data and model if given. See also `regress fit --help`.",
    )
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a table (CSV, Excel and so on), or a .regress project"
    )
    parser.add_argument("formula", nargs="?", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    parser.add_argument("--version", action="version", version=f"regress {__version__}")
    parser.add_argument(
        "--examples", type=Path, metavar="DIR", help="offer every visitor this folder's tables"
    )
    options.add_arguments(parser)
    add_analysis_arguments(parser)
    arguments = parser.parse_intermixed_args(words)
    opening = None if arguments.file is None else analysis_from(arguments)
    if opening is not None and arguments.formula is not None:
        from regress.ui.cache import fit_of

        # Fit now, so that a bad formula is refused in the terminal and the first page finds the fit cached.
        fit_of(opening.table, opening.spec)
    return arguments, {"opening": opening, "examples": arguments.examples and open_folder(arguments.examples)}
