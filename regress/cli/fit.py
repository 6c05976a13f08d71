"""`regress fit FILE FORMULA` prints a model and writes its exports."""

import sys
from pathlib import Path

from regress.cli import terminal
from regress.cli.arguments import add_analysis_arguments, analysis_from
from regress.cli.parser import Parser

_EXPORTS = {
    "report": ("FILE.html", "a self-contained report"),
    "script": ("FILE.py|.R", "a script that repeats the fit without Regress"),
    "workbook": ("FILE.xlsx", "coefficients, statistics and the data with its diagnostics"),
    "table": ("FILE.md|.tex|.csv", "the coefficient table"),
    "csv": ("DIR", "the workbook's sheets as CSV files"),
    "plots": ("DIR", "the four plots as PNG and SVG"),
}


def run(words: list[str]) -> None:
    parser = Parser(
        prog="regress fit",
        usage="regress fit FILE FORMULA [options]",
        description="Fit a model in the terminal.",
    )
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("formula", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    parser.add_argument("--json", action="store_true", help="print JSON, with every digit")
    parser.add_argument("--crosscheck", action="store_true", help="also fit it in statsmodels and compare")
    exports = parser.add_argument_group("files to write")
    for kind, (metavar, about) in _EXPORTS.items():
        exports.add_argument(f"--{kind}", type=Path, action="append", default=[], metavar=metavar, help=about)
    add_analysis_arguments(parser)
    arguments = parser.parse_args(words)
    wanted = [(kind, path) for kind in _EXPORTS for path in getattr(arguments, kind)]
    protect = [Path(arguments.file)]
    if wanted:
        from regress import export

        for kind, path in wanted:
            export.check(kind, path, protect)

    from regress.inference.fit import Fit

    analysis = analysis_from(arguments)
    fit = Fit(analysis.table.frame, analysis.spec)
    # Files first: a refusal then leaves standard output empty.
    written = [
        file for kind, path in wanted for file in export.write(analysis, fit, kind, path, protect=protect)
    ]
    if arguments.json:
        from regress.cli.json_output import as_json

        print(as_json(analysis.table, fit, arguments.crosscheck))
    else:
        for section in terminal.sections(analysis.table, fit, arguments.crosscheck):
            print(terminal.printable(section), end="\n\n", flush=True)
    for file in written:
        print(terminal.printable(f"Wrote {file}"), file=sys.stderr)
