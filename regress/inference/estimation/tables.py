"""A fit's own tables: coefficients, observations, variance inflation and correlations."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate

import numpy as np
import pandas as pd

from regress.core.collinearity import correlations, generalized_vif
from regress.core.factorization import triangular_inverse
from regress.design.layout import Layout
from regress.inference.covariances import ESTIMATE_COLUMNS, Covariance
from regress.inference.estimation.parameters import Parameters
from regress.inference.estimators import Estimates, Generalized

# Built once: on small data, making a pandas index costs as much as solving the model.
_COEFFICIENT_COLUMNS = pd.Index([*ESTIMATE_COLUMNS, "std_estimate"])
_OBSERVATION_COLUMNS = pd.Index(
    ["fitted", "residual", "leverage", "std_residual", "student_residual", "cooks_distance", "dffits"]
)


def coefficient_table(
    errors: Covariance, parameters: Parameters, standardized: Parameters | None
) -> pd.DataFrame:
    table = np.full((len(parameters.kept), len(_COEFFICIENT_COLUMNS)), np.nan)
    table[:, :-1] = errors.t_table(parameters.estimates, parameters.basis)
    if standardized is not None:  # the intercept gets none: it would be only the response's mean in SDs
        first = int(errors.design.formula.intercept)
        table[first:, -1] = standardized.estimates[first:] / _response_sd(errors.estimates)
    table[~parameters.kept | np.isnan(table[:, 0])] = np.nan
    return pd.DataFrame(
        table, index=_labels(errors.design.names), columns=_COEFFICIENT_COLUMNS.view(), copy=False
    )


def standardized_table(errors: Covariance, z: Parameters | None) -> pd.DataFrame:
    """`std_estimate` with its errors and intervals, taking the SDs as known. All NaN where there is none."""
    table = np.full((errors.design.layout.width, len(ESTIMATE_COLUMNS)), np.nan)
    if z is not None:
        sd = _response_sd(errors.estimates)
        table[z.kept] = errors.t_table(z.estimates[z.kept] / sd, z.basis[z.kept] / sd)
    return pd.DataFrame(table, index=_labels(errors.design.names), columns=ESTIMATE_COLUMNS)


def observation_table(estimates: Estimates, rss_without: Callable[[int], float | None]) -> pd.DataFrame:
    """It shares no memory with the fit, so its owner may edit it."""
    design, table = estimates.design, np.empty((len(_OBSERVATION_COLUMNS), estimates.design.n))
    np.subtract(design.response, estimates.residuals, out=table[0])
    table[1], table[2] = estimates.residuals, estimates.leverage
    estimates.influence(rss_without, out=table[3:])
    return pd.DataFrame(table.T, index=design.index.view(), columns=_OBSERVATION_COLUMNS.view(), copy=False)


def vif_table(layout: Layout, parameters: Parameters, standardized: Parameters | None) -> pd.DataFrame:
    kept = parameters.kept
    skipped = int(layout.formula.intercept)
    # Centring leaves the VIFs of main effects as they are, and keeps raw powers within a double's reach.
    unchanged = all(len(term.parts) == 1 for term in layout.terms) and not any(
        variable.separate_powers for variable in layout.variables
    )
    if any(term.term[0].raw and not kept[term.columns[0]] for term in layout.terms):
        unchanged = False  # a square without its own first power depends on the centre
    parameters = (standardized if unchanged else None) or parameters
    inverse = parameters.basis[kept][skipped:, skipped:]
    place = list(accumulate(kept.tolist(), initial=-skipped))
    groups = [[place[j] for j in term.columns if kept[j]] for term in layout.terms]
    inflation = generalized_vif(triangular_inverse(inverse), inverse, groups)
    df = np.array([len(group) for group in groups], dtype=int)
    columns = {"vif": inflation, "df": df, "se_inflation": inflation ** (0.5 / np.maximum(df, 1))}
    return pd.DataFrame(columns, _labels([term.label for term in layout.terms]), copy=False)


def correlation_table(estimates: Estimates, parameters: Parameters) -> pd.DataFrame:
    design = estimates.design
    if design.formula.intercept:
        sums = estimates.solution.factorization.cross_products[:-1, :-1]
        working = sums[1:, 1:] - np.outer(sums[0, 1:], sums[0, 1:]) / sums[0, 0]
        to_user = np.linalg.inv(parameters.mapping)[1:, 1:]
        centred = to_user.T @ working @ to_user
    else:
        centred = np.atleast_2d(np.cov(design.matrix({}), rowvar=False, aweights=design.weights))
    names = design.names[design.formula.intercept :]
    return pd.DataFrame(correlations(centred), index=names, columns=names)


def _response_sd(estimates: Estimates) -> float:
    """For a model with an intercept or absorbed effects."""
    if isinstance(estimates, Generalized):
        return 1.0  # η has no units, so only the covariates are standardized
    if estimates.absorbed or estimates.solution.shrinkage is not None:
        return estimates.design.moments(estimates.design.response_less_offset)[1]
    total_weight, n = estimates.solution.factorization.cross_products[0, 0], estimates.design.n
    tss = estimates.effects[1:] @ estimates.effects[1:] + estimates.rss
    return math.sqrt(tss / total_weight * n / (n - 1))


def _labels(names: list[str]) -> pd.Index:
    return _index(tuple(names)).view()


@lru_cache(maxsize=32)
def _index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(list(names), dtype=_COEFFICIENT_COLUMNS.dtype)
