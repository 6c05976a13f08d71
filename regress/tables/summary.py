"""A first look at each column, and at how the columns go together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress import wording
from regress.tables.columns import as_numbers, column_kind
from regress.tables.editing.conversion import value_text
from regress.wording import excerpt

BARS = 16
MANY_LEVELS = 50
_FEW_VALUES = 8
_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class ColumnSummary:
    missing: int
    text: str
    bars: list[int]
    advice: str = ""


def summarize(column: pd.Series) -> ColumnSummary:
    missing = int(column.isna().sum())
    if missing == len(column):
        return ColumnSummary(missing, "no values", [])
    if column_kind(column) == "category":
        return _of_categories(column, missing)
    values = as_numbers(column)
    finite = values[np.isfinite(values)]
    infinite = len(values) - missing - len(finite)
    advice = f"{wording.count(infinite, 'value')} infinite" if infinite else ""
    if not len(finite):
        return ColumnSummary(missing, "no finite values", [], advice)
    low, high = finite.min(), finite.max()
    if low == high:
        return ColumnSummary(missing, f"always {value_text(column.dropna().iloc[0])}", [len(finite)], advice)
    with np.errstate(over="ignore", invalid="ignore"):
        shares = (finite / 2 - low / 2) / (high / 2 - low / 2)
        spread = f"mean {wording.number(finite.mean())}, SD {wording.number(finite.std(ddof=1))}"
    first = pd.unique(finite[:_SAMPLE_ROWS])
    whole = bool(np.all(np.floor(first) == first)) and max(-low, high) < 1e15
    bins = min(BARS, 2 + int(np.sqrt(len(finite))))
    if whole and 1 <= high - low < 2 * bins:  # a bar for each value, or they would show gaps and teeth
        bins = int(high - low) + 1
    bars = np.bincount(np.minimum(np.nan_to_num(shares * bins).astype(int), bins - 1)).tolist()
    if column_kind(column) == "date":
        return ColumnSummary(missing, f"{value_text(column.min())} to {value_text(column.max())}", bars)
    if whole and 2 < len(first) <= min(_FEW_VALUES, len(finite) / 3) and not advice:
        advice = f"Only {len(first)} values: codes of a category?"
    style = ",.0f" if max(-low, high) >= 10_000 else ".0f"  # a year takes no comma
    ends = (format(end, style) if whole and end == int(end) else wording.number(end) for end in (low, high))
    return ColumnSummary(missing, f"{' to '.join(ends)}, {spread}", bars, advice)


def _of_categories(column: pd.Series, missing: int) -> ColumnSummary:
    counts = column.value_counts()
    counts = counts[counts > 0]
    if counts.iloc[0] == 1:
        return ColumnSummary(missing, f"{len(counts):,} different values", [])
    commonest = ", ".join(
        f"{excerpt(value_text(level), 20)} ({rows:,})" for level, rows in counts.iloc[:3].items()
    )
    text = f"{wording.count(len(counts), 'level')}: {commonest}{', …' if len(counts) > 3 else ''}"
    advice = "Too many levels: absorb or cluster by it" if len(counts) > MANY_LEVELS else ""
    return ColumnSummary(missing, text, counts.iloc[:BARS].tolist(), advice)


def correlations(frame: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r, each pair on the rows where both are finite."""
    numbers = pd.DataFrame({name: as_numbers(column) for name, column in frame.items()})
    return numbers.where(np.isfinite(numbers)).corr()


def association(response: pd.Series, candidate: pd.Series) -> float:
    """The adjusted R² of the response on this column alone; NaN if undefined."""
    y = as_numbers(response)
    is_category = column_kind(candidate) == "category"
    x = pd.factorize(candidate)[0] if is_category else as_numbers(candidate)
    used = np.isfinite(y) & (x >= 0 if is_category else np.isfinite(x))
    x, y = x[used], y[used]
    if len(y) < 3 or x.min() == x.max() or y.min() == y.max():
        return np.nan
    with np.errstate(all="ignore"):
        y = y - y.mean()
        if is_category:
            sizes = np.bincount(x)
            explained = np.sum(np.bincount(x, y) ** 2 / np.maximum(sizes, 1))
            columns = int(np.count_nonzero(sizes))
        else:
            x = x - x.mean()
            explained, columns = (x @ y) ** 2 / (x @ x), 2
        residual_df = len(y) - columns
        return float(1 - (1 - explained / (y @ y)) * (len(y) - 1) / residual_df) if residual_df else np.nan
