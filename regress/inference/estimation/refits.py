"""Real refits, for the rare rows that are too far out for the closed forms to keep any digits."""

from typing import TYPE_CHECKING

import numpy as np

from regress.core.blocks import Positions
from regress.errors import RegressError

if TYPE_CHECKING:
    from regress.inference.fit import Fit


def without_rows(fit: "Fit", rows: Positions) -> "Fit | None":
    """With classical errors. None where the other rows cannot be fitted."""
    kept = np.delete(np.arange(fit.design.n), rows)
    try:
        return type(fit)(*fit.design.only(kept, errors="classical", cluster=None, lags=None))
    except RegressError:
        return None


def rss_without(fit: "Fit", row: int) -> float | None:
    rest = without_rows(fit, np.array([row]))
    return None if rest is None else rest.solution.rss
