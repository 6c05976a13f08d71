"""A test of an estimate that a few clusters carry: how large would it be, had other clusters been treated?

The estimate weighs the rows of each carrying cluster in some *pattern*: all alike, or late years against
early ones. Every cluster's residuals under the null hypothesis are weighed in the same way (Conley and Taber,
2011), and scaled for its size (Ferman and Pinto, 2019). These scores are linear in the departure δ of the
estimate from the null value, so each reassignment is as extreme as the real one over one range of δ.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array, Positions

MOST_ASSIGNMENTS = 250_000
FEWEST_PLACEBOS = 4
PLAUSIBLE = 1.0  # of log-likelihood
CANCELLED = 1e-8  # a sum of residuals this small beside their size is zero, because the model fits it


@dataclass(frozen=True)
class Permutation:
    lows: Array  # sorted: the least δ at which each assignment is as extreme as the real one
    highs: Array  # sorted: the greatest
    spread: float  # the SD of the estimates of the untreated clusters
    common: tuple[float, ...]  # by carrier: the variance that a cluster's rows share, over each one's own

    def p_value(self, departure: float) -> float:
        inside = np.searchsorted(self.lows, departure, "right") - np.searchsorted(self.highs, departure)
        return float(inside / len(self.lows))

    def departures(self, confidence: float) -> tuple[float, float]:
        """The range of δ that the test accepts. NaN if there are too few assignments to reject any."""
        rank = int((1 - confidence) * len(self.lows) + 1e-9)
        low, high = self.lows[rank], self.highs[-1 - rank]
        return (float(low), float(high)) if np.isfinite(high - low) else (np.nan, np.nan)


def permute(
    patterns: Sequence[Array],
    carriers: Positions,
    groups: Positions,
    shares: Array,
    residuals: Array,
    roots: Array,
) -> Permutation | None:
    """`shares` weighs the responses into the estimate, and each pattern is laid over every cluster.

    All are times `roots`, √w. None where too few other clusters can take the patterns.
    """
    size = float(np.sqrt(np.mean(residuals**2)))
    totals = np.bincount(groups, roots**2)
    own_level = np.abs(np.bincount(groups, roots * residuals)) <= CANCELLED * size * np.sqrt(totals)
    scores = np.array([np.bincount(groups, pattern * residuals) for pattern in patterns])
    slopes = np.array([np.bincount(groups, pattern * shares) for pattern in patterns]) / (shares @ shares)
    sizes = np.array([np.bincount(groups, pattern**2) for pattern in patterns])
    others = (np.abs(scores) > CANCELLED * size * np.sqrt(sizes)).all(axis=0)
    others[carriers] = False
    if others.sum() < FEWEST_PLACEBOS:
        return None
    # The model has taken out the mean of an untreated cluster that has its own level.
    sizes -= (
        own_level * others * np.array([np.bincount(groups, each * roots) for each in patterns]) ** 2 / totals
    )
    placebos, count = np.flatnonzero(others), len(carriers)
    step = -(-len(placebos) // int(MOST_ASSIGNMENTS ** (1 / count)))
    pool = np.concatenate([carriers, placebos[::step]])
    sizes = sizes[:, pool] / sizes[:, pool].mean(axis=1, keepdims=True)
    common = tuple(_common_variance(scores[j, pool], sizes[j], j, count) for j in range(count))
    sds = np.sqrt([_variances(each, ratio) for each, ratio in zip(sizes, common, strict=True)])
    factors = np.divide(sds.diagonal()[:, None], sds, out=np.zeros_like(sds), where=sizes > 0)
    assigned = np.indices((len(pool),) * count).reshape(count, -1)
    assigned = assigned[:, (np.diff(np.sort(assigned, axis=0), axis=0) > 0).all(axis=0)]
    real = int(np.flatnonzero((np.arange(count) == assigned.T).all(axis=1))[0])
    a, b = (np.take_along_axis(each[:, pool] * factors, assigned, 1).sum(axis=0) for each in (scores, slopes))
    # |a + bδ| ≥ |a₀ + b₀δ| between the two values of δ at which they are equal.
    with np.errstate(divide="ignore", invalid="ignore"):
        ends = np.sort([(a - a[real]) / (b[real] - b), -(a + a[real]) / (b[real] + b)], axis=0)
    ends[:, np.abs(b) >= (1 - 1e-9) * b[real]] = [[-np.inf], [np.inf]]
    spread = np.sqrt(np.mean(a[(assigned >= count).all(axis=0)] ** 2)) / b[real]
    return Permutation(np.sort(ends[0]), np.sort(ends[1]), float(spread), common)


def _variances(sizes: Array, common: Array | float) -> Array:
    """Of each cluster's score, up to a factor. A large cluster pulls the fit towards itself."""
    own, pull = sizes * (1 + common * sizes), sizes / sizes.sum()
    return (1 - 2 * pull) * own + pull**2 * own.sum(axis=-1, keepdims=True)


def _common_variance(scores: Array, sizes: Array, carrier: int, carriers: int) -> float:
    """From the untreated clusters, which come last. Of the plausible values, the one that leaves the carrier
    most variable: the likeliest one, fitted without it, would make it look unusual too often."""
    ratios = np.logspace(3, -3, 25)
    every = _variances(sizes, ratios[:, None])
    variances = every[:, carriers:]
    deviances = np.log(np.mean(scores[carriers:] ** 2 / variances, axis=1)) + np.log(variances).mean(axis=1)
    plausible = deviances <= deviances.min() + 2 * PLAUSIBLE / variances.shape[1]
    own = every[:, carrier] * np.mean(scores[carriers:] ** 2 / variances, axis=1)
    return float(ratios[np.argmax(np.where(plausible, np.log(own).round(9), -np.inf))])
