"""Counts that vary more than Poisson's law allows, as negative binomial around the fitted means.

The variance is μ + amount · μ^power. It says how far a count can stray; the coefficients never rest on it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.core.sampling import sample_positions

POWERS = (1.0, 1.5, 2.0)
MOST_ROWS = 5_000
LARGEST_SIZE = 1e9  # there the distribution is Poisson's, and its functions still have their digits


@dataclass(frozen=True)
class CountSpread:
    amount: float
    power: float

    def excess(self, means: Array) -> Array:
        """The variance beyond the mean."""
        return self.amount * means**self.power

    def log_probabilities(self, counts: Array | float, means: Array) -> Array:
        size, chance = shape(means, self.excess(means))
        ways = -np.log(size + counts) - special.betaln(size, counts + 1)
        return ways - size * np.log1p(means / size) + special.xlogy(counts, chance * means / size)

    def tails(self, counts: Array, means: Array) -> tuple[Array, Array]:
        """The chances of a count no larger, and of one no smaller."""
        size, chance = shape(means, self.excess(means))
        at_least = np.where(counts > 0, special.betainc(counts, size, chance * means / size), 1.0)
        return special.betainc(size, counts + 1, chance), at_least


def shape(means: Array, excess: Array) -> tuple[Array, Array]:
    """The negative binomial's size and chance of success, as R and SciPy take them."""
    with np.errstate(divide="ignore", invalid="ignore"):
        size = np.fmin(means**2 / excess, LARGEST_SIZE)
    size = np.maximum(size, 1e-300)
    return size, size / (size + means)


def count_spread(counts: Array, means: Array, df_lost: int) -> CountSpread:
    """By maximum likelihood. The variance is then raised by n / (n − df_lost), as σ̂² is."""
    rows = sample_positions(len(counts), MOST_ROWS)
    inflation = len(counts) / max(len(counts) - df_lost, 1)
    counts, means = counts[rows], np.maximum(means[rows], 1e-12)
    typical, fits = float(means.mean()), []
    for power in POWERS:

        def loss(log_excess: float, power: float = power) -> float:
            """`log_excess` is that of a typical row, over its mean."""
            spread = CountSpread(np.exp(log_excess) * typical ** (1 - power), power)
            return -float(spread.log_probabilities(counts, means).sum())

        from scipy import optimize  # slow to load

        best = optimize.minimize_scalar(loss, bounds=(-8, 20), method="bounded", options={"xatol": 0.01})
        fits.append((best.fun, power, np.exp(best.x)))
    _, power, excess = min(fits)
    return CountSpread(excess * inflation * typical ** (1 - power), power)


def excess_zeros(counts: Array, means: Array, df_lost: int) -> tuple[float, float, float]:
    """The share of zeros, the share that the negative binomial expects, and a normal score for the excess.

    The fitted mean and spread have already bent towards any excess, so Neyman's C(α) test allows for them.
    """
    spread, means = count_spread(counts, means, 0), np.maximum(means, 1e-12)
    rows = sample_positions(len(counts), 10 * MOST_ROWS)
    counts, means = counts[rows], means[rows]
    expected = np.exp(spread.log_probabilities(0.0, means))
    excess, here = (counts == 0) - expected, spread.log_probabilities(counts, means)
    wider = CountSpread(spread.amount * 1.01, spread.power)
    nuisance = np.array(
        [wider.log_probabilities(counts, means), spread.log_probabilities(counts, 1.001 * means)]
    )
    nuisance = (nuisance - here).T
    left = excess - nuisance @ np.linalg.lstsq(nuisance, excess)[0]
    variance = (
        max(left @ left, 0.1 * expected @ (1 - expected), 1.0) * len(rows) / max(len(rows) - df_lost, 1)
    )
    return float(np.mean(counts == 0)), float(expected.mean()), float(left.sum() / np.sqrt(variance))
