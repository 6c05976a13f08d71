"""statsmodels absorbs nothing, so it gets a column for each level, on as many rows as that allows."""

import numpy as np
import pandas as pd
from scipy import linalg

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions
from regress.design.design import Design
from regress.inference.crosscheck.rebuilding import Rebuilt

MOST_CELLS = 1_000_000
ROWS_A_LEVEL = 5


def effect_columns(rebuilt: Rebuilt) -> Array:
    """Independent columns that span the dummies, each of weighted length 1."""
    roots = np.sqrt(rebuilt.weights)[:, None]
    dummies = [pd.get_dummies(rebuilt.groups(name)) for name in rebuilt.fit.design.formula.absorbed]
    if not dummies:
        return np.empty((len(roots), 0))
    weighted = np.hstack(dummies) * roots
    return np.asarray(linalg.orth(weighted / np.linalg.norm(weighted, axis=0), 1e-9) / roots)


def affordable_rows(design: Design) -> Positions:
    """All rows if they are few, else those of some levels: a scattered row would be alone in its own."""
    categories = [design.groups(name) for name in design.formula.absorbed]
    largest = max(categories, key=np.max)
    kept = size = int(largest.max()) + 1
    while True:
        rows = np.flatnonzero(np.isin(largest, sample_positions(size, kept)))
        width = design.layout.width + sum(len(pd.unique(each[rows])) for each in categories)
        most = max(MOST_CELLS // width, 2 * design.layout.width)
        if most >= min(len(rows), ROWS_A_LEVEL * width) or kept <= 2:
            return rows[sample_positions(len(rows), most)]
        kept = min(kept * 3 // 4, 500)
