"""Yohai's (1987) MM-estimate with Tukey's bisquare, tuned as in R's `lmrob`.

An S-estimate finds the fit whose residuals have the smallest robust scale, which nearly half of the rows
cannot spoil. An M-step from there, at that scale, regains 95% of least squares' efficiency. The search is
after Salibián-Barrera and Yohai (2006). Columns are transposed (rank × n) and roughly orthogonal.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regress.core.blocks import Array, cross_products, runs
from regress.core.checkpoints import checkpoint
from regress.core.sampling import sample_positions

S_TUNING, M_TUNING = 1.54764, 4.685061  # in scales: the residual at which a row's weight reaches zero
BREAKDOWN = 0.5
MOST_STARTS, FEWEST_STARTS, SEARCH_WORK = 600, 20, 4e8  # the work is starts × rows × rank²
SEARCH_ROWS, SHORTLIST_ROWS, ROWS_A_COLUMN = 400, 2_000, 8
SHORTLIST, FEWEST_FINALISTS, FINAL_WORK = 8, 2, 1e6
TOLERANCE, MOST_STEPS = 1e-10, 500
NEWTON_RANGE = 0.01  # in scales: after a step this small, Newton's cannot jump to another minimum
UNSEEN = 1e-9  # the share of the cross-products below which the rows say nothing of a direction


class Point(NamedTuple):
    coefficients: Array
    residuals: Array
    scale: float


def weights(u: Array, tuning: float) -> Array:
    """ψ(u)/u, for residuals u in scales."""
    return np.square(_inside(u, tuning))


def slopes(u: Array, tuning: float) -> Array:
    """ψ′(u)."""
    inside = _inside(u, tuning)
    return inside * (5 * inside - 4)


def loss(u: Array, tuning: float) -> Array:
    """ρ(u), which rises from 0 to 1."""
    inside = _inside(u, tuning)
    return 1 - inside * inside * inside


def _inside(u: Array, tuning: float) -> Array:
    return np.maximum(1 - np.square(u / tuning), 0)


def s_estimate(columns: Array, response: Array, least_scale: float) -> Point:
    """It stops at `least_scale`, which it reaches only where most rows lie exactly on one fit."""
    rank, n = columns.shape
    base = _least_absolute(columns, response, least_scale)
    left = response - base @ columns
    # The search runs on samples, for changes to the base. A level that a sample misses keeps the base's fit.
    few, more = (
        sample_positions(n, max(size, ROWS_A_COLUMN * rank), left) for size in (SEARCH_ROWS, SHORTLIST_ROWS)
    )
    few = few[np.argsort(left[few], kind="stable")]  # so that the file's order does not choose the starts
    changes = _starts(columns[:, few], left[few])
    changes = _best(columns[:, few], left[few], changes, least_scale, 2, SHORTLIST)
    changes = _best(columns[:, more], left[more], changes, least_scale, 12, SHORTLIST)
    most = max(int(FINAL_WORK / (n * rank**2)), FEWEST_FINALISTS)
    finalists = _distinct(changes, columns[:, more], left[more], least_scale)[:most]
    found = (_descend(columns, response, base + change, least_scale, None) for change in finalists)
    return min(found, key=lambda point: point.scale)


def m_estimate(columns: Array, response: Array, start: Point) -> Point:
    return _descend(columns, response, start.coefficients, 0.0, start.scale)


def m_scale(residuals: Array, rank: int, least: float, start: Array | None = None, steps: int = 60) -> Array:
    """For each row of residuals, the s at which Σρ(r/s) is half of the residual df. By Newton's method."""
    target = BREAKDOWN * (residuals.shape[-1] - rank)
    if start is None:
        beyond = residuals.shape[-1] - 1 - int(target)
        start = np.partition(np.abs(residuals), beyond, axis=-1)[..., beyond] / 0.6745
    scale = np.maximum(start, least)
    for step in range(steps):
        checkpoint()
        inside = _inside(residuals / scale[..., None], S_TUNING)
        squares = np.square(inside)
        cubes = np.einsum("...i,...i->...", squares, inside)
        change = (residuals.shape[-1] - cubes - target) / np.maximum(6 * (squares.sum(-1) - cubes), 1e-300)
        before, scale = scale, np.maximum(scale * np.exp(change.clip(-(0.9**step), 0.9**step)), least)
        if np.abs(scale / before - 1).max() < 1e-7:  # what is left is that, squared
            break
    return np.asarray(scale)


def weighted_products(columns: Array, row_weights: Array) -> Array:
    """X'WX, for weights of either sign."""
    if row_weights.min() >= 0:
        roots = np.sqrt(row_weights)
        return np.asarray(sum(cross_products(columns[:, rows] * roots[rows]) for rows in runs(len(roots))))
    return np.asarray(
        sum((columns[:, rows] * row_weights[rows]) @ columns[:, rows].T for rows in runs(len(row_weights)))
    )


