"""Least squares with absorbed effects: the same fit as with a dummy for each level, without their columns.

By the Frisch–Waugh–Lovell theorem, regressing what the effects leave of the response on what they leave of
the covariates gives the full model's coefficients and residuals.
"""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from regress import wording
from regress.core.blocks import Array, RowSource
from regress.core.factorization import ROUNDING, TOO_LARGE
from regress.core.solver import Solution
from regress.design.design import Design
from regress.errors import RegressError
from regress.inference.estimators.estimator import Estimates
from regress.inference.estimators.least_squares import LeastSquares, solve_design
from regress.wording import count, quoted

if TYPE_CHECKING:
    from regress.core.absorption import Absorption

# The rounding error that a sweep may leave in a column, in units of the data's own.
ONE_CATEGORY_ERROR, SEVERAL_CATEGORIES_ERROR = 1e2, 1e4


class AbsorbedEstimates(Estimates):
    """Q holds the covariates within the levels. Leverage and df count the effects too."""

    absorbed: "Absorption"

    def __init__(self, design: Design, solution: Solution, level_means: Array, lengths: Array) -> None:
        super().__init__(design, solution)
        # What was swept out of each working column, and last of the centred response: (width + 1) × levels.
        self.level_means, self._lengths = level_means, lengths

    @cached_property
    def column_lengths(self) -> Array:
        return self._lengths[:-1]

    def column_moments(self, position: int) -> tuple[float, float]:
        return float(self.means[position]), float(self._lengths[position] ** 2 / self.absorbed.total_weight)

    @cached_property
    def means(self) -> Array:
        """Of the working columns, and last of the response less any offset."""
        means = self.absorbed.mean_of(self.level_means)
        means[-1] += self.design.response_location.centre
        return means


class Absorbed(LeastSquares):
    def estimate(self, design: Design) -> Estimates:
        from regress.core.absorption import Absorption  # SciPy's sparse matrices are slow to load

        names = design.formula.absorbed
        absorption = Absorption([design.groups(name) for name in names], design.weights)
        columns = design.source.matrix().T
        before = _lengths(columns)
        level_means = absorption.effects(columns)
        after = _lengths(absorption.subtract(level_means, columns))
        own = np.array([*design.layout.magnification(), design.response_location.magnification])
        error = own + (SEVERAL_CATEGORIES_ERROR if len(names) > 1 else ONE_CATEGORY_ERROR)
        vanished = after <= ROUNDING * error * before
        _check(design, absorption, vanished)
        columns[vanished] = 0
        shrinkage = np.divide(before, after, out=np.ones(len(after)), where=~vanished)
        source = replace(RowSource.of(columns.T), whole=columns)
        solution = replace(solve_design(design, source, shrinkage, error), absorbed=absorption)
        if solution.df_residual < 1:
            raise _too_few_rows(design, absorption)
        return AbsorbedEstimates(design, solution, level_means, before)


def _lengths(columns: Array) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        lengths = np.sqrt([column @ column for column in columns])
    if not np.isfinite(lengths).all():
        raise RegressError(TOO_LARGE)
    return lengths


def _check(design: Design, absorption: "Absorption", vanished: NDArray[np.bool_]) -> None:
    effects = f"The effects of {wording.names(design.formula.absorbed)}"
    if absorption.rank >= design.n - 1:
        raise _too_few_rows(design, absorption)
    if vanished[-1]:
        raise RegressError(
            f"{effects} fit {quoted(design.response_label)} exactly, so nothing is left to explain. "
            "Absorb less, or choose a response that varies within their levels."
        )
    if vanished[:-1].all():
        raise RegressError(
            f"{effects} absorb {wording.names(term.label for term in design.layout.terms)}, so no "
            "coefficient is left. Add a covariate that varies within their levels, or stop absorbing them."
        )


def _too_few_rows(design: Design, absorption: "Absorption") -> RegressError:
    levels, name = max(zip(absorption.sizes, design.formula.absorbed, strict=True))
    return RegressError(
        f"There are {count(design.n, 'row')} for {count(absorption.rank, 'absorbed effect')} and "
        f"{count(design.layout.width, 'coefficient')}, so the error cannot be estimated. "
        f"{quoted(name)} has {count(levels, 'level')}. If it names the rows, leave it out."
    )
