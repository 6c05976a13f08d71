"""Errors that allow any correlation within a group: CR1, on G − 1 degrees of freedom."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from regress import wording
from regress.core.blocks import Array, Positions
from regress.core.sandwich import add_by_group, cr1_factor
from regress.design.spec import Spec
from regress.design.spelling import Speller
from regress.errors import RegressError
from regress.inference.covariances.covariance import Choice, Covariance, Folds, Kernel
from regress.inference.estimators import Estimates
from regress.wording import count, quoted

FEW_CLUSTERS = 30


class Clustered(Covariance):
    choices: ClassVar = {
        "cluster": Choice("Clustered", "Allows any correlation among the rows of one group.")
    }
    dependence = 2
    clusters: int

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        (self.column,) = self.required(spec)
        self.groups = self.design.groups(self.column)
        self.clusters = int(self.groups.max()) + 1
        if self.clusters < 2:
            raise RegressError(
                f"{quoted(self.column)} has one value only, and clustered errors need many clusters."
            )
        self.label, self.df = f"{self.describe(spec)} ({count(self.clusters, 'cluster')})", self.clusters - 1
        totals = np.zeros((estimates.rank, self.clusters))
        for rows, scores in estimates.orthonormal_blocks():
            scores *= estimates.weighted_residuals[rows]
            add_by_group(totals, scores, self.groups[rows])
        self.matrix = totals @ totals.T * cr1_factor(self.clusters, self.design.n, estimates.df_residual)

    @classmethod
    def required(cls, spec: Spec) -> list[str]:
        if spec.errors not in ("classical", "HC1"):
            raise RegressError(f"Choose either a cluster column or {spec.errors} errors, not both.")
        return [str(spec.cluster)]

    @classmethod
    def describe(cls, spec: Spec) -> str:
        return f"clustered by {quoted(spec.cluster)}"

    def kernel(self, scores: Array, removed: Positions, one_minus_leverage: Array, df: int) -> Kernel:
        left = int(np.count_nonzero(np.bincount(np.delete(self.groups, removed))))
        factor = cr1_factor(left, len(scores) - len(removed), df)
        totals = np.bincount(self.groups, scores).astype(float)
        return Kernel(factor * totals[self.groups], factor, left - 1)

    def units(self) -> tuple[Positions, str]:
        return self.groups, f"the {self.clusters:,} clusters of {quoted(self.column)}"

    def folds(self, k: int, random: np.random.Generator) -> tuple[Folds, str]:
        k = min(k, self.clusters)
        folds = (random.permutation(self.clusters) % k).astype(np.uint8)[self.groups]
        return folds, f"{k} random folds of whole {quoted(self.column)} clusters"

    def notes(self) -> Iterator[str]:
        if self.clusters < FEW_CLUSTERS:
            yield (
                f"{quoted(self.column)} has only {self.clusters} clusters. With so few clusters "
                f"(under about {FEW_CLUSTERS}), clustered errors tend to be too small."
            )
        for category, codes in () if self.estimates.exact else self.design.categories:
            last = np.empty(len(category.levels), np.intp)
            last[codes] = self.groups
            confined = np.bincount(codes, self.groups != last[codes]) == 0
            if len(confined) > 1 and confined.any():
                yield (
                    f"In {quoted(category.label)}, {wording.names(np.array(category.levels)[confined], 3)} "
                    f"{'lies' if confined.sum() == 1 else 'each lie'} within one cluster, so the clustered "
                    "errors of comparisons with such a level are too small."
                )

    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        return {"cov_type": "cluster", "cov_kwds": {"groups": groups(self.column)}}

    def python(self, speller: Speller) -> str:
        return (
            f"clusters = pd.factorize({speller.column(self.column)})[0]\n"
            "covariance, df = sm.stats.sandwich_covariance.cov_cluster(fit, clusters), clusters.max()"
        )

    def r(self, speller: Speller) -> str:
        column = speller.column(self.column)
        return (
            f"clusters <- match({column}, unique({column}))\n"
            'covariance <- sandwich::vcovCL(fit, cluster = clusters, type = "HC1")\n'
            "df <- max(clusters) - 1"
        )
