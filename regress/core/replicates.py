"""Many responses on one design, all through one factorization. Each replicate is a column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.cr2 import AdjustedClusters, inverse_root_times
from regress.core.sandwich import corrected_residuals, window_sums
from regress.core.solver import least_squares


class Projector:
    """What least squares does to any response on this matrix."""

    def __init__(self, matrix: Array) -> None:
        solution = least_squares(matrix, np.zeros(len(matrix)))
        self.n, self.rank, self.df_residual = len(matrix), solution.rank, solution.df_residual
        self.orthonormal = solution.orthonormal()
        self.whitener = solution.whitener
        self.leverage = solution.leverage
        self.kept = solution.factorization.kept
        self.null_space = solution.factorization.null_space

    @cached_property
    def unscaled_covariance(self) -> Array:
        """C = (X'X)⁻¹, with zeros for an aliased column."""
        return self.whitener @ self.whitener.T

    def row_weights(self, contrast: Array) -> Array:
        """The a for which c'β̂ = a'y."""
        return self.orthonormal @ (contrast @ self.whitener)

    def solve(self, responses: Array) -> "Replicates":
        """`responses` is n × replicates."""
        effects = self.orthonormal.T @ responses
        residuals = self.orthonormal @ effects
        np.subtract(responses, residuals, out=residuals)
        rss = np.einsum("ij,ij->j", residuals, residuals)
        return Replicates(self, effects, self.whitener @ effects, residuals, rss)


@dataclass(frozen=True)
class Replicates:
    """The standard errors are those of c'β̂."""

    projector: Projector
    effects: Array
    coefficients: Array
    residuals: Array
    rss: Array

    def classical_errors(self, contrast: Array) -> Array:
        weights = self.projector.row_weights(contrast)
        return np.sqrt(self.rss / self.projector.df_residual * (weights @ weights))

    def hc3_errors(self, contrast: Array) -> Array:
        sigmas = np.sqrt(self.rss / self.projector.df_residual)[:, None]
        corrected = corrected_residuals(self.residuals.T, 1 - self.projector.leverage, 1, sigmas)
        return np.linalg.norm(self.projector.row_weights(contrast) * corrected, axis=1)

    def cr2_errors(self, contrast: Array, groups: Positions) -> tuple[Array, float]:
        """With their degrees of freedom, which depend on the design alone."""
        columns, loading = self.projector.orthonormal, contrast @ self.projector.whitener
        variances = np.zeros(len(self.rss))
        for group in range(groups.max() + 1):
            own = columns[None, groups == group]
            hat = own @ own.mT
            weights = inverse_root_times(hat, np.linalg.norm(hat, axis=(1, 2)), own)[0] @ loading
            variances += (weights @ self.residuals[groups == group]) ** 2
        clusters = AdjustedClusters(columns.T, self.projector.rank, self.residuals[:, 0], groups)
        return np.sqrt(variances), float(clusters.satterthwaite(loading[None])[0][0])

    def newey_west_errors(self, contrast: Array, lags: int) -> Array:
        """The rows are in time order."""
        return np.linalg.norm(
            window_sums(self.projector.row_weights(contrast) * self.residuals.T, lags), axis=1
        )
