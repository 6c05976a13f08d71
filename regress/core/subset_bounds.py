"""How much the RSS must rise when terms are dropped, for a batch of triangular factors at once.

Let z be the response, and gⱼ a vector that is orthogonal to every term but j. To drop a set D of terms loses
at least the projection of z on Σgⱼ, and so, for any α, at least 2α Σ gⱼ'z − α² ΣΣ gᵢ'gⱼ, with sums over D.
Giving each j the k − 1 partners that suit it worst makes that a plain sum, whose least value over all sets
of k terms a sort finds (as in Gilmore and Lawler's bound for quadratic assignment). This copes with many
terms of like strength, where the textbook bound, the RSS of the whole node, prunes almost nothing.
"""

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array

SMALLEST_PIVOT = 1e-14
LARGEST_ALPHA = 100  # beyond it, rounding could make a bound too large
SAFETY = 1 - 1e-9


def least_losses(triangle: Array, widths: NDArray[np.intp], barred: NDArray[np.bool_]) -> Array:
    """Terms × nodes. Row k bounds the rise in RSS from dropping k terms, the `barred` ones among them."""
    duals = unit_duals(triangle)
    along = np.einsum("ijn,jn->in", duals, triangle[:, -1])
    duals *= along[:, None]
    vectors, overlap = np.ascontiguousarray(duals.transpose(2, 0, 1)), (along * along).T
    if (widths != 1).any():
        membership = np.repeat(np.eye(len(widths)), widths, axis=1)
        vectors, overlap = membership @ vectors, overlap @ membership.T
    products = vectors @ np.ascontiguousarray(vectors.transpose(0, 2, 1))

    # From here on the axes are nodes, k − 1 and terms.
    first = np.tri(len(widths) - 1, len(widths))
    diagonal = np.einsum("nii->ni", products)
    own, diagonal[:] = diagonal.copy(), np.inf
    products.sort(axis=2)
    products[:, :, -1] = own
    worst = np.ascontiguousarray(first[:, ::-1]) @ products.transpose(0, 2, 1)
    # Any α is valid. This one is best for the k weakest terms.
    place = np.argsort(np.argsort(np.where(barred.T, -1, overlap), axis=1), axis=1)
    weakest = (place[:, None, :] < np.arange(1, len(widths))[:, None]).astype(float)
    linear, square = np.einsum("nkj,nj->nk", weakest, overlap), np.einsum("nkj,nkj->nk", weakest, worst)
    alpha = linear / np.maximum(square, linear / LARGEST_ALPHA + 1e-300)
    worst *= -alpha[:, :, None]
    worst += 2 * overlap[:, None, :]

    losses = np.zeros(barred.shape)
    alone = np.sort(overlap * (overlap / (own + 1e-300)), axis=1)[:, :-1]  # k terms lose what any one does
    losses[1:] = SAFETY * np.maximum(alpha * _least_sums(worst, barred.T, first), alone).T
    losses[np.arange(len(widths))[:, None] < barred.sum(axis=0)] = np.inf
    return losses


def _least_sums(shares: Array, barred: NDArray[np.bool_], first: Array) -> Array:
    """For each node and k, the least sum of k shares that include the barred terms'. Reorders `shares`."""
    if not barred.any():
        shares.sort(axis=2)
        return np.einsum("nkj,kj->nk", shares, first)
    others = np.sort(np.where(barred[:, None, :], -np.inf, shares), axis=2)
    others[others == -np.inf] = 0
    return np.einsum("nkj,nj->nk", shares, barred) + np.einsum("nkj,kj->nk", others, first)


def unit_duals(triangle: Array) -> Array:
    """The rows of each inverse at unit length. A row that overflows becomes zero, and bounds nothing."""
    size = len(triangle)
    inverse = np.zeros((size, size, triangle.shape[2]))
    pivots = np.einsum("iin->in", triangle[:, :-1])
    reciprocals = 1 / np.where(np.abs(pivots) < SMALLEST_PIVOT, SMALLEST_PIVOT, pivots)
    with np.errstate(over="ignore", invalid="ignore"):
        for j in range(size):
            np.einsum("ikn,kn->in", inverse[:j, :j], triangle[:j, j] * -reciprocals[j], out=inverse[:j, j])
            inverse[j, j] = reciprocals[j]
        lengths = np.sqrt(np.einsum("ijn,ijn->in", inverse, inverse))
        inverse *= (1 / lengths)[:, None]
    return inverse if np.isfinite(lengths).all() else np.nan_to_num(inverse)
