"""The robust MM fit, seen as the weighted least-squares fit of its last step."""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np

from regress.core import mm
from regress.core.blocks import Array, Positions, RowSource
from regress.core.factorization import ROUNDING
from regress.core.influence import Influence
from regress.core.sampling import sample_positions
from regress.core.solver import Solution
from regress.design.design import Design
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.estimators.estimator import Estimates
from regress.inference.estimators.least_squares import LeastSquares, solve_design
from regress.wording import count, quoted

SET_ASIDE = 0.1  # a row with less of its weight than this, 3.9 scales from the fit, has next to no say
FAR = 100  # times a column's usual distance from its median


class RobustEstimates(Estimates):
    """Q and the leverage carry the robustness weights. The residuals and σ̂ do not."""

    unsupported: ClassVar = {
        "anova": "A robust fit does not split a sum of squares. Test its terms under Tests.",
        "bootstrap": "There is no bootstrap for a robust fit: a resample can hold too many stray rows.",
        "search": "The search over terms is for least squares. Search there, then make the fit robust.",
        "fragility": "A robust fit weighs all rows anew when some are left out, so there is no quick search "
        "for them. Run it on the least-squares fit.",
    }

    def __init__(self, design: Design, solution: Solution, first: mm.Point, last: mm.Point) -> None:
        super().__init__(design, solution)
        self.scale = last.scale
        # The residuals of the S-estimate and of the fit, times the user's √w, in scales.
        self.first, self.standardized = first.residuals / last.scale, last.residuals / last.scale
        self.robustness_weights = mm.weights(self.standardized, mm.M_TUNING)
        # A sandwich takes X'WX for its bread, where X'ψ′X belongs. On average they differ by this factor.
        self.inflation = float(
            self.robustness_weights.sum() / mm.slopes(self.standardized, mm.M_TUNING).sum()
        )
        self.weighted_residuals = solution.residuals * self.inflation

    @property
    def root_weights(self) -> Array:
        own = self.design.root_weights
        return _roots(self.standardized) * (1.0 if own is None else own)

    @property
    def plotted_residuals(self) -> Array:
        return self.standardized * self.scale

    @property
    def variance(self) -> float:
        return self.scale**2

    @cached_property
    def residuals(self) -> Array:
        roots = self.design.root_weights
        return self.standardized * self.scale / (1.0 if roots is None else roots)

    @cached_property
    def set_aside(self) -> Positions:
        """The stray rows, the farthest first."""
        rows = np.flatnonzero(self.robustness_weights < SET_ASIDE)
        return rows[np.argsort(-np.abs(self.standardized[rows]), kind="stable")]

    def column_moments(self, position: int) -> None:
        """The cross-products carry the robustness weights, which scaling must not depend on."""

    def influence(self, rss_without: Callable[[int], float | None], out: Array | None = None) -> Influence:
        """A stray row keeps its large residual, and has no influence."""
        table = np.empty((4, self.design.n)) if out is None else out
        rest = np.where(self.leverage < 1, self.one_minus_leverage(), np.nan)
        table[:2] = self.standardized / np.sqrt(rest)
        table[3] = self.weighted_residuals / self.scale * np.sqrt(self.leverage) / rest
        table[2] = table[3] ** 2 / self.rank
        return Influence(*table)


class Robust(LeastSquares):
    """In Python and in the cross-check, the reweighting starts from the least-squares model."""

    name = "robust MM regression"

    @classmethod
    def suits(cls, spec: Spec) -> bool:
        return spec.method == "robust"

    def estimate(self, design: Design) -> Estimates:
        if design.spec.has_sampling_weights:
            raise RegressError("The robust fit cannot take sampling weights. Use least squares with them.")
        whole = design.source.matrix().T
        # Far rows are shrunk while the columns are made orthogonal, or the others would lose their digits.
        start = solve_design(design, _scaled(design.source, _nearness(whole[:-1])))
        if design.n < 2 * start.rank:
            raise RegressError(
                f"The robust fit needs two rows for each coefficient, and there are {count(design.n, 'row')} "
                f"for {start.rank:,}. Use least squares, or a smaller model."
            )
        columns, response = start.whiten(whole[:-1]), whole[-1].copy()
        del whole
        size = abs(design.response_location.centre) + float(np.median(np.abs(response)))
        least = max(1e3 * ROUNDING * size, 1e-30 * float(np.abs(response).max()))
        first = mm.s_estimate(columns, response, least)
        if first.scale <= least:
            raise RegressError(
                f"Half of the rows or more lie exactly on one fit, as when {quoted(design.response_label)} "
                "has few values, so the robust fit would ignore all the others. Use least squares."
            )
        last = mm.m_estimate(columns, response, first)
        roots = _roots(last.residuals / last.scale)
        return RobustEstimates(design, solve_design(design, _scaled(design.source, roots)), first, last)

    def r(self, arguments: str, weights: str | None) -> str:
        return (
            f"robustbase::lmrob({arguments}{f', weights = {weights}' if weights else ''}, control = thorough)"
        )


def _roots(standardized: Array) -> Array:
    """Of the robustness weights. Never quite zero, so that a row can be divided by its own again."""
    return np.maximum(np.sqrt(mm.weights(standardized, mm.M_TUNING)), 1e-30)


def _scaled(source: RowSource, factors: Array) -> RowSource:
    def fill(rows: slice, out: Array) -> None:
        source.fill(rows, out)
        out *= factors[rows]

    return RowSource(source.n, source.width, fill)


def _nearness(columns: Array) -> Array:
    """For each row, the factor that brings it within FAR in every column."""
    distances = np.ones(columns.shape[1])
    for column, sample in zip(columns, columns[:, sample_positions(len(distances), 2_000)], strict=True):
        middle = np.median(sample)
        if len(usual := np.abs(sample[sample != middle] - middle)):
            np.maximum(distances, np.abs(column - middle) / (FAR * np.median(usual)), out=distances)
    return 1 / distances
