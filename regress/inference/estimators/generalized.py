"""Logistic and Poisson regression, by maximum likelihood or with Firth's penalty."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from regress.core import newton
from regress.core.blocks import Array, Positions, RowSource
from regress.core.families import Binomial, Family, Poisson
from regress.core.newton import Likelihood, Maximum
from regress.core.newton_large import from_sample
from regress.core.sampling import sample_positions
from regress.design import refusals
from regress.design.design import Design
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.estimators.estimator import Estimator
from regress.inference.estimators.generalized_estimates import Generalized, Words
from regress.inference.estimators.least_squares import checked_rank, rounding_allowance
from regress.wording import number, quoted

MANY_ROWS = 40_000  # from here on, the steps start at the fit to a sample
VERY_MANY_ROWS = 500_000
SAMPLE_SHARE = 16
RUN = 16
ROUGH_MOVE = 0.9  # a sample's fit may stop here; under separation, every step moves some η by 1 or more


class GeneralizedEstimator(Estimator):
    key: ClassVar[str]  # of `Spec.family`, and the family's name in R
    family: ClassVar[Family]
    words: ClassVar[Words]

    @classmethod
    def suits(cls, spec: Spec) -> bool:
        return spec.family == cls.key

    def estimate(self, design: Design) -> Generalized:
        self._check(design)
        penalized = design.spec.method == "firth"
        maximize = newton.firth if penalized else newton.maximize
        likelihood = replace(self._likelihood(design), magnification=np.array(design.layout.magnification()))
        sample = self._fit_to_sample(design, design.n)
        if sample and design.n >= VERY_MANY_ROWS and not penalized:
            maximum, solution, roots = from_sample(likelihood, sample)
        else:
            maximum, solution, roots = maximize(likelihood, sample.coefficients if sample else None).solved()
        if (
            maximum.likelihood.pinned is None
            and (rounding := rounding_allowance(design, solution)) is not None
        ):
            maximum, solution, roots = maximize(replace(likelihood, rounding=rounding), None).solved()
        return Generalized(design, checked_rank(design, solution), maximum, roots, self.words)

    def _check(self, design: Design) -> None:
        if design.spec.method not in ("ls", "firth"):
            raise RegressError(f"The {design.spec.method} fit is for least squares, not {self.words.name}.")
        low, high = float(design.response.min()), float(design.response.max())
        if low < 0 or high > self.family.ceiling:
            raise RegressError(
                f"{quoted(design.response_label)} runs from {number(low)} to {number(high)}, and "
                f"{self.words.name} needs {self.words.needs}"
            )
        if design.layout.width >= design.n:
            raise refusals.too_few_rows(design.layout, design.n, design.left_out)

    def _likelihood(self, design: Design, rows: slice | Positions = slice(None)) -> Likelihood:
        response = design.response[rows]
        fill = partial(design.layout.fill, [values[rows] for values in design.values])
        weights, offset = (None if each is None else each[rows] for each in (design.weights, design.offset))
        return Likelihood(
            self.family, RowSource(len(response), design.layout.width, fill), response, weights, offset
        )

    def _fit_to_sample(self, design: Design, rows: int) -> Maximum | None:
        """A start for the fit to this many rows. None where it would mislead, as with a rare level."""
        size = max(rows // SAMPLE_SHARE, 100 * design.layout.width)
        if rows < max(MANY_ROWS, 3 * size):
            return None
        # Rows are drawn in runs, because scattered ones would cost as much to fetch as all of them.
        runs = sample_positions(design.n // RUN, size // RUN)
        start = self._fit_to_sample(design, size)
        try:
            likelihood = self._likelihood(design, (runs[:, None] * RUN + np.arange(RUN)).ravel())
            sample = newton.maximize(likelihood, start.coefficients if start else None, ROUGH_MOVE)
        except RegressError:
            return None
        return sample if sample.likelihood.pinned is None else None

    def reference(self, response: Array, columns: Array, weights: Array, intercept: bool) -> Any:
        """Takes the offset as its one argument."""
        from statsmodels.genmod import families
        from statsmodels.genmod.generalized_linear_model import GLM

        return partial(GLM, response, columns, getattr(families, self.key.title())(), var_weights=weights)

    def python(self, columns: str, weights: str | None) -> str:
        arguments = f"sm.families.{self.key.title()}(), offset{f', var_weights={weights}' * bool(weights)}"
        return f'sm.GLM(y, {columns}, {arguments}).fit(tol=1e-10, tol_criterion="params", maxiter=40)'

    def r(self, arguments: str, weights: str | None) -> str:
        arguments += f", family = {self.key}{f', weights = {weights}' * bool(weights)}"
        return f"glm({arguments}, control = list(epsilon = 1e-13, maxit = 100))"


class Logistic(GeneralizedEstimator):
    key, family, name = "binomial", Binomial(), "logistic regression"
    words = Words(
        name,
        mean="probability",
        linear="log odds",
        ratio="odds ratio",
        needs="0 or 1, two levels, or a share from 0 to 1. Write a comparison, as in `I(y > 5) ~ x`, or "
        "give `I(yes / tries)` with the tries as weights.",
    )


class PoissonRegression(GeneralizedEstimator):
    key, family, name = "poisson", Poisson(), "Poisson regression"
    words = Words(
        name,
        mean="expected count",
        linear="log mean",
        ratio="rate ratio",
        needs="counts, or other amounts that are never negative. Is a negative value a code for missing?",
    )
