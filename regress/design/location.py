"""Where a column of numbers lies, so that it can be centred before any power or product is taken."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from regress.core.blocks import Array
from regress.core.precise import EPSILON
from regress.core.sampling import sample_positions
from regress.errors import RegressError
from regress.wording import quoted

SAMPLE_ROWS = 256
# However large an offset is, a column that varies in more than its last bits is never mere rounding.
MOST_MAGNIFICATION = 1e10
# Past this, a wild row that the sample missed could make real differences pass for rounding.
MOST_SAMPLED_MAGNIFICATION = 1e3
EXTREME = 1e100

_sample = lru_cache(maxsize=8)(sample_positions)  # all columns of a model share one


@dataclass(frozen=True)
class Location:
    centre: float = 0.0
    magnification: float = 1.0  # the column's size over its size once centred
    constant: bool = False


def locate(label: str, values: Array) -> Location:
    """A round number near the middle of the column. Any such number serves, so a sample finds it."""
    mean, spread = _mean_and_spread(values[_sample(len(values), SAMPLE_ROWS)])
    if spread <= 1e-12 * abs(mean):
        low, high = float(values.min()), float(values.max())
        # Whole numbers are exact; others may be 15 digits of a sum, such as 0.999999999999999.
        last_bits = 4 if low.is_integer() and high.is_integer() else 64
        if high - low <= last_bits * EPSILON * max(-low, high):
            return Location(float(values[0]), constant=True)
        mean, spread = _mean_and_spread(values)
    if not 1 / EXTREME < spread < EXTREME:
        size = "small" if spread < 1 else "large"
        raise RegressError(f"The values of {quoted(label)} are too {size} to square. Give it in other units.")
    # A centre with few significant bits is subtracted, and added back, without rounding.
    grid = 2.0 ** (math.frexp(spread)[1] - 2)
    centre = round(mean / grid) * grid
    if abs(centre) > MOST_SAMPLED_MAGNIFICATION * spread:
        with np.errstate(over="ignore"):
            spread = max(spread, float(np.linalg.norm(values - centre)) / math.sqrt(len(values)))
    return Location(centre, min(1 + abs(centre) / spread, MOST_MAGNIFICATION))


@np.errstate(over="ignore", invalid="ignore")
def _mean_and_spread(values: Array) -> tuple[float, float]:
    mean = float(values.sum()) / len(values)
    return mean, float(np.abs(values - mean).sum()) / len(values)
