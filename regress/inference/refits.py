"""Real refits, for the rare rows that are too far out for the closed forms to keep any digits."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from regress.core.blocks import Positions
from regress.errors import RegressError
from regress.tables.preparation import Preparation

if TYPE_CHECKING:
    from regress.inference.fit import Fit


def without_rows(fit: "Fit", rows: Positions) -> "Fit | None":
    """With classical errors. None where the other rows cannot be fitted."""
    design = fit.design
    # By position, because labels may repeat.
    kept = np.delete(np.arange(design.n) if design.positions is None else design.positions, rows)
    spec = replace(
        fit.spec,
        formula=design.formula.text,
        errors="classical",
        cluster=None,
        lags=None,
        excluded=(),
        preparation=Preparation(),
    )
    try:
        return type(fit)(design.frame.iloc[kept], spec)
    except RegressError:
        return None


def rss_without(fit: "Fit", row: int) -> float | None:
    rest = without_rows(fit, np.array([row]))
    return None if rest is None else rest.solution.rss
