"""The default clustered errors: CR2, with its own df for each function (see `core.cr2`)."""

import math
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions
from regress.design.spelling import Speller
from regress.inference.covariances import cluster_code
from regress.inference.covariances.adjustment import Adjustment
from regress.inference.covariances.carrying import MOST_UNSEEN
from regress.inference.covariances.clustered import NAMES, Clustered
from regress.inference.covariances.covariance import Choice, FTest, Kernel, Remaining
from regress.wording import quoted

MOST_WORK = 1e9  # multiplications, for the df of many predictions
FEW_CLUSTERS = 10


class BiasReduced(Clustered):
    choices: ClassVar = {
        "cluster": Choice("Clustered", "Allows any correlation among the rows of one group (CR2).")
    }
    method = "CR2"
    permutes = df_vary = True
    r_package = "clubSandwich"

    def _matrix(self) -> Array:
        pairs = zip(self.terms, self._adjusted, strict=True)
        return np.asarray(np.sum([sign * (each.scores.T @ each.scores) for (sign, _), each in pairs], axis=0))

    def degrees_of_freedom(self, loadings: Array) -> Array:
        return np.asarray(
            np.min([each.adjusted.satterthwaite(loadings)[0] for each in self._carriers], axis=0)
        )

    def critical_t_of_rows(self, n: int, loadings: Callable[[Positions], Array]) -> Array:
        """Where that would take long, all rows get the fewest df that a sample of them has."""
        most = max(int(MOST_WORK / sum(each.adjusted.work for each in self._carriers)), 30)
        df = self.degrees_of_freedom(loadings(sample_positions(n, most)))
        return self.critical_t(df if n <= most else df.min())

    def t_table(self, estimates: Array, loadings: Array) -> Array:
        df, carried = self._examine(loadings)
        errors = self.std_errors(loadings)
        for position, each in carried.items():
            if each.test and each.unseen:
                errors[position] = each.test.spread
        table = self._t_table(estimates, errors, df)
        for position, each in carried.items():
            if each.test:
                (low, high), estimate = each.test.departures(self.spec.confidence), estimates[position]
                table[position, 3:] = each.test.p_value(estimate), estimate - high, estimate - low
            elif each.unseen:
                table[position, 2:] = np.nan
        return table

    def f_test(self, directions: Array, departures: Array | None = None) -> FTest:
        """clubSandwich's HTZ: Wald's statistic, taken as Hotelling's T²."""
        departures = directions @ self.estimates.effects if departures is None else departures
        if (restrictions := len(directions)) == 1:
            df, carried = self._examine(directions)
            t, p_value = self.t_table(departures, directions)[0, 2:4]
            return FTest(
                float(t**2), float(p_value), math.nan if carried and carried[0].test else float(df[0])
            )
        if math.isnan(f := self.wald_f(directions, departures)):
            return FTest(f, f, f)
        wishart, seen = np.min(
            [each.adjusted.hotelling(directions) for each in self._carriers], axis=0
        ).tolist()
        if seen < 1 - MOST_UNSEEN or wishart <= restrictions - 1:
            return FTest(math.nan, math.nan, math.nan)
        return FTest.of(f * (1 - (restrictions - 1) / wishart), restrictions, wishart - restrictions + 1)

    def corrected(self, kernel: Kernel, scores: Array, remaining: Callable[[], Remaining]) -> Kernel:
        (columns, loading, residuals), variance, df = remaining(), 0.0, math.inf
        for sign, groups in self.terms:
            adjusted = Adjustment(self.estimates, groups, (columns, residuals))
            variance += sign * float(np.square(adjusted.scores @ loading).sum())
            df = min(df, adjusted.satterthwaite(loading[None])[0][0]) if sign > 0 else df
        ratio = variance / plain if (plain := float(scores @ kernel.product)) else 0.0
        return Kernel(ratio * kernel.product, ratio * kernel.diagonal, df if kernel.df else 0)

    def notes(self) -> Iterator[str]:
        if self.clusters < FEW_CLUSTERS:
            yield (
                f"{quoted(self.column)} has only {self.clusters} clusters, so intervals are wide, and even "
                "these errors are rough."
            )
        if any(each.approximate for each in self._adjusted):
            yield "Too many absorbed effects cross the clusters for exact CR2 errors, so these are approximate."

    def python(self, speller: Speller) -> str:
        weights = "fit.model.weights" if self.design.weights is not None else "1"
        adjusted = "".join(f"by_{name} = cr2(fit, {name}, {weights})\n" for name in NAMES[: len(self.terms)])
        covariance = self._summed("by_{}[0]")
        return f"\n\n{cluster_code.PYTHON_CR2}\n\n{self._python_clusters(speller)}{adjusted}covariance = {covariance}"

    def python_tests(self, functions: str) -> list[str]:
        each = [f"by_{name}[1]({functions})" for name in NAMES[: len(self.ways)]]
        return [f"df = {each[0] if len(each) == 1 else f'np.minimum({each[0]}, {each[1]})'}"]

    def r(self, speller: Speller) -> str:
        adjusted = "".join(
            f'by_{name} <- clubSandwich::vcovCR(fit, cluster = {name}, type = "CR2")\n'
            for name in NAMES[: len(self.terms)]
        )
        return f"{self._r_clusters(speller)}{adjusted}covariance <- {self._summed('as.matrix(by_{})')}"

    def r_tests(self, functions: str) -> list[str]:
        each = [
            f"clubSandwich::linear_contrast(fit, by_{name}, {functions})$df"
            for name in NAMES[: len(self.ways)]
        ]
        return [
            f"df <- pmax(1, {each[0] if len(each) == 1 else f'pmin({each[0]}, {each[1]})'}, na.rm = TRUE)"
        ]
