"""A logistic or Poisson fit in statsmodels. Its errors are those of the last Newton step's least squares."""

import warnings
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import WLS

from regress.core.blocks import Array, Positions
from regress.core.newton import PINNED
from regress.core.precise import EPSILON
from regress.inference.crosscheck.rebuilding import Neutral, Rebuilt
from regress.inference.estimators import Generalized
from regress.inference.model import Model

MOST_FIRTH_ROUNDS = 500
CLIPPED = 30.0  # beyond about this η, statsmodels cuts off the mean
UNCHECKED = {"Fitted values": (0.0, 1.0, 1.0)}, 1.0
START_OFF = 0.5  # in η, at most
CONVERGED = 1e-7  # the relative error that two iterative fits may leave between them


def quantities(
    fit: Model,
    estimates: Generalized,
    rebuilt: Rebuilt,
    order: Positions,
    less_offset: Array,
    columns: Array,
    lengths: Array,
) -> tuple[dict[str, tuple[Any, Any, Any]], float]:
    """By name: our values, theirs, and the size below which a difference is absolute. Also the tolerance.

    `columns` were divided by `lengths`.
    """
    speller, kept = Neutral(rebuilt.frame), fit.parameters.kept
    left_side = speller.evaluate(speller.expression(fit.design.formula.response))
    response = np.asarray(left_side, dtype=float)[order]
    weights, offset = rebuilt.weights[order], response - less_offset
    model = fit.estimator.reference(response, columns, weights, True)(offset=offset)
    # statsmodels never shortens a step, so it can run off. From near our answer it must come back to it.
    start = fit.parameters.estimates[kept] * lengths
    start = start * (1 - START_OFF / max(np.abs(columns @ start).max(), 1))
    try:
        theirs = _firth(model, offset, start) if estimates.penalized else _fitted(model, start)
    except ValueError:  # a mean has overflowed
        return UNCHECKED
    if np.abs(estimates.linear).max() > CLIPPED and not np.allclose(theirs.mu, estimates.fitted[order]):
        return UNCHECKED
    # Rows that are fitted ever better are held at a slight weight, or the sandwich would divide by zero.
    variance, pinned = weights * model.family.variance(theirs.mu), estimates.separated[order]
    variance = np.where(pinned, PINNED * weights.mean() * max(response.mean(), 1), variance)
    scores = np.where(pinned, 0, theirs.model.var_weights * theirs.resid_response)
    step = WLS(columns @ theirs.params + scores / variance, columns, weights=variance)
    last = step.fit(use_t=True, **fit.uncertainty.statsmodels(lambda name: rebuilt.groups(name)[order]))
    table = fit.coefficients[kept].mul(lengths, axis=0)
    finite, usual = table["estimate"].notna().to_numpy(), np.sqrt(np.diag(last.normalized_cov_params))
    found = {
        "Fitted values": (estimates.fitted[order], theirs.mu, response.mean()),
        "Deviance": (estimates.deviance, model.family.deviance(response, theirs.mu, weights), weights.sum()),
    }
    if finite.any():
        found["Coefficients"] = table["estimate"][finite], theirs.params[finite], usual[finite]
        errors = np.sqrt(np.abs(np.diag(last.cov_params())))
        found["Standard errors"] = table["std_error"][finite], errors[finite], usual[finite] / 10
    condition = float(step.wexog_singular_values[0] / step.wexog_singular_values[-1])
    rounding = 100 * EPSILON * condition ** (2 if fit.uncertainty.robust else 1)
    if fit.uncertainty.corrects_leverage:  # it takes 1 − h by subtraction
        rounding = max(rounding, CONVERGED / 100) / max(estimates.one_minus_leverage().min(), EPSILON)
    return found, CONVERGED + rounding


def _firth(model: Any, offset: Array, start: Array) -> Any:
    """statsmodels lacks Firth's fit, which is the ordinary one to responses moved by half their leverage."""
    response, weights = model.endog, model.var_weights

    def leverage_at(coefficients: Array) -> Array:
        roots = np.sqrt(weights * model.family.variance(model.predict(coefficients)))
        return np.square(np.linalg.qr(model.exog * roots[:, None])[0]).sum(axis=1)

    leverage, theirs = leverage_at(start), None
    for _ in range(MOST_FIRTH_ROUNDS):
        totals = weights + leverage * (type(model.family).__name__ == "Binomial")
        adjusted = type(model)(
            (weights * response + leverage / 2) / totals, model.exog, model.family, offset, var_weights=totals
        )
        theirs, before = _fitted(adjusted, start if theirs is None else theirs.params), leverage
        leverage = leverage_at(theirs.params)
        if np.abs(leverage - before).max() < 1e-11:
            break
    return theirs


def _fitted(model: Any, start: Array) -> Any:
    with warnings.catch_warnings(action="ignore"):  # of separation, which we have named already
        return model.fit(start, maxiter=40, tol=1e-9, tol_criterion="params", rtol=1e-11)
