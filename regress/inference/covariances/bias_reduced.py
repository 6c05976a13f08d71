"""The default clustered errors: CR2, with its own df for each function (see `core.cr2`)."""

import math
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from regress.core.blocks import Array
from regress.design.spelling import Speller
from regress.inference.covariances import script_functions
from regress.inference.covariances.adjustment import Adjustment
from regress.inference.covariances.carrying import MOST_UNSEEN, Examined
from regress.inference.covariances.clustered import NAMES, Clustered
from regress.inference.covariances.covariance import Choice, Kernel, Remaining
from regress.inference.covariances.small_sample import SmallSample
from regress.wording import quoted

FEW_CLUSTERS = 10


class BiasReduced(SmallSample, Clustered):
    choices: ClassVar = {
        "cluster": Choice("Clustered", "Allows any correlation among the rows of one group (CR2).")
    }
    method = "CR2"

    def _matrix(self) -> Array:
        pairs = zip(self.terms, self._adjusted, strict=True)
        return np.asarray(np.sum([sign * (each.scores.T @ each.scores) for (sign, _), each in pairs], axis=0))

    def examine(self, loadings: Array, tests: bool = True) -> Examined:
        return self._examine(loadings, tests)

    def joint_df(self, directions: Array) -> float:
        df, seen = np.min([each.adjusted.hotelling(directions) for each in self._carriers], axis=0)
        return float(df) if seen >= 1 - MOST_UNSEEN else math.nan

    @property
    def work(self) -> float:
        return sum(each.adjusted.work for each in self._carriers)

    def corrected(self, kernel: Kernel, scores: Array, remaining: Callable[[], Remaining]) -> Kernel:
        (columns, loading, residuals, _), variance, df = remaining(), 0.0, math.inf
        for sign, groups in self.terms:
            adjusted = Adjustment(self.estimates, groups, (columns, residuals))
            variance += sign * float(np.square(adjusted.scores @ loading).sum())
            if sign > 0:
                (own_df,), (seen,) = adjusted.satterthwaite(loading[None])
                df = min(df, own_df if seen >= 1 - MOST_UNSEEN else 0)
        return kernel.scaled(scores, variance, kernel.df and df)

    def notes(self) -> Iterator[str]:
        if self.clusters < FEW_CLUSTERS:
            yield (
                f"{quoted(self.column)} has only {self.clusters} clusters, so intervals are wide, and even "
                "these errors are rough."
            )
        if any(each.inflation > 1 for each in self._adjusted):
            yield "These errors are approximate: too many absorbed effects cross the clusters for exact CR2."

    def _calls(self, weights: str, every: str, assignment: str) -> str:
        """A line of code for each term. `every` asks a script's `crossing` for all the absorbed effects."""
        lines = []
        for name, adjusted in zip(NAMES, self._adjusted, strict=False):
            arguments = ["fit", name, "1" if self.design.weights is None else weights]
            if self.estimates.absorbed and adjusted.inflation == 1:
                arguments.append(f"crossing({every if adjusted.takes_nested else name})")
            lines.append(f"by_{name} {assignment} cr2({', '.join(arguments).removesuffix(', 1')})\n")
        return "".join(lines)

    def _inflated(self, term: str) -> str:
        factors = ["" if each.inflation == 1 else f" * {each.inflation}" for each in self._adjusted]
        return self._summed(
            [term.format(name) + factor for name, factor in zip(NAMES, factors, strict=False)]
        )

    def python(self, speller: Speller) -> str:
        return (
            f"{script_functions.python('cr2')}{self._python_clusters(speller)}{self._calls('w', 'None', '=')}"
            f"covariance = {self._inflated('by_{}[0]')}"
        )

    def r(self, speller: Speller) -> str:
        return (
            f"{script_functions.r('cr2')}{self._r_clusters(speller)}"
            f"{self._calls('weights(fit)', 'NULL', '<-')}"
            f"covariance <- {self._inflated('by_{}$covariance')}"
        )

    def python_tests(self, functions: str) -> list[str]:
        each = ", ".join(f"by_{name}[1]({functions})" for name in NAMES[: len(self.ways)])
        return [f"df = {each}" if len(self.ways) == 1 else f"df = np.minimum({each})"]

    def r_tests(self, functions: str) -> list[str]:
        each = ", ".join(f"by_{name}$df({functions})" for name in NAMES[: len(self.ways)])
        return [f"df <- {each}" if len(self.ways) == 1 else f"df <- pmin({each})"]
