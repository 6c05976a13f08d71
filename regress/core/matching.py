"""Chained equations with predictive mean matching: each gap takes the value of a row that is predicted alike.

A value from a real row is a possible one, whatever the column's type or the model's form for it.
Arrays are transposed: a row for each feature, and a column for each row of the table.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from regress.core.blocks import Array, Positions
from regress.core.checkpoints import checkpoint

DONORS = 5  # a gap takes its value from one of this many nearest rows, as in mice
ROUNDS = 5
RIDGE = 1e-9  # keeps predictors that copy each other from stopping the solver
MOST_DIRECTIONS = 3  # in which rows are matched, for a column with several features
ROWS_PER_PREDICTOR = 4  # products are left out of an equation that they would make larger than this allows


@dataclass(frozen=True)
class Target:
    """A column with gaps."""

    features: slice  # its rows of the matrix: a number as the model transforms it, a spline, or dummies
    missing: NDArray[np.bool_]
    products: Positions  # 2 × any: the pairs of features whose products also predict it
    partners: Positions  # the features that it interacts with, in which a donor should be alike too
    continuous: bool = False  # then a donor lends only its residual, which serves beyond their range too
    within: Positions | None = None  # each row's group, if the column is constant within groups


class Groups:
    """A grouping enters as the means of a row's fellows, which stand in for a dummy for each group."""

    def __init__(self, codes: Positions) -> None:
        self.codes, self.sizes = codes, np.bincount(codes)
        self.members = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))

    def sums(self, features: Array) -> Array:
        return np.asarray(self.members @ features.T).T

    def fellows(self, features: Array) -> Array:
        others = self.sums(features)[:, self.codes] - features
        return others / np.maximum(self.sizes - 1, 1)[self.codes]


