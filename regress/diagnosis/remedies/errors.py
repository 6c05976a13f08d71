"""Remedies for an uneven spread: robust standard errors, and weights."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.design.notation import write
from regress.design.syntax import ByLevel, Call, Name
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.curves import MOST_LEVELS
from regress.diagnosis.remedies.form import rescalings, robust_errors
from regress.diagnosis.remedies.offers import LEAST_GAIN, fitting, improving, offer, tried
from regress.diagnosis.search.spread import log_sd_curve
from regress.inference.fit import Fit
from regress.tables.columns import as_numbers
from regress.wording import quoted

FEWEST_DF_IN_A_LEVEL = 5
_ABOUT_WEIGHTS = (
    "Noisy rows then count for less, which sharpens the estimates and mends the prediction intervals."
)


def for_spread(fit: Fit, driver: str | None, weights_to_blame: bool) -> tuple[Remedy, ...]:
    reason = "Keeps the coefficients and mends their standard errors. Prediction intervals stay as they are."
    helps = not (fit.uncertainty.robust or fit.question.predicts)
    robust = fitting(fit, [robust_errors(fit, reason)]) if helps else ()
    robust = relative_changes(fit) + robust
    candidates = [*rescalings(fit)]
    # Sampling and frequency weights say whom the rows stand for, so they are never replaced.
    if fit.spec.weights is not None and fit.spec.weight_type != "precision":
        return robust + improving(fit, candidates)
    candidates += [*_weightings(fit, driver), *_by_level(fit, driver)]
    if weights_to_blame:
        reason = "Weights should go with 1 / variance, and the residuals say that these do not."
        candidates.append(
            offer(fit, "weights", "Remove the weights", reason, weights=None, model=fit.design.formula)
        )
    return robust + improving(fit, candidates)


def relative_changes(fit: Fit) -> tuple[Remedy, ...]:
    """For the changes of a positive series, if those of its log fit better on the series' own scale."""
    design = fit.design
    plain = design.models_changes and isinstance(design.formula.response, Name) and design.offset is None
    change = design.derived[design.response_label] if plain else None
    if change is None or not isinstance(series := change.arguments[0], Name) or not fit.spec.order:
        return ()
    response = replace(change, arguments=(Call("log", (series,)), *change.arguments[1:]))
    reason = f"The steps of {quoted(series.name)} grow with its level. Those of its log are percent changes."
    model = replace(design.formula, response=response)
    remedy = offer(fit, "response", "Model the relative changes", reason, model=model)
    if (after := tried(fit, remedy)) is None:
        return ()
    jacobian = -np.log(as_numbers(design.column(series.name))).sum()
    gain = 2 * (after.statistics.log_likelihood + jacobian - fit.statistics.log_likelihood)
    return (remedy,) if gain > LEAST_GAIN else ()


def _weightings(fit: Fit, driver: str | None) -> Iterator[Remedy]:
    """A variance that is a power or an exponential of the driver, or else of the likeliest covariate."""
    design = fit.design
    sample = sample_positions(design.n, 50_000, fit.residuals)
    sizes = np.abs(np.nan_to_num(fit.influence.std_residual[sample]))
    numbers = [
        (variable, values[sample], values.min())
        for variable, values in design.measurements
        if not variable.constant and driver in (None, variable.label)
    ]
    if not numbers:
        return
    variable, x, least = max(
        numbers, key=lambda number: abs(np.cov(number[1], sizes)[0, 1]) / (number[1].std() or 1)
    )
    written = write(variable.expression, 9)
    choices = []
    estimate = 2 * _slope(np.log(x), sizes) if least > 0 else 0
    if 0 < abs(power := round(estimate) or round(2 * estimate) / 2) <= 6:
        raised = written if abs(power) == 1 else f"{written}^{abs(power):g}"
        choices.append(f"1 / {raised}" if power > 0 else raised)
    if rate := float(f"{-2 * _slope(x, sizes):.2g}"):
        centre = round(float(x.mean()), -math.floor(math.log10(x.std())))
        shifted = f"({written} {'-' if centre > 0 else '+'} {abs(centre):.15g})" if centre else written
        choices.append(f"exp({rate:g} * {shifted})")
    for choice in choices:
        yield _weighted(fit, choice)


def _by_level(fit: Fit, driver: str | None) -> Iterator[Remedy]:
    """A variance for each level."""
    for variable, codes in (*fit.design.categories, *fit.design.absorbed):
        if variable.label != driver or not 1 < len(variable.levels) <= MOST_LEVELS:
            continue
        df = np.bincount(codes, fit.estimates.one_minus_leverage())
        variances = np.bincount(codes, fit.estimates.weighted_residuals**2) / np.maximum(
            df, FEWEST_DF_IN_A_LEVEL
        )
        if df.min() < FEWEST_DF_IN_A_LEVEL or not variances.min() > 1e-12 * variances.max():
            continue
        weights = (float(f"{weight:.3g}") for weight in fit.statistics.sigma**2 / variances)
        choice = write(ByLevel(variable.label, tuple(zip(variable.levels, weights, strict=True))))
        label = f"Weight each level of {quoted(variable.label)} by its own spread"
        yield replace(_weighted(fit, choice), label=label, tuned=len(variable.levels) - 1)


def _weighted(fit: Fit, choice: str) -> Remedy:
    """The new weights multiply any that are in use."""
    present = fit.design.weighting
    weights = choice if present is None else f"{write(present, 9)} * {choice}"
    label = f"Weight by {quoted(weights)}"
    return offer(
        fit,
        "weights",
        label,
        _ABOUT_WEIGHTS,
        weights=weights,
        weight_type="precision",
        model=fit.design.formula,
    )


def _slope(x: Array, sizes: Array) -> float:
    """The slope of the residuals' log SD along x."""
    return float(log_sd_curve((x - x.mean()) / x.std(), sizes, 1)[0] / x.std()) if x.std() > 0 else 0.0
