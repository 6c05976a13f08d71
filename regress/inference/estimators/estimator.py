"""What every estimator provides, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.influence import Influence, influence
from regress.core.solver import Solution
from regress.design.design import Design
from regress.design.spec import ErrorType, Spec
from regress.errors import RegressError

Capability = Literal[
    "anova", "bootstrap", "search", "residual_checks", "vif", "fragility", "tests", "projection"
]


class Estimates:
    """A fitted model in the orthonormal coordinates Q of its columns. Arrays have one entry per row in use.

    Only inference/ and diagnosis/ may go on to `solution`, for the linear algebra that is not here.
    """

    unsupported: ClassVar[Mapping[Capability, str]] = {}  # each with the reason, in words
    default_errors: ErrorType = "classical"  # those that a Spec brings if it asks for no others

    def __init__(self, design: Design, solution: Solution) -> None:
        self.design, self.solution = design, solution
        self.rank, self.df_residual, self.rss = solution.rank, solution.df_residual, solution.rss
        self.exact = solution.exact  # every residual is zero
        self.effects = solution.effects  # Q'y
        self.weighted_residuals = solution.residuals  # √w (y − ŷ)
        self.one_minus_leverage, self.unexplained = solution.one_minus_leverage, solution.unexplained
        # Absorbed effects count in the leverage and the df, but have no part in Q or in `rank`.
        self.absorbed, self.whole_rank = solution.absorbed, design.n - solution.df_residual
        self.df_clustered = solution.df_clustered
        # A row's scores are its row of Q times its weighted residual.
        self.orthonormal, self.orthonormal_blocks = solution.orthonormal, solution.orthonormal_blocks

    @cached_property
    def leverage(self) -> Array:
        return self.solution.leverage

    @property
    def root_weights(self) -> Array | None:
        """What the solver multiplied each row by."""
        return self.design.root_weights

    @property
    def unweighted_leverage(self) -> Array:
        """x'(X'WX)⁻¹x, which is what a new row has."""
        roots = self.root_weights
        return self.leverage if roots is None else self.leverage / np.maximum(roots**2, 1e-300)

    @cached_property
    def column_lengths(self) -> Array:
        """Of the weighted working columns, before any effects are absorbed."""
        return np.sqrt(self.solution.factorization.cross_products.diagonal()[:-1])

    def column_moments(self, position: int) -> tuple[float, float] | None:
        """A working column's mean and mean square, where the fit has them at hand."""
        sums = self.solution.factorization.cross_products
        if not self.design.formula.intercept:
            return None
        return float(sums[0, position] / sums[0, 0]), float(sums[position, position] / sums[0, 0])

    @property
    def variance(self) -> float:
        """σ̂², of a row of weight 1."""
        return self.rss / self.df_residual

    @cached_property
    def residuals(self) -> Array:
        """y − ŷ."""
        roots = self.design.root_weights
        return self.weighted_residuals if roots is None else self.weighted_residuals / roots

    @property
    def held_out_residuals(self) -> Array:
        """Each row's error when it is left out, or NaN. For a reweighted fit, at the final weights."""
        return self.residuals / np.where(self.leverage < 1, self.one_minus_leverage(), np.nan)

    @cached_property
    def fitted(self) -> Array:
        return self.design.response - self.residuals

    @cached_property
    def linear(self) -> Array:
        """η: the fitted value before any link."""
        return self.fitted

    @property
    def working_residuals(self) -> Array:
        """On the scale of η."""
        return self.residuals

    @property
    def plotted_residuals(self) -> Array:
        """Normal, and of one spread, if the model holds."""
        return self.weighted_residuals

    def influence(self, rss_without: Callable[[int], float | None], out: Array | None = None) -> Influence:
        """`rss_without` refits without one row. `out` is 4 × n, for the results."""
        return influence(self.solution, rss_without, out)

    def unbounded(self, loadings: Array) -> NDArray[np.bool_]:
        """Which of these functions have no finite estimate, as under separation."""
        return np.zeros(len(loadings), dtype=bool)

    def require(self, capability: Capability) -> None:
        if capability in self.unsupported:
            raise RegressError(self.unsupported[capability])


class Estimator(ABC):
    name: ClassVar[str]  # as in "fitted by least squares"

    @classmethod
    @abstractmethod
    def suits(cls, spec: Spec) -> bool: ...

    @abstractmethod
    def estimate(self, design: Design) -> Estimates: ...

    @abstractmethod
    def reference(self, response: Array, columns: Array, weights: Array, intercept: bool) -> Any:
        """The same model in statsmodels, not yet fitted, for the cross-check."""

    @abstractmethod
    def python(self, columns: str, weights: str | None) -> str:
        """Code that fits `y` on these columns."""

    @abstractmethod
    def r(self, arguments: str, weights: str | None) -> str:
        """Code that fits the formula, and any data, in `arguments`."""
