"""Errors that allow any correlation within a group: CR1, on G − 1 degrees of freedom, as in Stata and fixest.

With two groupings, the covariance of their cells is taken from the sum of theirs (Cameron, Gelbach and
Miller, 2011), and G is the smaller count.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from regress import wording
from regress.core.blocks import Array, Positions
from regress.core.sandwich import cr1_factor
from regress.design.design import cells_of, grouping_columns
from regress.design.spec import Spec, SpecChanges
from regress.design.spelling import Speller
from regress.errors import RegressError
from regress.inference.covariances.adjustment import Adjustment
from regress.inference.covariances.carrying import Carried, Carriers, Examined
from regress.inference.covariances.covariance import Choice, Covariance, Folds, Kernel
from regress.inference.covariances.nested import adjustment, can_adjust
from regress.inference.estimators import Estimates
from regress.wording import count, quoted

FEW_CLUSTERS = 30
NAMES = ("clusters", "other_clusters", "cells")  # of the terms, in a script


class Clustered(Covariance):
    choices: ClassVar = {
        "CR1": Choice("Clustered (CR1)", "As in Stata and fixest; too small with few or unequal clusters.")
    }
    dependence = 2
    kind = "CR1"
    clusters: int

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        self.ways = {name: self.design.groups(name) for name in self.required(spec)}
        self.counts = {name: int(groups.max()) + 1 for name, groups in self.ways.items()}
        self.column = min(self.counts, key=self.counts.__getitem__)
        self.groups, self.clusters = self.ways[self.column], self.counts[self.column]
        if self.clusters < 2:
            raise RegressError(
                f"{quoted(self.column)} has one value only, and clustered errors need many clusters."
            )
        self.terms = [(1, groups) for groups in self.ways.values()]  # each with its sign
        if len(self.ways) == 2:
            self.terms.append((-1, cells_of(*self.ways.values())))
        sizes = " and ".join(f"{each:,}" for each in self.counts.values())
        self.label = f"{self._by(spec)} ({sizes} clusters, {self.kind})"
        self.df = self.clusters - 1

    @property
    def method(self) -> str:
        return "two-way " * (len(self.ways) - 1) + self.kind

    @cached_property
    def matrix(self) -> Array:  # type: ignore[override]
        """On first use, because a remedy only needs to know that these errors can be had."""
        return self._matrix()

    def _matrix(self) -> Array:
        solution, residuals = self.estimates.solution, self.estimates.weighted_residuals
        totals = [(sign, solution.totals_by_group(groups, residuals)) for sign, groups in self.terms]
        meats = [sign * (total @ total.T) for sign, total in totals]
        return np.sum(meats, axis=0) * self._factor

    @property
    def _factor(self) -> float:
        return cr1_factor(self.clusters, self.design.n, self.estimates.df_clustered(*self.ways.values()))

    @classmethod
    def required(cls, spec: Spec) -> list[str]:
        if spec.errors not in ("classical", "HC1"):
            raise RegressError(f"Choose either a cluster column or {spec.errors} errors, not both.")
        return list(spec.groupings)

    @classmethod
    def _by(cls, spec: Spec) -> str:
        return f"clustered by {wording.names(spec.groupings)}"

    @classmethod
    def describe(cls, spec: Spec) -> str:
        return cls._by(spec) + " (CR1)" * (spec.errors == "HC1")

    @cached_property
    def _adjustable(self) -> bool:
        return all(can_adjust(self.estimates, groups) for _, groups in self.terms)

    @cached_property
    def _adjusted(self) -> list[Adjustment]:
        """By term."""
        return [adjustment(self.estimates, groups) for _, groups in self.terms]

    @cached_property
    def _carriers(self) -> list[Carriers]:
        """By grouping."""
        return [Carriers(*pair) for pair in zip(self.ways, self._adjusted, strict=False)]

    def _examine(self, loadings: Array, tests: bool) -> Examined:
        """Each function gets the worse of its two groupings."""
        least, unseen, carried = np.full(len(loadings), np.inf), np.zeros(len(loadings)), dict[int, Carried]()
        for carriers in self._carriers:
            df, seen = carriers.adjusted.satterthwaite(loadings)
            found = carriers.find(loadings) if tests else {}
            carried |= {
                j: each for j, each in found.items() if j not in carried or each.unseen or df[j] < least[j]
            }
            least, unseen = np.minimum(least, df), np.maximum(unseen, 1 - seen)
        return Examined(least, unseen, carried)

    def carried(self, loadings: Array) -> dict[int, Carried]:
        return self._examine(loadings, tests=True).carried if self._adjustable else {}

    def kernel(self, scores: Array, removed: Positions, one_minus_leverage: Array, df: int) -> Kernel:
        left = min(int(np.count_nonzero(np.bincount(np.delete(g, removed)))) for g in self.ways.values())
        nested = self.estimates.df_clustered(*self.ways.values()) - self.estimates.df_residual
        factor = cr1_factor(left, len(scores) - len(removed), df + nested)
        totals = np.sum([sign * np.bincount(groups, scores)[groups] for sign, groups in self.terms], axis=0)
        return Kernel(factor * totals, factor, left - 1)

    def units(self) -> tuple[Positions, str]:
        alone = ", which leaves out the other grouping" * (len(self.ways) - 1)
        return self.groups, f"the {count(self.clusters, 'cluster')} of {quoted(self.column)}{alone}"

    def folds(self, k: int, random: np.random.Generator) -> tuple[Folds, str]:
        k = min(k, self.clusters)
        folds = (random.permutation(self.clusters) % k).astype(np.uint8)[self.groups]
        return folds, f"{k} random folds of whole {quoted(self.column)} clusters"

    def notes(self) -> Iterator[str]:
        if not self._adjustable:
            yield "The model is too large to note which coefficients rest on one or two clusters."
        if self.clusters < FEW_CLUSTERS:
            yield (
                f"{quoted(self.column)} has only {self.clusters} clusters. With so few (under about "
                f"{FEW_CLUSTERS}), CR1 errors tend to be too small. The default, CR2, allows for that."
            )

    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        return {"cov_type": "cluster", "cov_kwds": {"groups": groups(self.column)}}

    def checkable(self) -> SpecChanges:
        return {} if self.method == "CR1" else {"cluster": self.column, "errors": "HC1"}

    def _spelt(self, speller: Speller) -> list[list[str]]:
        """The columns of each term."""
        ways = [grouping_columns(self.design.frame, name) for name in self.ways]
        terms = ways if len(ways) == 1 else [*ways, list(dict.fromkeys(ways[0] + ways[1]))]
        return [[speller.column(name) for name in term] for term in terms]

    def _python_clusters(self, speller: Speller) -> str:
        codes = [
            f"data.groupby([{', '.join(term)}], sort=False).ngroup().to_numpy()"
            for term in self._spelt(speller)
        ]
        return "".join(f"{name} = {code}\n" for name, code in zip(NAMES, codes, strict=False))

    def _r_clusters(self, speller: Speller) -> str:
        lines = ["numbered <- function(x) match(x, unique(x))\n"]
        for name, term in zip(NAMES, self._spelt(speller), strict=False):
            cells = ", ".join(f"numbered({column})" for column in term)
            lines.append(f"{name} <- {cells if len(term) == 1 else f'numbered(paste({cells}))'}\n")
        return "".join(lines)

    def _summed(self, terms: list[str]) -> str:
        """From the code for each term's covariance."""
        return terms[0] if len(self.ways) == 1 else "({} + {} - {})".format(*terms)

    def _cr1_code(self, n: str, residual_df: str) -> str:
        df = self.estimates.df_clustered(*self.ways.values()) if self.estimates.absorbed else residual_df
        return f"{self._summed([f'clustered({name})' for name in NAMES])} * (df + 1) / df * ({n} - 1) / {df}"

    def python(self, speller: Speller) -> str:
        return (
            f"{self._python_clusters(speller)}"
            "clustered = lambda by: sm.stats.sandwich_covariance.cov_cluster(fit, by, use_correction=False)\n"
            f"df = {NAMES[list(self.ways).index(self.column)]}.max()\n"
            f"covariance = {self._cr1_code('fit.nobs', 'fit.df_resid')}"
        )

    def r(self, speller: Speller) -> str:
        return (
            f"{self._r_clusters(speller)}"
            'clustered <- function(by) sandwich::vcovCL(fit, cluster = by, type = "HC0", cadjust = FALSE)\n'
            f"df <- max({NAMES[list(self.ways).index(self.column)]}) - 1\n"
            f"covariance <- {self._cr1_code('nobs(fit)', 'df.residual(fit)')}"
        )
