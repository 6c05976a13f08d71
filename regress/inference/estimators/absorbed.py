"""Least squares with absorbed effects: the same fit as with a dummy for each level, without their columns.

By the Frisch–Waugh–Lovell theorem, regressing what the effects leave of the response on what they leave of
the covariates gives the full model's coefficients and residuals.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from regress import wording
from regress.core.blocks import Array, RowSource
from regress.core.factorization import ROUNDING
from regress.core.solver import Solution
from regress.design.design import Design
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.estimators.estimator import Estimates
from regress.inference.estimators.least_squares import LeastSquares, solve_design
from regress.wording import count, quoted

# How many times the data's own rounding error a sweep may leave in a column: of one category, of several.
SWEEP_ERROR = 1e2, 1e4


class AbsorbedEstimates(Estimates):
    """Q holds the covariates within the levels. Leverage and df count the effects too."""

    def __init__(self, design: Design, solution: Solution, level_means: Array, lengths: Array) -> None:
        super().__init__(design, solution)
        # The effects in each working column, and last in the centred response: (width + 1) × levels.
        self.level_means, self._lengths = level_means, lengths

    @cached_property
    def column_lengths(self) -> Array:
        return self._lengths[:-1]


class Absorbed(LeastSquares):
    @classmethod
    def suits(cls, spec: Spec) -> bool:
        return bool(absorbed_in(spec.formula))

    def estimate(self, design: Design) -> Estimates:
        from regress.core.absorption import Absorption  # SciPy's sparse matrices are slow to load

        absorption = Absorption([category.codes for category in design.absorbed], design.weights)
        columns = design.source.matrix().T
        before = _lengths(columns)
        level_means = absorption.effects(columns)
        after = _lengths(absorption.subtract(level_means, columns))
        own = np.array([*design.layout.magnification(), design.response_location.magnification])
        error = own + SWEEP_ERROR[len(design.absorbed) > 1]
        vanished = after <= ROUNDING * error * before
        _check(design, vanished, absorption.rank)
        columns[vanished] = 0
        shrinkage = np.where(vanished, 1, before / np.where(vanished, 1, after))
        source = replace(RowSource.of(columns.T), whole=columns)
        solution = solve_design(design, source, error * shrinkage, shrinkage[:-1])
        solution = replace(solution, absorbed=absorption)
        if solution.df_residual < 1:
            raise _too_few_rows(design, absorption.rank)
        return AbsorbedEstimates(design, solution, level_means, before)


def _lengths(columns: Array) -> Array:
    lengths = np.sqrt([column @ column for column in columns])
    if not np.isfinite(lengths).all():
        raise RegressError("The model's columns are too large to square. Use larger units or lower powers.")
    return lengths


def _check(design: Design, vanished: Array, rank: int) -> None:
    effects = f"The effects of {wording.names(design.formula.absorbed)}"
    if rank >= design.n - 1:
        raise _too_few_rows(design, rank)
    if vanished[-1]:
        raise RegressError(
            f"{effects} fit {quoted(design.response_label)} exactly, so nothing is left to explain. "
            "Absorb less, or choose a response that varies within their levels."
        )
    if vanished[:-1].all():
        raise RegressError(
            f"{effects} absorb {wording.names(term.label for term in design.layout.terms)}, so no coefficient "
            "is left. Add a covariate that varies within their levels, or cluster by them instead."
        )


def _too_few_rows(design: Design, rank: int) -> RegressError:
    largest = max(design.absorbed, key=lambda category: len(category.values))
    return RegressError(
        f"There are {count(design.n, 'row')} for {count(rank, 'absorbed effect')} and "
        f"{count(design.layout.width, 'coefficient')}, so the error cannot be estimated. "
        f"{quoted(largest.label)} has {count(len(largest.values), 'level')}. If it names the rows, leave it out."
    )
