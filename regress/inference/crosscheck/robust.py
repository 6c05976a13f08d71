"""A robust fit in statsmodels, which has no `lmrob`: its bisquare and its WLS, from our S-estimate."""

from typing import Any

import numpy as np
from statsmodels.robust.norms import TukeyBiweight

from regress.core import mm
from regress.core.blocks import Array, Positions
from regress.core.precise import EPSILON
from regress.inference.crosscheck.generalized import CONVERGED
from regress.inference.crosscheck.rebuilding import Rebuilt
from regress.inference.estimators import RobustEstimates
from regress.inference.model import Model

REMARK = "It started from our S-estimate, so the search for that is unchecked."
MOST_ROUNDS = 500


def quantities(
    fit: Model,
    estimates: RobustEstimates,
    rebuilt: Rebuilt,
    order: Positions,
    response: Array,
    columns: Array,
    lengths: Array,
) -> tuple[dict[str, tuple[Any, Any, Any]], float]:
    """As `generalized.quantities`."""
    first, last, scale = TukeyBiweight(mm.S_TUNING), TukeyBiweight(mm.M_TUNING), estimates.scale
    weights, u = rebuilt.weights[order], estimates.first[order]

    def weighted(values: Array, shares: Array) -> Any:
        return fit.estimator.reference(values, columns, weights * shares, fit.design.formula.intercept)

    start = weighted(response, first.weights(u)).fit()
    u = np.sqrt(weights) * start.resid / scale
    # Its ρ has another height than ours, and in some versions another floor.
    loss = (first.rho(u) - first.rho(0.0)) / (first.rho(mm.S_TUNING) - first.rho(0.0))
    for _ in range(MOST_ROUNDS):
        theirs = weighted(response, last.weights(u)).fit()
        before, u = u, np.sqrt(weights) * theirs.resid / scale
        if np.abs(u - before)[np.abs(u) < mm.M_TUNING].max() < 1e-10:
            break
    inflation = last.weights(u).sum() / last.psi_deriv(u).sum()
    step = weighted(theirs.fittedvalues + inflation * theirs.resid, last.weights(u))
    errors = step.fit(use_t=True, **fit.uncertainty.statsmodels(lambda name: rebuilt.groups(name)[order]))
    table = fit.coefficients[fit.parameters.kept].mul(lengths, axis=0)
    usual = np.sqrt(np.diag(theirs.normalized_cov_params)) * scale
    found = {
        "Scale": (mm.BREAKDOWN * estimates.df_residual, loss.sum(), 0),
        "Coefficients": (table["estimate"], theirs.params, usual),
        "Standard errors": (table["std_error"], np.sqrt(np.abs(np.diag(errors.cov_params()))), usual / 10),
    }
    condition = float(step.wexog_singular_values[0] / step.wexog_singular_values[-1])
    return found, CONVERGED + 100 * EPSILON * condition**2
