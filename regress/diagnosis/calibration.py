"""Does what a logistic or Poisson fit predicts happen as often as it says?"""

import numpy as np
import pandas as pd
from scipy import special

from regress.core.overdispersion import CountSpread
from regress.core.sampling import sample_positions
from regress.inference.estimators import Generalized

MOST_BINS = 12
FEWEST_BINS = 3
ROWS_A_BIN = 25
MOST_COUNTS = 25
MOST_ROWS = 20_000


def calibration(estimates: Generalized, confidence: float) -> pd.DataFrame:
    """For bins of rows with like fitted values: `fitted`, `observed`, the limits of that, and `rows`."""
    design, fitted = estimates.design, estimates.fitted
    count = int(np.clip(design.n // ROWS_A_BIN, FEWEST_BINS, MOST_BINS))
    # Equal fitted values differ in their last digits, and must not be split by those.
    keys = estimates.linear.astype(np.float32)
    edges = np.unique(np.quantile(keys, np.arange(count) / count, method="lower"))
    bins = np.searchsorted(edges, keys, "right") - 1
    weights = np.ones(design.n) if design.weights is None else design.weights
    totals = np.bincount(bins, weights)
    expected, observed = (np.bincount(bins, weights * each) / totals for each in (fitted, design.response))
    # Wilson's interval, on as many rows of weight 1 as the bin is worth.
    worth = totals**2 / np.bincount(bins, weights**2) if estimates.binary else totals / estimates.variance
    pull, curved = special.ndtri((1 + confidence) / 2) ** 2 / worth, float(estimates.family.ceiling == 1)
    centre = (observed + pull / 2) / (1 + curved * pull)
    margin = np.sqrt(pull * observed * (1 - curved * observed) + pull**2 / 4) / (1 + curved * pull)
    limits = {"low": centre - margin, "high": centre + margin}
    return pd.DataFrame({"fitted": expected, "observed": observed, **limits, "rows": np.bincount(bins)})


def frequencies(estimates: Generalized) -> pd.DataFrame | None:
    """The share of rows at each small count: `observed`, `poisson`, `overdispersed`. None without such."""
    if estimates.family.ceiling == 1 or estimates.sizes is None or np.median(estimates.counts) > MOST_COUNTS:
        return None
    counts = np.arange(min(np.quantile(estimates.counts, 0.99), MOST_COUNTS) + 1)
    rows = sample_positions(estimates.design.n, MOST_ROWS)
    means = np.maximum((estimates.fitted * estimates.sizes)[rows], 1e-12)
    table = {"observed": [np.mean(estimates.counts == count) for count in counts]}
    for name, spread in (("poisson", CountSpread(0, 1)), ("overdispersed", estimates.spread)):
        table[name] = [np.exp(spread.log_probabilities(count, means)).mean() for count in counts]
    return pd.DataFrame(table, index=counts)
