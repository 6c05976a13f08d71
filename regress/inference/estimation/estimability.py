"""Where columns are aliased, only a function that is orthogonal to their null space can be estimated."""

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.factorization import ROUNDING
from regress.inference.estimators import Estimates

WITHIN = 1e-8


def broken_dependencies(
    estimates: Estimates, null_space: Array, functions: Array, doubt: Array | float = 0.0
) -> NDArray[np.bool_]:
    """Dependencies × functions, given as columns. `doubt` is the rounding error of each of their entries."""
    within = np.maximum(WITHIN, estimates.solution.factorization.slack)[:, None]
    amounts = np.abs(null_space.T)
    allowed = within * (amounts @ np.abs(functions)) + (amounts * doubt).sum(axis=1, keepdims=True)
    return ~(np.abs(null_space.T @ functions) <= allowed)


def estimable(estimates: Estimates, columns: Array) -> NDArray[np.bool_]:
    """For any rows of the working columns, transposed as in a block."""
    design, factors = estimates.design, estimates.solution.factorization
    if factors.kept.all():
        return np.ones(columns.shape[1], dtype=bool)

    doubt = (WITHIN * estimates.column_lengths + 10 * factors.noise) / np.sqrt(design.total_weight)
    for position, pieces in enumerate(design.layout.columns):
        # A constant's working column is all zeros, which hides how large its rounding error is.
        if len(pieces) == 1 and (variable := design.layout.variables[pieces[0][0]]).constant:
            doubt[position] += ROUNDING * abs(variable.centre)
    return np.asarray(~broken_dependencies(estimates, factors.null_space, columns, doubt).any(axis=0))
