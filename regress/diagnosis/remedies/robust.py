"""The robust fit: the remedy for stray rows and long tails that deletes nothing."""

import numpy as np

from regress.core.blocks import Positions
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.offers import offer, tried
from regress.inference.covariances.mm import ROWS_FOR_ERRORS
from regress.inference.estimators import RobustEstimates
from regress.inference.fit import Fit

WEIGHT_LEFT = 0.5
MOST_OTHERS = 0.05  # of all rows


def robust_fit(fit: Fit, rows: Positions) -> dict[Remedy, Fit]:
    """Only if it takes most of these rows' weight: it cannot see a far row that the fit passes through."""
    reason = (
        "Rows far from the others' relation count for less or nothing, and none is deleted. The coefficients "
        "then describe the typical row, not the mean of all."
    )
    few = fit.design.n < ROWS_FOR_ERRORS * fit.estimates.rank and not fit.uncertainty.robust
    remedy = offer(
        fit,
        "weights",
        "Use the robust fit",
        reason,
        method="robust",
        errors="HC3" if few else fit.spec.errors,
    )
    after = tried(fit, remedy)
    if after is None or not isinstance(after.estimates, RobustEstimates):
        return {}
    sees_them = np.median(after.estimates.robustness_weights[rows]) < WEIGHT_LEFT
    # Where the errors are skewed or of two kinds, it would also ignore many rows that nothing is wrong with.
    sparing = len(after.estimates.set_aside) <= 2 * len(rows) + MOST_OTHERS * fit.design.n
    return {remedy: after} if sees_them and sparing else {}
