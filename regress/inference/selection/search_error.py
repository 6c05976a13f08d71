"""The error to expect of a search. That of its winner is too small, since the same rows chose it."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.core.search_validation import search_errors
from regress.inference.fit import Fit
from regress.inference.selection.cross_validation import assign_folds
from regress.inference.selection.term_spaces import candidates

FOLDS = 10


@dataclass(frozen=True)
class SearchError:
    """Root mean squared errors on rows that had no part in the search."""

    by_size: Array  # of the best model with 1, 2, … terms
    by_criterion: dict[str, float]  # where AIC or BIC chooses the size too
    folds: str  # how they were made

    def at(self, sizes: Array | int) -> Array:
        return np.asarray(self.by_size[np.minimum(sizes, len(self.by_size)) - 1])


def search_error(fit: Fit, exact: bool = True, folds: int = FOLDS) -> SearchError:
    """`fit` has every candidate."""
    assignment, how = assign_folds([fit], folds, 0)
    squares = np.sum(list(search_errors(fit.estimates.solution, candidates(fit), assignment, exact)), axis=0)
    errors = np.sqrt(squares / fit.design.total_weight)
    return SearchError(errors[:-2], {"aic": float(errors[-2]), "bic": float(errors[-1])}, how)
