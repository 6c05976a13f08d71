"""F tests between models of which one lies within the other."""

import itertools
import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.core.solver import Solution
from regress.inference.fit import Fit

COLUMNS = ["smaller", "larger", "df", "sum_sq", "f", "df_residual", "p_value"]
TOLERANCE = 1e-9


def nested_tests(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """A row for each nested pair of fits to the same rows, tested with the larger one's kind of errors.

    A pair with no df between them is one model, written in two ways.
    """
    rows = []
    by_rank = sorted(fits.items(), key=lambda item: item[1].estimates.rank)
    for (name, smaller), (larger_name, larger) in itertools.combinations(by_rank, 2):
        if smaller.design.formula.response != larger.design.formula.response:
            continue
        if not same_weights(smaller, larger):
            continue
        if (extra := _extra_directions(smaller.estimates.solution, larger.estimates.solution)) is not None:
            departures = extra @ larger.estimates.solution.effects
            errors = larger.uncertainty
            f, p_value, df = errors.f_test(extra) if len(extra) else (np.nan, np.nan, errors.df)
            rows.append((name, larger_name, len(extra), departures @ departures, f, df, p_value))
    return pd.DataFrame(rows, columns=COLUMNS)


def same_weights(first: Fit, second: Fit) -> bool:
    one, other = first.design.weights, second.design.weights
    return one is other if one is None or other is None else np.array_equal(one, other)


def _extra_directions(smaller: Solution, larger: Solution) -> Array | None:
    """Orthonormal loadings for what the larger model adds, or None if it does not hold the smaller.

    The columns decide, not their names: `x` lies within `poly(x, 2)`, and within `factor(x)`.
    """
    # The larger model's residuals are orthogonal to all within it, which rules most pairs out at once.
    overlap = larger.residuals @ smaller.residuals - larger.rss
    if abs(overlap) > 1e-6 * math.sqrt(larger.rss * smaller.rss):
        return None
    cosines = np.zeros((larger.rank, smaller.rank))
    for rows, block in larger.orthonormal_blocks():
        columns = np.empty((smaller.source.width, block.shape[1]))
        smaller.source.fill(rows, columns)
        cosines += block @ smaller.whiten(columns[:-1]).T
    axes, lengths, _ = np.linalg.svd(cosines)
    return axes[:, smaller.rank :].T if lengths.min() > 1 - TOLERANCE else None
