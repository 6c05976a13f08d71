"""A typed column with its decisions, and what the settling of numbers and of dates share."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.wording import excerpt, listed, quoted

STRAY_CHOICES = (("missing", "Read as missing"), ("keep", "Make it a category"))


@dataclass
class Settled:
    values: pd.Series
    decisions: list[Decision] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # plain facts; columns that share one share a note
    unsettled: str | None = None


@dataclass(frozen=True)
class Conventions:
    """The notation that other columns prove, for a column whose own cells are ambiguous."""

    decimals: frozenset[str] = frozenset()
    date_orders: frozenset[str] = frozenset()
    separator: str = ""


def cells_at(cells: pa.ChunkedArray, positions: np.ndarray, most: int = 4) -> str:
    """ "`<0.01` in row 5 and `<0.02` in row 9"."""
    shown = (f"{quoted(excerpt(cells[int(at)].as_py(), 30))} in row {at + 1:,}" for at in positions)
    return listed(shown, most, len(positions))


def editable(values: np.ndarray) -> pd.Series:
    """A Series that users can write to. Arrays that share Arrow's memory are read-only, and are copied."""
    return pd.Series(np.require(values, requirements="W"), copy=False)


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    for part in (values[:100], values):
        if values.dtype.kind != "f" or not np.all((np.floor(part) == part) & (np.abs(part) < 2**53)):
            return values
    return values.astype(np.int64)


def stray_words(
    name: str, cells: pa.ChunkedArray, positions: np.ndarray, kind: str, options: ReadOptions
) -> list[Decision]:
    if not len(positions):
        return []
    note = (
        f"{quoted(name)} holds {kind}, so {cells_at(cells, positions)} "
        f"{'is' if len(positions) == 1 else 'are'} read as missing."
    )
    return [Decision(note, "stray_text", "missing", STRAY_CHOICES, name, options.stray_text is None)]
