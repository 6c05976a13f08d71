"""The model at chosen values of a few columns, with the others held at typical ones."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.design.bases import Values
from regress.design.expression import columns_of, evaluate
from regress.design.layout import Part
from regress.errors import RegressError
from regress.inference.estimation.estimability import estimable
from regress.inference.estimators.absorbed import AbsorbedEstimates
from regress.inference.model import Model
from regress.tables.columns import as_numbers
from regress.wording import no_such, quoted


@dataclass(frozen=True)
class Covariate:
    """A column of the data that the model uses, on the rows in use."""

    name: str
    values: Values  # numbers, or the codes of its levels
    levels: tuple[str, ...] = ()


def covariate(fit: Model, name: str) -> Covariate:
    design = fit.design
    if name not in design.formula.covariate_columns:
        raise RegressError(no_such("covariate", str(name), design.formula.covariate_columns))
    for variable, codes in design.categories:
        if variable.label == name:
            return Covariate(name, codes, variable.levels)
    return Covariate(name, as_numbers(design.column(name)))


class Typical:
    """Numbers are held at their means. A category is averaged over its levels, by their rows or equally."""

    def __init__(self, fit: Model, *varying: Covariate, equal_levels: bool = False) -> None:
        self.fit, self.varying = fit, {covariate.name: covariate for covariate in varying}
        design = fit.design
        self.means: dict[str, float] = {}
        self.shares: dict[int, Array] = {}
        for index, variable in enumerate(design.layout.variables):
            held = [name for name in columns_of(variable.expression) if name not in self.varying]
            if not variable.levels:
                self.means |= {name: self._mean(name) for name in held if name not in self.means}
            elif held:
                size = len(variable.levels)
                totals = np.ones(size) if equal_levels else np.bincount(design.values[index], design.weights)
                self.shares[index] = totals / totals.sum()

    def columns(self, *settings: Values) -> Array:
        """The working columns, transposed, at these numbers or level codes of the varying covariates.

        Absorbed effects are held at their mean: the columns are then about theirs, with a last one of ones.
        """
        layout, size = self.fit.design.layout, len(settings[0])
        at = dict(zip(self.varying, settings, strict=True))
        numbers: dict[str, Array] = {name: np.full(size, mean) for name, mean in self.means.items()}
        values: list[Values] = []
        for variable in layout.variables:
            if variable.levels:
                values.append(at.get(variable.label, np.zeros(size)))
                continue
            numbers |= {
                name: self._numbers(name, at) for name in columns_of(variable.expression) if name in at
            }
            values.append(evaluate(variable.expression, numbers, []))
            if np.isnan(values[-1]).all():
                raise RegressError(
                    f"{quoted(variable.label)} is undefined at the covariates' means, so it cannot be held "
                    "there. Use the Predict page for values of your own."
                )

        def write(part: Part, values: Values, out: Array) -> None:
            if part.variable in self.shares:
                out[:] = self.shares[part.variable][list(part.pieces), None]
            else:
                layout.write_working(part, values, out)

        columns = np.empty((layout.width, size))
        layout.fill(values, slice(None), columns, write)
        if isinstance(estimates := self.fit.estimates, AbsorbedEstimates):
            return np.vstack([columns - estimates.means[:-1, None], np.ones(size)])
        return columns

    def estimates(self, columns: Array) -> Array:
        """NaN where not estimable."""
        estimates, own = self.fit.estimates, columns[: self.fit.design.layout.width]
        values = estimates.solution.coefficients @ own
        if isinstance(estimates, AbsorbedEstimates):
            values += estimates.means[-1] * columns[-1]
        return np.where(estimable(estimates, own), values, np.nan)

    def loadings(self, columns: Array) -> Array:
        return self.fit.estimates.solution.whiten(np.nan_to_num(columns[: self.fit.design.layout.width])).T

    def t_table(self, columns: Array) -> Array:
        design, estimates = self.fit.design, self.estimates(columns)
        table = self.fit.uncertainty.t_table(estimates, self.loadings(columns))
        if design.formula.absorbed and columns[-1].any():  # the mean response is uncertain too
            errors = self.fit.uncertainty
            own = errors.critical_t(errors.df) * np.sqrt(self.fit.estimates.variance / design.total_weight)
            margin = np.hypot(np.nan_to_num(table[:, -1] - estimates), own)
            table[:, -2], table[:, -1] = estimates - margin, estimates + margin
        table[np.isnan(estimates)] = np.nan
        return table

    def _mean(self, name: str) -> float:
        values = as_numbers(self.fit.design.column(name))
        # The mean of a constant must be that constant to the last bit, or it would break its dependency.
        weights = self.fit.design.weights
        mean = float(values.mean() if weights is None else values @ weights / weights.sum())
        return float(values[0]) if abs(mean - values[0]) <= 1e-14 * abs(mean) else mean

    def _numbers(self, name: str, at: Mapping[str, Values]) -> Array:
        varying = self.varying[name]
        if not varying.levels:
            return at[name]
        by_level = np.empty(len(varying.levels))  # the column is both a category and a number
        by_level[varying.values] = as_numbers(self.fit.design.column(name))
        return by_level[at[name]]
