"""A whole search, run again without each fold and scored on that fold. It reads the rows only once."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.candidates import Candidates, Model, leaders, span, submodels
from regress.core.factorization import triangular_inverse
from regress.core.solver import Solution
from regress.core.stepwise import stepwise
from regress.core.subsets import branch_and_bound
from regress.core.validation import fold_products

MOST_EXACT_TERMS = 20  # ten exact searches of more can take minutes
PADDING = 1e-10  # keeps a direction that a fold takes away from making the rest singular


def search_errors(
    solution: Solution, candidates: Candidates, folds: NDArray[np.uint8], exact: bool
) -> Iterator[Array]:
    """For each fold, its sum of squared errors under the other folds' choices.

    Those are the best model with 1, 2, … terms, and then the best by AIC and by BIC.
    """
    products, sizes = fold_products(solution, folds), np.bincount(folds)
    always, whole = solution.rank - len(candidates.effects), products.sum(axis=0)
    scored = products if solution.absorbed is None else fold_products(solution, folds, inflated=True)
    for own, held_out, size in zip(products, scored, sizes, strict=True):
        rest = whole - own
        factor = np.linalg.cholesky(rest[:-1, :-1] + PADDING * np.eye(solution.rank), upper=True)
        inverse = triangular_inverse(np.asarray(factor, dtype=float))
        # The response is Q · effects + residuals. The intercept's effect is left out, since it cancels.
        effects, missed = np.append(np.zeros(always), candidates.effects), inverse.T @ rest[:-1, -1]
        response = inverse.T @ (rest[:-1, :-1] @ effects) + missed
        trained = replace(
            candidates,
            columns=[span(factor[always:, always:] @ block, 0) for block in candidates.columns],
            effects=response[always:],
            rss=max(float(rest[-1, -1] - missed @ missed), 0.0),
            n=candidates.n - int(size),
        )
        found: list[Model] = []
        list(stepwise(trained, found))
        if exact and len(trained) <= MOST_EXACT_TERMS:
            list(branch_and_bound(trained, found))
        models = submodels(trained, found)
        by_size, by_criterion = leaders(trained, models)
        fitted = np.tile(response, (len(chosen := by_size + by_criterion), 1))
        fitted[:, always:] = (models.uses[chosen] * (models.directions @ trained.effects)) @ models.directions
        errors = np.column_stack([effects - fitted @ inverse.T, np.ones(len(chosen))])
        yield np.einsum("ij,ij->i", errors @ held_out, errors).clip(0)
