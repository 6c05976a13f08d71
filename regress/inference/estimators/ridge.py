"""Ridge regression: slopes shrunk towards zero by as much as predicts best. It is not for inference."""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.core.factorization import TOO_LARGE
from regress.core.influence import Influence
from regress.core.ridge import Shrunk, ridge
from regress.design.design import Design
from regress.design.scaling import user_map
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.estimators.estimator import Estimates
from regress.inference.estimators.least_squares import LeastSquares

FEWEST_ROWS = 5
NO_TESTS = (
    "Ridge shrinks its coefficients on purpose, so they have no standard errors, tests or intervals. To "
    "judge an effect, use least squares."
)


class RidgeEstimates(Estimates):
    unsupported: ClassVar = {
        "tests": NO_TESTS,
        "anova": NO_TESTS,
        "bootstrap": NO_TESTS,
        "fragility": NO_TESTS,
        "search": "Ridge keeps every term and shrinks them all. The search over terms is for least squares.",
        "vif": "VIFs describe least squares. Ridge's penalty holds overlapping covariates in check.",
        "projection": "This rests on the residuals of least squares, which ridge does not have.",
        "residual_checks": "The checks of residuals need three rows for two coefficients. Test a ridge fit "
        "this wide on new rows, under Predict.",
    }

    def __init__(self, design: Design, solution: Shrunk) -> None:
        super().__init__(design, solution)
        self.path, self.penalty = solution.path, float(solution.path.penalties[solution.path.best])

    @cached_property
    def variance(self) -> float:
        """With the penalty read as a prior, a residual has variance σ²(1 − h), and a new row σ²(1 + h)."""
        return float(np.mean(self.weighted_residuals**2 / self.one_minus_leverage()))

    @property
    def trace(self) -> pd.DataFrame:
        path = self.path
        columns = pd.MultiIndex.from_tuples(
            [("loo_rmse", ""), ("df", ""), *(("slopes", name) for name in self.design.names[1:])]
        )
        values = np.column_stack([path.loo_rmse, path.df, path.slopes.T])
        return pd.DataFrame(values, pd.Index(path.penalties, name="penalty"), columns)

    def influence(self, rss_without: Callable[[int], float | None], out: Array | None = None) -> Influence:
        """At this penalty and this σ̂."""
        table, rest = np.empty((4, self.design.n)) if out is None else out, self.one_minus_leverage()
        table[:2] = self.weighted_residuals / np.sqrt(self.variance * rest)
        table[3] = table[0] * np.sqrt(self.leverage / rest)
        table[2] = table[3] ** 2 / self.whole_rank
        return Influence(*table)


class Ridge(LeastSquares):
    """The cross-check reaches it as least squares, with a row added for each penalized slope."""

    name = "ridge regression"

    @classmethod
    def suits(cls, spec: Spec) -> bool:
        return spec.method == "ridge"

    def estimate(self, design: Design) -> Estimates:
        spec, formula = design.spec, design.formula
        if spec.errors != "classical" or spec.cluster is not None:
            raise RegressError("Ridge has no standard errors to make robust or to cluster. Leave them out.")
        if not (formula.intercept and formula.terms):
            raise RegressError(
                "Ridge shrinks slopes towards the mean, so it needs an intercept and a covariate."
            )
        if spec.weights is not None and spec.weight_type == "frequency":
            raise RegressError(
                "Ridge is tuned by leaving out single rows, whose copies under frequency weights would stay. "
                "Use them as precision weights."
            )
        if design.n < FEWEST_ROWS:
            raise RegressError(f"Ridge needs {FEWEST_ROWS} rows to choose its penalty.")
        try:
            # The penalty is on the columns as the formula writes them, not on the centred working ones.
            with np.errstate(over="raise", invalid="raise"):
                to_raw = np.linalg.inv(user_map(design.layout, {})[1:, 1:]).astype(float)
                return RidgeEstimates(design, ridge(design.source, to_raw, design.response_location.centre))
        except (OverflowError, FloatingPointError, np.linalg.LinAlgError):
            raise RegressError(TOO_LARGE) from None
