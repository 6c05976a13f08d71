"""A ridge fit in statsmodels: least squares with a row added for each slope, which pulls it to zero."""

from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS

from regress.core.blocks import Array
from regress.core.precise import EPSILON
from regress.inference.estimators import RidgeEstimates
from regress.inference.model import Model

REMARK = "It was given our penalty, so the choice of that is unchecked."


def quantities(
    fit: Model, estimates: RidgeEstimates, response: Array, matrix: Array, weights: Array
) -> tuple[dict[str, tuple[Any, Any, Any]], float]:
    """As `generalized.quantities`. `matrix` has the unscaled columns, the intercept first."""
    centred = matrix[:, 1:] - np.average(matrix[:, 1:], axis=0, weights=weights)
    sd = np.sqrt(np.average(centred**2, axis=0, weights=weights)) * (np.ptp(centred, axis=0) > 0)
    columns = np.column_stack([matrix[:, 0], centred / np.where(sd > 0, sd, np.inf)])
    roots, added = np.sqrt(weights), np.sqrt(estimates.penalty) * np.eye(columns.shape[1])[1:]
    model = OLS(
        np.append(roots * response, np.zeros(len(added))), np.vstack([roots[:, None] * columns, added])
    )
    theirs, n = model.fit(), len(response)
    leverage = np.einsum("ij,ji->i", model.wexog[:n], model.pinv_wexog[:, :n])
    found = {
        "Coefficients": (
            fit.parameters.estimates[1:] * sd,
            theirs.params[1:],
            np.abs(theirs.params[1:]).max(),
        ),
        "Residuals": (estimates.weighted_residuals, theirs.resid[:n], np.std(roots * response)),
        "Leverage": (estimates.leverage, leverage, 1),
    }
    condition = float(model.wexog_singular_values[0] / model.wexog_singular_values[-1])
    return found, 1e-9 + 100 * EPSILON * condition**2
