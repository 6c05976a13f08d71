"""HAR errors, for persistent series and for panels (see `core.cosines`).

A panel's scores are summed by period, as Driscoll and Kraay (1998) do. That misses what lasts within a unit,
so the CR2 covariance of the units is added (Chen and Vogelsang, 2024).
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.cosines import FEWEST_PERIODS, cosine_sums
from regress.design.design import Design, cells_of
from regress.design.spec import Spec, SpecChanges
from regress.design.spelling import Speller
from regress.design.timeline import time_ranks
from regress.errors import RegressError
from regress.inference.covariances import script_functions
from regress.inference.covariances.bias_reduced import BiasReduced
from regress.inference.covariances.carrying import Carried, Examined
from regress.inference.covariances.covariance import Choice, Folds, Kernel, Remaining
from regress.inference.covariances.small_sample import MOST_WORK, SmallSample
from regress.inference.estimators import Estimates
from regress.wording import count, quoted

FITTED = "# The spectrum is the one that Regress fitted to these residuals.\n"


class Persistent(SmallSample):
    choices: ClassVar = {
        "HAR": Choice("Time series (HAR)", "Allows lasting correlation in time, in one series or a panel.")
    }
    dependence = 1

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        self.sorted_by, self.periods = spec.order, _periods(self.design, spec)
        self.length = int(self.periods.max()) + 1
        if self.length < FEWEST_PERIODS:
            raise RegressError(
                f"HAR errors need at least {FEWEST_PERIODS} periods, and there are {self.length}. "
                "For a short panel, cluster by its unit."
            )
        self.unit = spec.unit or _evident_unit(self.design, self.periods, spec.order)
        self.within: BiasReduced | None = None
        if self.unit is not None and self.design.groups(self.unit).any():
            self.within = BiasReduced(estimates, replace(spec, errors="classical", cluster=self.unit))
        sums, self.spectrum = cosine_sums(
            estimates.orthonormal().T, estimates.weighted_residuals, self.periods
        )
        self.terms, self.factor = sums.shape[1], self.design.n / estimates.df_residual
        self.matrix = self._in_time = sums @ sums.T * self.factor
        along = "the file's order" if spec.order is None else quoted(spec.order)
        self.df, self.label = self.terms, f"HAR along {along} ({self.terms} df)"
        if self.within:
            self.matrix, self.df = self._in_time + self.within.matrix, self.terms + self.within.df
            self.label = f"HAR along {along}, in a panel of {self.within.clusters:,} by {quoted(self.unit)}"

    @classmethod
    def required(cls, spec: Spec) -> list[str]:
        return [name for name in (spec.order, spec.unit) if name is not None]

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.spec.order, self.unit) if name is not None]

    def _combined_df(self, in_time: Array | float, whole: Array | float, unit_df: Array | float) -> Array:
        """Satterthwaite's, for the sum of the two variances."""
        share = np.divide(in_time, whole, out=np.zeros(np.shape(whole)), where=np.greater(whole, 0))
        return np.asarray(1 / (share**2 / self.terms + (1 - share) ** 2 / unit_df))

    def examine(self, loadings: Array, tests: bool = True) -> Examined:
        if self.within is None:
            return Examined(np.full(len(loadings), self.df), np.zeros(len(loadings)), {})
        by_unit = self.within.examine(loadings, tests)
        in_time, whole = (np.einsum("ij,ij->i", loadings @ m, loadings) for m in (self._in_time, self.matrix))
        return by_unit._replace(df=self._combined_df(in_time, whole, by_unit.df))

    def joint_df(self, directions: Array) -> float:
        if self.within is None:
            return self.terms
        shares = np.linalg.solve(self.covariance_of(directions), directions @ self._in_time @ directions.T)
        return float(
            self._combined_df(np.trace(shares), float(len(directions)), self.within.joint_df(directions))
        )

    @property
    def work(self) -> float:
        return self.within.work if self.within else MOST_WORK  # one series has the same df everywhere

    def carried(self, loadings: Array) -> dict[int, Carried]:
        return self.within.carried(loadings) if self.within else {}

    def kernel(self, scores: Array, removed: Positions, one_minus_leverage: Array, df: int) -> Kernel:
        """Only a guide to which rows matter: `corrected` gives the variance."""
        if self.within:
            return self.within.kernel(scores, removed, one_minus_leverage, df)
        return Kernel(np.bincount(self.periods, scores).astype(float)[self.periods], 1.0, self.terms)

    def corrected(self, kernel: Kernel, scores: Array, remaining: Callable[[], Remaining]) -> Kernel:
        columns, loading, residuals, removed = left = remaining()
        kept = np.delete(np.arange(self.design.n), removed)
        periods = np.unique(self.periods[kept], return_inverse=True)[1]
        if periods.max() + 1 < FEWEST_PERIODS:
            return kernel._replace(df=0)
        sums, _ = cosine_sums(columns[:, kept], residuals[kept], periods)
        factor = len(kept) / (self.estimates.df_residual - len(removed))
        variance, df = float(np.square(loading @ sums).sum()) * factor, float(sums.shape[1])
        if self.within:
            by_unit = self.within.corrected(kernel, scores, lambda: left)
            in_time, variance = variance, variance + float(scores @ by_unit.product)
            df = by_unit.df and float(self._combined_df(in_time, variance, by_unit.df))
        return kernel.scaled(scores, variance, df)

    def units(self) -> tuple[Positions | None, str]:
        if self.within:
            return self.within.units()
        return self.periods * self.terms // self.length, f"{self.terms:,} runs of consecutive periods"

    def folds(self, k: int, random: np.random.Generator) -> tuple[Folds, str]:
        k = min(k, self.length)
        return (self.periods * k // self.length).astype(np.uint8), f"{k} folds of consecutive periods"

    def notes(self) -> Iterator[str]:
        if self.unit is not None and self.spec.unit is None:
            yield f"{quoted(self.unit)} has one row in each period, so it is taken as the unit of a panel."
        elif self.within is None and self.length < self.design.n and self.spec.order:
            yield (
                f"Rows that share a value of {quoted(self.spec.order)} count as one of "
                f"{count(self.length, 'period')}. If units return in each, name the `unit` too."
            )

    def checkable(self) -> SpecChanges:
        if self.within or self.length < self.design.n:
            return {"errors": "HC1", "cluster": self.unit if self.within else self.spec.order}
        return {"errors": "HAC" if self.spec.order else "HC1", "lags": None}

    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        raise RegressError("statsmodels has no HAR errors.")

    def _arguments(self) -> str:
        spectrum = self.spectrum
        return f"rho={spectrum.rho}, power={spectrum.power}, noise={spectrum.noise}, waves={spectrum.waves}"

    def python(self, speller: Speller) -> str:
        if self.spec.order is not None:
            periods = f"pd.factorize({speller.column(self.spec.order)})[0]"
        elif self.unit is not None:
            periods = f"data.groupby({speller.column(self.unit)}).cumcount().to_numpy()"
        else:
            periods = "np.arange(len(data))"
        code = (
            f"{script_functions.python('har')}"
            f"{FITTED}in_time, terms = har(fit, {periods}, {self._arguments()})\n"
        )
        if self.within is None:
            return f"{code}covariance, df = in_time, terms"
        return f"{code}{self.within.python(speller)} + in_time"

    def r(self, speller: Speller) -> str:
        if self.spec.order is not None:
            periods = f"match({speller.column(self.spec.order)}, unique({speller.column(self.spec.order)}))"
        elif self.unit is not None:
            periods = f"ave(seq_len(nrow(data)), {speller.column(self.unit)}, FUN = seq_along)"
        else:
            periods = "seq_len(nrow(data))"
        code = (
            f"{script_functions.r('har')}"
            f"{FITTED}in_time <- har(fit, {periods}, {self._arguments().replace('=', ' = ')})\n"
        )
        if self.within is None:
            return f"{code}covariance <- in_time$covariance\ndf <- in_time$terms"
        return f"{code}{self.within.r(speller)} + in_time$covariance"

    def python_tests(self, functions: str) -> list[str]:
        share = f"share = np.diag({functions} @ in_time @ {functions}.T) / np.diag(covariance)"
        combined = "df = 1 / (share**2 / terms + (1 - share) ** 2 / df)"
        return [*self.within.python_tests(functions), share, combined] if self.within else []

    def r_tests(self, functions: str) -> list[str]:
        share = f"share <- diag({functions} %*% in_time$covariance %*% t({functions})) / diag(covariance)"
        combined = "df <- 1 / (share^2 / in_time$terms + (1 - share)^2 / df)"
        return [*self.within.r_tests(functions), share, combined] if self.within else []


def _periods(design: Design, spec: Spec) -> Positions:
    """Each row's period, numbered from 0 with no gaps."""
    if spec.order is not None:
        return np.unique(time_ranks(design.column(spec.order))[0], return_inverse=True)[1]
    units = np.zeros(design.n) if spec.unit is None else design.groups(spec.unit)
    return np.asarray(pd.Series(units).groupby(units).cumcount(), dtype=np.intp)


def _evident_unit(design: Design, periods: Positions, order: str | None) -> str | None:
    """Where periods repeat: the column with the fewest values, none of which has two rows in one period."""
    if periods.max() + 1 == design.n:
        return None
    found = {}
    for name in design.table.columns.drop([order]):
        groups = pd.factorize(design.column(name))[0]
        if (
            groups.min() == 0
            and groups.max() < design.n // 2
            and cells_of(groups, periods).max() == design.n - 1
        ):
            found[name] = groups.max()
    return min(found, key=found.__getitem__, default=None)
