"""CR2 for one grouping of a fit, with the absorbed effects that bear on it."""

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


def with_crossing(estimates: Estimates, own: Array, groups: Positions | None) -> Array | None:
    """These columns, then the absorbed effects that cross the groups. None if they are too many."""
    if estimates.absorbed is None:
        return own
    crossing = estimates.absorbed.crossing(groups)
    return None if crossing is None else np.vstack([own, crossing])
