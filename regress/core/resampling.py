"""Bootstrap replicates of the effects Q'y, many at once and without refitting from the rows.

A resample only reweights the rows, so its normal equations in the orthonormal coordinates are a weighted sum
of each row's products. For a batch of resamples that is one matrix product, and the equations are close to I.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.checkpoints import checkpoint
from regress.core.downdate import Remainder
from regress.core.groups import add_by_group
from regress.core.sandwich import corrected_residuals, cr1_factor
from regress.core.solver import Solution

# Each row's unit of resampling, numbered from 0; None for the rows themselves.
Units = NDArray[np.intp] | None

BATCH_BYTES = 2**26
MOST_BATCH = 250
PRODUCTS_AT_ONCE = 256
RIDGE = 1e-13


def resampled(
    solution: Solution, units: Units, replicates: int, rng: np.random.Generator, basis: Array
) -> Iterator[Array]:
    """Batches of β* − β̂ for units drawn with replacement, with β = basis·Q'y; NaN where not estimable."""
    rank, size = solution.rank, _unit_count(solution, units)
    cells = rank * (rank + 3) // 2
    totals = None
    if 8 * size * cells <= BATCH_BYTES:  # each unit's products fit in memory, so the rows are read only once
        totals = np.zeros((cells, size))
        for rows, place, products in _products(solution):
            _add_by_unit(totals[place], products, rows, units)
    first, second = (index[:-1] for index in np.triu_indices(rank + 1))
    for batch in _batches(replicates, max(size * (1 if totals is None else 8), 32 * rank * rank)):
        checkpoint()
        counts = np.empty((batch, size), dtype=np.uint8)  # no unit is ever drawn 256 times
        for row in counts:
            row[:] = np.bincount(rng.integers(size, size=size), minlength=size)
        sums = counts @ totals.T if totals is not None else np.zeros((batch, cells))
        if totals is None:
            for rows, place, products in _products(solution):
                if place.start == 0:
                    weights = counts[:, rows if units is None else units[rows]].astype(float)
                sums[:, place] += weights @ products.T
        equations = np.zeros((batch, rank + 1, rank + 1))
        equations[:, first, second] = equations[:, second, first] = sums
        yield _shifts(equations[:, :-1, :-1], equations[:, :-1, -1], basis)


def wild(
    solution: Solution, units: Units, replicates: int, rng: np.random.Generator, basis: Array
) -> Iterator[Array]:
    """Batches of β* − β̂ where each unit's residuals get a random sign. Their variance is HC2's or CR1's."""
    size, n = _unit_count(solution, units), solution.source.n
    if units is None:
        sigma = np.sqrt(solution.rss / solution.df_residual)
        spread = corrected_residuals(solution.residuals, solution.one_minus_leverage(), 0.5, sigma)
    else:
        spread = solution.residuals * np.sqrt(cr1_factor(size, n, solution.df_clustered(units)))
    scores = np.zeros((solution.rank, size))
    for rows, block in solution.orthonormal_blocks():
        _add_by_unit(scores, block * spread[rows], rows, units)
    total = scores.sum(axis=1)
    for batch in _batches(replicates, size):
        checkpoint()
        random = (
            rng.integers(2**64, size=(batch, -(-size // 64)), dtype=np.uint64).astype("<u8").view(np.uint8)
        )
        heads = np.zeros((batch, solution.rank))
        for start in range(0, size, 2_048):
            part = scores[:, start : start + 2_048]
            heads += (
                np.unpackbits(random[:, start // 8 : start // 8 + 256], axis=1, count=part.shape[1]) @ part.T
            )
        yield (2 * heads - total) @ basis.T


def _unit_count(solution: Solution, units: Units) -> int:
    return solution.source.n if units is None else int(units.max()) + 1


def _batches(replicates: int, bytes_each: int) -> list[int]:
    step = min(max(BATCH_BYTES // bytes_each, 1), MOST_BATCH)
    return [min(step, replicates - start) for start in range(0, replicates, step)]


def _add_by_unit(totals: Array, values: Array, rows: slice, units: Units) -> None:
    if units is None:
        totals[:, rows] = values
    else:
        add_by_group(totals, values, units[rows])


def _products(solution: Solution) -> Iterator[tuple[slice, slice, Array]]:
    """(rows, place, products): the upper triangle of each row's [q e]'[q e] but for e², a part at a time."""
    rank = solution.rank
    for rows, orthonormal in solution.orthonormal_blocks():
        block = np.vstack([orthonormal, solution.residuals[rows]])
        buffer = np.empty((PRODUCTS_AT_ONCE + rank + 1, block.shape[1]))
        done = filled = 0
        for j in range(rank):
            np.multiply(block[j:], block[j], out=buffer[filled : filled + rank + 1 - j])
            filled += rank + 1 - j
            if filled >= PRODUCTS_AT_ONCE or j == rank - 1:
                yield rows, slice(done, done + filled), buffer[:filled]
                done, filled = done + filled, 0


def _shifts(grams: Array, scores: Array, basis: Array) -> Array:
    """Solves each resample. Two fixed right-hand sides get huge solutions where one is singular."""
    rank = grams.shape[1]
    probes = np.broadcast_to(np.random.default_rng(0).standard_normal((rank, 2)), (len(grams), rank, 2))
    solved = np.linalg.solve(
        grams + RIDGE * np.eye(rank), np.concatenate([scores[..., None], probes], axis=2)
    )
    shifts = solved[..., 0] @ basis.T
    for replicate in np.flatnonzero(np.abs(solved[..., 1:]).max(axis=(1, 2)) > 1e6):
        drawn = Remainder.of(grams[replicate])
        shifts[replicate] = np.where(drawn.estimable(basis), basis @ drawn.solve(scores[replicate]), np.nan)
    return shifts
