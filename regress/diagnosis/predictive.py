"""The remedies that serve predictions: ridge, and intervals from the residuals."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.offers import tried
from regress.inference.estimators import RidgeEstimates
from regress.inference.fit import Fit
from regress.inference.predicting.prediction import FEWEST_HELD_OUT
from regress.wording import number

RIDGE_GAIN = 0.98  # of the error to beat, which ridge's tuned one must be under

Finder = Callable[[], tuple[Remedy, ...]]


def held_out_rmse(fit: Fit) -> float:
    errors, weights = fit.estimates.held_out_residuals, fit.design.weights
    if not (known := np.isfinite(errors)).any():
        return math.nan
    return math.sqrt(np.average(errors[known] ** 2, weights=None if weights is None else weights[known]))


def ridge(fit: Fit, to_beat: float | None = None, formula: str | None = None) -> tuple[Remedy, ...]:
    """Not where an effect is asked about, nor for dependent rows, which would mislead its tuning."""
    if fit.question.focus or fit.uncertainty.dependence or fit.spec.method != "ls":
        return ()
    spec = replace(fit.spec, method="ridge", errors="classical", purpose="predict", focus=None)
    if formula is not None:
        spec = replace(spec, formula=formula, chosen_by=None, chosen_from=None)
    remedy = Remedy("Use ridge regression" + " on all the candidates" * bool(formula), "", spec, "shrinkage")
    after, to_beat = tried(fit, remedy), to_beat or held_out_rmse(fit)
    if after is None or not isinstance(after.estimates, RidgeEstimates):
        return ()
    if not (error := held_out_rmse(after)) < RIDGE_GAIN * to_beat:
        return ()
    reason = (
        f"Keeps every covariate and shrinks the slopes, which lowers the error on unseen rows from "
        f"{number(to_beat, 3)} to {number(error, 3)}. It is for predictions, and gives no p-values."
    )
    return (replace(remedy, reason=reason),)


def ridge_first(fit: Fit, others: Finder) -> tuple[Remedy, ...]:
    return (*(ridge(fit) if fit.question.predicts else ()), *others())


def then_intervals(fit: Fit, others: Finder) -> tuple[Remedy, ...]:
    """Last, because a transform or weights that fit improve the predictions too."""
    usable = np.isfinite(fit.estimates.held_out_residuals).sum()
    if fit.question.focus or fit.spec.prediction_intervals == "empirical" or usable < FEWEST_HELD_OUT:
        return others()
    reason = (
        "Builds them from the errors on rows left out, scaled by a fitted spread, so that they follow the "
        "errors' own shape and size. The coefficients and predictions stay as they are."
    )
    spec = replace(fit.spec, prediction_intervals="empirical")
    return (*others(), Remedy("Take prediction intervals from the residuals", reason, spec, "intervals"))
