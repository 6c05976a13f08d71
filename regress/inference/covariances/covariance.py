"""What every kind of standard error provides. Every test and interval of a fit goes through here.

A linear function of the coefficients is given by its *loadings*: a row L such that it equals L · Q'y.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from regress.core import sandwich
from regress.core.blocks import Array, Positions
from regress.core.precise import EPSILON
from regress.design.design import grouping_columns
from regress.design.spec import Spec, SpecChanges
from regress.design.spelling import Speller
from regress.inference.covariances.carrying import Carried
from regress.inference.estimators import Estimates
from regress.wording import count

ESTIMATE_COLUMNS = ["estimate", "std_error", "t", "p_value", "conf_low", "conf_high"]
VANISHING = 1e-20  # a robust variance below this share of the classical one is zero

Folds = NDArray[np.uint8]


class Choice(NamedTuple):
    name: str
    meaning: str


class Kernel(NamedTuple):
    """A robust variance is u'Ku, for one estimate's scores u."""

    product: Array  # Ku
    diagonal: Array | float  # of K
    df: float  # of the estimate's t

    def scaled(self, scores: Array, variance: float, df: float) -> "Kernel":
        """To give this variance."""
        ratio = variance / plain if (plain := float(scores @ self.product)) else 0.0
        return Kernel(ratio * self.product, ratio * self.diagonal, df)


class Remaining(NamedTuple):
    """A fit without some of its rows, in which those rows hold zeros."""

    columns: Array  # its own Q, transposed
    loading: Array  # of the estimate, on those columns
    residuals: Array
    removed: Positions


class FTest(NamedTuple):
    f: float
    p_value: float
    df: float  # of the denominator; NaN where the p-value comes from no F distribution

    @classmethod
    def of(cls, f: float, restrictions: int, df: float) -> "FTest":
        limit = math.isinf(df)  # which SciPy's F distribution does not take
        p_value = (
            special.chdtrc(restrictions, restrictions * f) if limit else special.fdtrc(restrictions, df, f)
        )
        return cls(f, float(p_value), df)


class Covariance(ABC):
    """Since Q'Q = I, a robust covariance of the effects Q'y is the cross-product of their summed scores."""

    choices: ClassVar[Mapping[str, Choice]]  # what the user may pick to get this kind
    robust: ClassVar[bool] = True
    dependence: ClassVar[int] = 0  # how much it allows between rows: 0 none, 1 neighbours, 2 whole groups

    label: str  # "classical", "HC3", "clustered by `firm` (40 clusters)"
    matrix: Array  # of the effects
    root: Array | None = None  # R with matrix = RR', where the matrix itself has lost digits to a far row
    corrects_leverage = False  # residuals are divided by a power of 1 − h
    clusters: int | None = None
    lags: int | None = None
    sorted_by: str | None = None  # the column whose order the arithmetic follows
    permutes = False  # an estimate that a few clusters carry gets a permutation test
    r_package: str | None = "sandwich"

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        self.estimates, self.design, self.spec = estimates, estimates.design, spec
        self.df: float = estimates.df_residual  # where the df differ by function, the most that one can have

    @classmethod
    def required(cls, spec: Spec) -> list[str]:
        """The columns in which each row needs a value. Refuses a Spec that contradicts itself."""
        return []

    @classmethod
    def describe(cls, spec: Spec) -> str:
        """What can be said before the model is fitted."""
        return spec.errors

    @property
    def method(self) -> str:
        """A short name, such as "CR2"."""
        return self.describe(self.spec)

    @property
    def columns(self) -> list[str]:
        """The table's columns that these errors read."""
        return [
            part for name in self.required(self.spec) for part in grouping_columns(self.design.frame, name)
        ]

    def kernel(self, scores: Array, removed: Positions, one_minus_leverage: Array, df: int) -> Kernel:
        """For a fit without the `removed` rows, whose scores are zero, and which has `df` residual df."""
        return Kernel(scores, 1.0, df)

    def corrected(self, kernel: Kernel, scores: Array, remaining: Callable[[], Remaining]) -> Kernel:
        """For errors that the scores alone do not settle: the kernel, scaled to give the exact variance."""
        return kernel

    def checkable(self) -> SpecChanges:
        """Where statsmodels lacks these errors: the way to the nearest that it has."""
        return {}

    @abstractmethod
    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        """The arguments of statsmodels' `fit`. `groups` numbers the values of a column."""

    @abstractmethod
    def python(self, speller: Speller) -> str:
        """Code that sets `covariance` and `df` from `fit`."""

    @abstractmethod
    def r(self, speller: Speller) -> str:
        """As `python`."""

    def python_tests(self, functions: str) -> list[str]:
        """Code that may set `df` for each coefficient. `functions` gives those from `fit`'s, as a matrix."""
        return []

    def r_tests(self, functions: str) -> list[str]:
        """As `python_tests`."""
        return []

    def python_results(self, speller: Speller, functions: str, loadings: Array) -> list[str]:
        """Code that corrects `coefficients`, where a t test does not give a row. `loadings` are the rows'."""
        return []

    def r_results(self, speller: Speller, functions: str, loadings: Array) -> list[str]:
        """As `python_results`."""
        return []

    def carried(self, loadings: Array) -> dict[int, Carried]:
        """By position: those of these functions that rest on one or two clusters."""
        return {}

    def notes(self) -> Iterator[str]:
        """What the user should know about these errors on this table."""
        yield from ()

    def units(self) -> tuple[Positions | None, str]:
        """What the bootstrap resamples: each row's unit, or None for the rows themselves; and in words."""
        return None, f"the {count(self.design.n, 'row')}"

    def folds(self, k: int, random: np.random.Generator) -> tuple[Folds, str]:
        """Each row's fold for cross-validation, with dependent rows kept together; and in words."""
        k = min(k, n := self.design.n)
        return random.permutation((np.arange(n) * k // n).astype(np.uint8)), f"{k} random folds"

    def degrees_of_freedom(self, loadings: Array) -> Array | float:
        """Of each function's t, or one number for them all."""
        return self.df

    def critical_t(self, df: Array | float) -> Array:
        return np.asarray(special.stdtrit(df, (1 + self.spec.confidence) / 2))

    def at_rows(self, n: int, loadings: Callable[[Positions], Array]) -> tuple[Array | float, Array | float]:
        """For the means at n rows: their df, and the share of their variance that these errors cannot see.

        `loadings` gives those of any of the rows.
        """
        return self.df, 0.0

    def covariance_of(self, loadings: Array) -> Array:
        if self.root is None:
            return loadings @ self.matrix @ loadings.T
        return (shares := loadings @ self.root) @ shares.T

    def principal_axes(self) -> tuple[Array | None, Array]:
        """The matrix's eigenvectors, or None where it is diagonal, and its eigenvalues."""
        if self.root is not None:
            axes, sds, _ = np.linalg.svd(self.root, full_matrices=False)
            return axes, sds**2
        variances, axes = np.linalg.eigh(self.matrix)
        return axes, np.maximum(variances, 0)

    def std_errors(self, loadings: Array) -> Array:
        sigma = math.sqrt(self.estimates.variance) or 1.0  # divided out, lest a tiny error's square underflow
        if self.root is None:
            variances = np.einsum("ij,ij->i", loadings @ (self.matrix / sigma**2), loadings)
            sizes = np.sqrt(np.abs(np.diag(self.matrix)))  # with two groupings, some may be negative
        else:
            variances = np.square(loadings @ self.root / sigma).sum(axis=1)
            sizes = np.linalg.norm(self.root[:, : len(self.root)], axis=1)  # without the far rows
        # Residuals can cancel exactly, as within a cluster that has its own dummy; what is left is rounding.
        rounding = 16 * EPSILON * (np.abs(loadings) @ sizes / sigma) ** 2
        rounding += VANISHING * np.einsum("ij,ij->i", loadings, loadings)
        return sigma * np.sqrt(np.where(variances <= rounding, 0, variances))

    def t_table(self, estimates: Array, loadings: Array) -> Array:
        """A row for each function, with ESTIMATE_COLUMNS. A standard error of zero gives no t and no p."""
        table = self._t_tests(estimates, loadings)
        table[self.estimates.unbounded(loadings)] = np.nan
        return table

    def _t_tests(self, estimates: Array, loadings: Array) -> Array:
        return self._t_table(estimates, self.std_errors(loadings), self.degrees_of_freedom(loadings))

    def _t_table(self, estimates: Array, errors: Array, df: Array | float) -> Array:
        t = estimates / np.where(errors > 0, errors, np.nan)
        p, margin = 2 * special.stdtr(df, -np.abs(t)), self.critical_t(df) * errors
        if not self.estimates.exact:  # then a zero error means no information, not certainty
            margin[errors == 0] = np.nan
        return np.array([estimates, errors, t, p, estimates - margin, estimates + margin]).T

    def f_test(self, directions: Array, departures: Array | None = None) -> FTest:
        """Wald's test. `directions` are orthonormal loadings; their values default to zero."""
        if self.estimates.unbounded(directions).any():
            return FTest(math.nan, math.nan, self.df)
        return self._f_test(
            directions, directions @ self.estimates.effects if departures is None else departures
        )

    def _f_test(self, directions: Array, departures: Array) -> FTest:
        return FTest.of(self.wald_f(directions, departures), len(directions), self.df)

    def wald_f(self, directions: Array, departures: Array) -> float:
        if self.root is not None:
            return sandwich.wald_f_from_root(departures, directions @ self.root)
        scale = max(float(np.diag(self.matrix).max()), 1e13 * VANISHING * self.estimates.variance)
        return sandwich.wald_f(departures, self.covariance_of(directions), scale)
