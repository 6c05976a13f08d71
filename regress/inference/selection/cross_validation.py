"""How well several fits to the same rows predict rows that they have not seen."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress import wording
from regress.core.blocks import Array
from regress.core.validation import k_fold, leave_one_out
from regress.design.response import Transform, original_response
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.inference.selection.nesting import same_weights
from regress.wording import count, quoted

MOST_FOLDS = 100


def assign_folds(fits: Sequence[Fit], k: int, seed: int) -> tuple[NDArray[np.uint8], str]:
    """Each row's fold, and how the folds were made. Rows that depend on each other stay together."""
    if not (isinstance(k, int | np.integer) and 2 <= k <= MOST_FOLDS):
        raise RegressError(f"The number of folds must be a whole number from 2 to {MOST_FOLDS}.")
    n, random = fits[0].design.n, np.random.default_rng(seed)
    for fit in fits:
        if fit.spec.cluster is not None:
            codes, clusters = pd.factorize(fit.design.column(fit.spec.cluster))
            k = min(k, len(clusters))
            folds = (random.permutation(len(clusters)) % k).astype(np.uint8)[codes]
            return folds, f"{k} random folds of whole {quoted(fit.spec.cluster)} clusters"
    k = min(k, n)
    folds = (np.arange(n) * k // n).astype(np.uint8)
    for fit in fits:
        if fit.spec.errors == "HAC" and fit.spec.order is not None:
            folds[fit.design.row_order(fit.spec.order)] = folds.copy()
            return folds, f"{k} folds of consecutive rows along {quoted(fit.spec.order)}"
    return random.permutation(folds), f"{k} random folds"


def prediction_errors(
    fits: Mapping[str, Fit], transforms: Mapping[str, Transform], folds: NDArray[np.uint8]
) -> tuple[dict[str, Array], list[str]]:
    """Root mean squared errors by model, and notes. With `transforms` they are on the column's own scale."""
    first, *others = fits.values()
    alike = all(same_weights(first, other) for other in others)
    weights = first.design.weights if alike else None
    notes = (
        [] if alike else ["The models differ in their weights, so prediction errors count all rows alike."]
    )
    columns = {}
    for column, method in (("loo_rmse", "leave-one-out"), ("kfold_rmse", "k-fold")):
        squares, unpredictable = [], np.zeros(first.design.n, dtype=bool)
        for name, fit in fits.items():
            errors = leave_one_out(fit.solution) if column == "loo_rmse" else k_fold(fit.solution, folds)
            unpredictable |= np.isnan(errors)
            if fit.design.root_weights is not None:
                errors /= fit.design.root_weights
            if name in transforms and transforms[name].steps:
                predicted = transforms[name].inverse(fit.design.response - errors, clamp=True)
                errors = original_response(fit.design) - predicted
            with np.errstate(over="ignore"):
                squares.append(errors * errors)
        scored: slice | NDArray[np.bool_] = slice(None)
        if unpredictable.all():
            notes.append(f"There is no {method} error: in some model, no row can be predicted from the rest.")
        elif unpredictable.any():
            scored, rows = ~unpredictable, first.design.index[unpredictable]
            notes.append(
                f"The {method} error leaves out {count(len(rows), 'row')} ({wording.rows(rows)}) that some "
                "model cannot predict from the rest, such as the only row of a category."
            )
        shares = None if weights is None else weights[scored]
        columns[column] = np.sqrt([np.average(square[scored], weights=shares) for square in squares])
    return columns, notes
