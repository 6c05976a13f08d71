"""Finds the estimates that rest on one or two clusters, where no sandwich works, and tests them otherwise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress import wording
from regress.core.blocks import Array, Positions
from regress.core.permutation import CANCELLED, FEWEST_PLACEBOS, Permutation, permute
from regress.design.design import grouping_columns
from regress.design.levels import level_label
from regress.inference.covariances.adjustment import Adjustment
from regress.wording import quoted

MOST_UNSEEN = 0.1  # of an estimate's variance, the most that the residuals may fail to show
MOST_IN_TWO = 0.75  # the most that two clusters may hold
FEWEST_CLUSTERS = 8  # among fewer, any two hold much of it
MOST_CARRIERS = 3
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
            return "Its clustered error leaves out what varies between clusters, so it has no test and no interval."
        if self.test is None:
            return "Its test therefore has few degrees of freedom."
        return (
            "No clustered error holds there, so its p-value and any interval come from a permutation test, "
            f"which reassigns the clusters in {len(self.test.lows):,} ways."
        )


class Carriers:
    def __init__(self, grouping: str, adjusted: Adjustment) -> None:
        self.estimates, self.design = adjusted.estimates, adjusted.estimates.design
        self.grouping, self.groups, self.adjusted = grouping, adjusted.groups, adjusted

    def find(self, loadings: Array, df: Array, seen: Array) -> dict[int, Carried]:
        """By position among the loadings. `df` and `seen` come from `satterthwaite`."""
        suspects = np.flatnonzero(((df < 4) | (seen < 1 - MOST_UNSEEN)) & (np.abs(loadings).max(axis=1) > 0))
        found = {} if self.estimates.exact else {int(j): self._carried(loadings[j]) for j in suspects}
        return {position: carried for position, carried in found.items() if carried}

    def _carried(self, loading: Array) -> Carried | None:
        shares, unseen = self.adjusted.shares(loading)
        if np.sort(unseen)[-2:].sum() > max(MOST_UNSEEN, 0.9 * unseen.sum()):
            largest = np.argsort(-unseen)[:2]
            clusters = np.sort(largest[unseen[largest] > 0.01 * unseen.max()])
            return self._described(clusters, True, *self._test(loading, clusters))
        largest = np.argsort(-shares)[:2]
        if shares[largest].sum() <= MOST_IN_TWO or len(shares) < FEWEST_CLUSTERS:
            return None
        # A small cluster beside a large one is treated too, if each of its rows counts about as much.
        by_row = shares / self._totals
        treated = np.flatnonzero(by_row > by_row[largest[0]] / 10)
        treated = np.sort(treated[np.argsort(-by_row[treated])][:MOST_CARRIERS])
        if self._is_treatment(loading, treated):
            return self._described(treated, False, *self._test(loading, treated))
        return self._described(largest[: 1 if shares.max() > MOST_IN_TWO else 2], False, None, None)

    def _described(
        self, clusters: Positions, unseen: bool, test: Permutation | None, along: str | None
    ) -> Carried:
        names = grouping_columns(self.design.frame, self.grouping)
        rows = [self._rows[cluster][0] for cluster in clusters]
        labels = [":".join(level_label(self.design.column(name).iloc[row]) for name in names) for row in rows]
        return Carried(self.grouping, clusters, labels, unseen, test, along)

    def _is_treatment(self, loading: Array, clusters: Positions) -> bool:
        """Whether the estimate is of a covariate that these clusters alone have, and not just have most of."""
        own = self._columns[:, np.concatenate([self._rows[cluster] for cluster in clusters])]
        leverages, axes = np.linalg.eigh(own @ own.T)
        squares = leverages * np.square(loading @ axes[: len(loading)])
        return bool(squares[leverages > 1 - 1e-8].sum() > squares.sum() / 2)

    def _test(self, loading: Array, clusters: Positions) -> tuple[Permutation | None, str | None]:
        roots, residuals = self._roots, self.estimates.weighted_residuals
        columns, rows = self._columns[: len(loading)], [self._rows[cluster] for cluster in clusters]
        own = [loading @ columns[:, each] for each in rows]
        for along in (None, *self._keys):
            keys = np.zeros(self.design.n, np.intp) if along is None else self.design.groups(along) + 1
            levels = int(keys.max()) + 1
            sums = np.array(
                [np.bincount(keys[r], roots[r] * v, levels) for r, v in zip(rows, own, strict=True)]
            )
            totals = np.array([np.bincount(keys[r], roots[r] ** 2, levels) for r in rows])
            means = sums / np.where(totals > 0, totals, 1)
            if np.vdot(means, sums) < LEAST_PATTERN * sum(v @ v for v in own):
                continue
            if along is None and self._free_levels < FEWEST_PLACEBOS:
                break
            if np.mean(totals.any(axis=0)[keys]) > 0.5:  # the other clusters have these years too
                patterns = [roots * each[keys] for each in means]
                return permute(patterns, clusters, self.groups, loading @ columns, residuals, roots), along
        return None, None

    @cached_property
    def _keys(self) -> list[str]:
        named = [
            self.design.spec.order,
            *self.design.formula.covariate_columns,
            *self.design.formula.absorbed,
        ]
        return [name for name in dict.fromkeys(named) if name is not None]

    @cached_property
    def _columns(self) -> Array:
        return self.adjusted.with_crossing(self.estimates.orthonormal().T)[0]

    @cached_property
    def _rows(self) -> list[Positions]:
        """By cluster."""
        return np.split(np.argsort(self.groups, kind="stable"), np.cumsum(np.bincount(self.groups))[:-1])

    @cached_property
    def _roots(self) -> Array:
        roots = self.design.root_weights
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
