"""The user's own model, cut down to what a lab can take."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions
from regress.core.solver import least_squares
from regress.design.design import Design
from regress.errors import RegressError
from regress.inference.estimators.least_squares import LeastSquares
from regress.inference.fit import Fit
from regress.wording import count, quoted

MOST_COLUMNS = 30
Need = Literal["groups", "order", "two covariates"]


@dataclass(frozen=True)
class OwnModel:
    matrix: Array  # the intercept (zeros if there is none), and then covariates of full rank
    response: Array
    names: tuple[str, ...]  # of the covariates
    response_name: str
    notes: tuple[str, ...] = ()
    row_names: tuple[str, ...] = ()  # none for a sample, in which a row has another leverage than in the Fit
    weights: Array | None = None
    groups: Positions | None = None
    column: int = 1  # of the matrix: the covariate that a lab looks at

    def coefficients(self, columns: Array, target: Array) -> Array:
        roots = np.ones(len(target)) if self.weights is None else np.sqrt(self.weights)
        return least_squares(columns * roots[:, None], target * roots).coefficients

    @property
    def covariate_name(self) -> str:
        return self.names[self.column - 1]

    def scatter(self) -> tuple[Array, Array]:
        """The covariate and the response, each adjusted for the other covariates and keeping its mean.

        Their line has the whole model's slope and residuals (Frisch and Waugh).
        """
        x, y = self.matrix[:, self.column], self.response
        if len(self.names) == 1:
            return x, y
        others = np.delete(self.matrix, self.column, axis=1)
        centred = others - others.mean(axis=0)
        return x - centred @ self.coefficients(others, x), y - centred @ self.coefficients(others, y)

    @property
    def scatter_names(self) -> tuple[str, str]:
        suffix = ", given the others" if len(self.names) > 1 else ""
        return self.covariate_name + suffix, self.response_name + suffix


def _rows(design: Design, most: int, needs: Need | None) -> tuple[Positions, str]:
    """With a note, if they are not all."""
    if needs == "order":
        if design.spec.order is None or design.spec.unit:
            raise RegressError(
                "This lab needs one series: name the column that puts your rows in time order."
            )
        rows, which = design.row_order(design.spec.order)[-most:], "the latest"
    else:
        rows, which = sample_positions(design.n, most, design.response), "drawn at random"
    used = f"The lab uses {len(rows):,} of your {count(design.n, 'row')}, {which}."
    return rows, used if len(rows) < design.n else ""


def _groups(design: Design, rows: Positions) -> Positions:
    if not design.spec.groupings:
        raise RegressError("This lab needs your groups: cluster the errors by them on the Model page.")
    return np.unique(design.groups(design.spec.groupings[0])[rows], return_inverse=True)[1]


def own_model(fit: Fit, most_rows: int, as_fitted: bool = False, needs: Need | None = None) -> OwnModel:
    """Unless `as_fitted`, the model gets an intercept and loses its weights."""
    design, notes = fit.design, []
    if not as_fitted and not design.formula.intercept:
        notes.append("The lab adds an intercept.")
    if not as_fitted and design.weights is not None:
        notes.append("The lab leaves your weights aside.")
    if type(fit.estimator) is not LeastSquares:
        raise RegressError("A lab takes only ordinary least squares, without absorbed effects.")
    if fit.estimates.rank > MOST_COLUMNS:
        raise RegressError(
            f"A lab takes up to {MOST_COLUMNS} coefficients, and your model has {fit.estimates.rank}."
        )
    if design.offset is not None:
        notes.append("The response is shown less its offset.")
    rows, sampled = _rows(design, most_rows, needs)
    notes += [sampled] * bool(sampled)
    skipped, response = int(design.formula.intercept), design.response_less_offset[rows]
    intercept = np.full(len(rows), float(design.formula.intercept or not as_fitted))
    matrix = np.column_stack([intercept, design.matrix(fit.parameters.scales, rows)[:, skipped:]])
    solution = least_squares(matrix, response)
    kept = np.append(True, solution.factorization.kept[1:])
    names = tuple(name for name, used in zip(design.names[skipped:], kept[1:], strict=True) if used)
    if not names:
        raise RegressError("A lab needs a model with a covariate that varies.")
    if needs == "two covariates" and len(names) < 2:
        raise RegressError("Your model has one covariate, so there is no other to leave out.")
    if solution.df_residual < 3:
        raise RegressError("A lab needs at least three more rows than coefficients.")
    if solution.exact:
        raise RegressError(f"Your model fits {quoted(design.response_label)} exactly, so nothing is random.")
    if not kept.all():
        notes.append(f"It leaves out {count(int((~kept).sum()), 'column')} that these rows cannot estimate.")
    row_names = () if sampled else tuple(design.row_names(rows))
    weights = design.weights[rows] if as_fitted and design.weights is not None else None
    groups = _groups(design, rows) if needs == "groups" else None
    return OwnModel(
        matrix[:, kept], response, names, design.response_label, tuple(notes), row_names, weights, groups
    )
