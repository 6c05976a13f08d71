"""Exact best subsets, by branch and bound on whole batches of nodes.

The terms are decided in one order, the strongest first, so all the nodes at one depth have the same terms
left and can share their arrays. A node holds the triangular factor of those terms after the chosen ones.
Choosing a term strikes out its rows, and dropping it takes Givens rotations (Gatu and Kontoghiorghes, 2006).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.candidates import Candidates, Model, submodels
from regress.core.stepwise import backward
from regress.core.subset_bounds import least_losses, unit_duals

BATCH_CELLS = 150_000
WIDE_TERM = 8
TIE = 1e-11  # a model must beat the best so far by this share of its RSS

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Nodes:
    """The last axis of each array runs over the nodes."""

    triangle: Array  # m × (m + 1): the undecided columns, and then the response
    rss: Array  # with every undecided column in the model
    rank: Integers  # of the chosen terms
    chosen: Integers  # a bit for each term, in the order of the search
    needed: Integers  # the terms that the chosen ones require

    def __len__(self) -> int:
        return len(self.rss)

    def take(self, which: NDArray[np.bool_]) -> "Nodes":
        return self if which.all() else Nodes(*(part.compress(which, -1) for part in vars(self).values()))

    def join(self, other: "Nodes") -> "Nodes":
        parts = zip(vars(self).values(), vars(other).values(), strict=True)
        return Nodes(*(np.concatenate(pair, axis=-1) for pair in parts))

    @property
    def size(self) -> Integers:
        return np.bitwise_count(self.chosen).astype(np.int64)


def branch_and_bound(candidates: Candidates, found: list[Model]) -> Iterator[float]:
    """Adds to `found`, which holds a model of every size, until it has the best. Yields the share done.

    The best are those with the least RSS for their number of terms, the least AIC, and the least BIC.
    """
    tree = _Tree(candidates, found)
    stack, done = [(0, tree.root, 1.0)], 0.0
    while stack:
        depth, nodes, share = stack.pop()
        nodes = tree.promising(tree.branch(nodes, depth), depth + 1)
        if not len(nodes):
            done += share
        elif len(nodes) > 1 and nodes.triangle.size > BATCH_CELLS:
            half = np.arange(len(nodes)) % 2 == 0
            stack += [(depth + 1, nodes.take(part), share / 2) for part in (~half, half)]
        else:
            stack.append((depth + 1, nodes, share))
        yield done


class _Tree:
    def __init__(self, candidates: Candidates, found: list[Model]) -> None:
        self.candidates, self.found = candidates, found
        self.order = _search_order(candidates)
        self.widths = candidates.widths[self.order]
        bits = 1 << np.arange(len(candidates), dtype=np.int64)
        self.requires = candidates.requires[np.ix_(self.order, self.order)] @ bits
        triangle, rss = _factor(candidates, self.order)
        self.root = Nodes(triangle, rss, *np.zeros((3, 1), dtype=np.int64))
        known = submodels(candidates, found)
        self.aliased = self.widths.sum() - known.rank.max()
        self.best_rss = np.full(len(candidates) + 1, np.inf)
        np.minimum.at(self.best_rss, known.size, known.rss)
        self.best_scores = candidates.scores(known.rss, known.rank).min(axis=1)

    def branch(self, nodes: Nodes, depth: int) -> Nodes:
        """Each node with the next term and without it, where the hierarchy allows."""
        bit, requires = 1 << depth, self.requires[depth]
        within = nodes.take(requires & (bit - 1) & ~nodes.chosen == 0)
        without = nodes.take(nodes.needed & bit == 0)
        for _ in range(self.widths[depth]):
            within, without = _choose_column(within, self.candidates.tolerance), _drop_column(without)
        within = Nodes(
            within.triangle, within.rss, within.rank, within.chosen | bit, within.needed | requires
        )
        self.record(within)
        return within.join(without)

    def record(self, nodes: Nodes) -> None:
        """The chosen terms alone are a model, once they have all that they require."""
        effects = nodes.triangle[:, -1]
        rss, size = nodes.rss + np.einsum("in,in->n", effects, effects), nodes.size
        better = (rss < self.to_beat(size, nodes.rank)) & (nodes.needed & ~nodes.chosen == 0)
        for node in np.flatnonzero(better)[np.argsort(rss[better])]:
            if rss[node] < self.to_beat(size[node], nodes.rank[node]):
                self.best_rss[size[node]] = min(rss[node], self.best_rss[size[node]])
                scores = self.candidates.scores(rss[node], nodes.rank[node])[:, 0]
                self.best_scores = np.minimum(self.best_scores, scores)
                chosen = nodes.chosen[node]
                self.found.append(tuple(term for bit, term in enumerate(self.order) if chosen >> bit & 1))

    def to_beat(self, size: Integers, rank: Integers) -> Array:
        """The RSS below which a model of this size and rank is a new best, by any of the three measures."""
        rss = self.best_rss[size]
        if self.aliased or self.widths.max() > 1:  # otherwise the size decides the rank
            ranks = np.arange(self.widths.sum() + 1)
            allowed = self.best_scores[:, None] - self.candidates.penalties[:, None] * ranks
            rss = np.maximum(rss, np.exp(allowed.max(axis=0) / self.candidates.n)[rank])
        return rss * (1 - TIE) - self.candidates.floor

    def promising(self, nodes: Nodes, depth: int) -> Nodes:
        """The nodes that may still lead to a new best."""
        widths = self.widths[depth:]
        # Row k is for the models that drop k of the undecided terms and choose the rest.
        more = np.arange(len(widths), 0, -1)[:, None]
        least_rank = np.maximum(np.cumsum(np.sort(widths))[::-1, None] - self.aliased, 0)
        margin = self.to_beat(nodes.size + more, nodes.rank + least_rank) - nodes.rss
        alive = margin.max(axis=0, initial=0) > 0
        nodes, margin = nodes.take(alive), margin[:, alive]
        if len(widths) > 2 and len(nodes) and widths.any():
            barred = self.requires[depth:, None] & (((1 << depth) - 1) & ~nodes.chosen) != 0
            margin -= least_losses(nodes.triangle, widths, barred)
        return nodes.take(margin.max(axis=0, initial=0) > 0)


def _search_order(candidates: Candidates) -> list[int]:
    """Wide terms slow every node and aliased ones weaken the bounds, so they are decided first."""
    order = list(backward(candidates))[::-1]
    triangle, _ = _factor(candidates, order)
    own = np.abs(np.einsum("ijn,jin->i", unit_duals(triangle), triangle[:, :-1]))
    aliased = set(np.repeat(order, candidates.widths[order])[own < 1e-6].tolist())
    return sorted(order, key=lambda term: candidates.widths[term] < WIDE_TERM and term not in aliased)


def _factor(candidates: Candidates, order: list[int]) -> tuple[Array, Array]:
    matrix = np.column_stack([*(candidates.columns[term] for term in order), candidates.effects])
    square = np.zeros((matrix.shape[1], matrix.shape[1], 1))
    upper = np.linalg.qr(matrix, mode="r")
    square[: len(upper), :, 0] = upper
    return square[:-1], candidates.rss + square[-1, -1] ** 2


def _choose_column(nodes: Nodes, tolerance: float) -> Nodes:
    triangle, rss = nodes.triangle[1:, 1:], nodes.rss
    aliased = np.abs(nodes.triangle[0, 0]) <= tolerance
    if aliased.any():  # to choose a column that adds nothing is to drop it
        dropped, triangle, rss = _drop_column(nodes.take(aliased)), triangle.copy(), rss.copy()
        triangle[..., aliased], rss[aliased] = dropped.triangle, dropped.rss
    return Nodes(triangle, rss, nodes.rank + ~aliased, nodes.chosen, nodes.needed)


def _drop_column(nodes: Nodes) -> Nodes:
    """The first row is rotated into each of the others in turn. What is left of it joins the RSS."""
    triangle, spare = nodes.triangle[1:, 1:].copy(), nodes.triangle[0, 1:].copy()
    for j in range(len(triangle) if len(nodes) else 0):
        row, rest = triangle[j, j:], spare[j:]
        pivot = row[0] + 1e-150  # two zeros need no rotation
        length = np.sqrt(pivot * pivot + rest[0] * rest[0])
        cosine, sine = pivot / length, rest[0] / length
        taken = sine * row
        row *= cosine
        row += sine * rest
        rest *= cosine
        rest -= taken
    return Nodes(triangle, nodes.rss + spare[-1] ** 2, nodes.rank, nodes.chosen, nodes.needed)
