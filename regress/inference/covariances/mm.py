"""A robust fit's own errors, which are those of R's `lmrob`."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from regress.core import mm
from regress.core.blocks import Array, Positions
from regress.design.spec import Spec, SpecChanges
from regress.design.spelling import Speller
from regress.inference.covariances.covariance import Choice, Covariance
from regress.inference.estimators import RobustEstimates

ROWS_FOR_ERRORS = 20  # for each coefficient; with fewer, these errors run small
OWN_ERRORS = Choice("MM sandwich", "The robust fit's own. Allows unequal variance, as in R's `lmrob`.")
PYTHON = """\
pull, loss = u * roots**2, 1 - inside(u_first, 1.54764) ** 3
inverse = np.linalg.inv((Z.T * slopes) @ Z) * scale
by_scale = inverse @ Z.T @ (slopes * u) / np.mean(6 * (u_first / 1.54764 * inside(u_first, 1.54764)) ** 2)
mixed = np.outer(by_scale, inverse @ Z.T @ (pull * loss))
meat = (Z.T * np.where(np.isnan(one_minus_leverage), np.mean(pull**2), pull**2)) @ Z
of_scale = np.mean(loss**2 - 0.25) * np.outer(by_scale, by_scale)
covariance = inverse @ meat @ inverse + (of_scale - mixed - mixed.T) / n
df = fit.df_resid"""


class Asymptotic(Covariance):
    """Croux, Dhaene and Hoorelbeke's (2003) sandwich, which allows for unequal variance and for the scale."""

    choices: ClassVar = {}  # it is what a robust fit brings unless other errors are chosen
    label = "MM sandwich"
    r_package = None
    corrects_leverage = True  # in that a row of leverage 1 gets the pooled variance

    def __init__(self, estimates: RobustEstimates, spec: Spec) -> None:
        super().__init__(estimates, spec)
        u, first, n = estimates.standardized, estimates.first, self.design.n
        pull, slope = u * estimates.robustness_weights, mm.slopes(u, mm.M_TUNING)
        loss = mm.loss(first, mm.S_TUNING)
        # A row of leverage 1 shows nothing of its own variance, so unlike in `lmrob` it gets the pooled one.
        squares = np.where(estimates.leverage < 1, pull**2, np.mean(pull**2))
        (bread, meat), sums = np.zeros((2, estimates.rank, estimates.rank)), np.zeros((estimates.rank, 2))
        for rows, block in self.design.source.blocks():
            columns = estimates.solution.whiten(block[:-1])
            bread += (columns * slope[rows]) @ columns.T
            meat += (columns * squares[rows]) @ columns.T
            sums += columns @ np.array([slope[rows] * u[rows], pull[rows] * loss[rows]]).T
        inverse: Array = np.linalg.pinv(bread, hermitian=True) * estimates.scale
        loss_slope = 6 * np.mean(np.square(first / mm.S_TUNING) * mm.weights(first, mm.S_TUNING))
        by_scale, shared = inverse @ sums[:, 0] / loss_slope, inverse @ sums[:, 1]
        mixed = np.outer(by_scale, shared)
        of_scale = np.mean(loss**2 - mm.BREAKDOWN**2) * np.outer(by_scale, by_scale)
        variances, axes = np.linalg.eigh(inverse @ meat @ inverse + (of_scale - mixed - mixed.T) / n)
        self.matrix = axes * np.abs(variances) @ axes.T  # on few rows, one of them can come out negative

    def notes(self) -> Iterator[str]:
        if ROWS_FOR_ERRORS * self.estimates.rank > self.design.n:
            yield "On so few rows, the robust fit's own errors tend to be too small. HC3 errors are safer."

    def checkable(self) -> SpecChanges:
        return {"errors": "HC0"}

    def statsmodels(self, groups: Callable[[str], Positions]) -> dict[str, Any]:
        return {"cov_type": "HC0"}

    def python(self, speller: Speller) -> str:
        return PYTHON

    def r(self, speller: Speller) -> str:
        alone = (
            "# lmrob gives a row of leverage 1 no variance, so its errors for that row's level are smaller.\n"
        )
        return (
            alone * bool((self.estimates.leverage == 1).any())
            + "covariance <- vcov(model)\ndf <- df.residual(fit)"
        )
