"""Skewness and tail weight, as standard normal deviates.

SciPy's `skewtest` and `kurtosistest` give the same, but importing them would add a second to every command.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from regress.core.blocks import Array

FEWEST_ROWS = 8


@dataclass(frozen=True)
class Tails:
    skewness: float = 0.0
    kurtosis: float = 0.0  # in excess of the normal's
    skewness_z: float = 0.0
    kurtosis_z: float = 0.0

    def skewed(self, alpha: float) -> bool:
        return bool(abs(self.skewness_z) > -special.ndtri(alpha / 2))

    def heavy(self, alpha: float) -> bool:
        return bool(self.kurtosis_z > -special.ndtri(alpha))

    def light(self, alpha: float) -> bool:
        return bool(self.kurtosis_z < special.ndtri(alpha))


def tails(residuals: Array, dependence: float = 1.0) -> Tails:
    """`dependence` is the factor by which related rows inflate the variance of a moment."""
    n = len(residuals)
    if n < FEWEST_ROWS:
        return Tails()
    centred = residuals - residuals.mean()
    squares = centred * centred
    if not (variance := squares.mean()) > 0:
        return Tails()
    skewness = float(squares @ centred / n / variance**1.5)
    kurtosis = float(squares @ squares / n / variance**2)
    root = math.sqrt(dependence)
    return Tails(skewness, kurtosis - 3, _skewness_z(skewness, n) / root, _kurtosis_z(kurtosis, n) / root)


def _skewness_z(skewness: float, n: int) -> float:
    """D'Agostino (1970)."""
    y = skewness * math.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    beta = 3 * (n * n + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    w2 = math.sqrt(2 * (beta - 1)) - 1
    return math.asinh(y * math.sqrt((w2 - 1) / 2)) / math.sqrt(math.log(w2) / 2)


def _kurtosis_z(kurtosis: float, n: int) -> float:
    """Anscombe and Glynn (1983)."""
    variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    x = (kurtosis - 3 * (n - 1) / (n + 1)) / math.sqrt(variance)
    skew = 6 * (n * n - 5 * n + 2) / ((n + 7) * (n + 9))
    skew *= math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    a = 6 + 8 / skew * (2 / skew + math.sqrt(1 + 4 / skew**2))
    below = max(1 + x * math.sqrt(2 / (a - 4)), 1e-6)  # very light tails pass the approximation's range
    return float((1 - 2 / (9 * a) - np.cbrt((1 - 2 / a) / below)) / math.sqrt(2 / (9 * a)))