class Chain:
    """`matrix` holds standardized features, a constant first. What it holds in the gaps is ignored."""

    def __init__(self, matrix: Array, targets: Sequence[Target], groupings: Sequence[Positions]) -> None:
        self.matrix, self.targets, self.groupings = matrix, targets, [Groups(codes) for codes in groupings]
        self.rows = [(np.flatnonzero(~each.missing), np.flatnonzero(each.missing)) for each in targets]

    def draw(self, random: np.random.Generator, rounds: int = ROUNDS) -> list[tuple[Positions, Array]]:
        """One imputation. For each target: the donor of each gap, and the features that now fill it."""
        matrix, chosen = self.matrix.copy(), [random.choice(seen, len(gaps)) for seen, gaps in self.rows]
        for target, (_, gaps), donors in zip(self.targets, self.rows, chosen, strict=True):
            matrix[target.features, gaps] = matrix[target.features, donors]
        for _ in range(rounds if len(self.targets) > 1 or self.groupings else 1):
            for position, (target, (seen, gaps)) in enumerate(zip(self.targets, self.rows, strict=True)):
                checkpoint()
                own = matrix[target.features]
                if target.within is None:
                    predictors = self._predictors(matrix, target, len(seen))
                    donors, shortfall = _matched(predictors, own, seen, gaps, random, matrix[target.partners])
                    own[:, gaps] = own[:, donors] + (shortfall if target.continuous else 0)
                else:
                    donors = _matched_groups(matrix, target, target.within, random)
                    own[:, gaps] = own[:, donors]
                chosen[position] = donors
        filled = (
            matrix[target.features, gaps] for target, (_, gaps) in zip(self.targets, self.rows, strict=True)
        )
        return list(zip(chosen, filled, strict=True))

    def _predictors(self, matrix: Array, target: Target, known: int) -> Array:
        parts = [matrix[: target.features.start], matrix[target.features.stop :]]
        parts += [groups.fellows(matrix[1:]) for groups in self.groupings]
        room = max(known // ROWS_PER_PREDICTOR - sum(map(len, parts)), 0)
        first, second = target.products[:, :room]
        return np.concatenate([*parts, matrix[first] * matrix[second]])


def _matched_groups(
    matrix: Array, target: Target, codes: Positions, random: np.random.Generator
) -> Positions:
    """A group takes its own value where one of its rows has it, or else that of a group predicted alike."""
    groups, source = Groups(codes), np.full(codes.max() + 1, -1)
    source[codes[~target.missing]] = np.flatnonzero(~target.missing)
    seen, gaps = np.flatnonzero(source >= 0), np.flatnonzero(source < 0)
    if len(gaps):
        means = groups.sums(matrix) / groups.sizes
        predictors = np.delete(means, target.features, axis=0)
        source[gaps] = source[_matched(predictors, means[target.features], seen, gaps, random, means[:0])[0]]
    return source[codes[target.missing]]


def _matched(
    predictors: Array, own: Array, seen: Positions, gaps: Positions, random: np.random.Generator, alike: Array
) -> tuple[Positions, Array]:
    """Each gap's donor, and how far that donor's prediction falls short of its own.

    Donors are predicted with the estimated coefficients. Gaps are predicted with a draw around those, made
    by the wild bootstrap so that it holds under uneven spread.
    """
    known, values = predictors.take(seen, axis=1), own.take(seen, axis=1)
    products = known @ known.T
    products.flat[:: len(products) + 1] += RIDGE * len(seen)
    inverse = np.linalg.inv(products)
    coefficients = values @ known.T @ inverse
    given = coefficients @ known
    if len(own) > 1:
        directions = _directions(given, values).T
        coefficients, given, values = directions @ coefficients, directions @ given, directions @ values
    inflation = np.sqrt(len(seen) / random.chisquare(max(len(seen) - len(products), 3)))
    noise = (values - given) * (inflation * random.standard_normal(len(seen)))
    wanted = (coefficients + noise @ known.T @ inverse) @ predictors.take(gaps, axis=1)
    # The donors are a sample too, so each imputation has its own resample of them.
    pool = random.integers(len(seen), size=len(seen))
    places = np.concatenate([alike[:, seen[pool]], given[:, pool]]), np.concatenate([alike[:, gaps], wanted])
    near = pool[_near(*places, random)]
    return seen[near], wanted - given[:, near] + (inflation - 1) * (values[:, near] - given[:, near])


def _directions(predicted: Array, values: Array) -> Array:
    """The combinations of several features that are best predicted: their canonical variates."""
    total = np.cov(values) + 1e-6 * np.eye(len(values))
    return np.asarray(linalg.eigh(np.cov(predicted), total, check_finite=False)[1][:, -MOST_DIRECTIONS:])


def _near(given: Array, wanted: Array, random: np.random.Generator) -> Positions:
    """For each wanted point, one of the nearest given ones, at random."""
    size, count, donors = given.shape[1], wanted.shape[1], min(DONORS, given.shape[1])
    if len(given) > 1:
        return _near_in_space(given.T, wanted.T, donors, random)
    order = np.argsort(given[0])
    ranked = given[0][order]
    start = np.clip(
        np.searchsorted(ranked, wanted[0]) - (donors + random.integers(2, size=count)) // 2, 0, size - donors
    )
    return order[_among_ties(ranked, start + random.integers(donors, size=count), random)]


def _near_in_space(given: Array, wanted: Array, donors: int, random: np.random.Generator) -> Positions:
    from scipy import spatial  # slow to load

    nearest = spatial.KDTree(given, balanced_tree=False).query(wanted, range(1, donors + 1))[1]
    picked = nearest[np.arange(len(wanted)), random.integers(donors, size=len(wanted))]
    order = np.argsort(given[:, -1])
    ranked = given[order, -1]
    return order[_among_ties(ranked, np.searchsorted(ranked, given[picked, -1]), random)]


def _among_ties(ranked: Array, picked: Positions, random: np.random.Generator) -> Positions:
    """With discrete predictors many rows are predicted the same, and each of them must have its chance."""
    is_new = np.diff(ranked, prepend=-np.inf) > 1e-10
    if is_new.all():
        return picked
    starts, run = np.append(np.flatnonzero(is_new), len(ranked)), np.cumsum(is_new)[picked]
    return random.integers(starts[run - 1], starts[run])
