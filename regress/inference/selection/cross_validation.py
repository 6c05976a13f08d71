"""How well several fits to the same rows predict rows that they have not seen."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from regress import wording
from regress.core.blocks import Array
from regress.core.validation import k_fold, leave_one_out
from regress.design.response import Transform, original_response
from regress.errors import RegressError
from regress.inference.estimators import RobustEstimates
from regress.inference.fit import Fit
from regress.inference.selection.nesting import same_weights
from regress.wording import count

MOST_FOLDS = 100


def assign_folds(fits: Sequence[Fit], k: int, seed: int) -> tuple[NDArray[np.uint8], str]:
    """Each row's fold, and how the folds were made. Rows that depend on each other stay together."""
    if not (isinstance(k, int | np.integer) and 2 <= k <= MOST_FOLDS):
        raise RegressError(f"The number of folds must be a whole number from 2 to {MOST_FOLDS}.")
    errors = max((fit.uncertainty for fit in fits), key=lambda each: each.dependence)
    return errors.folds(k, np.random.default_rng(seed))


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
    if any(isinstance(fit.estimates, RobustEstimates) for fit in fits.values()):
        notes.append(
            "A robust fit's prediction errors count the stray rows in full, and keep each row's weight from "
            "the whole fit, which flatters it a little."
        )
    columns = {}
    for column, method in (("loo_rmse", "leave-one-out"), ("kfold_rmse", "k-fold")):
        squares, unpredictable = [], np.zeros(first.design.n, dtype=bool)
        for name, fit in fits.items():
            errors = (
                leave_one_out(fit.estimates.solution)
                if column == "loo_rmse"
                else k_fold(fit.estimates.solution, folds)
            )
            unpredictable |= np.isnan(errors)
            if (roots := fit.estimates.root_weights) is not None:
                errors /= roots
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
