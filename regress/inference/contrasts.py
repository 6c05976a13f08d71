"""The effect of one column, whatever terms it is in: the same rows, with that column lower and higher."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions
from regress.design.bases import Values
from regress.design.derived import source_columns
from regress.design.design import Design
from regress.design.rows import Cells
from regress.tables.columns import as_numbers

MOST_CELLS = 1_000_000  # rows × columns; past this, a sample of the rows is averaged
FEWEST_ROWS = 5_000
STEP = 1e-5  # of a numerical derivative, as a share of the column's SD


class Contrast(NamedTuple):
    name: str
    variable: int  # the first that reads the column
    rows: Positions
    low: list[Values]  # by variable
    high: list[Values]
    step: Array | float  # from low to high, in that variable's units: those of `log(x)`, say

    frames: tuple[pd.DataFrame, ...] = ()  # of a number: the rows at the low and at the high values

    def columns(self, design: Design) -> tuple[Array, Array]:
        """The working columns, transposed, at the low and at the high values."""
        low, high = np.empty((2, design.layout.width, len(self.rows)))
        design.layout.fill(self.low, slice(None), low)
        design.layout.fill(self.high, slice(None), high)
        return low, high

    def actual(self, design: Design) -> Array:
        """The same at the rows' own values."""
        columns = np.empty((design.layout.width, len(self.rows)))
        design.layout.fill(design.values, self.rows, columns)
        return columns


def contrasts(design: Design, focus: str) -> list[Contrast]:
    """Each level against the reference, or a small step in a number.

    There are none for an interaction, or for a column that enters beside its own lag.
    """
    real, variables = design.table.columns, design.layout.variables
    read = [n for n in design.formula.covariate_columns if focus in (n, *source_columns([n], real))]
    if len(read) != 1:
        return []
    parts = (part for term in design.layout.terms for part in term.parts)
    moved = list(dict.fromkeys(part.variable for part in parts if read[0] in part.factor.columns))
    rows = sample_positions(design.n, max(MOST_CELLS // design.layout.width, FEWEST_ROWS), design.response)
    values = [each[rows] for each in design.values]
    if not any(variables[index].levels for index in moved):
        return _steps(design, read[0], moved, rows, values)
    index, variable = moved[0], variables[moved[0]]

    def at(level: int) -> list[Values]:
        return [*values[:index], np.full_like(values[index], level), *values[index + 1 :]]

    return [
        Contrast(f"{variable.label}[{name}]", index, rows, at(variable.reference), at(level), 1.0)
        for level, name in enumerate(variable.levels)
        if level != variable.reference and len(moved) == 1
    ]


def _steps(
    design: Design, name: str, moved: list[int], rows: Positions, values: list[Values]
) -> list[Contrast]:
    frame, variables = design.only(rows)[0], design.layout.variables
    numbers = as_numbers(frame[name])
    step = STEP * (float(numbers.std()) or 1.0)
    below = np.maximum(numbers - step / 2, numbers.min())  # a square root has nothing below zero
    ends = [below, below + step]
    if len(two := np.unique(numbers)) == 2:
        ends = [np.full(len(rows), end) for end in two]
    low, high = list(values), list(values)
    frames = tuple(frame.assign(**{name: end}) for end in ends)
    for cells, changed in zip(map(Cells, frames), (low, high), strict=True):
        for index in moved:
            changed[index] = variables[index].replay(cells)
    steps = high[moved[0]] - low[moved[0]]
    if not (steps.all() and all(np.isfinite(high[index]).all() for index in moved)):
        return []
    return [Contrast(variables[moved[0]].label, moved[0], rows, low, high, steps, frames)]
