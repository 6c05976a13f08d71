"""Newton's method on very many rows, where a pass with cross-products costs as much as several without.

A sample's cross-products are nearly those of all rows, so the first steps need only the score. One whole
pass then gives the last step and the covariance, and leverage waits until it is asked for.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from regress.core import far_rows
from regress.core.blocks import Array
from regress.core.newton import Likelihood, Maximum, maximize
from regress.core.solver import Solution

MOST_SCORE_STEPS = 6
LEAST_CONTRACTION = 3.0  # a step that is not this much shorter than the last shows that the sample misleads
# How far η may be from its limit in the last pass, as a root mean square. The coefficients then have about
# nine correct digits, and their standard errors five.
NEAR_ENOUGH = 1e-4
FURTHEST_LAST_MOVE = 2e-3


@dataclass(frozen=True)
class LastStep(Solution):
    @cached_property
    def _hat(self) -> tuple[Array, dict[int, float]]:
        leverage = np.empty(self.source.n)
        for rows, block in self.orthonormal_blocks():
            np.einsum("ij,ij->j", block, block, out=leverage[rows])
        if leverage.max() <= 1 - far_rows.NEAR_ONE:
            return leverage, {}
        return leverage, far_rows.recompute(self.source, self.factorization, leverage, self.residuals)


def from_sample(whole: Likelihood, sample: Maximum) -> tuple[Maximum, Solution, Array]:
    """The maximum, its least-squares step, and the roots of that step's weights."""
    coefficients, part = _by_scores(whole, sample), sample.likelihood
    working = np.empty((2, whole.columns.n))
    linear, factors = whole.step(coefficients, working)
    step, kept = factors.coefficients()[0], factors.kept
    is_near = np.abs(part.linear(coefficients + step) - part.linear(coefficients)).max() < FURTHEST_LAST_MOVE
    if not is_near or factors.slices or kept.sum() != sample.rank:
        return maximize(whole, coefficients).solved()
    coefficients, gain = coefficients + step, float(factors.effects @ factors.effects)
    solution = LastStep(
        whole.weighted(linear, working),
        factors,
        coefficients,
        coefficients_low=np.zeros_like(step),
        effects=solve_triangular(factors.whitener[kept], coefficients[kept]),
        residuals=working[1],
        column_leverage=np.empty(0),
        rss=float(factors.cross_products[-1, -1]) - gain,
        exact=False,
        refined=False,
        column_far={},
    )
    return Maximum(whole, coefficients, sample.rank), solution, working[0]


def _by_scores(whole: Likelihood, sample: Maximum) -> Array:
    """Steps on the score of all rows, with the sample's cross-products for theirs."""
    coefficients, share = sample.coefficients, sample.likelihood.columns.n / whole.columns.n
    factors, before = sample.factors, np.inf
    assert factors is not None
    information = float(np.square(sample.likelihood.working(sample.linear)[0]).sum())
    for _ in range(MOST_SCORE_STEPS):
        effects = factors.whitener.T @ whole.score(coefficients) * share
        move = float(np.linalg.norm(effects)) / np.sqrt(information)  # of η, as a root mean square
        if not move < min(before / LEAST_CONTRACTION, 1):
            break
        coefficients = coefficients + factors.whitener @ effects
        if move * move / before < NEAR_ENOUGH and before < np.inf:  # the next move, at the same contraction
            break
        before = move
    return coefficients
