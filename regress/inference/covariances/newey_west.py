"""Newey–West errors: Bartlett weights, no prewhitening and no small-sample factor."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.sandwich import default_lags, window_sums
from regress.design.spec import Spec
from regress.design.spelling import Speller
from regress.errors import RegressError
from regress.inference.covariances.covariance import Choice, Covariance, Folds, Kernel
from regress.inference.estimators import Estimates
from regress.wording import count, quoted


class NeweyWest(Covariance):
    choices: ClassVar = {
        "HAC": Choice("Newey–West", "Allows unequal variance, and correlation between rows close in time.")
    }
    dependence = 1
    lags: int
    sorted_by: str

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        (self.sorted_by,), n = self.required(spec), self.design.n
        self.lags, self.order = self._lags(n), self.design.row_order(self.sorted_by)
        if self.lags >= n:
            raise RegressError(
                f"{count(self.lags, 'lag')} are too many for {count(n, 'row')}. Use fewer lags."
            )
        self.label = f"Newey–West along {quoted(self.sorted_by)} ({count(self.lags, 'lag')})"
        sums = np.empty((estimates.rank, n + self.lags))
        for rows, block in estimates.orthonormal_blocks():
            np.multiply(block, estimates.weighted_residuals[rows], out=sums[:, rows])
        order = self.order if (np.diff(self.order) < 0).any() else slice(n)
        for row in sums:  # one at a time, so that the scores become their sums in place
            row[:] = window_sums(row[order], self.lags)
        self.matrix = sums @ sums.T

    def _lags(self, n: int) -> int:
        return default_lags(n) if self.spec.lags is None else self.spec.lags

    @classmethod
    def required(cls, spec: Spec) -> list[str]:
        if spec.order is None:
            raise RegressError("Newey–West errors need the rows' order in time. Name an `order` column.")
        return [spec.order]

    @classmethod
    def describe(cls, spec: Spec) -> str:
        return "Newey–West" + ("" if spec.lags is None else f", {count(spec.lags, 'lag')}")

    def kernel(self, scores: Array, removed: Positions, one_minus_leverage: Array, df: int) -> Kernel:
        order, product = self.order[~np.isin(self.order, removed)], np.zeros(len(scores))
        lags = self._lags(len(order))
        product[order] = window_sums(window_sums(scores[order], lags), lags)[lags : lags + len(order)]
        return Kernel(product, 1.0, df)

    def units(self) -> tuple[Positions | None, str]:
        if not self.lags:
            return super().units()
        runs = np.argsort(self.order) // (self.lags + 1)
        return runs, f"the {runs.max() + 1:,} runs of {self.lags + 1} rows along {quoted(self.sorted_by)}"

    def folds(self, k: int, random: np.random.Generator) -> tuple[Folds, str]:
        k = min(k, n := self.design.n)
        folds = (np.argsort(self.order) * k // n).astype(np.uint8)
        return folds, f"{k} folds of consecutive rows along {quoted(self.sorted_by)}"

    def notes(self) -> Iterator[str]:
        if not self.design.column(self.sorted_by).is_unique:
            yield (
                f"Some rows share a value of {quoted(self.sorted_by)}; they keep the order of the file. "
                "For a panel, use HAR errors."
            )

    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        return {"cov_type": "HAC", "cov_kwds": {"maxlags": self.lags, "use_correction": False}}

    def python(self, speller: Speller) -> str:
        return (
            f"covariance = sm.stats.sandwich_covariance.cov_hac(fit, {self.lags}, use_correction=False)\n"
            "df = fit.df_resid"
        )

    def r(self, speller: Speller) -> str:
        return (
            f"covariance <- sandwich::NeweyWest(fit, lag = {self.lags}, prewhite = FALSE, adjust = FALSE)\n"
            "df <- df.residual(fit)"
        )
