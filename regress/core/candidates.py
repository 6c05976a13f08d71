"""The terms that a search chooses among. In the full model's orthonormal coordinates they need no rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array

Model = tuple[int, ...]  # terms, in the order of entry

# A sum of squares below this share of the total is rounding error.
NEGLIGIBLE = 1e-24


@dataclass(frozen=True, eq=False)
class Candidates:
    """Whatever is in every model, such as the intercept, is already taken out."""

    columns: Sequence[Array]  # by term, orthonormal
    effects: Array  # the response
    rss: float  # of the full model
    requires: NDArray[np.bool_]  # [t, s]: term t may enter only with term s; transitive
    tolerance: float  # a column with less than this left over is aliased
    n: int

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def widths(self) -> NDArray[np.intp]:
        return np.array([block.shape[1] for block in self.columns], dtype=np.intp)

    @cached_property
    def floor(self) -> float:
        return NEGLIGIBLE * (self.rss + float(self.effects @ self.effects))

    @property
    def penalties(self) -> Array:
        """Of AIC and of BIC, for each coefficient."""
        return np.array([2, math.log(self.n)])

    def scores(self, rss: Array, rank: NDArray[np.integer]) -> Array:
        """AIC and BIC up to a constant, in two rows."""
        return self.n * np.log(np.maximum(rss, self.floor)) + self.penalties[:, None] * rank


@dataclass(frozen=True)
class Submodels:
    """Each model is spanned by some of the `directions`. Models that start alike share them."""

    models: Sequence[Model]
    directions: Array  # in rows
    uses: NDArray[np.bool_]  # models × directions
    rss: Array

    @property
    def rank(self) -> NDArray[np.intp]:
        return self.uses.sum(axis=1)

    @property
    def size(self) -> NDArray[np.intp]:
        return np.array([len(model) for model in self.models])


def span(block: Array, tolerance: float) -> Array:
    """An orthonormal basis of these columns, without what is only rounding error."""
    if block.shape[1] == 1:
        length = math.sqrt(block[:, 0] @ block[:, 0])
        return block / length if length > tolerance else block[:, :0]
    left, lengths, _ = np.linalg.svd(block, full_matrices=False)
    return left[:, lengths > tolerance]


def beyond(basis: Array, block: Array) -> Array:
    """What the orthonormal rows of `basis` leave of `block`. Gram–Schmidt needs two rounds to be accurate."""
    for _ in range(2):
        block = block - basis.T @ (basis @ block)
    return block


def submodels(candidates: Candidates, models: Sequence[Model]) -> Submodels:
    """Fits each of these models."""
    directions: list[Array] = []
    steps: dict[tuple[int, int], tuple[int, range]] = {}  # (step before, term): (step, its directions)
    used: list[list[int]] = []
    rss = np.empty(len(models))
    basis = np.empty((candidates.widths.sum(), len(candidates.effects)))
    loaded: list[int] = []
    for position, model in enumerate(models):
        step, own = 0, list[int]()
        for term in model:
            if (step, term) not in steps:
                _load(basis, loaded, own, directions)
                new = span(beyond(basis[: len(own)], candidates.columns[term]), candidates.tolerance).T
                steps[step, term] = len(steps) + 1, range(len(directions), len(directions) + len(new))
                directions.extend(new)
            step, added = steps[step, term]
            own += added
        _load(basis, loaded, own, directions)
        left = beyond(basis[: len(own)], candidates.effects)
        rss[position] = candidates.rss + left @ left
        used.append(own)
    uses = np.zeros((len(models), len(directions)), dtype=bool)
    for row, own in zip(uses, used, strict=True):
        row[own] = True
    stacked = np.array(directions).reshape(len(directions), len(candidates.effects))
    return Submodels(models, stacked, uses, np.where(rss > candidates.floor, rss, 0.0))


def _load(basis: Array, loaded: list[int], wanted: list[int], directions: list[Array]) -> None:
    """Makes the first rows of `basis` these directions, copying only those that are not there yet."""
    shared = min(len(loaded), len(wanted))
    while shared and loaded[shared - 1] != wanted[shared - 1]:
        shared -= 1
    for row in range(shared, len(wanted)):
        basis[row] = directions[wanted[row]]
    loaded[:] = wanted


def leaders(candidates: Candidates, fitted: Submodels) -> tuple[list[int], list[int]]:
    """Positions of the model with the least RSS at each size, and of the best by AIC and by BIC."""
    size = fitted.size
    order = np.lexsort((fitted.rss, size))
    by_size = order[np.unique(size[order], return_index=True)[1]]
    # A model that ties with one of those, or with a smaller one, gives way to it.
    order = np.concatenate([by_size, order])
    scores = candidates.scores(fitted.rss[order], fitted.rank[order])
    best = scores <= scores.min(axis=1, keepdims=True) + 1e-11 * candidates.n
    return by_size.tolist(), order[best.argmax(axis=1)].tolist()
