"""The options that both commands take: how to read the file, and the model."""

import argparse
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import pandas as pd

from regress import wording
from regress.analysis import Analysis
from regress.cli.opening import open_file
from regress.cli.parser import Parser
from regress.design.steps import prepare
from regress.design.steps.gaps import blank_means_none, fill_and_flag
from regress.errors import RegressError
from regress.inference.options import BY_FIELD, BY_KEYWORD, changed
from regress.tables.editing.preparation import ColumnType, Preparation, missing_code
from regress.tables.editing.step import Step
from regress.tables.options import CHOICES, ROWS

_READING_HELP = {
    "decimal": "the decimal mark",
    "under_header": "what the line under the header holds",
    "footer": "all that stands under the table",
    "summary_rows": "totals, means and the like",
    "long_rows": "lines with too many cells",
    "hidden_rows": "of a workbook",
    "century": "of two-digit years",
    "clock": "what 3:45 means",
    "percent": "25%% as 25, or as 0.25",
    "dash": "a lone dash among numbers",
    "nonanswers": "codes labelled Don't know or Refused",
    "date_order": "how to read 01/02/03",
    "below_limit": "what stands in for a cell such as <0.01",
    "na_text": "NA, null and the like in a text column",
    "stray_text": "words in a number or date column",
    "spellings": "categories that differ only in case or spaces",
    "value_labels": "of SPSS, Stata and SAS files",
}
_READING = ("member", "sheet", "encoding", "separator", *ROWS, *CHOICES)
_FLAGS = {keyword: option for keyword, option in BY_KEYWORD.items() if option.help}


def add_analysis_arguments(parser: Parser) -> None:
    model = parser.add_argument_group("the model")
    for keyword, option in _FLAGS.items():
        model.add_argument(
            "--" + keyword.replace("_", "-"),
            dest=option.field,
            action="append" if option.repeated else "store",
            type=partial(_choice, option.choices) if option.choices else option.parse,
            choices=option.choices,
            metavar=option.metavar,
            help=option.help,
        )
    model.add_argument(
        "--reference",
        action="append",
        default=[],
        metavar="COLUMN=LEVEL",
        help="a category's reference level",
    )
    for flag, metavar, about in (
        ("--type", "COLUMN=TYPE", "number, category, date or ignore"),
        ("--missing", "COLUMN=CODE", "a value that means missing, such as -999"),
        ("--none", "COLUMN", "its blank cells mean none: 0, or a level"),
        ("--fill", "COLUMN", "fill its blank cells, and flag a number's in COLUMN_missing"),
    ):
        model.add_argument(flag, action="append", default=[], metavar=metavar, help=about)
    model.add_argument("--drop-duplicates", action="store_true", help="rows that copy an earlier row")
    reading = parser.add_argument_group("reading the file (each is worked out unless given)")
    reading.add_argument("--sheet", metavar="NAME")
    reading.add_argument("--encoding", metavar="NAME")
    reading.add_argument("--separator", metavar="CHARACTER", help="or the word tab")
    reading.add_argument("--header-row", type=int, metavar="N", help="the line of the names; 0 for none")
    reading.add_argument("--first-row", type=int, metavar="N", help="the line where the data start")
    reading.add_argument("--last-row", type=int, metavar="N", help="the line where they end")
    reading.add_argument("--member", metavar="NAME", help="which file of a zip")
    for name, choices in CHOICES.items():
        flag = "--" + name.replace("_", "-")
        reading.add_argument(flag, choices=choices, metavar="|".join(choices), help=_READING_HELP.get(name))


def analysis_from(arguments: argparse.Namespace) -> Analysis:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    reading = {name: given[name] for name in _READING if name in given}
    analysis = open_file(arguments.file, arguments.formula, reading)
    frame, spec, excluded = analysis.table.frame, analysis.spec, arguments.excluded or ()
    if unknown := [row for row in excluded if row not in frame.index]:
        raise RegressError(
            f"There is no {wording.rows(unknown)} to exclude; the rows run from 1 to {len(frame):,}."
        )
    changes = {name: value for name, value in given.items() if name in BY_FIELD}
    changes["excluded"] = sorted({*spec.excluded, *excluded})
    changes["references"] = [
        *spec.references,
        *(_pair(t, frame, "--reference type=prof") for t in arguments.reference),
    ]
    changes["preparation"] = _preparation(spec.preparation, frame, arguments)
    return replace(analysis, spec=changed(spec, changes, BY_FIELD))


def _choice(choices: tuple[str, ...], text: str) -> str:
    return next((choice for choice in choices if choice.casefold() == text.casefold()), text)


def _preparation(before: Preparation, frame: pd.DataFrame, arguments: argparse.Namespace) -> Preparation:
    types: dict[str, Any] = dict(before.types) | dict(
        _pair(text, frame, "--type zone=category") for text in arguments.type
    )
    for kind in set(types.values()) - set(get_args(ColumnType)):
        raise RegressError(wording.no_such("type", kind, get_args(ColumnType)))
    typed = (_pair(text, frame, "--missing age=-999") for text in arguments.missing)
    codes = [(name, missing_code(frame[name], text)) for name, text in typed]
    after = replace(before, types=tuple(types.items()), missing_codes=(*before.missing_codes, *codes))
    steps = [Step("drop_duplicates")] * arguments.drop_duplicates
    for make, names in ((blank_means_none, arguments.none), (fill_and_flag, arguments.fill)):
        steps += [make(prepare(frame, after), dict.fromkeys(names))] if names else []
    return replace(after, steps=(*after.steps, *steps))


def _pair(text: str, frame: pd.DataFrame, example: str) -> tuple[str, str]:
    """COLUMN=VALUE. Either side may itself hold an equals sign."""
    for name in frame.columns:
        if text.startswith(f"{name}="):
            return name, text[len(name) + 1 :]
    if "=" not in text:
        raise RegressError(f"Give a column and a value, as in `{example}`.")
    raise RegressError(wording.no_such("column", text.partition("=")[0], frame.columns))
