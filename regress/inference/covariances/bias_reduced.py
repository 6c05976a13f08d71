"""The default clustered errors: CR2, with its own df for each function (see `core.cr2`)."""

import math
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from regress.core.blocks import Array
from regress.design.refusals import too_large
from regress.design.spec import Spec
from regress.design.spelling import Speller
from regress.inference.covariances import script_functions
from regress.inference.covariances.adjustment import Adjustment
from regress.inference.covariances.carrying import MOST_UNSEEN, Examined
from regress.inference.covariances.clustered import NAMES, Clustered
from regress.inference.covariances.covariance import VANISHING, Choice, Kernel, Remaining
from regress.inference.covariances.small_sample import SmallSample
from regress.inference.estimators import Estimates
from regress.wording import quoted

FEW_CLUSTERS = 10


class BiasReduced(SmallSample, Clustered):
    choices: ClassVar = {
        "cluster": Choice("Clustered", "Allows any correlation among the rows of one group (CR2).")
    }
    kind = "CR2"

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        if not self._adjustable:
            size = f"{self.design.n:,} rows × {self.design.layout.width:,} columns"
            problem = f"CR2 errors {self._by(spec)} would take too much memory on {size}."
            raise too_large(self.design.layout, self.design.n, problem, "Choose CR1 errors.")

    def _matrix(self) -> Array:
        pairs = zip(self.terms, self._adjusted, strict=True)
        return np.asarray(np.sum([sign * each.meat for (sign, _), each in pairs], axis=0))

    def std_errors(self, loadings: Array) -> Array:
        """With two groupings, never less than either alone gives (MacKinnon, Nielsen and Webb, 2024)."""
        errors = super().std_errors(loadings)
        for each in self._adjusted[:-1]:
            variances = np.einsum("ij,ij->i", loadings @ each.meat, loadings)
            rounding = VANISHING * self.estimates.variance * np.square(loadings).sum(axis=1)
            errors = np.maximum(errors, np.sqrt(np.where(variances > rounding, variances, 0)))
        return errors

    def examine(self, loadings: Array, tests: bool = True) -> Examined:
        return self._examine(loadings, tests)

    def joint_df(self, directions: Array) -> float:
        df, seen = np.min([each.adjusted.hotelling(directions) for each in self._carriers], axis=0)
        return float(df) if seen >= 1 - MOST_UNSEEN else math.nan

    @property
    def work(self) -> float:
        return sum(each.adjusted.work for each in self._carriers)

    def corrected(self, kernel: Kernel, scores: Array, remaining: Callable[[], Remaining]) -> Kernel:
        (columns, loading, residuals, _), variances, df = remaining(), [], math.inf
        for sign, groups in self.terms:
            adjusted = Adjustment(self.estimates, groups, (columns, residuals))
            variances.append(sign * float(np.square(adjusted.scores @ loading).sum()))
            if sign > 0:
                (own_df,), (seen,) = adjusted.satterthwaite(loading[None])
                df = min(df, own_df if seen >= 1 - MOST_UNSEEN else 0)
        return kernel.scaled(scores, max(sum(variances), *variances), kernel.df and df)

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

    def _inflated(self, term: str) -> list[str]:
        """The code for each term's covariance. `term` has {} for its name."""
        return [
            term.format(name) if each.inflation == 1 else f"({term.format(name)} * {each.inflation})"
            for name, each in zip(NAMES, self._adjusted, strict=False)
        ]

    def python(self, speller: Speller) -> str:
        return (
            f"{script_functions.python('cr2')}{self._python_clusters(speller)}{self._calls('w', 'None', '=')}"
            f"covariance = {self._summed(self._inflated('by_{}[0]'))}"
        )

    def r(self, speller: Speller) -> str:
        weights = "weights(model)" if self._reweighted else "weights(fit)"
        return (
            f"{script_functions.r('cr2')}{self._r_clusters(speller)}"
            f"{self._calls(weights, 'NULL', '<-')}"
            f"covariance <- {self._summed(self._inflated('by_{}$covariance'))}"
        )

    def python_tests(self, functions: str) -> list[str]:
        each = ", ".join(f"by_{name}[1]({functions})" for name in NAMES[: len(self.ways)])
        if len(self.ways) == 1:
            return [f"df = {each}"]
        alone = [f"np.diag({functions} @ {code} @ {functions}.T)" for code in self._inflated("by_{}[0]")[:2]]
        largest = f"np.max([np.diag(covariance), {', '.join(alone)}], axis=0)"
        return [f"df = np.minimum({each})", f"np.fill_diagonal(covariance, {largest})"]

    def r_tests(self, functions: str) -> list[str]:
        each = ", ".join(f"by_{name}$df({functions})" for name in NAMES[: len(self.ways)])
        if len(self.ways) == 1:
            return [f"df <- {each}"]
        alone = [
            f"diag({functions} %*% {code} %*% t({functions}))"
            for code in self._inflated("by_{}$covariance")[:2]
        ]
        return [f"df <- pmin({each})", f"diag(covariance) <- pmax(diag(covariance), {', '.join(alone)})"]
