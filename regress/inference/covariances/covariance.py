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
from regress.design.spec import Spec
from regress.design.spelling import Speller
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
    df: int  # of the estimate's t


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

    def __init__(self, estimates: Estimates, spec: Spec) -> None:
        self.estimates, self.design, self.spec = estimates, estimates.design, spec
        self.df = estimates.df_residual

    @classmethod
    def required(cls, spec: Spec) -> list[str]:
        """The columns in which each row needs a value. Refuses a Spec that contradicts itself."""
        return []

    @classmethod
    def describe(cls, spec: Spec) -> str:
        """What can be said before the model is fitted."""
        return spec.errors

    def kernel(self, scores: Array, removed: Positions, one_minus_leverage: Array, df: int) -> Kernel:
        """For a fit without the `removed` rows, whose scores are zero, and which has `df` residual df."""
        return Kernel(scores, 1.0, df)

    @abstractmethod
    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        """The arguments of statsmodels' `fit`. `groups` numbers the values of a column."""

    @abstractmethod
    def python(self, speller: Speller) -> str:
        """Code that sets `covariance` and `df` from `fit`."""

    @abstractmethod
    def r(self, speller: Speller) -> str:
        """As `python`."""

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

    @property
    def critical_t(self) -> float:
        return float(special.stdtrit(self.df, (1 + self.spec.confidence) / 2))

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
            sizes = np.sqrt(np.diag(self.matrix))
        else:
            variances = np.square(loadings @ self.root / sigma).sum(axis=1)
            sizes = np.linalg.norm(self.root[:, : len(self.root)], axis=1)  # without the far rows
        # Residuals can cancel exactly, as within a cluster that has its own dummy; what is left is rounding.
        rounding = 16 * EPSILON * (np.abs(loadings) @ sizes / sigma) ** 2
        rounding += VANISHING * np.einsum("ij,ij->i", loadings, loadings)
        return sigma * np.sqrt(np.where(variances <= rounding, 0, variances))

    def t_table(self, estimates: Array, loadings: Array) -> Array:
        """A row for each function, with ESTIMATE_COLUMNS. A standard error of zero gives no t and no p."""
        errors = self.std_errors(loadings)
        t = estimates / np.where(errors > 0, errors, np.nan)
        p, margin = 2 * special.stdtr(self.df, -np.abs(t)), self.critical_t * errors
        if not self.estimates.exact:  # then a zero error means no information, not certainty
            margin[errors == 0] = np.nan
        return np.array([estimates, errors, t, p, estimates - margin, estimates + margin]).T

    def f_test(self, directions: Array, departures: Array | None = None) -> tuple[float, float]:
        """Wald's F and its p-value. `directions` are orthonormal loadings; their values default to zero."""
        f = self.wald_f(directions, directions @ self.estimates.effects if departures is None else departures)
        return f, float(special.fdtrc(len(directions), self.df, f))

    def wald_f(self, directions: Array, departures: Array) -> float:
        if self.root is not None:
            return sandwich.wald_f_from_root(departures, directions @ self.root)
        scale = max(float(np.diag(self.matrix).max()), 1e13 * VANISHING * self.estimates.variance)
        return sandwich.wald_f(departures, self.covariance_of(directions), scale)
