"""Rows of leverage so near 1 that 1 − h and the residual are lost in rounding.

The rest of such a row of the hat matrix H still holds both: H² = H gives h(1 − h) as its sum of squares, and
He = 0 gives the residual. That tells a far covariate from the only row of a category, whose leverage is 1.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from regress.core.blocks import Array, RowSource
from regress.core.factorization import Factorization
from regress.core.precise import EPSILON

if TYPE_CHECKING:
    from regress.core.absorption import Absorption

NEAR_ONE = 1e-6
MARGIN = 32  # over the rounding error of an entry of H
MOST_CELLS = 20_000_000
SWEPT_ROUNDING = 1e-11  # of a row of H, where effects are absorbed


def recompute(
    source: RowSource, factors: Factorization, leverage: Array, residuals: Array
) -> dict[int, float]:
    """Recomputes leverage and residuals in place where h ≈ 1. Returns those rows' 1 − h, if not 0."""
    near = np.flatnonzero(leverage > 1 - max(NEAR_ONE, factors.resolution))
    cells = np.empty((len(near), source.width, 1))
    for row, out in zip(near.tolist(), cells, strict=True):
        source.fill(slice(row, row + 1), out)
    own = factors.whiten(cells[:, :-1, 0].T).T
    combinations = own @ factors.whitener.T
    squares, others_residuals = np.zeros((2, len(near)))
    for rows, block in source.blocks():
        hat = own @ factors.whiten(block[:-1]) if factors.slices else combinations @ block[:-1]
        inside = np.flatnonzero((near >= rows.start) & (near < rows.stop))
        hat[inside, near[inside] - rows.start] = 0
        squares += np.einsum("ij,ij->i", hat, hat)
        others_residuals += hat @ residuals[rows]

    rounding = MARGIN * factors.resolution + np.abs(combinations) @ factors.noise
    alone = squares <= np.minimum(rounding**2, factors.resolution)
    one_minus_leverage = squares / leverage[near]
    residuals[near] = np.where(alone, 0, -others_residuals / leverage[near])
    leverage[near] = np.where(alone, 1, 1 - np.maximum(one_minus_leverage, EPSILON / 2))
    return dict(zip(near[~alone].tolist(), one_minus_leverage[~alone].tolist(), strict=True))


def with_absorbed(
    absorbed: "Absorption", within: Array, unexplained: Callable[[Array], Array]
) -> tuple[Array, dict[int, float]]:
    """The whole leverage, from the part `within` the levels; and 1 − h where it is near 0, but not 0."""
    leverage = np.minimum(absorbed.leverage + within, 1)
    near = np.flatnonzero((leverage > 1 - NEAR_ONE) & (absorbed.leverage < 1))
    leverage[near] = 1
    near = near[np.argsort(-within[near])[: MOST_CELLS // len(leverage)]]
    if not len(near):
        return leverage, {}
    units = np.zeros((len(near), len(leverage)))
    units[np.arange(len(near)), near] = 1
    one_minus_leverage = np.square(unexplained(units)).sum(axis=1)  # I − H is its own square too
    far = one_minus_leverage > SWEPT_ROUNDING**2
    leverage[near[far]] = 1 - np.maximum(one_minus_leverage[far], EPSILON / 2)
    return leverage, dict(zip(near[far].tolist(), one_minus_leverage[far].tolist(), strict=True))
