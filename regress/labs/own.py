"""The user's own model, cut down to what a lab can take."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regress.core.blocks import Array, sample_positions
from regress.core.solver import least_squares
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.wording import count, quoted

MOST_COLUMNS = 30


@dataclass(frozen=True)
class OwnModel:
    matrix: Array  # the intercept and then the covariates, of full rank
    response: Array
    names: tuple[str, ...]  # of the covariates
    response_name: str
    notes: tuple[str, ...]
    row_names: tuple[str, ...]
    column: int = 1  # of the matrix: the covariate that a lab looks at

    @property
    def covariate_name(self) -> str:
        return self.names[self.column - 1]

    def scatter(self) -> tuple[Array, Array]:
        """The covariate and the response, each cleared of the other covariates and put back at its mean.

        Their line has the whole model's slope and residuals (Frisch and Waugh).
        """
        x, y = self.matrix[:, self.column], self.response
        if len(self.names) == 1:
            return x, y
        others = np.delete(self.matrix, self.column, axis=1)
        return least_squares(others, x).residuals + x.mean(), least_squares(others, y).residuals + y.mean()

    @property
    def scatter_names(self) -> tuple[str, str]:
        suffix = ", given the others" if len(self.names) > 1 else ""
        return self.covariate_name + suffix, self.response_name + suffix


def own_model(fit: Fit, most_rows: int) -> OwnModel:
    design, notes = fit.design, []
    if not design.formula.intercept:
        notes.append("The lab adds an intercept.")
    if design.weights is not None:
        notes.append("The lab leaves your weights aside.")
    if fit.solution.rank > MOST_COLUMNS:
        raise RegressError(
            f"A lab takes up to {MOST_COLUMNS} coefficients, and your model has {fit.solution.rank}."
        )
    rows: Any = slice(None)
    if design.n > most_rows:
        rows = sample_positions(design.n, most_rows)
        notes.append(f"The lab uses {most_rows} of your {count(design.n, 'row')}, drawn at random.")
    skipped, response = int(design.formula.intercept), design.response[rows]
    matrix = np.column_stack(
        [np.ones(len(response)), design.matrix(fit.parameters.scales, rows)[:, skipped:]]
    )
    solution = least_squares(matrix, response)
    kept = solution.factorization.kept
    names = tuple(name for name, used in zip(design.names[skipped:], kept[1:], strict=True) if used)
    if not names:
        raise RegressError("A lab needs a model with a covariate that varies.")
    if solution.df_residual < 3:
        raise RegressError("A lab needs at least three more rows than coefficients.")
    if solution.exact:
        raise RegressError(f"Your model fits {quoted(design.response_label)} exactly, so nothing is random.")
    if not kept.all():
        notes.append(f"It leaves out {count(int((~kept).sum()), 'column')} that these rows cannot estimate.")
    row_names = tuple(design.row_names(np.arange(design.n) if isinstance(rows, slice) else rows))
    return OwnModel(matrix[:, kept], response, names, design.response_label, tuple(notes), row_names)
