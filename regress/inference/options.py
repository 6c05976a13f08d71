"""The choices beside a formula. `fit`, the command line and every description of a model read this table."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regress import wording
from regress.design.levels import level_label
from regress.design.scaling import SCALING_WORDS
from regress.design.spec import (
    ERROR_TYPES,
    FAMILIES,
    INTERVALS,
    METHODS,
    PURPOSES,
    SCALINGS,
    WEIGHT_TYPES,
    Spec,
)
from regress.errors import RegressError
from regress.inference.covariances import covariance_for
from regress.wording import quoted

LONGEST_WEIGHTS = 240
MODEL_NAMES = {
    "gaussian": "least squares",
    "binomial": "logistic regression",
    "poisson": "Poisson regression",
}
METHOD_NAMES = {
    "ls": "the ordinary fit",
    "firth": "Firth's fit",
    "robust": "the robust fit",
    "ridge": "ridge",
}

CHOSEN_BY = {
    None: "chosen by you",
    "search": "chosen by a search of these data",
    "remedy": "changed by a remedy to suit these data",
}


@dataclass(frozen=True)
class Option:
    field: str  # of the Spec
    help: str = ""
    metavar: str | None = None
    choices: tuple[str, ...] | None = None
    parse: Callable[[str], Any] = str  # from the command line's text
    tidy: Callable[[Any], Any] = lambda value: value  # from what a program passes
    keyword: str | None = None  # of `fit`, and the flag, where that is not the field's name
    repeated: bool = False  # its flag may be given more than once
    words: Callable[[Spec], str] | None = None  # the choice that a Spec has made


def _references(given: Any) -> tuple[tuple[str, str], ...]:
    try:
        return tuple((str(name), level_label(level)) for name, level in dict(given or {}).items())
    except (TypeError, ValueError):
        raise RegressError('Give reference levels by column, as in `{"type": "prof"}`.') from None


def _rows(given: Any) -> tuple[Any, ...]:
    """A list of labels, or a single label."""
    rows = tuple(given) if pd.api.types.is_list_like(given) else () if given is None else (given,)
    if any(isinstance(row, bool | np.bool_) or not isinstance(row, Hashable) for row in rows):
        raise RegressError("Name the rows to exclude by their labels, as in `frame.index[mask]`.")
    return rows


def _groupings(given: Any) -> Any:
    if not isinstance(given, list | tuple) or not all(isinstance(name, str) for name in given):
        return given
    names = tuple(dict.fromkeys(given))
    return names if len(names) > 1 else next(iter(names), None)


def _row_numbers(text: str) -> tuple[int, ...]:
    try:
        return tuple(sorted({int(word) for word in text.replace(",", " ").split()}))
    except ValueError:
        raise RegressError("Give `--exclude` row numbers, such as 6,16.") from None


OPTIONS = (
    Option(
        "family",
        "binomial for a yes/no response, poisson for counts (default: gaussian)",
        choices=FAMILIES,
        words=lambda s: MODEL_NAMES[s.family],
    ),
    Option(
        "method",
        "robust resists stray rows; ridge shrinks, to predict; firth survives separation (default: ls)",
        choices=METHODS,
        words=lambda s: METHOD_NAMES[s.method],
    ),
    Option(
        "weights",
        "a column, or as in '1/x^2' or 'by(g, a=2, b=1)'",
        "COLUMN",
        words=lambda s: (
            f"weights {quoted(wording.excerpt(s.weights, LONGEST_WEIGHTS))}" if s.weights else "no weights"
        ),
    ),
    Option(
        "weight_type",
        "what the weights mean (default: precision)",
        choices=WEIGHT_TYPES,
        words=lambda s: f"as {s.weight_type} weights",
    ),
    Option(
        "errors",
        "HAR is for series and panels, along --order",
        choices=ERROR_TYPES,
        words=lambda s: f"errors: {covariance_for(s).describe(s)}",
    ),
    Option(
        "cluster",
        "CR2 errors, or CR1 with --errors HC1; A:B for cells, twice for two ways",
        "COLUMN",
        tidy=_groupings,
        repeated=True,
    ),
    Option(
        "order",
        "the rows' order in time",
        "COLUMN",
        words=lambda s: f"in order of {quoted(s.order)}" if s.order else "in no order",
    ),
    Option(
        "unit",
        "the unit of a panel, with --order",
        "COLUMN",
        words=lambda s: f"one series for each {quoted(s.unit)}" if s.unit else "one series",
    ),
    Option("lags", "of HAC errors", "N", parse=int),
    Option(
        "scaling",
        "of numeric covariates (default: none)",
        choices=SCALINGS,
        words=lambda s: f"{SCALING_WORDS[s.scaling].name.lower()} covariates",
    ),
    Option(
        "confidence",
        "default: 0.95",
        "LEVEL",
        parse=float,
        words=lambda s: f"{wording.percent(s.confidence)} intervals",
    ),
    Option(
        "references",
        tidy=_references,
        words=lambda s: (
            f"reference {wording.names(level for _, level in s.references) or 'levels as sorted'}"
        ),
    ),
    Option(
        "excluded",
        "row numbers, such as 6,16",
        "ROWS",
        parse=_row_numbers,
        tidy=_rows,
        keyword="exclude",
        words=lambda s: f"without {wording.rows(s.excluded, 4)}" if s.excluded else "no rows excluded",
    ),
    Option("label", "the column that names the rows", "COLUMN"),
    Option("focus", "grade the findings by what they do to this column's or term's effect", "COLUMN"),
    Option("purpose", "predict grades them by what they do to predictions", choices=PURPOSES),
    Option("chosen_by", words=lambda s: CHOSEN_BY[s.chosen_by]),
    Option("chosen_from", "the formula that a search chose this model from", "FORMULA"),
    Option(
        "prediction_intervals",
        "empirical follows the residuals' shape and spread (default: normal)",
        choices=INTERVALS,
        words=lambda s: f"{s.prediction_intervals} prediction intervals",
    ),
    Option("preparation"),
)
BY_KEYWORD = {option.keyword or option.field: option for option in OPTIONS}
BY_FIELD = {option.field: option for option in (Option("formula"), *OPTIONS)}


def changed(spec: Spec, given: Mapping[str, Any], known: Mapping[str, Option]) -> Spec:
    for name in given.keys() - known.keys():
        raise RegressError(wording.no_such("setting", name, known))
    changes = {known[name].field: known[name].tidy(value) for name, value in given.items()}
    if changes.get("chosen_from"):
        changes.setdefault("chosen_by", "search")
    return replace(spec, **changes)


def settings(spec: Spec, others: Sequence[Spec] = (Spec(),)) -> dict[str, str]:
    """By field, in words: each choice in which this Spec differs from any of the others."""
    return {
        field: words(spec)
        for field, words in ((option.field, option.words) for option in OPTIONS)
        if words and any(words(o) != words(spec) or getattr(o, field) != getattr(spec, field) for o in others)
    }
