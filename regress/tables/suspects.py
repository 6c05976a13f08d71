"""Signs, in any frame, that some cells are not measurements: codes for missing, and copied rows."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from regress.core.sampling import sample_positions
from regress.tables.columns import as_numbers, column_kind, sounds_like_identifier
from regress.wording import count, quoted

# -1, -9, 99, -999, 99.9, 9999.99, -999.25, and surveys' 97, 998, -8 and 888.
_CODE = re.compile(r"-[1-9]|-?9+[6-9](\.9+|\.25)?|-?(7{2,}|8{2,})|-32768|32767|65535")
_MOST_CODES = 3  # at each end of a column


def likely_missing_codes(
    frame: pd.DataFrame, columns: Iterable[str] | None = None
) -> list[tuple[str, float]]:
    """Pairs of a column and a value such as -999, as `Preparation.missing_codes` takes them."""
    found = []
    for name in frame if columns is None else columns:
        if column_kind(cells := frame[name]) == "number" and len(values := as_numbers(cells)):
            for sign, end in ((-1, np.fmin.reduce(values)), (1, np.fmax.reduce(values))):
                if _CODE.fullmatch(f"{end:.10g}"):
                    found += [(str(name), code) for code in _codes(values, sign)]
    return found


def _codes(values: np.ndarray, sign: int) -> list[float]:
    """The values at the top (`sign` 1) or bottom (-1) that look like codes and lie far from the rest."""
    rest, codes = sign * values, list[float]()
    while len(codes) < _MOST_CODES and _CODE.fullmatch(
        f"{sign * np.fmax.reduce(rest, initial=-np.inf):.10g}"
    ):
        codes.append(end := np.fmax.reduce(rest))
        repeats = np.count_nonzero(rest == end)
        if len(rest := rest[np.isfinite(rest) & (rest != end)]) < 5:
            break
        low, high = np.quantile(rest, 0.05), rest.max()  # the other end may hold codes of its own
        # A single 99 may be the long tail of a skewed column, but a repeated one after a gap is not.
        # Nor is it a code among values of its own size, such as the years 92, 95 and 99.
        gap = max((0.5 if repeats > 1 and abs(end) > 9 else 2) * (high - low), abs(end) / 10)
        # Amounts are never negative, so there a negative code needs no gap.
        lone_negative = sign < 0 < end and high <= 0 and repeats > 1 and len(np.unique(rest[:1000])) > 10
        if high > low and (end - high > gap or (lone_negative and (end > 8 or high < -1))):
            return [float(sign * code) for code in codes]
    return []


def duplicated_rows(frame: pd.DataFrame) -> pd.Index:
    """The labels of the rows that copy an earlier row in every column; none if chance can explain them."""
    if frame.shape[1] < 2 or not len(rows := _copies(frame)):
        return frame.index[:0]
    copies, distinct = frame.index[rows], frame.iloc[np.delete(np.arange(len(frame)), rows)]
    if any(sounds_like_identifier(str(name)) and distinct[name].is_unique for name in distinct):
        return copies
    is_many = len(copies) > max(0.02 * len(frame), 1)
    return copies if is_many and len(copies) > 10 * _chance_pairs(distinct) * len(frame) ** 2 else copies[:0]


def _copies(frame: pd.DataFrame) -> np.ndarray:
    """Their positions. Sorting one mix of a few numbers rules out nearly all rows, and spares the hashing."""
    kinds = [dtype.kind for dtype in frame.dtypes]
    numbers = [at for wanted in ("f", "iu") for at, kind in enumerate(kinds) if kind in wanted]
    rows, key = np.arange(len(frame)), np.zeros(len(frame))
    for some in (numbers[:3], numbers[3:12]):  # codes and dates repeat, and then the first three leave many
        with np.errstate(all="ignore"):
            for at in some:
                key = key * np.pi + as_numbers(frame.iloc[:, at])[rows]
        ranked = np.sort(key)
        repeated = np.unique(ranked[1:][ranked[1:] == ranked[:-1]])
        if not len(repeated) and not np.isnan(ranked[-2:]).all():
            return np.zeros(0, dtype=int)
        suspect = pd.Series(key).isin(repeated).to_numpy() | np.isnan(key)
        rows, key = rows[suspect], key[suspect]
    candidates = frame.iloc[rows]
    try:
        return rows[(candidates.duplicated() & candidates.notna().any(axis=1)).to_numpy()]
    except (TypeError, NotImplementedError):  # cells that hold lists cannot be compared
        return rows[:0]


def _chance_pairs(distinct: pd.DataFrame) -> float:
    """How many pairs of different rows would agree in every column, over the square of their number."""
    distinct = distinct.iloc[sample_positions(len(distinct), 20_000)]

    def agreeing(keys: np.ndarray) -> float:
        amounts = np.unique(keys, return_counts=True)[1]
        return float((amounts * (amounts - 1)).sum() / len(distinct) ** 2)

    # A random number for each value, so that a sum of them stands for a combination of values.
    random, columns = np.random.default_rng(0), (pd.factorize(cells)[0] for _, cells in distinct.items())
    keys = np.array([random.integers(2**48, size=codes.max() + 2)[codes] for codes in columns])
    agree, whole = np.array([agreeing(own) for own in keys]) + 1 / len(distinct) ** 2, keys.sum(axis=0)
    # Columns depend on each other. So only three count as independent; and where rows often agree in all
    # columns but one, they will sometimes agree in that one too.
    near = agree * [agreeing(whole - own) for own in keys]
    return float(max(np.sort(agree)[:3].prod(), near.max())) / 2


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
