"""What absorbed effects add to the prediction for a new row."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array, RowSource
from regress.design.expression import Problem
from regress.design.rows import Cells
from regress.inference.estimators import Estimates
from regress.inference.estimators.absorbed import AbsorbedEstimates
from regress.wording import quoted


class Levels(NamedTuple):
    """A prediction is the levels' own mean response, plus the coefficients times `within`."""

    within: RowSource  # the new rows' working columns, less their levels' means
    mean: Array | float
    leverage: Array | float  # the variance of `mean`, over σ²
    problems: list[Problem]


def at_levels(estimates: Estimates, frame: pd.DataFrame, source: RowSource) -> Levels:
    if not isinstance(estimates, AbsorbedEstimates):
        return Levels(source, 0.0, 0.0, [])
    design, absorbed, cells = estimates.design, estimates.absorbed, Cells(frame)
    # A row with a problem gets no prediction, so any level serves for it.
    codes = [category.replay(cells).clip(0).astype(np.intp) for category, _ in design.absorbed]
    dummies = absorbed.dummies(codes)
    by_level = np.ascontiguousarray(estimates.level_means[:-1].T)

    def fill(rows: slice, out: Array) -> None:
        source.fill(rows, out)
        out -= (dummies[rows] @ by_level).T

    unlinked = f"No fitted rows connect these levels of {wording.names(design.formula.absorbed)}"
    return Levels(
        RowSource(source.n, source.width, fill),
        dummies @ estimates.level_means[-1] + design.response_location.centre,
        absorbed.variances(codes),
        [
            *(Problem(f"{quoted(name)} is missing", rows) for name, rows in cells.missing.items()),
            *cells.problems,
            Problem(unlinked, absorbed.unsettled(codes) != 0),
        ],
    )
