"""CR2 for one grouping of a fit, with the absorbed effects that bear on it."""

from functools import cached_property

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.cr2 import AdjustedClusters
from regress.inference.estimators import Estimates

MOST_NESTED_CELLS = 2_000_000


class Adjustment(AdjustedClusters):
    """`without` is Q, transposed, and the residuals of the same model without some of its rows."""

    def __init__(
        self, estimates: Estimates, groups: Positions, without: tuple[Array, Array] | None = None
    ) -> None:
        self.estimates, self.groups, design = estimates, groups, estimates.design
        # With weights, even the absorbed effects within a cluster bear a little on its adjustment.
        levels = sum(estimates.absorbed.sizes) if estimates.absorbed else 0
        self.takes_nested = design.weights is not None and levels * design.n <= MOST_NESTED_CELLS
        own, residuals = without or (estimates.orthonormal().T, estimates.weighted_residuals)
        columns = with_crossing(estimates, own, None if self.takes_nested else groups)
        super().__init__(
            own if columns is None else columns, len(own), residuals, groups, design.root_weights
        )
        self.inflation = 1.0
        if columns is None:  # the effects that were left out shrink all residuals alike, as in CR1
            self.inflation = (design.n - estimates.rank) / estimates.df_clustered(groups)
            self.scores *= np.sqrt(self.inflation)

    @property
    def meat(self) -> Array:
        return self.scores.T @ self.scores

    def share_of_levels(self, loading: Array) -> float:
        """How much of an estimate's variance is known to come from levels that lie within the clusters."""
        return 0.0

    def row_weights(self, loading: Array) -> Array:
        return loading @ self._columns[: len(loading)]

    def on_rows(self, loading: Array, rows: Positions) -> tuple[Array, Array]:
        """The model's orthonormal columns on these rows, and the loading on the first of them."""
        return self._columns[:, rows], loading

    @cached_property
    def _columns(self) -> Array:
        own = self.estimates.orthonormal().T
        columns = with_crossing(self.estimates, own, self.groups)
        return own if columns is None else columns


def with_crossing(estimates: Estimates, own: Array, groups: Positions | None) -> Array | None:
    """These columns, then the absorbed effects that cross the groups. None if they are too many."""
    if estimates.absorbed is None:
        return own
    crossing = estimates.absorbed.crossing(groups)
    return None if crossing is None else np.vstack([own, crossing])
