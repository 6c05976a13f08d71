"""Errors of prediction for rows that a fit has not seen, in closed form. Nothing is refitted.

Errors are those of the weighted problem, √w·e. A row that the other rows cannot predict gets NaN.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.candidates import Submodels
from regress.core.downdate import LOST, Remainder
from regress.core.solver import Solution
from regress.core.what_if import first_trial


def leave_one_out(solution: Solution) -> Array:
    return solution.residuals / np.where(solution.leverage < 1, solution.one_minus_leverage(), np.nan)


def k_fold(solution: Solution, folds: NDArray[np.uint8]) -> Array:
    k, rank = int(folds.max()) + 1, solution.rank
    if solution.absorbed:
        return _k_fold_refitted(solution, folds)
    by_fold = fold_products(solution, folds)
    products, scores = by_fold[:, :-1, :-1], by_fold[:, :-1, -1]

    others = [np.arange(k) != fold for fold in range(k)]
    shrinkage = np.zeros(rank) if solution.shrinkage is None else solution.shrinkage  # every fold keeps it
    remainders = [Remainder.of(products[rest].sum(axis=0) + np.diag(shrinkage)) for rest in others]
    pull = shrinkage * solution.effects
    moves = np.array(
        [one.solve(scores[rest].sum(axis=0) - pull) for one, rest in zip(remainders, others, strict=True)]
    )
    errors = solution.residuals.copy()
    for rows, block in solution.orthonormal_blocks():
        errors[rows] -= (moves @ block)[folds[rows], np.arange(block.shape[1])]
        for fold, remainder in enumerate(remainders):
            if remainder.rank < rank:
                members = np.flatnonzero(folds[rows] == fold)
                errors[rows][members[~remainder.estimable(block[:, members].T)]] = np.nan
    return errors


def fold_products(solution: Solution, folds: NDArray[np.uint8], inflated: bool = False) -> Array:
    """By fold, the cross-products of Q and the residuals.

    Absorbed effects stay as all the rows gave them, so `inflated` takes each row's own part out of them.
    """
    products = np.zeros((int(folds.max()) + 1, solution.rank + 1, solution.rank + 1))
    for rows, block in solution.orthonormal_blocks():
        block = np.vstack([block, solution.residuals[rows]])
        if inflated and solution.absorbed:
            own = solution.absorbed.leverage[rows]
            block /= np.where(own < 1, 1 - own, 1)
        block = block.take(np.argsort(folds[rows], kind="stable"), axis=1)
        ends = np.cumsum(np.bincount(folds[rows]))
        for total, members in zip(products, np.hsplit(block, ends[:-1]), strict=False):
            total += members @ members.T
    return products


def _k_fold_refitted(solution: Solution, folds: NDArray[np.uint8]) -> Array:
    """Absorbed effects change with each fold, and leave no closed form."""
    whole, errors = first_trial(solution), np.empty(len(folds))
    for fold in np.unique(folds):
        rest = whole.without(rows := np.flatnonzero(folds == fold))
        errors[rows] = np.where(rest.estimable(rows), rest.errors[rows], np.nan)
    return errors


def leave_one_out_blocks(solution: Solution, models: Submodels, always: int) -> Iterator[tuple[slice, Array]]:
    """Models × rows, for models within the solution's. All of them hold its first `always` directions."""
    effects, uses = solution.effects[always:], models.uses.astype(float)
    omitted = effects - (uses * (models.directions @ effects)) @ models.directions
    least = max(solution.factorization.resolution, LOST)
    for rows, block in solution.orthonormal_blocks():
        along = models.directions @ block[always:]
        along *= along
        one_minus_leverage = uses @ along
        np.subtract(1 - (block[:always] ** 2).sum(axis=0), one_minus_leverage, out=one_minus_leverage)
        if solution.absorbed:  # a singleton's residual is zero in every model, and adds nothing to any
            own = solution.absorbed.leverage[rows]
            one_minus_leverage -= np.where(own < 1, own, 0)
        if solution.leverage[rows].max() > 1 - 2 * least:
            one_minus_leverage[one_minus_leverage < least] = np.nan
        errors = omitted @ block[always:]
        errors += solution.residuals[rows]
        errors /= one_minus_leverage
        yield rows, errors
