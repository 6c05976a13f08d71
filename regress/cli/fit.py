"""`regress fit FILE FORMULA`, or `regress fit PROJECT`, prints a model and writes its exports."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from regress.cli import MATTERS, terminal
from regress.cli.arguments import add_analysis_arguments, analysis_from
from regress.cli.opening import names_project
from regress.cli.parser import Parser
from regress.errors import RegressError

_EXPORTS = {
    "report": ("FILE.html", "a self-contained report"),
    "script": ("FILE.py|.R", "a script that repeats the fit without Regress"),
    "workbook": ("FILE.xlsx", "coefficients, statistics and the data with its diagnostics"),
    "table": ("FILE.md|.tex|.csv", "the coefficient table"),
    "paper": ("FILE.docx|.tex|.html|.md", "a project's models side by side, with a methods paragraph"),
    "csv": ("DIR", "the workbook's sheets as CSV files"),
    "plots": ("DIR", "the four plots as PNG and SVG"),
}
_WRITE_UP = ("title", "author", "notes")


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = Parser(
        prog="regress fit",
        usage="regress fit FILE FORMULA [options]\n       regress fit PROJECT [FORMULA] [options]",
        description="Fit a model in the terminal.",
    )
    parser.add_argument("file", metavar="FILE", help="a table, or a .regress project")
    parser.add_argument("formula", nargs="?", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    parser.add_argument("--json", action="store_true", help="print JSON, with every digit")
    parser.add_argument("--mend", action="store_true", help="first apply the shortest chain of remedies")
    parser.add_argument(
        "--robustness",
        action="store_true",
        help="also try whether the effect of --focus survives other analyses",
    )
    parser.add_argument("--impute", action="store_true", help="also fit it with the gaps imputed 20 times")
    parser.add_argument("--strict", action="store_true", help=f"exit with {MATTERS} if a finding matters")
    parser.add_argument("--crosscheck", action="store_true", help="also fit it in statsmodels and compare")
    parser.add_argument(
        "--wild-test",
        action="append",
        default=[],
        metavar="HYPOTHESIS",
        help="such as 'x = 0', by the wild cluster bootstrap",
    )
    exports = parser.add_argument_group("files to write")
    for kind, (metavar, about) in _EXPORTS.items():
        exports.add_argument(f"--{kind}", type=Path, action="append", default=[], metavar=metavar, help=about)
    exports.add_argument("--intervals", action="store_true", help="in the paper's table, for standard errors")
    exports.add_argument("--stars", action="store_true", help="in the paper's table")
    for field in _WRITE_UP:
        exports.add_argument(f"--{field}", metavar="TEXT", help="of the report")
    exports.add_argument("--reason", metavar="TEXT", help="why the rows of --exclude are excluded")
    add_analysis_arguments(parser)
    arguments = parser.parse_intermixed_args(words)
    if arguments.formula is None and Path(arguments.file).exists() and not names_project(arguments.file):
        parser.error("Give a FORMULA after the file, such as 'y ~ a + b'. Only a .regress project needs none")
    return arguments


def run(words: list[str]) -> int:
    arguments = _arguments(words)
    wanted = [(kind, path) for kind in _EXPORTS for path in getattr(arguments, kind)]
    protect = [Path(arguments.file)]
    if wanted:
        from regress import export

        for kind, path in wanted:
            export.check(kind, path, protect)

    from regress.diagnosis.findings import diagnose
    from regress.diagnosis.mending import mend
    from regress.diagnosis.robustness.result import robustness
    from regress.inference.fit import Fit
    from regress.inference.question import require_focus

    analysis = analysis_from(arguments)
    if not analysis.spec.formula:
        raise RegressError("This project has no model yet. Give a FORMULA after it, such as 'y ~ a + b'.")
    given = {field: text for field in _WRITE_UP if (text := getattr(arguments, field)) is not None}
    reasons = dict(analysis.write_up.reasons)
    reasons |= dict.fromkeys(arguments.excluded or () if arguments.reason else (), arguments.reason)
    analysis = replace(analysis, write_up=replace(analysis.write_up, reasons=tuple(reasons.items()), **given))
    style = {"intervals": arguments.intervals, "stars": arguments.stars}
    fit = Fit(analysis.table.frame, analysis.spec)
    if arguments.focus:
        require_focus(fit.design)
    if mending := arguments.mend and mend(fit):
        fit, analysis = mending.fit, replace(analysis, spec=mending.fit.spec)
    wild = fit.wild_test(*arguments.wild_test) if arguments.wild_test else None
    variants = robustness(fit) if arguments.robustness else None
    imputation = fit.imputed() if arguments.impute else None
    # Write the files before printing, so that standard output stays empty if one is refused.
    written = [
        file
        for kind, path in wanted
        for file in export.write(analysis, fit, kind, path, protect=protect, **style)
    ]
    if mending:
        print(terminal.printable(f"{mending}\n"), file=sys.stderr if arguments.json else sys.stdout)
    if arguments.json:
        from regress.cli.json_output import as_json

        print(as_json(analysis.table, fit, wild, variants, imputation, arguments.crosscheck))
    else:
        for section in terminal.sections(analysis.table, fit, arguments.crosscheck, imputation):
            print(terminal.printable(section), end="\n\n", flush=True)
        if wild is not None:
            print(terminal.printable("\n".join([wild.to_string(), *wild.attrs["notes"]])), end="\n\n")
        if variants is not None:
            print(terminal.printable(f"Robustness of {variants!r}"), end="\n\n")
    for file in written:
        print(terminal.printable(f"Wrote {file}"), file=sys.stderr)
    return MATTERS * (arguments.strict and any(one.level == "matters" for one in diagnose(fit)))
