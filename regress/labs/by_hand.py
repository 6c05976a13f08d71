"""Least squares on five rows, with every matrix in view."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.core.replicates import Projector
from regress.errors import RegressError
from regress.labs.controls import Rows
from regress.labs.lab import Lab, Lesson, Scene
from regress.labs.latex import cleaned, matrix, num
from regress.labs.worlds import Scatter, with_intercept


@dataclass(frozen=True)
class Worked:
    scatter: Scatter
    line: Array
    residuals: Array


def five_rows(rows: tuple[tuple[float, float], ...]) -> Lesson[Worked]:
    x, y = np.array(rows).T
    columns = with_intercept(x)
    projector = Projector(columns)
    if projector.rank < 2:
        raise RegressError("Every x is the same, so X′X has no inverse and any slope fits. Change one x.")
    solved, inverse = projector.solve(y[:, None]), projector.unscaled_covariance
    beta, residuals = (
        cleaned(each[:, 0], np.abs(y).max()) for each in (solved.coefficients, solved.residuals)
    )
    variance = residuals @ residuals / projector.df_residual
    formulas = [
        rf"X = {matrix(columns, None)}",
        rf"X'X = {matrix(columns.T @ columns, None)}",
        rf"C = (X'X)^{{-1}} = {matrix(cleaned(inverse, np.sqrt(inverse.diagonal().prod())))}",
        rf"X'y = {matrix(columns.T @ y, None)}",
        rf"\hat\beta = (X'X)^{{-1}}X'y = {matrix(beta)}",
        rf"\hat\sigma^2 = \dfrac{{\hat e'\hat e}}{{n - r}}"
        rf" = \dfrac{{{num(residuals @ residuals)}}}{{{len(y)} - 2}} = {num(variance)}",
        rf"\operatorname{{se}}(\hat\beta_j) = \hat\sigma\sqrt{{C_{{jj}}}}"
        rf" = {matrix(np.sqrt(variance * inverse.diagonal()))}",
    ]
    notice = (
        "C depends on x alone. The response enters the estimates through X′y, and their errors through σ̂."
    )
    scatter = Scatter(x, y)
    return Lesson(Worked(scatter, beta, residuals), formulas, notice, scatter.data)


LAB = Lab(
    "by-hand",
    "How is the fit computed?",
    "Type five rows, and follow X′X, its inverse and X′y to the estimates and their errors.",
    (
        Scene(
            five_rows,
            "Five rows",
            (1, 6, 11),
            (Rows("rows", "The rows", ((1, 2), (2, 3), (3, 5), (4, 4), (5, 7))),),
            (
                "Change one y. Which matrices stay as they are?",
                "Make the x add up to zero. What becomes of C?",
                "Bring the x close together. Which numbers blow up?",
            ),
            random=False,
        ),
    ),
)
