"""`regress [FILE [FORMULA]]` starts the dashboard."""

from regress import __version__
from regress.cli.arguments import Parser, add_analysis_arguments, analysis_from
from regress.server import options


def run(words: list[str]) -> None:
    parser = Parser(
        prog="regress",
        usage="regress [FILE [FORMULA]] [options]\n       regress fit FILE FORMULA [options]",
        description="Start the dashboard, on that data and model if given. See also `regress fit --help`.",
    )
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a CSV, Excel, Parquet, SPSS, Stata or SAS file"
    )
    parser.add_argument("formula", nargs="?", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    parser.add_argument("--version", action="version", version=f"regress {__version__}")
    options.add_arguments(parser)
    add_analysis_arguments(parser)
    arguments = parser.parse_intermixed_args(words)
    opening = None if arguments.file is None else analysis_from(arguments)
    if opening is not None and arguments.formula is not None:
        from regress.ui.cache import fit_of

        fit_of(
            opening.table, opening.spec
        )  # a refusal belongs in the terminal, and the first page is spared the fit
    from regress.server.launch import serve

    serve(**options.chosen(arguments), opening=opening)
