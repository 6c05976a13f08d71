"""Variance inflation and near dependencies, from the triangular factor."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtri

from regress.core.blocks import Array

# A column's partners may leave this many times as much of it unexplained as all the other columns do.
SLACK = 1.5
MOST_UNEXPLAINED = 0.2  # but they must still nearly determine it, as far as all the others do
RESOLUTION = 1e-11  # the smallest unexplained share that correlations can still measure


def generalized_vif(factor: Array, inverse: Array, groups: Sequence[Sequence[int]]) -> Array:
    """Fox and Monette's GVIF for each group of columns; NaN for an empty group.

    With S = factor'factor the covariates' cross-products and `inverse` the factor's inverse,
    GVIF = det(S_gg) · det((S⁻¹)_gg), which for one column is 1 / (1 − R²).
    """
    lengths = np.sqrt(np.einsum("ij,ij->j", factor, factor))
    factor, inverse = factor / lengths, inverse * lengths[:, None]
    single = np.einsum("ij,ij->i", inverse, inverse)
    inflation = np.full(len(groups), np.nan)
    for position, group in enumerate(groups):
        if len(single) > len(group) > max(len(single) / 2, 1):  # the other columns have the same GVIF
            group = np.setdiff1d(np.arange(len(single)), group).tolist()
        if len(group) == 1:
            inflation[position] = single[group[0]]
        elif len(group) > 1:
            with np.errstate(over="ignore"):
                inflation[position] = np.exp(
                    _log_det_gram(factor[:, group]) + _log_det_gram(inverse[list(group)].T)
                )
    return np.maximum(inflation, 1)


def near_dependencies(inverse: Array, count: int, df: int) -> Iterator[list[int]]:
    """`count` sets of columns, the tightest first, and in each the column of largest VIF first.

    `inverse` is W, where WW' inverts the correlations; `df` is left when one column is regressed on the rest.
    Eigenvectors would mix unrelated sets of similar tightness. So the column of largest VIF is regressed on
    the fewest others that explain it, one member of that set is left out, and the search goes on.
    """
    if not count:
        return
    factor = np.linalg.inv(inverse)
    products, whole, present = factor.T @ factor, np.square(inverse).sum(axis=1), np.ones(len(inverse), bool)
    for _ in range(count):
        vifs = np.square(inverse).sum(axis=1) * present
        target = int(np.argmax(vifs))
        # With q columns left out, the unexplained share may also rise by what an F test puts down to chance.
        q = np.maximum(present.sum() - 1 - np.arange(len(vifs)), 1)
        allowed = np.maximum(1 + q * fdtri(q, df, 0.998) / df, SLACK) / vifs[target]
        allowed = allowed.clip(RESOLUTION, max(MOST_UNEXPLAINED, 1.05 / vifs[target]))
        members = [target, *_partners(products, target, present.copy(), allowed)]
        yield sorted(members, key=lambda j: -whole[j])
        # As with aliased columns, the last one goes. It must weigh enough to take the dependency with it.
        last = max(j for j in members if vifs[j] >= vifs[target] / 2)
        inverse = inverse - np.outer(inverse @ inverse[last] / vifs[last], inverse[last])
        present[last] = False


def _partners(products: Array, target: int, free: NDArray[np.bool_], allowed: Array) -> list[int]:
    """Forward selection, then backward elimination. k partners may leave `allowed[k]` unexplained."""
    chosen: list[int] = []
    factor = np.zeros_like(products)  # Cholesky's, a row for each column chosen
    variances, covariances = products.diagonal().copy(), products[target].copy()
    free[target] = False
    while (not chosen or variances[target] > allowed[len(chosen)]) and free.any():
        best, k = (
            int(np.argmax(np.where(free, covariances**2 / np.maximum(variances, RESOLUTION), -1))),
            len(chosen),
        )
        factor[k] = (products[best] - factor[:k, best] @ factor[:k]) / np.sqrt(variances[best])
        variances -= factor[k] ** 2
        covariances -= factor[k, target] * factor[k]
        chosen.append(best)
        free &= variances > RESOLUTION
    unexplained = variances[target]
    while len(chosen) > 1:
        precision = np.linalg.inv(products[np.ix_(chosen, chosen)])
        rises = (precision @ products[chosen, target]) ** 2 / precision.diagonal()
        if (unexplained := unexplained + rises.min()) > allowed[len(chosen) - 1]:
            break
        del chosen[int(np.argmin(rises))]
    return chosen


def correlations(cross_products: Array) -> Array:
    """NaN for a column of zeros."""
    lengths = np.sqrt(np.diag(cross_products))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.clip(cross_products / np.outer(lengths, lengths), -1, 1)


def _log_det_gram(columns: Array) -> float:
    return float(2 * np.log(np.abs(np.diag(np.linalg.qr(columns, mode="r")))).sum())
