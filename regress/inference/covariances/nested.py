"""CR2 beside a large category whose levels lie within the clusters, without forming its dummies.

Q is turned into the levels' own indicators and the few columns that are left within the levels. The model
fits each level exactly, so only those few columns are adjusted, as if the category had been absorbed.
"""

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.groups import group_values, is_constant_within
from regress.design.sparse_columns import sparse_terms
from regress.inference.covariances.adjustment import Adjustment
from regress.inference.estimators import Estimates

MOST_DENSE_CELLS = 100_000_000  # of a sparse model's Q, which a plain Adjustment holds four times


class NestedAdjustment(Adjustment):
    def __init__(self, estimates: Estimates, groups: Positions, levels: Positions) -> None:
        solution, owners = estimates.solution, group_values(levels, groups)
        assert solution.sparse and owners is not None
        self._levels, self._owners, self._sizes = levels, owners, np.bincount(levels)
        self._between = solution.totals_by_group(
            levels, 1 / np.sqrt(self._sizes[levels].astype(float))
        )  # rank × levels
        left = estimates.rank - len(self._sizes)
        self._within = np.zeros((estimates.rank, max(left, 1)))  # one empty column if none is left
        found = np.random.default_rng(0).standard_normal((estimates.rank, left))
        for _ in range(2):  # the second pass restores the digits that the first one cancels
            found = np.linalg.qr(found - self._between @ (self._between.T @ found)).Q.astype(float)
        self._within[:, :left] = found
        self._sparse = solution.sparse
        self._inner = np.array([self._combined(each) for each in (solution.whitener @ self._within).T])
        super().__init__(estimates, groups, (self._inner, estimates.weighted_residuals))

    def _combined(self, coefficients: Array) -> Array:
        return self._sparse.combined(np.append(coefficients, 0))

    def _own(self, loadings: Array) -> Array:
        return loadings @ self._within

    def _times_working(self, loadings: Array) -> Array:
        return loadings

    @property
    def meat(self) -> Array:
        return self._within @ super().meat @ self._within.T

    def held_by_heavy(self, loadings: Array) -> Array:
        return self.working_variances(loadings)  # each cluster has a level, and so a leverage of 1

    def _by_cluster(self, loadings: Array) -> Array:
        variances = super()._by_cluster(loadings)
        variances[0] += [np.bincount(self._owners, each) for each in (loadings @ self._between) ** 2]
        return variances

    def share_of_levels(self, loading: Array) -> float:
        unit = loading / np.abs(loading).max()
        return float(1 - np.square(self._own(unit)).sum() / (unit @ unit))

    def row_weights(self, loading: Array) -> Array:
        return self._combined(self.estimates.solution.whitener @ loading)

    def on_rows(self, loading: Array, rows: Positions) -> tuple[Array, Array]:
        present = np.unique(self._levels[rows])
        indicators = (self._levels[rows] == present[:, None]) / np.sqrt(self._sizes[present, None])
        columns = np.vstack([self._inner[:, rows], indicators])
        return columns, np.append(self._own(loading), loading @ self._between[:, present])


def adjustment(estimates: Estimates, groups: Positions) -> Adjustment:
    levels = _nested_levels(estimates, groups)
    return Adjustment(estimates, groups) if levels is None else NestedAdjustment(estimates, groups, levels)


def can_adjust(estimates: Estimates, groups: Positions) -> bool:
    """False where a large category's dummies would have to be formed after all, and fill the memory."""
    small = not estimates.solution.sparse or estimates.design.n * estimates.rank <= MOST_DENSE_CELLS
    return small or _nested_levels(estimates, groups) is not None


def _nested_levels(estimates: Estimates, groups: Positions) -> Positions | None:
    """With weights, even a level within a cluster bears on its adjustment."""
    design, solution = estimates.design, estimates.solution
    plain = estimates.root_weights is None and solution.shrinkage is None and design.formula.has_constant
    if not (solution.sparse and plain) or solution.factorization.slices:
        return None
    for term in sparse_terms(design):
        if len(term.parts) == 1 and design.layout.variables[index := term.parts[0].variable].levels:
            levels = np.asarray(design.values[index], dtype=np.intp)
            if is_constant_within(levels, groups):
                return levels
    return None
