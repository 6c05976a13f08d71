"""Predictions of a probability or a count, with limits that stay within the response's range."""

import numpy as np

from regress.core.blocks import Array, RowSource
from regress.core.overdispersion import shape
from regress.design.expression import Problem
from regress.design.response import outcome
from regress.inference.estimators import Estimates, Generalized
from regress.inference.model import Model


def on_response_scale(
    estimates: Generalized, linear: Array, variance: Array, t: Array | float, confidence: float
) -> list[Array]:
    """The mean, its confidence limits and the prediction limits, from η and its variance."""
    margin = t * np.sqrt(variance)
    mean, low, high = map(estimates.family.mean, (linear, linear - margin, linear + margin))
    limits = np.full((2, len(mean)), np.nan)
    if has_prediction_interval(estimates):
        from scipy.stats import nbinom  # slow to load

        known = np.isfinite(high) & (high < 1e15)
        # The doubt about the mean widens the distribution of a new count, as overdispersion does.
        excess = estimates.spread.excess(mean[known]) + mean[known] ** 2 * variance[known]
        tail = (1 - confidence) / 2
        limits[:, known] = nbinom.ppf([[tail], [1 - tail]], *shape(mean[known], excess))
    return [mean, low, high, *limits]


def has_prediction_interval(estimates: Estimates) -> bool:
    if not isinstance(estimates, Generalized):
        return True
    return estimates.family.ceiling > 1 and isinstance(estimates.sizes, float)


def separated(fit: Model, source: RowSource) -> list[Problem]:
    """The new rows whose η separation makes infinite, or leaves unknown."""
    estimates = fit.estimates
    if not (isinstance(estimates, Generalized) and estimates.separated.any()):
        return []
    rows = np.zeros(source.n, dtype=bool)
    for run, block in source.blocks():
        rows[run] = estimates.unbounded(estimates.solution.whiten(np.nan_to_num(block)).T)
    return [Problem("These values need a coefficient that has no estimate without Firth's fit", rows)]


def assumptions(fit: Model, estimates: Generalized) -> list[str]:
    if estimates.binary:
        return [
            f"The prediction is the probability that {outcome(fit.design, 1)}. One row is either 0 or 1, so "
            "there is no prediction interval."
        ]
    if not has_prediction_interval(estimates):
        return [
            "The prediction is a mean. The response is no plain count, so there is no prediction interval."
        ]
    return [
        "The prediction is the expected count. The prediction interval is in whole numbers, and allows for "
        "any overdispersion that the fitted rows show."
    ]
