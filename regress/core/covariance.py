"""The covariance of the effects Q'y. The bread of each sandwich is the identity there, so only meat is left.

With β = B·Q'y, the covariance of β is B·V·B'. Conventions are those of R's sandwich package.
"""

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import FEWEST_BLOCK_ROWS, Array, cross_products
from regress.core.solver import Solution


def classical(solution: Solution) -> Array:
    return np.eye(solution.rank) * (solution.rss / solution.df_residual)


def heteroskedastic(solution: Solution, kind: str) -> tuple[Array, Array | None]:
    """HC0 to HC3 (MacKinnon and White, 1985): V, and where V cannot hold its digits, a root R with V = RR'.

    HC3 makes the score of a far row so large that all the others would vanish beside its square.
    """
    far = np.array(list(solution.far) if kind == "HC3" else [], dtype=np.intp)
    far_scores = []
    power = {"HC2": 0.5, "HC3": 1.0}.get(kind)
    meat = np.zeros((solution.rank, solution.rank))
    for rows, scores in solution.orthonormal_blocks():
        spread = solution.residuals[rows]
        if power:
            # At leverage 1 the formula is 0/0. Such a row says nothing of its variance, so it gets σ̂².
            room = solution.room(rows)
            pooled = np.full(len(room), np.sqrt(solution.rss / solution.df_residual))
            spread = np.divide(spread, room**power, out=pooled, where=room > 0)
        scores *= spread
        if len(far):
            inside = far[(far >= rows.start) & (far < rows.stop)] - rows.start
            far_scores.append(scores[:, inside])
            scores[:, inside] = 0
        meat += cross_products(scores)
    if not far_scores:
        return meat * (solution.source.n / solution.df_residual if kind == "HC1" else 1), None
    # At unit diagonal, because the other rows have almost no part in a far row's direction.
    sizes = np.sqrt(np.maximum(meat.diagonal(), np.finfo(float).tiny))
    variances, axes = np.linalg.eigh(meat / sizes / sizes[:, None])
    root = np.hstack([sizes[:, None] * axes * np.sqrt(variances.clip(0)), *far_scores])
    return root @ root.T, root


def clustered(solution: Solution, clusters: NDArray[np.intp]) -> Array:
    """CR1. `clusters` numbers each row's cluster from 0."""
    groups, n = int(clusters.max()) + 1, solution.source.n
    totals = np.zeros((solution.rank, groups))
    for rows, scores in solution.orthonormal_blocks():
        scores *= solution.residuals[rows]
        for total, score in zip(totals, scores, strict=True):
            np.add.at(total, clusters[rows], score)
    return totals @ totals.T * (groups / (groups - 1) * (n - 1) / solution.df_residual)


def default_lags(n: int) -> int:
    """Newey and West's (1994) rule of thumb."""
    return int(4 * (n / 100) ** (2 / 9))


def newey_west(solution: Solution, order: NDArray[np.intp], lags: int) -> Array:
    """Bartlett weights, no prewhitening and no small-sample factor. `order` lists the rows by time.

    Two rows l apart share lags + 1 − l windows of length lags + 1, so the cross-products of the scores'
    moving sums carry exactly Bartlett's weights, at a cost that does not grow with the lags.
    """
    n, window = solution.source.n, lags + 1
    running = np.zeros((solution.rank, n + 2 * window))
    scores = running[:, window : window + n]
    for rows, block in solution.orthonormal_blocks():
        np.multiply(block, solution.residuals[rows], out=scores[:, rows])
    shuffled = bool((order[1:] < order[:-1]).any())
    for score in scores:
        np.cumsum(score[order] if shuffled else score, out=score)
    running[:, window + n :] = scores[:, -1:]
    meat = np.zeros((solution.rank, solution.rank))
    for start in range(0, n + window, FEWEST_BLOCK_ROWS):
        stop = min(start + FEWEST_BLOCK_ROWS, n + window)
        sums = running[:, start + window : stop + window] - running[:, start:stop]
        meat += cross_products(sums)
    return meat / window


def wald_f_from_root(departures: Array, root: Array) -> float:
    """As `wald_f`, for V = RR'."""
    directions, sds, _ = np.linalg.svd(root, full_matrices=False)
    if len(sds) == 0 or sds[-1] <= 1e-14 * sds[0]:
        return np.nan
    return float(np.mean((directions.T @ departures / sds) ** 2))


def wald_f(departures: Array, covariance: Array, scale: float = 0.0) -> float:
    """d'V⁻¹d / q, for orthonormal combinations of the effects.

    NaN where V is singular against itself or against `scale`, as with fewer clusters than restrictions.
    """
    variances, directions = np.linalg.eigh(covariance)
    if len(variances) == 0 or variances[0] <= 1e-13 * max(variances[-1], scale):
        return np.nan
    return float(np.mean((directions.T @ departures) ** 2 / variances))
