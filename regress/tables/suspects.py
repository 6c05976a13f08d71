"""Signs, in any frame, that some cells are not measurements: codes for missing, and copied rows."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from regress.tables.columns import as_numbers, column_kind, sounds_like_identifier
from regress.wording import count, quoted

# -1, -9, 99, -999, 99.9, 9999.99, -999.25, and surveys' 97, 998, -8 and 888.
_CODE = re.compile(r"-[1-9]|-?9+[6-9](\.9+|\.25)?|-?(7{2,}|8{2,})|-32768|32767|65535")
_MOST_CODES = 3  # at each end of a column


def likely_missing_codes(
    frame: pd.DataFrame, columns: Iterable[str] | None = None
) -> list[tuple[str, float]]:
    """Pairs of a column and a value such as -999, as `Preparation.missing_codes` takes them."""
    numeric = (
        name for name in (frame if columns is None else columns) if column_kind(frame[name]) == "number"
    )
    return [(name, code) for name in numeric for sign in (-1, 1) for code in _codes(frame[name], sign)]


def _codes(column: pd.Series, sign: int) -> list[float]:
    """The values at the top (`sign` 1) or bottom (-1) that look like codes and lie far from the rest."""
    rest, codes = sign * as_numbers(column), []
    while len(codes) < _MOST_CODES and _CODE.fullmatch(
        f"{sign * np.fmax.reduce(rest, initial=-np.inf):.10g}"
    ):
        codes.append(end := np.fmax.reduce(rest))
        repeats = np.count_nonzero(rest == end)
        if len(rest := rest[np.isfinite(rest) & (rest != end)]) < 5:
            break
        low, high = np.quantile(rest, 0.05), rest.max()  # the other end may hold codes of its own
        # A single 99 may be the long tail of a skewed column, but a repeated one after a gap is not.
        gap = (0.5 if repeats > 1 and abs(end) > 9 else 2) * (high - low)
        # Amounts are never negative, so there a negative code needs no gap.
        lone_negative = sign < 0 < end and high <= 0 and repeats > 1 and len(np.unique(rest[:1000])) > 10
        if high > low and (end - high > gap or (lone_negative and (end > 8 or high < -1))):
            return [float(sign * code) for code in codes]
    return []


def duplicated_rows(frame: pd.DataFrame) -> pd.Index:
    """The labels of the rows that copy an earlier row in every column; none if chance can explain them."""
    candidates = frame
    for name in sorted(frame, key=lambda name: frame[name].dtype.kind != "f")[:3]:  # spares most hashing
        candidates = candidates[candidates[name].duplicated(keep=False)]
    candidates = candidates.dropna(how="all")
    if not len(copies := candidates.index[candidates.duplicated()]):
        return copies
    distinct = frame.drop(index=copies) if frame.index.is_unique else frame.drop_duplicates()
    # For each column, the chance that two different rows agree in it.
    counts = (cells.value_counts(dropna=False) for _, cells in distinct.items())
    agree = [((amounts * (amounts - 1)).sum() + 1) / len(distinct) ** 2 for amounts in counts]
    if any(sounds_like_identifier(str(name)) and distinct[name].is_unique for name in distinct):
        return copies
    # Columns depend on each other, so only the three most varied count as independent.
    expected = len(frame) ** 2 / 2 * np.prod(sorted(agree)[:3])
    return copies if len(copies) > max(10 * expected, 0.02 * len(frame), 1) else copies[:0]


def suspicions(frame: pd.DataFrame) -> list[str]:
    sentences = [
        f"In {quoted(name)}, {quoted(f'{code:.10g}')} is far from the rest, and may be a code for missing."
        for name, code in likely_missing_codes(frame)
    ]
    if copies := len(duplicated_rows(frame)):
        are = "is an exact copy of an earlier row" if copies == 1 else "are exact copies of earlier rows"
        sentences.append(
            f"{count(copies, 'row')} {are}. If that is a mistake, standard errors are too small."
        )
    return sentences
