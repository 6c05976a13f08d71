"""How well a logistic or Poisson fit predicts rows that it has not seen."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from regress.core import newton
from regress.core.blocks import Array
from regress.errors import RegressError
from regress.inference.estimators import Generalized

WARM_ROWS = 2_000  # with more, each fold's fit is near enough to the whole one to start from it


def held_out_linear(estimates: Generalized, folds: NDArray[np.uint8]) -> Array:
    """Each row's η from a refit to the other folds. NaN where those cannot estimate it."""
    plain, linear = estimates.plain, np.full(len(folds), np.nan)
    weights = np.ones(len(folds)) if plain.weights is None else plain.weights
    is_warm = len(folds) > WARM_ROWS and not estimates.separated.any()
    start = estimates.solution.coefficients if is_warm else None
    for fold in range(int(folds.max()) + 1):
        training = replace(plain, weights=weights * (folds != fold))
        try:
            found = (newton.firth if estimates.penalized else newton.maximize)(training, start)
        except RegressError:
            continue
        own = folds == fold
        if found.rank < estimates.rank:
            own &= ~training.undetermined(
                found.likelihood.step(found.coefficients)[1], estimates.solution.factorization
            )
        linear[own] = found.linear[own]
    return linear


def log_losses(estimates: Generalized, folds: NDArray[np.uint8]) -> Array:
    """−log of the chance that each held-out row is given. Without counts, half its deviance."""
    linear = held_out_linear(estimates, folds)
    unknown, linear = np.where(np.isnan(linear), np.nan, 0), np.nan_to_num(linear)
    if estimates.sizes is None:
        return estimates.family.deviances(estimates.design.response, linear) / 2 + unknown
    return (
        unknown
        - estimates.family.log_probabilities(estimates.counts, estimates.sizes, linear) / estimates.sizes
    )
