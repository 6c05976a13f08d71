"""Takes the effects of categories out of columns, without ever forming their dummies D.

The largest category is taken out exactly, by its levels' means. That leaves a small system S for the levels
of the others (the Schur complement of D'WD), which `level_systems` solves.
"""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from regress.core.blocks import RUN_ROWS, Array, Positions
from regress.core.checkpoints import checkpoint
from regress.core.cores import across_cores
from regress.core.groups import is_constant_within
from regress.core.level_systems import DirectSystem, IterativeSystem

MOST_DIRECT_LEVELS = 2_000  # beside those of the largest category
MOST_DENSE_CELLS = 30_000_000
CHUNK_CELLS = 2_000_000
NOTHING = 1e-7  # what is left of a random number of size 1 that the effects fit exactly
MOST_GUESSED = 0.8  # of what the largest category leaves of 1 − h, the most that an approximation may take


class Absorption:
    """`codes` numbers each row's level in each category from 0. A row of weight zero is left out.

    Columns come transposed, k × n, and times √w, as in a block. Effects are k × all the levels.
    """

    def __init__(self, codes: Sequence[Positions], weights: Array | None = None) -> None:
        self.codes, self.weights, self.n = codes, weights, len(codes[0])
        totals = [np.bincount(each, weights).astype(float) for each in codes]
        self.sizes = [len(each) for each in totals]
        self._order = np.argsort([-size for size in self.sizes], kind="stable").tolist()
        self._starts = np.cumsum([0, *(self.sizes[index] for index in self._order)]).tolist()
        self._totals = np.concatenate([totals[index] for index in self._order])
        self._first = first = self._starts[1]
        self.total_weight = float(totals[0].sum())
        self._dummies = self.dummies(codes, None if weights is None else np.sqrt(weights))
        self._inverse = np.divide(
            1, self._totals[:first], out=np.zeros(first), where=self._totals[:first] > 0
        )

        others = self._order[1:]
        shared = _side_by_side([self._table(self._order[0], other) for other in others], first)
        # How the weight of each level of the largest category is shared among the other levels.
        self._shares = sparse.diags_array(self._inverse) @ shared
        own = [
            [sparse.diags_array(totals[a]) if a == b else self._table(a, b) for b in others] for a in others
        ]
        blocks = [[sparse.coo_array(each) for each in row] for row in own]
        schur = sparse.block_array(blocks) - shared.T @ self._shares if others else np.empty((0, 0))
        # Whether the rank and the leverages are exact. Effects and residuals always are.
        self.exact = len(self._totals) - first <= MOST_DIRECT_LEVELS
        self._system = (DirectSystem if self.exact else IterativeSystem)(schur, self._totals[first:])

    def reweighted(self, factors: Array) -> "Absorption":
        return Absorption(self.codes, factors if self.weights is None else self.weights * factors)

    def on(self, rows: Positions) -> "Absorption":
        codes = [np.unique(each[rows], return_inverse=True)[1] for each in self.codes]
        return Absorption(codes, None if self.weights is None else self.weights[rows])

    def dummies(self, codes: Sequence[Positions], values: Array | None = None) -> sparse.csr_array:
        """Rows × levels, for any rows. Each has its value, or else 1, at its level of each category."""
        n, count = len(codes[0]), len(codes)
        places = np.empty((n, count), dtype=np.int32)
        for position, index in enumerate(self._order):
            np.add(codes[index], self._starts[position], out=places[:, position], casting="unsafe")
        cells = np.ones(n * count) if values is None else np.repeat(values, count)
        ends = np.arange(0, n * count + 1, count, dtype=np.int32)
        return sparse.csr_array((cells, places.ravel(), ends), shape=(n, self._starts[-1]))

    def _table(self, a: int, b: int) -> Array | sparse.csr_array:
        """The weight in each cell of two categories; dense where that takes no more room than the rows."""
        shape = self.sizes[a], self.sizes[b]
        if shape[0] * shape[1] <= 4 * self.n:
            cells = self.codes[a] * shape[1] + self.codes[b]
            return np.bincount(cells, self.weights, shape[0] * shape[1]).reshape(shape).astype(float)
        weights = np.ones(self.n) if self.weights is None else self.weights
        return sparse.csr_array((weights, (self.codes[a], self.codes[b])), shape=shape)

    @cached_property
    def rank(self) -> int:
        """How many df the effects take. Past two large categories it may be a few too many."""
        present = self._totals > 0
        if isinstance(self._system, DirectSystem):
            return int(present[: self._first].sum()) + self._system.rank
        # Two categories share one constant in each connected set of their levels.
        shared = dict.fromkeys(self._order, 0)
        for a, b in itertools.combinations(self._order, 2):
            shared[b] = max(shared[b], self.connected_sets(a, b))
        return int(present.sum()) - sum(shared.values())

    def connected_sets(self, a: int, b: int) -> int:
        """Into how many sets the levels of two categories fall, with no row to link one set to another."""
        if len(self.codes) == 2 and isinstance(self._system, IterativeSystem):  # S holds the links already
            links, present = self._system.matrix, self._totals[self._first :] > 0
        else:
            table = sparse.csr_array(self._table(a, b))
            links, present = table.T @ table, table.sum(axis=0) > 0
        return int(connected_components(links, directed=False)[0] - np.count_nonzero(~present))

    def effects(self, columns: Array) -> Array:
        """Least-squares coefficients of the dummies. With several categories it is one solution of many."""
        return self.from_totals(self.totals(columns), columns)

    def totals(self, columns: Array, rows: Positions | None = None) -> Array:
        """D'W times the columns, which hold all rows or only these."""
        dummies = self._dummies if rows is None else self._dummies[rows]
        if dummies.shape[0] <= RUN_ROWS:
            return np.ascontiguousarray(columns @ dummies)
        totals, transposed = np.empty((len(columns), self._starts[-1])), dummies.T
        across_cores(lambda j: np.copyto(totals[j], transposed @ columns[j]), range(len(columns)))
        return totals

    def from_totals(self, totals: Array, columns: Array) -> Array:
        """Turns those totals into the effects, in place."""
        first, rest = totals[:, : self._first], totals[:, self._first :]
        rest[:] = self._system.solve(rest - first @ self._shares, columns)
        first *= self._inverse
        first -= rest @ self._shares.T
        return totals

    def fitted(self, effects: Array, rows: Positions | slice) -> Array:
        """The columns that these effects make, on some rows."""
        first, *others = self._dummies.indices.reshape(self.n, -1)[rows].T
        columns = effects.take(first, axis=1)
        for places in others:
            columns += effects.take(places, axis=1)
        return columns if self.weights is None else np.multiply(columns, np.sqrt(self.weights[rows]), columns)

    def subtract(self, effects: Array, columns: Array) -> Array:
        """Takes these effects out of the columns, in place."""

        def from_column(j: int) -> None:
            columns[j] -= self._dummies @ effects[j]

        if self.n <= RUN_ROWS:
            columns -= effects @ self._dummies.T
        else:
            across_cores(from_column, range(len(columns)))
        return columns

    def sweep(self, columns: Array) -> Array:
        """What the effects leave of one column, or of each."""
        left = np.array(columns, dtype=float, order="C").reshape(-1, self.n)
        return self.subtract(self.effects(left), left).reshape(columns.shape)

    def mean_of(self, effects: Array) -> Array:
        """The weighted mean, over the rows, of the columns whose effects these are."""
        return effects @ self._totals / self.total_weight

    def singletons(self) -> int:
        """How many rows are alone in a level, or would be once other such rows were gone."""
        codes = list(self.codes)
        while (alone := np.any([np.bincount(each)[each] == 1 for each in codes], axis=0)).any():
            codes = [each[~alone] for each in codes]
        return self.n - len(codes[0])

    def explained(self, columns: sparse.csr_array) -> Array:
        """A'PA, for sparse columns A and the projection P on the effects.

        Unless `exact`, only the largest category counts: too little, which errs on the side of silence.
        """
        totals = columns @ self._dummies
        first, rest = totals[:, : self._first], totals[:, self._first :]
        products = (first @ sparse.diags_array(self._inverse) @ first.T).toarray()
        if isinstance(self._system, DirectSystem):
            others = (rest - first @ self._shares) @ self._system.root
            products += others @ others.T
        return products

    def explained_by_group(self, groups: Positions) -> Array:
        """The same for the groups' indicators."""
        return self.explained(sparse.csr_array((np.ones(self.n), (groups, np.arange(self.n)))))

    @cached_property
    def size_inflation(self) -> float:
        """The factor on the variance of a mean of squared residuals: a level's two rows count as one."""
        free = self.leverage[self.leverage < 1]
        return float(np.mean(1 / np.maximum(1 - free, 0.5)))

    def variances(self, codes: Sequence[Positions]) -> Array:
        """d'(D'WD)⁻d for any rows: the variance of the sum of their levels' estimated effects, over σ²."""
        first = codes[self._order[0]]
        variances = self._inverse[first]
        others = [
            codes[i] + (start - self._first) for i, start in zip(self._order, self._starts, strict=False)
        ][1:]
        if not others:
            return variances
        inverse = self._system.inverse(self.rank - int(np.count_nonzero(self._inverse)))
        for a, b in itertools.product(others, repeat=2):
            checkpoint()
            variances += inverse[a, b]
        step = max(CHUNK_CELLS // inverse.shape[0], 1) if self.exact else self._first
        for start in range(0, self._first, step):
            checkpoint()
            shares = self._shares[start : start + step]
            solved = shares @ inverse
            rows = np.flatnonzero((first >= start) & (first < start + step))
            levels = first[rows] - start
            if len(rows):
                variances[rows] += (shares * solved).sum(axis=1)[levels] - 2 * sum(
                    solved[levels, other[rows]] for other in others
                )
        return variances

    @cached_property
    def leverage(self) -> Array:
        """The effects' own part of each row's leverage. It is 1 for a row that they fit exactly."""
        weights = 1.0 if self.weights is None else self.weights
        leverage = weights * self.variances(self.codes)
        if self.exact:
            return np.where(leverage > 1 - 1e-10, 1, leverage)
        least = weights * self._inverse[self.codes[self._order[0]]]
        leverage = np.clip(leverage, least, least + MOST_GUESSED * (1 - least))
        probes = self.sweep(np.random.default_rng(0).standard_normal((2, self.n)))
        return np.where(np.abs(probes).max(axis=0) < NOTHING, 1, leverage)

    def unsettled(self, codes: Sequence[Positions]) -> Array:
        """Zero for a row the sum of whose effects can be estimated, and a random number for any other."""
        values = self.dummies(codes) @ self._null_effects
        return np.where(np.abs(values) < 10 * NOTHING, 0, values)

    @cached_property
    def _null_effects(self) -> Array:
        """Random effects that add up to zero in every fitted row."""
        made_up = np.random.default_rng(0).standard_normal(self._starts[-1])
        return made_up - self.effects((self._dummies @ made_up)[None])[0]

    def nested(self, groups: Positions) -> list[bool]:
        """By category: whether each of its levels lies within one group."""

        return [codes is groups or is_constant_within(codes, groups) for codes in self.codes]

    def rank_across(self, *groupings: Positions) -> int:
        """The df of the categories that are nested in none of these groupings, and 1 for the constant."""
        crossing = np.flatnonzero(~np.any([self.nested(groups) for groups in groupings], axis=0)).tolist()
        if len(crossing) < 2:
            return self.sizes[crossing[0]] if crossing else 1
        return self.rank if len(crossing) == len(self.codes) else self._only(crossing).rank

    def crossing(self, groups: Positions | None) -> Array | None:
        """Orthonormal columns for what the effects hold beyond those that are nested in the groups.

        None where they would be too large to hold.
        """
        is_nested = np.array([False] * len(self.codes) if groups is None else self.nested(groups))
        crossing = np.flatnonzero(~is_nested).tolist()
        if not crossing:
            return np.empty((0, self.n))
        levels = sum(self.sizes[index] for index in crossing)
        if levels > MOST_DIRECT_LEVELS or levels * self.n > MOST_DENSE_CELLS:
            return None
        across = self._only(crossing)
        columns = across._dummies.T.toarray(order="C")
        if is_nested.any():
            inner = self._only(np.flatnonzero(is_nested).tolist())
            inner.subtract(inner.effects(columns), columns)
        return DirectSystem(columns @ columns.T, across._totals).root.T @ columns

    def _only(self, categories: Sequence[int]) -> "Absorption":
        return Absorption([self.codes[index] for index in categories], self.weights)


def _side_by_side(tables: list[Array | sparse.csr_array], height: int) -> Array | sparse.csr_array:
    if any(map(sparse.issparse, tables)) or sum(table.shape[1] for table in tables) > MOST_DIRECT_LEVELS:
        return sparse.hstack([sparse.csr_array(table) for table in tables], format="csr")
    return np.hstack([np.empty((height, 0)), *tables])
