"""A column as a category: its levels, in order, and each row's level."""

import unicodedata
from collections.abc import Hashable, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress.errors import RegressError
from regress.wording import quoted

Codes = NDArray[np.integer]


def is_category(column: pd.Series) -> bool:
    dtype = column.dtype
    if dtype.kind in "fiuMm":
        return False
    if column.dtype == object and not (len(column) and isinstance(column.iloc[0], str)):
        return pd.api.types.infer_dtype(column) not in (
            "integer",
            "floating",
            "mixed-integer-float",
            "decimal",
        )
    return dtype.type is not Decimal


def level_label(value: object) -> str:
    if isinstance(value, float | np.floating):
        return repr(float(value) + 0.0).removesuffix(".0")
    if isinstance(value, pd.Timestamp):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    return str(value)


def factorized(column: pd.Series, sort: bool = False) -> tuple[NDArray[np.intp], pd.Index]:
    try:
        return pd.factorize(column, sort=sort)
    except (TypeError, NotImplementedError):
        raise RegressError(
            f"{quoted(column.name)} holds lists or the like. Give it one value in each cell."
        ) from None


def encode_levels(column: pd.Series) -> tuple[Codes, list[str]]:
    """Codes (−1 for missing) and sorted labels. A Categorical keeps its own order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), [level_label(value) for value in column.cat.categories]
    is_text = is_category(column)
    codes, values = factorized(column, sort=not is_text)
    labels = [level_label(value) for value in values.tolist()]
    if not is_text:
        return codes, labels
    levels = sorted(set(labels), key=_dictionary_order)
    return recode(codes, labels, levels), levels


def recode(codes: Codes, labels: Sequence[Hashable], levels: Sequence[Hashable]) -> Codes:
    """The same rows as positions in `levels`; −1 where missing or not among them."""
    position = {level: index for index, level in enumerate(levels)}
    return np.array([*(position.get(label, -1) for label in labels), -1], dtype=np.int32)[codes]


def _dictionary_order(label: str) -> tuple[str, str]:
    """As R sorts in a usual locale: by letter first, whatever the case or accent."""
    letters = label
    if not label.isascii():
        letters = "".join(c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
    return letters.casefold(), label.swapcase()
