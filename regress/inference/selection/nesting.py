"""F tests between models of which one lies within the other."""

import itertools
import math
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import special

from regress.core.blocks import Array
from regress.core.solver import Solution
from regress.inference.estimators import RidgeEstimates, RobustEstimates
from regress.inference.fit import Fit

COLUMNS = ["smaller", "larger", "df", "sum_sq", "f", "df_residual", "p_value"]
TOLERANCE = 1e-9


def nested_tests(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """A row for each nested pair of fits to the same rows, tested with the larger one's kind of errors.

    A pair with no df between them is one model, written in two ways.
    """
    rows: list[tuple[object, ...]] = []
    by_rank = sorted(fits.items(), key=lambda item: item[1].estimates.whole_rank)
    for (name, smaller), (larger_name, larger) in itertools.combinations(by_rank, 2):
        if smaller.design.formula.response != larger.design.formula.response:
            continue
        if not same_weights(smaller, larger) or any(
            isinstance(fit.estimates, RobustEstimates | RidgeEstimates)
            for fit in (smaller, larger)  # each has its own weights or penalty
        ):
            continue
        if set(smaller.design.formula.absorbed) != set(larger.design.formula.absorbed):
            rows += [(name, larger_name, *test) for test in _of_absorbed_effects(smaller, larger)]
        elif (extra := _extra_directions(smaller.estimates.solution, larger.estimates.solution)) is not None:
            departures = extra @ larger.estimates.solution.effects
            errors = larger.uncertainty
            f, p_value, df = errors.f_test(extra) if len(extra) else (np.nan, np.nan, errors.df)
            rows.append((name, larger_name, len(extra), departures @ departures, f, df, p_value))
    return pd.DataFrame(rows, columns=COLUMNS)


def same_weights(first: Fit, second: Fit) -> bool:
    one, other = first.design.weights, second.design.weights
    return one is other if one is None or other is None else np.array_equal(one, other)


def _of_absorbed_effects(smaller: Fit, larger: Fit) -> Iterator[tuple[int, float, float, int, float]]:
    """The test, if they are nested. With robust errors it has no F: the effects have no such covariance."""
    noise = np.random.default_rng(0).standard_normal((1, smaller.design.n))
    small, large = smaller.estimates, larger.estimates
    member = noise - small.unexplained(noise)  # a random member of the smaller model
    if np.linalg.norm(large.unexplained(member)) <= math.sqrt(TOLERANCE) * np.linalg.norm(member):
        df, gain = small.df_residual - large.df_residual, small.rss - large.rss
        f = gain / df / large.variance if df and not (larger.uncertainty.robust or large.exact) else math.nan
        yield df, gain, f, large.df_residual, float(special.fdtrc(df, large.df_residual, f))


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
