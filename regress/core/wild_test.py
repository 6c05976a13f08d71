"""The restricted wild cluster bootstrap of t (Cameron, Gelbach and Miller, 2008), without refitting.

A draw multiplies each cluster's residuals under the null hypothesis by one number. The refit's estimate and
each cluster's score are linear in those numbers, so a batch of draws is a few matrix products (Roodman,
Nielsen, MacKinnon and Webb, 2019).
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from regress.core.blocks import Array, Positions
from regress.core.checkpoints import checkpoint
from regress.core.groups import sums_by_group

FEWEST_FOR_SIGNS = 10  # clusters. Fewer have too few patterns of signs, and get Webb's six values.
WEBB = np.sqrt([0.5, 1, 1.5]).repeat(2) * np.tile([-1, 1], 3)
BATCH_CELLS = 2_000_000


def draw_count(clusters: int, replicates: int) -> int:
    """Every pattern of signs is used once, if there are no more than were asked for."""
    return min(2 ** min(clusters, 40), replicates) if clusters >= FEWEST_FOR_SIGNS else replicates


def wild_p_value(
    columns: Array,
    shares: Array,
    residuals: Array,
    groups: Positions,
    terms: Sequence[tuple[int, Positions]],
    replicates: int,
    random: np.random.Generator,
) -> float:
    """`shares` weighs the responses into the estimate, and `residuals` are those under the null hypothesis.

    `groups` get the draws. The variance adds the squared scores of each grouping in `terms`, with its sign.
    """
    clusters = int(groups.max()) + 1
    effects, parts = sums_by_group(columns * residuals, groups), []
    for sign, own in terms:
        scores = sparse.csr_array((shares * residuals, (own, groups)))
        parts.append((sign, scores, sums_by_group(columns * shares, own).T))
    estimates = np.bincount(groups, shares * residuals)

    def squared_t(draws: Array) -> Array:
        moved = effects @ draws
        variances = sum(sign * np.square(own @ draws - pull @ moved).sum(axis=0) for sign, own, pull in parts)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray((estimates @ draws) ** 2 / np.maximum(variances, 0))

    real = squared_t(np.ones((clusters, 1)))[0]
    if not np.isfinite(real):
        return np.nan
    count, step = draw_count(clusters, replicates), max(BATCH_CELLS // max(len(p) for *_, p in parts), 1)
    extreme = sum(
        np.count_nonzero(squared_t(d) >= real * (1 - 1e-9)) for d in _draws(clusters, count, step, random)
    )
    # Among all the patterns is the real one. Random draws need it added.
    return (
        extreme / count
        if count == 2**clusters and clusters >= FEWEST_FOR_SIGNS
        else (extreme + 1) / (count + 1)
    )


def _draws(clusters: int, count: int, step: int, random: np.random.Generator) -> Iterator[Array]:
    """Batches, clusters × draws."""
    for start in range(0, count, step):
        checkpoint()
        numbers = np.arange(start, min(start + step, count))
        if clusters < FEWEST_FOR_SIGNS:
            yield random.choice(WEBB, (clusters, len(numbers)))
        elif count == 2**clusters:
            yield 1.0 - 2 * (numbers >> np.arange(clusters)[:, None] & 1)
        else:
            yield 1 - 2 * random.integers(2, size=(clusters, len(numbers)), dtype=np.int8).astype(float)
