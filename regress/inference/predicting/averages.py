"""What the coefficients of a logistic or Poisson fit mean: ratios, and effects on the response's scale."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions, block_rows
from regress.core.sampling import sample_positions
from regress.design.bases import Values
from regress.design.expression import columns_of
from regress.errors import RegressError
from regress.inference.covariances import ESTIMATE_COLUMNS
from regress.inference.estimation.estimability import estimable
from regress.inference.estimators import Generalized
from regress.inference.model import Model

MOST_CELLS = 100_000_000  # to be computed in all; past this, a sample of the rows is averaged
FEWEST_ROWS = 5_000
SLOPE_STEP = 1e-5  # in SDs


def generalized(fit: Model) -> Generalized:
    if not isinstance(fit.estimates, Generalized):
        raise RegressError("This is for logistic and Poisson regression. Here the coefficients say it all.")
    return fit.estimates


def ratios(fit: Model) -> pd.DataFrame:
    """e^β and its limits: odds ratios, or rate ratios. For the intercept, the odds or the rate itself."""
    generalized(fit)
    with np.errstate(over="ignore"):
        table = fit.coefficients[["estimate", "conf_low", "conf_high"]].apply(np.exp)
    return table.set_axis(["ratio", "ratio_low", "ratio_high"], axis=1)


def coefficients_to_read(fit: Model) -> pd.DataFrame:
    """The coefficient table as it is shown. Where there are ratios, the limits shown are theirs."""
    if not isinstance(fit.estimates, Generalized):
        return fit.coefficients.copy()
    return fit.coefficients.loc[:, :"p_value"].join(ratios(fit))


@np.errstate(over="ignore", invalid="ignore")  # a level far from its own rows may have an infinite mean
def average_effects(fit: Model, most: int | None = None) -> pd.DataFrame:
    """By covariate: the mean over the rows of the fitted value's slope, or of its change between levels.

    A column that enters in two forms, as in `x + log(x)`, cannot move alone and gets no row.
    """
    estimates, design = generalized(fit), fit.design
    contrasts = list(_contrasts(fit))[:most]
    size = max(MOST_CELLS // (2 * design.layout.width * len(contrasts) or 1), FEWEST_ROWS)
    rows = sample_positions(design.n, size)
    values, table = [each[rows] for each in design.values], np.empty((len(contrasts), len(ESTIMATE_COLUMNS)))
    for row, (_, index, before, after, length) in zip(table, contrasts, strict=True):
        base = values[index] * (length is not None)
        (mean, gradient, columns), (mean_after, gradient_after, columns_after) = (
            _averages(estimates, [*values[:index], base + shift, *values[index + 1 :]], rows)
            for shift in (before, after)
        )
        changes = np.column_stack([gradient_after - gradient, columns_after - columns]) / (length or 1)
        loadings = estimates.solution.whiten(changes).T
        row[:] = fit.uncertainty.t_table(np.array([mean_after - mean]) / (length or 1), loadings[:1])
        if not estimable(estimates, changes[:, 1:])[0] or estimates.unbounded(loadings[1:])[0]:
            row[:] = np.nan
    return pd.DataFrame(table, [name for name, *_ in contrasts], ESTIMATE_COLUMNS)


def _contrasts(fit: Model) -> Iterator[tuple[str, int, float, float, float | None]]:
    """Name, variable, and its two settings. With a length, those are shifts and the effect is a slope."""
    variables = fit.design.layout.variables
    uses = Counter(name for variable in variables for name in columns_of(variable.expression))
    for index, (variable, values) in enumerate(zip(variables, fit.design.values, strict=True)):
        if variable.constant or any(uses[name] > 1 for name in columns_of(variable.expression)):
            continue
        if variable.levels:
            others = (pair for pair in enumerate(variable.levels) if pair[0] != variable.reference)
            yield from (
                (f"{variable.label}[{name}]", index, variable.reference, k, None) for k, name in others
            )
        elif is_indicator(values):
            yield variable.label, index, 0, 1, None
        else:
            step = SLOPE_STEP * float(values.std())
            yield variable.label, index, -step, step, 2 * step


def is_indicator(values: Values) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _averages(estimates: Generalized, values: list[Values], rows: Positions) -> tuple[float, Array, Array]:
    """Over these rows with these covariates: the fitted value, its gradient, and the working columns."""
    design, family = estimates.design, estimates.family
    shares = np.ones(len(rows)) if design.weights is None else design.weights[rows]
    shares, width = shares / shares.sum(), design.layout.width
    offset = np.zeros(len(rows)) if design.offset is None else design.offset[rows]
    mean, gradient, columns = 0.0, np.zeros(width), np.zeros(width)
    for start in range(0, len(rows), step := block_rows(width)):
        run = slice(start, start + step)
        block = np.empty((width, len(shares[run])))
        design.layout.fill(values, run, block)
        linear = estimates.solution.coefficients @ block + offset[run]
        mean += float(family.mean(linear) @ shares[run])
        gradient += block @ (family.variance(linear) * shares[run])
        columns += block @ shares[run]
    return mean, gradient, columns
