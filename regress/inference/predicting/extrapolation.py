"""New rows that the fitted rows say little about, or nothing."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions, runs
from regress.core.factorization import ROUNDING
from regress.design.design import Design
from regress.design.expression import Problem, columns_of
from regress.design.levels import level_label
from regress.design.rows import Cells
from regress.inference.model import Model
from regress.tables.columns import as_numbers
from regress.wording import quoted

HIDDEN = (
    "Hidden extrapolation: each value is within its range, but the combination lies farther from the centre "
    "than any fitted row."
)

_ranges: WeakKeyDictionary[Design, dict[str, tuple[float, float]]] = WeakKeyDictionary()


def ranges(design: Design) -> dict[str, tuple[float, float]]:
    """The least and greatest fitted value of each column that the model uses as a number."""
    if design in _ranges:
        return _ranges[design]
    found = {}
    for variable, values in design.measurements:
        for name in columns_of(variable.expression):
            if name not in found:
                numbers = values if variable.label == name else as_numbers(design.column(name))
                found[name] = float(numbers.min()), float(numbers.max())
    return _ranges.setdefault(design, found)


def outside_ranges(design: Design, frame: pd.DataFrame) -> dict[str, Positions]:
    """By column, the new rows whose value is beyond its fitted range, or missing."""
    spans, cells = ranges(design), Cells(frame)
    columns = {name: as_numbers(cells.series(name)) for name in spans}
    found = {name: [np.empty(0, dtype=np.intp)] for name in spans}
    for rows in runs(len(frame)):
        for name, (low, high) in spans.items():
            run, slack = columns[name][rows], ROUNDING * max(-low, high)
            if not low - slack <= run.min() <= run.max() <= high + slack:
                inside = (run >= low - slack) & (run <= high + slack)
                found[name].append(rows.start + np.flatnonzero(~inside))
    return {name: np.concatenate(positions) for name, positions in found.items()}


def extrapolation(
    fit: Model, beyond: Mapping[str, Positions], leverage: Array
) -> tuple[list[Problem], NDArray[np.bool_]]:
    """Why rows extrapolate, and the rows that do. `leverage` is NaN where there is no prediction."""
    design, reasons, outside = fit.design, [], np.zeros(len(leverage), dtype=bool)
    for name, suspects in beyond.items():
        if len(positions := suspects[~np.isnan(leverage[suspects])]):
            rows = np.zeros(len(leverage), dtype=bool)
            rows[positions] = outside[positions] = True
            span = " to ".join(_as_written(design.frame[name], end) for end in ranges(design)[name])
            reasons.append(
                Problem(f"Extrapolation: {quoted(name)} is outside its fitted range, {span}.", rows)
            )
    hidden = (leverage > fit.estimates.unweighted_leverage.max() * (1 + 1e-4)) & ~outside
    return reasons + ([Problem(HIDDEN, hidden)] if hidden.any() else []), outside | hidden


def from_days(days: float) -> pd.Timestamp:
    return pd.Timestamp(round(days * 86_400), unit="s")


def _as_written(column: pd.Series, value: float) -> str:
    if column.dtype.kind == "M":
        return level_label(from_days(value))
    return f"{value:,.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:,.7g}"
