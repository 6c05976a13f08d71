"""Ordinary and weighted least squares, with the rank decided at the data's own precision."""

from collections import Counter
from typing import Any

import numpy as np

from regress.core.blocks import Array, RowSource
from regress.core.sampling import sample_positions
from regress.core.solver import Solution, solve
from regress.design import refusals
from regress.design.design import Design
from regress.design.expression import columns_of
from regress.design.rounding import SAMPLE_ROWS, rounding_share
from regress.design.sparse_columns import sparse_rows
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.estimators.estimator import Estimates, Estimator
from regress.tables.columns import as_numbers

MOST_SHARE = 1e-6  # of a column, that is ever put down to rounding


class LeastSquares(Estimator):
    name = "least squares"

    @classmethod
    def suits(cls, spec: Spec) -> bool:
        return True

    def estimate(self, design: Design) -> Estimates:
        if design.spec.method == "firth":
            raise RegressError("Firth's fit is for logistic and Poisson regression. Choose a `family`.")
        return Estimates(design, solve_design(design))

    def reference(self, response: Array, columns: Array, weights: Array, intercept: bool) -> Any:
        from statsmodels.regression.linear_model import WLS

        return WLS(response, columns, weights=weights, hasconst=intercept)

    def python(self, columns: str, weights: str | None) -> str:
        return f"sm.WLS(y, {columns}, weights={weights}).fit()" if weights else f"sm.OLS(y, {columns}).fit()"

    def r(self, arguments: str, weights: str | None) -> str:
        return f"lm({arguments}, weights = {weights})" if weights else f"lm({arguments})"


def solve_design(
    design: Design,
    source: RowSource | None = None,
    shrinkage: Array | float = 1.0,
    error: Array | None = None,
) -> Solution:
    """`source` stands in for the design's own, with columns `shrinkage` times shorter but as much rounding.

    `error` replaces the design's own magnification of that rounding.
    """
    source = source or design.source
    if error is None:
        error = np.array([*design.layout.magnification(), design.response_location.magnification])
    solution = _solve(design, source, error * shrinkage)
    if (rounding := rounding_allowance(design, solution, shrinkage)) is not None:
        solution = _solve(design, source, error * shrinkage, rounding)
    return checked_rank(design, solution)


def rounding_allowance(design: Design, solution: Solution, shrinkage: Array | float = 1.0) -> Array | None:
    """Each column's share of rounding error, where that could be all that tells some columns apart."""
    by_column, factors = np.broadcast_to(shrinkage, solution.source.width)[:-1], solution.factorization
    sizes, lengths = np.sqrt(factors.cross_products.diagonal()[:-1]), np.abs(factors.whitener)
    # Only a design this near to singular is worth a look at how many digits its data were saved with.
    if (sizes * by_column @ lengths).max(initial=0) * MOST_SHARE < 1:
        return None
    rounding = _column_rounding(design) * by_column
    return rounding if ((rounding * sizes) @ lengths).max() >= 1 else None


def checked_rank(design: Design, solution: Solution) -> Solution:
    if solution.rank == 0:
        raise RegressError(
            "Every covariate is zero in every row in use. Add the intercept or another covariate."
        )
    if solution.df_residual < 1:
        raise refusals.too_few_rows(design.layout, design.n, design.left_out)
    return solution


def _solve(
    design: Design, source: RowSource, magnification: Array, rounding: Array | None = None
) -> Solution:
    layout, location = design.layout, design.response_location
    centre = location.centre * layout.formula.intercept
    try:
        sparse = sparse_rows(design) if source is design.source else None
        return solve(source, magnification, centre, layout.has_high_powers, rounding, sparse)
    except RegressError:
        if layout.width < design.n:
            raise
        raise refusals.too_few_rows(layout, design.n, design.left_out) from None


def _column_rounding(design: Design) -> Array:
    """By model column: the share of its working size that rounding may account for."""
    layout, rows = design.layout, sample_positions(design.n, SAMPLE_ROWS)
    sources = [frozenset(columns_of(variable.expression)) for variable in layout.variables]
    uses, shares = Counter(sources), {}
    for index, variable in enumerate(layout.variables):
        # Functions of one column are all computed from the same rounded values, so they get no allowance.
        if variable.scalable and not variable.constant and uses[sources[index]] == 1:
            sample = {name: as_numbers(design.column(name).iloc[rows]) for name in sources[index]}
            shares[index, 1] = rounding_share(
                variable.expression, sample, design.values[index] - variable.centre
            )
    return np.minimum([sum(shares.get(piece, 0.0) for piece in c) for c in layout.columns], MOST_SHARE)
