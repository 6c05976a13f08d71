"""Any column as a few classes of rows, each with a colour."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress import wording
from regress.design.levels import encode_levels, level_label
from regress.figures.theme import GREY, PALETTE
from regress.tables.columns import as_numbers, column_kind

if TYPE_CHECKING:
    from regress.inference.fit import Fit

DISTINCT = tuple(colour for colour in PALETTE if colour != GREY)
# Rising in lightness, like viridis, but without its ends, which vanish on a dark or a light page.
ORDERED = ("#7A46B0", "#3D76C8", "#1CA3A0", "#7DC242", "#F2BE22")


@dataclass(frozen=True)
class Colouring:
    column: str
    codes: NDArray[np.uint8]  # by row in use
    labels: list[str]
    palette: list[str]


def colouring(fit: "Fit", name: str) -> Colouring:
    """A category's commonest levels, or fifths of a number or a date. What is left over is grey."""
    column = fit.design.column(name)
    if column_kind(column) == "category" or _has_few_values(column):
        codes, labels, rest = _commonest_levels(column)
        palette = list(DISTINCT[: len(labels)])
    else:
        (codes, labels), rest = _fifths(column), "missing"
        palette = [ORDERED[round(step)] for step in np.linspace(0, len(ORDERED) - 1, len(labels))]
    if (codes < 0).any():
        codes, labels, palette = np.where(codes < 0, len(labels), codes), [*labels, rest], [*palette, GREY]
    return Colouring(name, codes.astype(np.uint8), labels, palette)


def _has_few_values(column: pd.Series) -> bool:
    return all(part.nunique() <= len(DISTINCT) for part in (column.iloc[:1_000], column))


def _commonest_levels(column: pd.Series) -> tuple[np.ndarray, list[str], str]:
    codes, levels = encode_levels(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    present = int(np.count_nonzero(counts))
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(present, len(DISTINCT))])
    recoded = np.full(len(levels) + 1, -1)
    recoded[kept] = np.arange(len(kept))
    rest = ["other"] * (present > len(kept)) + ["missing"] * bool((codes < 0).any())
    return recoded[codes], [levels[code] for code in kept], " or ".join(rest)


def _fifths(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    is_date = column_kind(column) == "date"
    values = as_numbers(column)
    ordered = np.sort(values[~np.isnan(values)])
    # Each class ends at a value of the data, so ties stay together and no class is empty.
    tops = np.unique(ordered[np.arange(1, len(ORDERED) + 1) * len(ordered) // len(ORDERED) - 1])
    starts = np.append(0, np.searchsorted(ordered, tops, side="right"))
    spans = [(ordered[start], ordered[stop - 1]) for start, stop in pairwise(starts)]
    ends = np.unique(spans)
    words = dict(
        zip(ends, _dates(ends) if is_date else _numbers(ends, np.union1d(ordered[0], tops)), strict=True)
    )
    labels = [words[low] if low == high else f"{words[low]} to {words[high]}" for low, high in spans]
    return np.where(np.isnan(values), -1, np.searchsorted(tops, values)), labels


def _numbers(values: np.ndarray, bounds: np.ndarray) -> list[str]:
    """With as few digits as tell the `bounds` apart."""
    if (values == np.round(values)).all() and np.abs(values).max() < 1e15:
        return [f"{value:.0f}" for value in values]
    digits = wording.digits_apart(bounds, 3)
    return [wording.number(value, digits) for value in values]


def _dates(values: np.ndarray) -> list[str]:
    return [level_label(moment) for moment in pd.to_datetime(np.round(values * 86_400), unit="s")]
