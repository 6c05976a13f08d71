"""Finds the estimates that rest on one or two clusters, where no sandwich works, and tests them otherwise."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regress import wording
from regress.core.blocks import Array, Positions
from regress.core.cr2 import HEAVY
from regress.core.permutation import CANCELLED, FEWEST_PLACEBOS, Permutation, permute
from regress.inference.covariances.adjustment import Adjustment
from regress.wording import quoted

MOST_UNSEEN = 0.1  # of an estimate's variance, the most that the residuals may fail to show
MOST_IN_TWO = 0.75  # the most that two clusters may hold
FEWEST_CLUSTERS = 8  # among fewer, any two hold much of it
MOST_AMONG_TREATED = 0.85  # of what three treated clusters hold, the most that two of them may
LEAST_PATTERN = 0.8  # of the carriers' weights in the estimate, the least that a pattern must account for


@dataclass(frozen=True)
class Carried:
    """Why the clustered error of one estimate cannot be trusted."""

    grouping: str
    clusters: Positions  # their numbers
    labels: list[str]
    unseen: bool  # the model fits these clusters exactly, so the sandwich leaves their variance out
    test: Permutation | None  # None where the other clusters cannot stand in for these
    along: str | None  # the column, such as the year, by which the clusters' rows are matched

    @property
    def reason(self) -> str:
        """Follows the name of the estimate."""
        which = "one cluster" if len(self.labels) == 1 else f"{len(self.labels)} clusters"
        return f"rests on {which} of {quoted(self.grouping)}: {wording.names(self.labels)}"

    def outcome(self, permuted: bool) -> str:
        """What follows for its test, under errors that permute or that do not."""
        if not permuted:
            return "Its CR1 error is too small, and its p-value cannot be trusted."
        if self.test is None and self.unseen:
            return (
                "No other clusters can stand in to test it, so it has no p-value and no interval. That takes "
                "a mixed model, which Regress does not have."
            )
        if self.test is None:
            return "Its test therefore has few degrees of freedom."
        return (
            "No clustered error holds there, so its p-value and any interval come from a permutation test, "
            f"which reassigns the clusters in {len(self.test.lows):,} ways."
        )


class Examined(NamedTuple):
    """For each of several functions."""

    df: Array
    unseen: Array  # the share of its variance that no residual shows
    carried: dict[int, Carried]  # by position


class Patterns(NamedTuple):
    weights: Array  # carriers × values of a column
    rows: int  # of other clusters, with one of those values


class Carriers:
    def __init__(self, grouping: str, adjusted: Adjustment) -> None:
        self.estimates, self.design = adjusted.estimates, adjusted.estimates.design
        self._counts: dict[str | None, Positions] = {}  # of rows, by each value of a column
        self.grouping, self.groups, self.adjusted = grouping, adjusted.groups, adjusted

    def find(self, loadings: Array) -> dict[int, Carried]:
        """By position among the loadings."""
        scaled = loadings / np.abs(loadings).max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
        in_heavy = self.adjusted.held_by_heavy(scaled)
        suspects = np.flatnonzero(in_heavy > MOST_UNSEEN * self.adjusted.working_variances(scaled))
        pairs = (
            () if self.estimates.exact else zip(suspects, self.adjusted.shares(scaled[suspects]), strict=True)
        )
        found = {int(j): self._carried(loadings[j], *shares) for j, shares in pairs}
        return {position: carried for position, carried in found.items() if carried}

    def _carried(self, loading: Array, shares: Array, unseen: Array) -> Carried | None:
        largest = np.argpartition(-unseen, 1)[:2]
        if unseen[largest].sum() > max(MOST_UNSEEN, 0.9 * unseen.sum()):
            clusters = np.sort(largest[unseen[largest] > 0.01 * unseen.max()])
            return self._described(clusters, True, *self._test(loading, clusters))
        if len(shares) < FEWEST_CLUSTERS:
            return None
        # A small cluster beside a large one is treated too, since each of its rows counts as much.
        by_row = np.argsort(-shares / self._totals)
        for treated in (np.sort(by_row[:count]) for count in (2, 3)):
            in_two = np.sort(shares[treated])[-2:].sum()
            if in_two > max(MOST_AMONG_TREATED * shares[treated].sum(), HEAVY) and self._is_treatment(
                loading, treated
            ):
                return self._described(treated, False, *self._test(loading, treated))
        largest = np.argsort(-shares)[: 1 if shares.max() > MOST_IN_TWO else 2]
        return self._described(largest, False, None, None) if shares[largest].sum() > MOST_IN_TWO else None

    def _described(
        self, clusters: Positions, unseen: bool, test: Permutation | None, along: str | None
    ) -> Carried:
        labels = [self._labels[cluster] for cluster in clusters]
        return Carried(self.grouping, clusters, labels, unseen, test, along)

    def _is_treatment(self, loading: Array, clusters: Positions) -> bool:
        """Whether the estimate is of a covariate that these clusters alone have."""
        own, loading = self.adjusted.on_rows(loading, np.concatenate([self._rows[each] for each in clusters]))
        leverages, axes = np.linalg.eigh(own @ own.T)
        squares = leverages * np.square(loading @ axes[: len(loading)])
        return bool(squares[leverages > 1 - 1e-8].sum() > squares.sum() / 2)

    def _test(self, loading: Array, clusters: Positions) -> tuple[Permutation | None, str | None]:
        if self.adjusted.share_of_levels(loading) >= LEAST_PATTERN:  # every other cluster has its own too
            return None, None
        weights, rows = self.adjusted.row_weights(loading), [self._rows[cluster] for cluster in clusters]
        own = [weights[each] for each in rows]
        fitting: dict[str | None, Patterns]
        if level := self._patterns(None, rows, own):  # all the rows of a cluster count alike
            fitting = {None: level} if self._free_levels >= FEWEST_PLACEBOS else {}
        else:
            fitting = {along: found for along in self._keys if (found := self._patterns(along, rows, own))}
        if not fitting:
            return None, None
        along = max(fitting, key=lambda name: fitting[name].rows)
        patterns = [self._roots * each[self._codes(along)] for each in fitting[along].weights]
        residuals = self.estimates.weighted_residuals
        return permute(patterns, clusters, self.groups, weights, residuals, self._roots), along

    def _patterns(self, along: str | None, rows: list[Positions], own: list[Array]) -> Patterns | None:
        """The carriers' weights in the estimate, by a column's values, if other clusters have those."""
        codes, roots = self._codes(along), self._roots
        if along not in self._counts:
            self._counts[along] = np.bincount(codes)
        levels = len(self._counts[along])
        sums = np.array([np.bincount(codes[r], roots[r] * v, levels) for r, v in zip(rows, own, strict=True)])
        totals = np.array([np.bincount(codes[r], roots[r] ** 2, levels) for r in rows])
        means = sums / np.where(totals > 0, totals, 1)
        elsewhere = self._counts[along] - np.bincount(codes[np.concatenate(rows)], minlength=levels)
        if (means * sums)[:, elsewhere >= FEWEST_PLACEBOS].sum() < LEAST_PATTERN * sum(v @ v for v in own):
            return None
        return Patterns(means, int(elsewhere[totals.any(axis=0)].sum()))

    def _codes(self, along: str | None) -> Positions:
        return np.zeros(self.design.n, np.intp) if along is None else self.design.groups(along) + 1

    @cached_property
    def _labels(self) -> list[str]:
        return self.design.group_labels(self.grouping, [rows[0] for rows in self._rows])

    @cached_property
    def _keys(self) -> list[str]:
        named = [
            self.design.spec.order,
            *self.design.formula.covariate_columns,
            *self.design.formula.absorbed,
        ]
        return [name for name in dict.fromkeys(named) if name is not None]

    @cached_property
    def _rows(self) -> list[Positions]:
        """By cluster."""
        return np.split(np.argsort(self.groups, kind="stable"), np.cumsum(np.bincount(self.groups))[:-1])

    @cached_property
    def _roots(self) -> Array:
        roots = self.estimates.root_weights
        return np.ones(self.design.n) if roots is None else roots

    @cached_property
    def _totals(self) -> Array:
        return np.bincount(self.groups, self._roots**2).astype(float)

    @cached_property
    def _free_levels(self) -> int:
        """How many clusters have no level of their own in the model."""
        residuals = self.estimates.weighted_residuals
        means = np.bincount(self.groups, self._roots * residuals) / np.sqrt(self._totals)
        return int(np.count_nonzero(np.abs(means) > CANCELLED * np.sqrt(np.mean(residuals**2))))
