"""The options that both commands take: how to read the file, and the model."""

import argparse
from dataclasses import replace

from regress import wording
from regress.analysis import Analysis
from regress.cli.parser import Parser
from regress.design.spec import ERROR_TYPES, SCALINGS, Spec
from regress.design.suggest import suggest_spec
from regress.errors import RegressError
from regress.tables import read_table, suggest_label
from regress.tables.options import CHOICES

_READING_HELP = {
    "decimal": "the decimal mark",
    "under_header": "what the line under the header holds",
    "footer": "totals and remarks under the table",
    "date_order": "how to read 01/02/03",
    "below_limit": "what stands in for a cell such as <0.01",
    "na_text": "NA, null and the like in a text column",
    "stray_text": "words in a number or date column",
    "spellings": "categories that differ only in case or spaces",
    "value_labels": "of SPSS, Stata and SAS files",
}
_READING = ("sheet", "encoding", "separator", "header_row", *CHOICES)
_MODEL = ("scaling", "weights", "errors", "cluster", "order", "lags", "confidence", "label")


def add_analysis_arguments(parser: Parser) -> None:
    model = parser.add_argument_group("the model")
    model.add_argument("--scaling", choices=SCALINGS, help="of numeric covariates (default: none)")
    model.add_argument("--weights", metavar="COLUMN", help="a column, or as in '1/x^2' or 'by(g, a=2, b=1)'")
    model.add_argument("--errors", type=_error_type, choices=ERROR_TYPES, help="HAC needs --order")
    model.add_argument("--cluster", metavar="COLUMN", help="cluster-robust errors")
    model.add_argument("--order", metavar="COLUMN", help="the rows' order in time")
    model.add_argument("--lags", type=int, metavar="N", help="of HAC errors")
    model.add_argument("--confidence", type=float, metavar="LEVEL", help="default: 0.95")
    model.add_argument(
        "--reference",
        action="append",
        default=[],
        metavar="COLUMN=LEVEL",
        help="a category's reference level",
    )
    model.add_argument(
        "--exclude", type=_row_numbers, default=(), metavar="ROWS", help="row numbers, such as 6,16"
    )
    model.add_argument("--label", metavar="COLUMN", help="the column that names the rows")
    reading = parser.add_argument_group("reading the file (each is worked out unless given)")
    reading.add_argument("--sheet", metavar="NAME")
    reading.add_argument("--encoding", metavar="NAME")
    reading.add_argument("--separator", metavar="CHARACTER", help="or the word tab")
    reading.add_argument("--header-row", type=int, metavar="N", help="the line of the names; 0 for none")
    for option, choices in CHOICES.items():
        flag = "--" + option.replace("_", "-")
        reading.add_argument(flag, choices=choices, metavar="|".join(choices), help=_READING_HELP.get(option))


def analysis_from(arguments: argparse.Namespace) -> Analysis:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    table = read_table(arguments.file, **{name: given[name] for name in _READING if name in given})
    frame = table.frame
    spec = (
        suggest_spec(frame)
        if arguments.formula is None
        else Spec(arguments.formula, label=suggest_label(frame))
    )
    if strangers := [row for row in arguments.exclude if row not in frame.index]:
        raise RegressError(
            f"There is no {wording.rows(strangers)} to exclude; the rows run from 1 to {len(frame):,}."
        )
    references = tuple(_reference(text, list(frame.columns)) for text in arguments.reference)
    changes = {name: given[name] for name in _MODEL if name in given}
    return Analysis(table, replace(spec, references=references, excluded=arguments.exclude, **changes))


def _error_type(text: str) -> str:
    return next((kind for kind in ERROR_TYPES if kind.casefold() == text.casefold()), text)


def _row_numbers(text: str) -> tuple[int, ...]:
    try:
        return tuple(sorted({int(word) for word in text.replace(",", " ").split()}))
    except ValueError:
        raise argparse.ArgumentTypeError("give row numbers, such as 6,16") from None


def _reference(text: str, columns: list[str]) -> tuple[str, str]:
    """Either side may itself hold an equals sign."""
    for name in columns:
        if text.startswith(f"{name}="):
            return name, text[len(name) + 1 :]
    if "=" not in text:
        raise RegressError("Give a reference level as COLUMN=LEVEL, such as `--reference type=prof`.")
    raise RegressError(wording.no_such("column", text.partition("=")[0], columns))
