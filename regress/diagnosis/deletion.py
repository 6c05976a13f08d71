"""DFBETAS and the covariance ratio (Belsley, Kuh and Welsch, 1980), as in R: with classical errors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regress.core.blocks import Array, runs
from regress.diagnosis.partial import position_of, row_shares
from regress.inference.estimators import RobustEstimates
from regress.inference.fit import Fit


def dfbetas(fit: Fit, coefficients: Sequence[str] | None = None) -> pd.DataFrame:
    """By how many standard errors each row raises each coefficient. NaN where the studentized residual is."""
    fit.estimates.require("tests")
    if coefficients is None:
        positions = np.flatnonzero(fit.parameters.kept).tolist()
    else:
        positions = [position_of(fit, name) for name in coefficients]
    loadings = fit.parameters.basis[positions]
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = _studentized(fit) / np.sqrt(fit.estimates.one_minus_leverage())
        shifts = row_shares(fit, loadings / np.linalg.norm(loadings, axis=1, keepdims=True), factors)
    return pd.DataFrame(shifts.T, fit.design.index, [fit.design.names[j] for j in positions], copy=False)


def covariance_ratio(fit: Fit) -> Array:
    """The determinant of the coefficients' covariance without each row, over that with it."""
    df, student = fit.estimates.df_residual, _studentized(fit)
    ratio = np.empty(fit.design.n)
    with np.errstate(divide="ignore", invalid="ignore"):
        for rows in runs(len(ratio)):
            shrinkage = df / (df - 1 + student[rows] ** 2)
            np.divide(
                shrinkage**fit.estimates.whole_rank, fit.estimates.one_minus_leverage(rows), out=ratio[rows]
            )
    return ratio


def _studentized(fit: Fit) -> Array:
    """In a robust fit a row acts only through its weighted residual, however far off it lies."""
    student, estimates = fit.influence.student_residual, fit.estimates
    if isinstance(estimates, RobustEstimates):
        return student * np.sqrt(estimates.robustness_weights) * estimates.inflation
    return student


def deletion_table(fit: Fit) -> pd.DataFrame:
    """Every deletion diagnostic of every row in use."""
    ratio = pd.Series(covariance_ratio(fit), fit.design.index, copy=False)
    return dfbetas(fit).add_prefix("dfbetas ").assign(dffits=fit.influence.dffits, covariance_ratio=ratio)
