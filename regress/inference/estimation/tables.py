"""A fit's own tables: coefficients, observations, variance inflation and correlations."""

import math
from functools import lru_cache, partial
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from regress.core.collinearity import correlations, generalized_vif
from regress.core.factorization import triangular_inverse
from regress.core.influence import influence
from regress.inference.estimation.refits import rss_without
from regress.inference.estimation.uncertainty import ESTIMATE_COLUMNS

if TYPE_CHECKING:
    from regress.inference.fit import Fit

# Built once: on small data, making a pandas index costs as much as solving the model.
_COEFFICIENT_COLUMNS = pd.Index([*ESTIMATE_COLUMNS, "std_estimate"])
_OBSERVATION_COLUMNS = pd.Index(
    ["fitted", "residual", "leverage", "std_residual", "student_residual", "cooks_distance", "dffits"]
)
_VIF_COLUMNS = pd.Index(["vif", "df", "se_inflation"])


def coefficient_table(fit: "Fit") -> pd.DataFrame:
    design, parameters = fit.design, fit.parameters
    table = np.full((design.layout.width, len(_COEFFICIENT_COLUMNS)), np.nan)
    table[:, :-1] = fit.uncertainty.t_table(parameters.estimates, parameters.basis)
    if fit.standardized is not None:
        table[:, -1] = fit.standardized.estimates / _response_sd(fit)
    table[~parameters.kept] = np.nan
    return pd.DataFrame(table, index=_labels(design.names), columns=_COEFFICIENT_COLUMNS.view(), copy=False)


def standardized_table(fit: "Fit") -> pd.DataFrame:
    """`std_estimate` with its errors and intervals, taking the SDs as known. All NaN where there is none."""
    table = np.full((fit.design.layout.width, len(ESTIMATE_COLUMNS)), np.nan)
    if (z := fit.standardized) is not None:
        sd = _response_sd(fit)
        table[z.kept] = fit.uncertainty.t_table(z.estimates[z.kept] / sd, z.basis[z.kept] / sd)
    return pd.DataFrame(table, index=_labels(fit.design.names), columns=ESTIMATE_COLUMNS)


def observation_table(fit: "Fit") -> pd.DataFrame:
    """It shares no memory with the fit, so its owner may edit it."""
    solution, table = fit.solution, np.empty((len(_OBSERVATION_COLUMNS), fit.design.n))
    np.subtract(fit.design.response, fit.residuals, out=table[0])
    table[1], table[2] = fit.residuals, solution.leverage
    influence(solution, partial(rss_without, fit), out=table[3:])
    return pd.DataFrame(
        table.T, index=fit.design.index.view(), columns=_OBSERVATION_COLUMNS.view(), copy=False
    )


def coefficients_to_show(fit: "Fit") -> pd.DataFrame:
    """Without the standardized intercept, which is only the response's mean in SDs, and misleads."""
    table = fit.coefficients.copy()
    if fit.design.formula.intercept:
        table.loc[table.index[0], "std_estimate"] = np.nan
    return table


def vif_table(fit: "Fit") -> pd.DataFrame:
    layout, kept = fit.design.layout, fit.parameters.kept
    skipped = int(layout.formula.intercept)
    # Centring leaves the VIFs of main effects as they are, and keeps raw powers within a double's reach.
    unchanged = all(len(term.parts) == 1 for term in layout.terms) and not any(
        variable.separate_powers for variable in layout.variables
    )
    if any(term.parts[0].factor.form == "raw" and not kept[term.columns[0]] for term in layout.terms):
        unchanged = False  # a square without its own first power depends on the centre
    parameters = (fit.standardized if unchanged else None) or fit.parameters
    inverse = parameters.basis[kept][skipped:, skipped:]
    place = list(accumulate(kept.tolist(), initial=-skipped))
    groups = [[place[j] for j in term.columns if kept[j]] for term in layout.terms]
    inflation = generalized_vif(triangular_inverse(inverse), inverse, groups)
    df = np.array([len(group) for group in groups], dtype=int)
    measures = np.array([inflation, inflation ** (0.5 / np.maximum(df, 1))])
    # From a dict, a table of mixed types takes as long to make as all the rest of this.
    return create_dataframe_from_blocks(
        [(measures, np.array([0, 2])), (df[None], np.array([1]))],
        _labels([term.label for term in layout.terms]),
        _VIF_COLUMNS.view(),
    )


def correlation_table(fit: "Fit") -> pd.DataFrame:
    design = fit.design
    if design.formula.intercept:
        sums = fit.solution.factorization.cross_products[:-1, :-1]
        working = sums[1:, 1:] - np.outer(sums[0, 1:], sums[0, 1:]) / sums[0, 0]
        to_user = np.linalg.inv(fit.parameters.mapping)[1:, 1:]
        centred = to_user.T @ working @ to_user
    else:
        centred = np.atleast_2d(np.cov(design.matrix({}), rowvar=False, aweights=design.weights))
    names = design.names[design.formula.intercept :]
    return pd.DataFrame(correlations(centred), index=names, columns=names)


def _response_sd(fit: "Fit") -> float:
    total_weight, n = fit.solution.factorization.cross_products[0, 0], fit.design.n
    return math.sqrt(fit.statistics.tss / total_weight * n / (n - 1))


def _labels(names: list[str]) -> pd.Index:
    return _index(tuple(names)).view()


@lru_cache(maxsize=32)
def _index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(list(names), dtype=_COEFFICIENT_COLUMNS.dtype)
