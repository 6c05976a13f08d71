"""From a Design to its Solution, with the rank decided at the data's own precision."""

import numpy as np

from regress.core.blocks import Array
from regress.core.solver import Solution, solve
from regress.design import refusals
from regress.design.design import Design
from regress.design.rounding import MOST_SHARE, column_rounding
from regress.errors import RegressError


def solve_design(design: Design) -> Solution:
    solution = _solve(design)
    factors = solution.factorization
    sizes, lengths = np.sqrt(factors.cross_products.diagonal()[:-1]), np.abs(factors.whitener)
    # Only a design this near to singular is worth a look at how many digits its data were saved with.
    if (sizes @ lengths).max(initial=0) * MOST_SHARE >= 1:
        rounding = column_rounding(design)
        if ((rounding * sizes) @ lengths).max() >= 1:
            solution = _solve(design, rounding)
    if solution.rank == 0:
        raise RegressError(
            "Every covariate is zero in every row in use. Add the intercept or another covariate."
        )
    if solution.df_residual < 1:
        raise refusals.too_few_rows(design.layout, design.n, design.left_out)
    return solution


def _solve(design: Design, rounding: Array | None = None) -> Solution:
    layout, location = design.layout, design.response_location
    magnification = np.array([*layout.magnification(), location.magnification])
    try:
        return solve(design.source, magnification, location.centre, layout.has_high_powers, rounding)
    except RegressError:
        if layout.width < design.n:
            raise
        raise refusals.too_few_rows(layout, design.n, design.left_out) from None
