"""The model's mean at any rows, and how uncertain it is, in one pass over them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions, RowSource
from regress.core.solver import Solution
from regress.inference.estimation.estimability import estimable
from regress.inference.model import Model


def means(fit: Model, source: RowSource) -> tuple[Array, Array, Array, NDArray[np.bool_]]:
    """Each row's fitted value, the variance of that, its leverage, and whether it is estimable."""
    solution = fit.estimates.solution
    # Along the covariance's own axes the variance, like the leverage, is a sum of squares.
    axes, variances = fit.uncertainty.principal_axes()
    effects = solution.effects if axes is None else solution.effects @ axes
    loadings_of, ones = _loadings(solution, axes), np.ones(solution.rank)
    (fitted, variance, leverage), known = np.empty((3, source.n)), np.empty(source.n, dtype=bool)

    def of_block(rows: slice, block: Array) -> None:
        known[rows] = estimable(fit.estimates, block)
        loadings = loadings_of(block)
        np.matmul(effects, loadings, out=fitted[rows])
        if axes is None:
            np.einsum("ij,ij->j", loadings, loadings, out=leverage[rows])
            np.multiply(leverage[rows], variances[0], out=variance[rows])
        else:
            np.square(loadings, out=loadings)
            np.matmul(variances, loadings, out=variance[rows])
            np.matmul(ones, loadings, out=leverage[rows])

    with np.errstate(over="ignore", invalid="ignore"):
        source.each(of_block)
    return fitted, variance, leverage, known


def loadings_at(fit: Model, source: RowSource, rows: Positions) -> Array:
    """Of the means at some of the rows, in order. Zero for a row that has no mean."""
    loadings = np.zeros((len(rows), fit.estimates.rank))
    for part, block in source.blocks():
        wanted = slice(*np.searchsorted(rows, [part.start, part.stop]))
        loadings[wanted] = block[:, rows[wanted] - part.start].T @ fit.estimates.solution.whitener
    return np.where(np.isfinite(loadings), loadings, 0)


def _loadings(solution: Solution, axes: Array | None) -> Callable[[Array], Array]:
    """Takes a block to the orthonormal coordinates, turned to these axes."""
    if not solution.factorization.slices:  # no extra precision is needed, so one matrix does both
        return solution.whiten if axes is None else partial(np.matmul, axes.T @ solution.whitener.T)
    sizes = np.sqrt(np.diag(solution.factorization.cross_products))[:-1, None]

    def precisely(block: Array) -> Array:
        # Extra precision is relative to a block's largest values, so wild rows must not share in it.
        wild = ~(np.abs(block) <= 1e3 * sizes).all(axis=0)
        loadings = solution.whiten(np.where(wild, 0, block))
        loadings[:, wild] = solution.whitener.T @ block[:, wild]
        return loadings if axes is None else axes.T @ loadings

    return precisely
