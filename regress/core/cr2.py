"""CR2 errors (Bell and McCaffrey, 2002), with the df of Pustejovsky and Tipton (2018), as in clubSandwich.

The residuals of cluster g are too small by the matrix B = I − M, so its scores are taken with Z = B^(−½) V
in place of its rows V of the estimator. Without weights V is its rows of Q, and M = VV'. With weights the
unweighted errors are taken to be alike: V = √w Q, U = Q / √w, and M = UC' + CU' with C = V − U ΣV'V / 2.

For a function with loadings L and z = ZL, the clusters' scores have covariance Pgh = z'z (g = h only) less
Ag·Ãh. Here A is z'V, or with weights z'[U C], and Ã is A, or with weights z'[C U]. All df follow from P.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions
from regress.core.checkpoints import checkpoint
from regress.core.cores import across_cores

BATCH_CELLS = 150_000
MOST_CELLS = 4_000_000
SINGULAR = 1e-10  # an eigenvalue of B below this is zero: the model fits that part of the cluster exactly
SMALL_LEVERAGE = 0.02  # below this a few terms of a power series give B^(−½), far faster than eigenvectors
HEAVY = 0.25  # no cluster holds a greater share of any estimate than its leverage
MOST_JOINT_WORK = 4e9  # multiplications


class Batch(NamedTuple):
    """Clusters of like size. Each array is clusters × rows × columns, padded with rows of zeros."""

    clusters: Positions
    plain: Array  # V
    adjusted: Array  # Z
    sides: Array  # V, or [U C]
    scores: Array  # clusters × columns
    leverages: Array  # by cluster: the root of the sum of M's squares


class AdjustedClusters:
    """`columns` is Q transposed. Past the first `rank`, its rows are absorbed effects that cross clusters."""

    def __init__(
        self,
        columns: Array,
        rank: int,
        residuals: Array,
        groups: Positions,
        root_weights: Array | None = None,
    ) -> None:
        self.count, self.rank, self._width = int(groups.max()) + 1, rank, len(columns)
        self._weighted = root_weights is not None
        self._working = np.eye(self._width)  # the covariance of Q'y if the rows were independent and alike
        if root_weights is not None:
            plain = columns * root_weights
            self._working, residuals = plain @ plain.T, residuals / root_weights
            columns = np.vstack([plain, columns / root_weights])
        plans = list(_like_sizes(groups, len(columns)))
        batches: dict[int, Batch] = {}

        def adjust(index: int) -> None:
            clusters, rows, present = plans[index]
            block = np.empty((*rows.shape, len(columns) + 1))
            block[..., :-1], block[..., -1] = columns.T[rows], residuals[rows]
            block[~present] = 0
            batches[index] = self._adjusted(clusters, block)

        across_cores(adjust, range(len(plans)))
        self._batches = [batches[index] for index in range(len(plans))]
        self.order = np.concatenate([batch.clusters for batch in self._batches])  # of every result by cluster
        self.scores = np.concatenate([batch.scores for batch in self._batches])

    def _adjusted(self, clusters: Positions, block: Array) -> Batch:
        if block.shape[1] > block.shape[2]:  # only cross-products matter, and R has those in fewer rows
            block = np.asarray(np.linalg.qr(block, mode="r"))
        sides = plain = block[..., : self._width]
        if self._weighted:
            inverse = block[..., self._width : -1]
            sides = np.concatenate([inverse, plain - inverse @ self._working / 2], axis=2)
        plain = plain[..., : self.rank]
        # A copy, because NumPy's product of a stack with its own transpose is slow.
        hat = sides @ self._partner(sides).mT.copy()
        sizes = np.sqrt(np.einsum("gij,gij->g", hat, hat))
        adjusted = inverse_root_times(hat, sizes, plain)
        scores = np.einsum("gk,gkp->gp", block[..., -1], adjusted)
        return Batch(clusters, plain, adjusted, sides, scores, sizes)

    def _partner(self, sides: Array) -> Array:
        return np.roll(sides, self._width, axis=-1) if self._weighted else sides

    def working_variances(self, loadings: Array) -> Array:
        return np.asarray(np.einsum("ij,ij->i", self._times_working(loadings), loadings))

    def _times_working(self, loadings: Array) -> Array:
        return loadings @ self._working[: self.rank, : self.rank]

    def held_by_heavy(self, loadings: Array) -> Array:
        """The part of each working variance that is due to the clusters of high leverage."""
        return np.asarray(np.einsum("ij,ij->i", loadings @ self._heavy, loadings))

    @cached_property
    def _heavy(self) -> Array:
        heavy = np.vstack([b.plain[b.leverages > HEAVY].reshape(-1, self.rank) for b in self._batches])
        return heavy.T @ heavy

    @property
    def work(self) -> int:
        """Roughly how many multiplications one function's df take."""
        width = self._batches[0].sides.shape[2]
        return 2 * sum(batch.sides.size for batch in self._batches) + self.count * width * min(
            width, self.count
        )

    def _own(self, loadings: Array) -> Array:
        """On the columns that were adjusted."""
        return loadings

    def _parts(self, loadings: Array) -> Iterator[tuple[Array, Array]]:
        """By batch: z and A, each clusters × functions × something."""
        loadings = self._own(loadings)
        for batch in self._batches:
            checkpoint()
            z = (batch.adjusted.reshape(-1, self.rank) @ loadings.T).reshape(*batch.adjusted.shape[:2], -1).mT
            yield z, z @ batch.sides

    def satterthwaite(self, loadings: Array) -> tuple[Array, Array]:
        """Each function's df, (tr P)² / ΣP²; and the share of its variance that the residuals show."""
        sizes = np.abs(loadings).max(axis=1, keepdims=True)
        loadings = loadings / np.where(sizes > 0, sizes, 1)
        df, seen = np.empty((2, len(loadings)))
        step = max(4 * MOST_CELLS // sum(len(b.sides) * max(b.sides.shape[1:]) for b in self._batches), 1)
        for start in range(0, len(loadings), step):
            checkpoint()
            df[start : start + step], seen[start : start + step] = self._moments(
                loadings[start : start + step]
            )
        whole = self.working_variances(loadings)
        return df, np.divide(seen, whole, out=np.ones_like(seen), where=whole > 0)

    def _moments(self, loadings: Array) -> tuple[Array, Array]:
        parts = [(np.einsum("gmk,gmk->gm", z, z), sides) for z, sides in self._parts(loadings)]
        sides = np.concatenate([sides for _, sides in parts]).transpose(1, 0, 2)
        partner = self._partner(sides)
        inner = np.einsum("mgr,mgr->mg", sides, partner)
        diagonal = np.concatenate([squares for squares, _ in parts]).T - inner
        if self.count <= sides.shape[2]:
            pairs = sides @ partner.mT * (1 - np.eye(self.count))
            between = np.einsum("mgh,mgh->m", pairs, pairs)
        else:
            products = sides.mT @ partner
            between = np.einsum("mij,mji->m", products, products) - np.einsum("mg,mg->m", inner, inner)
        total, squares = diagonal.sum(axis=1), np.square(diagonal).sum(axis=1) + between.clip(0)
        return np.divide(total**2, squares, out=np.ones_like(total), where=squares > 0).clip(1), total

    def shares(self, loadings: Array) -> Iterator[tuple[Array, Array]]:
        """For each function, by cluster number: its share of the variance, and the share that none shows."""
        step = max(MOST_CELLS // sum(len(b.sides) * max(b.sides.shape[1:]) for b in self._batches), 1)
        for start in range(0, len(loadings), step):
            whole, seen = self._by_cluster(loadings[start : start + step])
            total = whole.sum(axis=1, keepdims=True)
            yield from zip(whole / total, (whole - seen) / total, strict=True)

    def _by_cluster(self, loadings: Array) -> Array:
        """The whole variance and what the residuals show of it, each as functions × clusters."""
        variances = np.empty((2, self.count, len(loadings)))
        for batch, (z, sides) in zip(self._batches, self._parts(loadings), strict=True):
            plain = batch.plain @ self._own(loadings).T
            variances[0, batch.clusters] = np.einsum("gkm,gkm->gm", plain, plain)
            inner = np.einsum("gmr,gmr->gm", sides, self._partner(sides))
            variances[1, batch.clusters] = np.einsum("gmk,gmk->gm", z, z) - inner
        return np.ascontiguousarray(variances.mT)

    def hotelling(self, loadings: Array) -> tuple[float, float]:
        """The df of a Wishart matrix as variable as these functions' CR2 covariance, for the HTZ test; and
        the least share of any combination's variance that the residuals show."""
        working = self._times_working(loadings) @ loadings.T
        loadings = np.linalg.solve(np.linalg.cholesky(working), loadings)
        expected = sum(
            np.tensordot(z, z, ([0, 2], [0, 2])) - np.tensordot(a, self._partner(a), ([0, 2], [0, 2]))
            for z, a in self._parts(loadings)
        )
        seen, axes = np.linalg.eigh(expected)
        if seen[0] < 1e-8:
            return 0.0, 0.0
        variance, every = 0.0, []
        for z, sides in self._parts((axes / np.sqrt(seen)).T @ loadings):
            step = max(MOST_CELLS // len(seen) ** 2, 1)
            for part in (slice(start, start + step) for start in range(0, len(z), step)):
                inner = sides[part] @ self._partner(sides[part]).mT.copy()
                variance += _wishart_variance(z[part] @ z[part].mT.copy() - inner) - _wishart_variance(inner)
            every.append(sides)
        variance += self._all_pairs(np.concatenate(every))
        return len(seen) * (len(seen) + 1) / variance if variance > 0 else 1.0, float(seen[0])

    def _all_pairs(self, sides: Array) -> float:
        """`_wishart_variance` of Ag·Ãh over all g and h; from a random set of h where that is too slow."""
        (count, functions, width), partner = sides.shape, self._partner(sides)
        cells = functions * width
        if cells**2 <= MOST_CELLS and cells < count * functions:
            products = sides.reshape(count, cells).T @ partner.reshape(count, cells)
            if self._weighted:
                own = self._partner(products.reshape(cells, functions, width))
                partners = self._partner(products.T.reshape(cells, functions, width))
            else:
                own = partners = products
            own, partners = (each.reshape(functions, width, functions, width) for each in (own, partners))
            return float(np.vdot(own, partners) + np.einsum("sitj,tisj->", own, partners))
        chosen, times = np.arange(count), np.ones(count)
        if (most := max(int(MOST_JOINT_WORK / (count * functions * cells)), 2)) < count:
            chances = np.square(sides).sum(axis=(1, 2)) ** 2
            chances /= chances.sum()
            chosen = np.random.default_rng(0).choice(count, most, p=chances)
            times = 1 / (most * chances[chosen])
        flat, shape = sides.reshape(-1, width), (count, functions, functions)
        return float(times @ [_wishart_variance((flat @ partner[h].T).reshape(shape)) for h in chosen])


def _wishart_variance(blocks: Array) -> float:
    """Σ tr(P²) + (tr P)²: what these blocks of P add to the summed variances of the covariance's entries."""
    return float(np.einsum("gst,gts->", blocks, blocks) + np.square(np.einsum("gss->g", blocks)).sum())


def _like_sizes(groups: Positions, width: int) -> Iterator[tuple[Positions, Positions, NDArray[np.bool_]]]:
    """Batches of clusters of about one size: their numbers, their rows, and which of those are real."""
    sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
    starts, classes = np.cumsum(sizes) - sizes, (np.log(sizes.clip(1)) / math.log(1.25)).astype(int)
    for each in np.unique(classes):
        alike = np.flatnonzero(classes == each)
        places = np.arange(max(sizes[alike].max(), 1))
        step = max(BATCH_CELLS // (len(places) * width), 1)
        for clusters in (alike[start : start + step] for start in range(0, len(alike), step)):
            rows = order.take(starts[clusters, None] + places, mode="clip")
            yield clusters, rows, places < sizes[clusters, None]


def inverse_root_times(leverage: Array, sizes: Array, columns: Array) -> Array:
    """(I − M)^(−½) V for a stack, with the pseudo-inverse where I − M is singular."""
    large = sizes > SMALL_LEVERAGE
    result, term = columns.copy(), columns
    if not large.all():
        for power in range(1, math.ceil(math.log(1e-12) / math.log(max(sizes[~large].max(), 1e-12)))):
            term = leverage @ term
            term *= 1 - 0.5 / power
            result += term
    if large.any():
        values, axes = np.linalg.eigh(np.eye(leverage.shape[1]) - leverage[large])
        kept = values > SINGULAR * values[:, -1:].clip(1)
        roots = kept / np.sqrt(np.where(kept, values, 1))
        result[large] = axes * roots[:, None] @ (axes.mT @ columns[large])
    return result
