"""The least-squares fit without some rows, from the full fit's orthonormal columns Q.

Without the rows S the cross-products are M = I − Q_S'Q_S, and the effects Q'y move by −M⁻¹Q_S'e_S. Each
eigenvalue of M is the share of the information on one direction that the other rows hold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array

# The one cut-off. A direction with a smaller share is lost, as when a category loses all of its rows.
LOST = 1e-13
CANCELLED = 1e-4  # below this share, subtracting from I has cost too many digits


@dataclass(frozen=True, eq=False)
class Remainder:
    """What the remaining rows can estimate: the eigenvalues of M, smallest first, and its eigenvectors."""

    shares: Array
    directions: Array
    subtracted: bool = False  # whether M is I − Q_S'Q_S, so that formulas in the rows S alone are accurate

    @classmethod
    def of(cls, products: Array) -> "Remainder":
        """From the remaining rows' own cross-products."""
        return cls(*np.linalg.eigh(products))

    @classmethod
    def without(cls, removed: Array, recompute: Callable[[], Array]) -> "Remainder":
        """`removed` is Q_S', rank × rows. `recompute` sums M over the other rows, where subtracting fails."""
        shares, directions = np.linalg.eigh(np.eye(len(removed)) - removed @ removed.T)
        return cls(shares, directions, True) if shares[0] > CANCELLED else cls.of(recompute())

    @cached_property
    def whitener(self) -> Array:
        """rank × remaining rank. It makes the remaining rows of Q orthonormal again."""
        kept = self.shares > LOST * max(self.shares[-1], LOST)
        return self.directions[:, kept] / np.sqrt(self.shares[kept])

    @property
    def rank(self) -> int:
        return self.whitener.shape[1]

    @property
    def lost(self) -> Array:
        """The directions of which the remaining rows know nothing, one in each column."""
        return self.directions[:, : len(self.shares) - self.rank]

    def solve(self, scores: Array) -> Array:
        """scores · M⁻¹, for a vector or each row of a matrix, with nothing in the lost directions."""
        return scores @ self.whitener @ self.whitener.T

    def estimable(self, loadings: Array) -> NDArray[np.bool_]:
        """Whether each linear function of the effects, one in each row, has no part in a lost direction."""
        return np.square(loadings @ self.lost).sum(axis=-1) <= LOST * np.square(loadings).sum(axis=-1)