def _least_absolute(columns: Array, response: Array, least: float) -> Array:
    """Roughly, and with far rows held back. It needs no luck, however many categories there are."""
    lengths = np.einsum("ij,ij->j", columns, columns)
    near = 1 / np.maximum(lengths / (3 * np.median(lengths) or 1.0), 1)
    residuals, coefficients = response - np.median(response), np.zeros(len(columns))
    for _ in range(6):
        sizes = np.abs(residuals)
        shares = near / np.maximum(sizes, max(0.3 * float(np.median(sizes)), least))
        coefficients = np.linalg.lstsq(weighted_products(columns, shares), columns @ (shares * response))[0]
        residuals = response - coefficients @ columns
    return coefficients


def _starts(columns: Array, response: Array) -> Array:
    """No change, and the smallest changes that fit random sets of `rank` rows."""
    rank, n = columns.shape
    size = int(np.clip(SEARCH_WORK / (n * rank**2), FEWEST_STARTS, MOST_STARTS))
    rows = np.random.default_rng(0).random((size, n)).argpartition(rank - 1, axis=1)[:, :rank]
    chosen = columns.T[rows]
    turned = chosen.transpose(0, 2, 1)
    return np.vstack([np.zeros(rank), _damped(turned @ chosen, (turned @ response[rows, None])[..., 0], n)])


def _damped(products: Array, moments: Array, n: int) -> Array:
    """Solves a stack of normal equations, and does not move in a direction that their rows lack."""
    sizes = np.einsum("kii->ki", products)
    ridge = (UNSEEN * (sizes + 1 / n))[:, None, :] * np.eye(products.shape[-1])
    return np.asarray(np.linalg.solve(products + ridge, moments[..., None])[..., 0], dtype=float)


def _best(columns: Array, response: Array, starts: Array, least: float, steps: int, keep: int) -> Array:
    """Reweights from all the starts at once, and keeps those that end with the smallest scales."""
    rank, n = columns.shape
    residuals = response - starts @ columns
    scales = m_scale(residuals, rank, least, steps=1)
    for _ in range(steps):
        checkpoint()
        shares = weights(residuals / scales[:, None], S_TUNING)
        products = np.stack([(columns * each) @ columns.T for each in shares])
        starts = starts + _damped(products, (shares * residuals) @ columns.T, n)
        residuals = response - starts @ columns
        scales = m_scale(residuals, rank, least, scales, steps=2)
    return starts[np.argsort(scales)[:keep]]


def _distinct(starts: Array, columns: Array, response: Array, least: float) -> list[Array]:
    """Those whose fitted values differ from all before them."""
    scale, kept = float(m_scale(response - starts[0] @ columns, len(columns), least)), [starts[0]]
    for start in starts[1:]:
        if all(np.abs((start - other) @ columns).mean() > 0.1 * scale for other in kept):
            kept.append(start)
    return kept


def _descend(columns: Array, response: Array, start: Array, least: float, fixed: float | None) -> Point:
    """To the nearest minimum: of the loss at a `fixed` scale, or else of the scale itself."""
    tuning = S_TUNING if fixed is None else M_TUNING

    def at(coefficients: Array, near: Array | None = None) -> tuple[Point, float]:
        residuals = response - coefficients @ columns
        if fixed is not None:
            return Point(coefficients, residuals, fixed), float(loss(residuals / fixed, tuning).sum())
        scale = float(m_scale(residuals, len(columns), least, near))
        return Point(coefficients, residuals, scale), scale

    (point, value), moved = at(start), np.inf
    for _ in range(MOST_STEPS):
        checkpoint()
        if moved < TOLERANCE or point.scale <= least:
            break
        for step in _steps(columns, point, tuning, newton=moved < NEWTON_RANGE):
            after, reached = at(point.coefficients + step, np.array(point.scale))
            if reached <= value * (1 + 1e-13):
                break
        moved = float(np.abs(after.residuals - point.residuals).clip(max=point.scale).mean()) / point.scale
        point, value = after, reached
    return point


def _steps(columns: Array, point: Point, tuning: float, newton: bool) -> Iterator[Array]:
    """The quickest first. The last never raises the loss."""
    u = point.residuals / point.scale
    shares = weights(u, tuning)
    gradient = columns @ (shares * point.residuals)
    if newton and _is_definite(curvature := weighted_products(columns, slopes(u, tuning))):
        yield np.linalg.solve(curvature, gradient).astype(float)
    if _is_definite(products := weighted_products(columns, shares)):
        yield np.linalg.solve(products, gradient).astype(float)
    else:  # every row of some level has lost its weight, so move that level onto its middle row
        direction = np.linalg.eigh(products)[1][:, 0]
        reach = direction @ columns
        own = np.flatnonzero(np.abs(reach) > 0.5 * np.abs(reach).max())
        yield direction * np.quantile(point.residuals[own] / reach[own], 0.5, method="lower")


def _is_definite(matrix: Array) -> bool:
    try:
        return bool(np.linalg.cholesky(matrix).diagonal().min() ** 2 > UNSEEN * matrix.diagonal().max())
    except np.linalg.LinAlgError:
        return False
