"""Errors of prediction for rows that a fit has not seen, in closed form. Nothing is refitted.

Errors are those of the weighted problem, √w·e. A row that the other rows cannot predict gets NaN.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.candidates import Submodels
from regress.core.solver import Solution

# Where the other folds hold less than this share of the information on a direction, they hold none.
NO_INFORMATION = 1e-9


def leave_one_out(solution: Solution) -> Array:
    return solution.residuals / np.where(solution.leverage < 1, solution.room(), np.nan)


def k_fold(solution: Solution, folds: NDArray[np.uint8]) -> Array:
    """Without fold F, the effects move by −(I − Q_F'Q_F)⁻¹ Q_F'e_F."""
    k, rank = int(folds.max()) + 1, solution.rank
    information, scores = np.tile(np.eye(rank), (k, 1, 1)), np.zeros((k, rank))
    for rows, block in solution.orthonormal_blocks():
        order = np.argsort(folds[rows], kind="stable")
        ends = np.cumsum(np.bincount(folds[rows], minlength=k))
        block, residuals = block.take(order, axis=1), solution.residuals[rows][order]
        for fold, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
            information[fold] -= block[:, start:end] @ block[:, start:end].T
            scores[fold] += block[:, start:end] @ residuals[start:end]

    moves, unknown = np.empty((k, rank)), {}
    for fold in range(k):
        moves[fold], axes = _solve(information[fold], scores[fold])
        if len(axes):
            unknown[fold] = axes
    errors = solution.residuals.copy()
    for rows, block in solution.orthonormal_blocks():
        errors[rows] += (moves @ block)[folds[rows], np.arange(block.shape[1])]
        for fold, axes in unknown.items():
            members = np.flatnonzero(folds[rows] == fold)
            reliance = ((axes @ block[:, members]) ** 2).sum(axis=0)
            errors[rows][members[reliance > NO_INFORMATION * solution.leverage[rows][members]]] = np.nan
    return errors


def _solve(information: Array, score: Array) -> tuple[Array, Array]:
    """The solution where there is information, and the directions in which there is none."""
    try:
        np.linalg.cholesky(information - NO_INFORMATION * np.eye(len(score)))
    except np.linalg.LinAlgError:
        shares, axes = np.linalg.eigh(information)
        known = shares > NO_INFORMATION
        return axes[:, known] @ (score @ axes[:, known] / shares[known]), axes[:, ~known].T
    return np.linalg.solve(information, score).astype(float, copy=False), information[:0]


def leave_one_out_blocks(solution: Solution, models: Submodels, always: int) -> Iterator[tuple[slice, Array]]:
    """Models × rows, for models within the solution's. All of them hold its first `always` directions."""
    effects, uses = solution.effects[always:], models.uses.astype(float)
    omitted = effects - (uses * (models.directions @ effects)) @ models.directions
    least = max(solution.factorization.resolution, 1e-13)
    for rows, block in solution.orthonormal_blocks():
        along = models.directions @ block[always:]
        along *= along
        spare = uses @ along
        np.subtract(1 - (block[:always] ** 2).sum(axis=0), spare, out=spare)
        if solution.leverage[rows].max() > 1 - 2 * least:
            spare[spare < least] = np.nan
        errors = omitted @ block[always:]
        errors += solution.residuals[rows]
        errors /= spare
        yield rows, errors
