"""A first model for a new table, so that an upload leads straight to something to look at."""

import re

import pandas as pd

from regress.core.sampling import sample_positions
from regress.design.formula import Factor, Formula
from regress.design.spec import Spec
from regress.design.syntax import Name
from regress.tables import column_kind, identifier_columns, suggest_label

MOST_COLUMNS = 30
MOST_LEVELS = 12
ROWS_PER_COLUMN = 3
_RESPONSE_NAME = re.compile(  # with or without a unit in brackets
    r"(y|response|outcome|output|target|price|sales|revenue|yield|score)\s*([(\[].*)?", re.IGNORECASE
)


def suggest_spec(frame: pd.DataFrame) -> Spec:
    """A likely response on the other columns, without identifiers, constants or columns with many gaps."""
    label = suggest_label(frame)
    unfit = {*identifier_columns(frame), *frame.attrs.get("unsettled", ())}
    sample = frame.iloc[sample_positions(len(frame), 5_000)]
    distinct = {str(name): column.nunique() for name, column in sample.items() if name not in unfit}
    candidates = [name for name, values in distinct.items() if values > 1]
    numbers = [name for name in candidates if column_kind(sample[name]) == "number"]
    if not numbers:
        return Spec(label=label)
    measured = [name for name in numbers if distinct[name] > min(MOST_LEVELS, len(sample) // 2)] or numbers
    response = next((name for name in numbers if _RESPONSE_NAME.fullmatch(name)), measured[-1])
    answered = sample[sample[response].notna()]
    budget, terms = min(MOST_COLUMNS, max(1, len(answered) // ROWS_PER_COLUMN)), []
    for name in candidates:
        columns = distinct[name] - 1 if column_kind(sample[name]) == "category" else 1
        if name != response and columns <= min(budget, MOST_LEVELS) and answered[name].notna().mean() >= 0.7:
            terms.append((Factor(Name(name)),))
            budget -= columns
    return Spec(Formula(Name(response), tuple(terms)).text, label=label)
