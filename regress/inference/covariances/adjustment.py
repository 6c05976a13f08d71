"""CR2 for one grouping of a fit, with the absorbed effects that bear on it."""

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.cr2 import AdjustedClusters
from regress.inference.estimators import Estimates

MOST_NESTED = 200


class Adjustment(AdjustedClusters):
    """`without` is Q, transposed, and the residuals of the same model without some of its rows."""

    def __init__(
        self, estimates: Estimates, groups: Positions, without: tuple[Array, Array] | None = None
    ) -> None:
        self.estimates, self.groups, design = estimates, groups, estimates.design
        own, residuals = without or (estimates.orthonormal().T, estimates.weighted_residuals)
        columns, self.approximate = self.with_crossing(own)
        super().__init__(columns, len(own), residuals, groups, design.root_weights)
        if self.approximate:  # the effects that were left out shrink all residuals alike, as in CR1
            self.scores *= np.sqrt((design.n - estimates.rank) / estimates.df_clustered(groups))

    def with_crossing(self, own: Array) -> tuple[Array, bool]:
        """These columns and the absorbed effects that cross the clusters; and whether those were too many."""
        if (absorbed := self.estimates.absorbed) is None:
            return own, False
        # With weights, even the effects within a cluster bear a little on its adjustment.
        is_worth_all = self.estimates.design.weights is not None and sum(absorbed.sizes) <= MOST_NESTED
        crossing = absorbed.crossing(None) if is_worth_all else None
        crossing = absorbed.crossing(self.groups) if crossing is None else crossing
        return (own, True) if crossing is None else (np.vstack([own, crossing]), False)
