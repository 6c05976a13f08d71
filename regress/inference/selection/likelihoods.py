"""Logistic or Poisson fits to the same rows, side by side."""

import itertools
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress import wording
from regress.core.blocks import Array
from regress.inference.estimation.likelihood_statistics import deviance_test
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.predicting.averages import generalized
from regress.inference.selection.log_loss import log_losses

COLUMNS = ["smaller", "larger", "df", "deviance", "chi_square", "p_value"]
OVERDISPERSED = 1.5


def mean_log_losses(
    fits: Mapping[str, Fit], folds: NDArray[np.uint8]
) -> tuple["pd.Series[float]", list[str]]:
    """By model, over the rows that all of them can predict; and notes."""
    estimates = [generalized(fit) for fit in fits.values()]
    losses, design, notes = np.array([log_losses(each, folds) for each in estimates]), estimates[0].design, []
    scored = ~np.isnan(losses).any(axis=0)
    if not scored.all():
        notes.append(
            f"The log loss leaves out {wording.rows(design.index[~scored])}, which some model cannot predict "
            "from the other folds."
        )
    if estimates[0].sizes is None:
        notes.append(
            "The response is no count, so there is no AIC or BIC, and the log loss is half the deviance."
        )
    elif not estimates[0].binary and (least := min(each.dispersion for each in estimates)) > OVERDISPERSED:
        notes.append(
            f"The counts are overdispersed ({wording.number(least, 2)} times), so AIC and BIC favour too "
            "large a model. Go by the log loss and the tests."
        )
    weights = (1 if design.weights is None else design.weights) * scored
    means = np.nan_to_num(losses) @ weights / weights.sum() if scored.any() else np.nan
    return pd.Series(means, index=list(fits)), notes


def deviance_tests(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """A row for each nested pair, tested with the larger one's kind of errors."""
    rows, by_rank = [], sorted(fits.items(), key=lambda item: item[1].estimates.rank)
    for (name, smaller), (larger_name, larger) in itertools.combinations(by_rank, 2):
        small, large = generalized(smaller), generalized(larger)
        if small.rank < large.rank and (extra := _extra_directions(small, large)) is not None:
            drop = np.nan if small.penalized or large.penalized else small.deviance - large.deviance
            rows.append(
                (name, larger_name, len(extra), drop, *deviance_test(large, larger.uncertainty, drop, extra))
            )
    return pd.DataFrame(rows, columns=COLUMNS)


def _extra_directions(smaller: Generalized, larger: Generalized) -> Array | None:
    """Orthonormal loadings for what the larger model adds, or None if it does not hold the smaller."""
    if smaller.design.formula.offsets != larger.design.formula.offsets:
        return None
    cosines, squares = np.zeros((larger.rank, smaller.rank)), np.zeros(smaller.rank)
    for rows, block in larger.orthonormal_blocks():
        columns = np.empty((smaller.working.columns.width, block.shape[1]))
        smaller.working.columns.fill(rows, columns)
        own = smaller.solution.whiten(columns * larger.root_weights[rows])
        cosines += block @ own.T
        squares += np.einsum("ij,ij->i", own, own)
    is_within = (np.square(cosines).sum(axis=0) > (1 - 1e-9) * squares).all()
    return np.linalg.svd(cosines)[0][:, smaller.rank :].T if is_within else None
