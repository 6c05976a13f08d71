"""The quantities that a model's columns are made of, each with what it learnt from the fitted rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.precise import EPSILON
from regress.design.expression import label_of
from regress.design.syntax import Node
from regress.errors import RegressError
from regress.wording import count, quoted

Values = NDArray[Any]  # doubles, or a category's codes

SAMPLE_ROWS = 256
# However large an offset is, a column that varies in more than its last bits is never mere rounding.
MOST_MAGNIFICATION = 1e10
# Past this, a wild row that the sample missed could make real differences pass for rounding.
MOST_SAMPLED_MAGNIFICATION = 1e3
EXTREME = 1e100


@dataclass(frozen=True, eq=False)
class Variable:
    """Its *pieces* are numbered: a number's powers, a polynomial's degrees, or a category's levels."""

    expression: Node
    kind: Literal["number", "polynomial", "category"]
    centre: float = 0.0  # subtracted before any power or product, for accuracy alone
    magnification: float = 1.0  # its size over its size once centred
    constant: bool = False
    levels: tuple[str, ...] = ()
    reference: int = 0
    recurrence: tuple[tuple[float, float], ...] = ()
    recurrence_rows: int = 1
    # True where `x` and `I(x^2)` share this variable: each power is then a covariate, scaled on its own.
    separate_powers: bool = False

    @property
    def label(self) -> str:
        return label_of(self.expression)

    def write(self, values: Values, pieces: Sequence[int], out: Array) -> None:
        """The working columns of these pieces, one in each row of `out`."""
        if self.kind == "category":
            np.equal(np.array(pieces, dtype=values.dtype)[:, None], values, out=out, casting="unsafe")
        elif self.kind == "polynomial":
            shifted, earlier, current = values - self.centre, 0.0, 1.0
            before = 0.0
            for row, (mean, length) in zip(out, self.recurrence, strict=True):
                np.divide((shifted - mean) * current - before * earlier, length, out=row)
                earlier, current, before = current, row, length
            out /= math.sqrt(self.recurrence_rows)
        else:
            shifted = np.subtract(values, self.centre, out=out[0] if pieces[0] == 1 else None)
            for position, power in enumerate(pieces):
                if power > 1:
                    lower = out[position - 1] if position else shifted ** (power - 1)
                    np.multiply(lower, shifted, out=out[position])


@dataclass(frozen=True)
class Location:
    centre: float
    magnification: float
    constant: bool


def locate(labels: Sequence[str], columns: Sequence[Array]) -> list[Location]:
    """A round number near the middle of each column. Any such number serves, so a sample finds it."""
    step = max(1, len(columns[0]) // SAMPLE_ROWS) | 1
    samples = np.array([values[::step] for values in columns])
    with np.errstate(over="ignore", invalid="ignore"):
        means = samples.mean(axis=1)
        spreads = np.abs(samples - means[:, None]).mean(axis=1)
    locations = []
    for label, values, mean, spread in zip(labels, columns, means.tolist(), spreads.tolist(), strict=True):
        if spread <= 1e-12 * abs(mean):
            low, high = float(values.min()), float(values.max())
            # Whole numbers are exact; others may be 15 digits of a sum, such as 0.999999999999999.
            last_bits = 4 if low.is_integer() and high.is_integer() else 64
            if high - low <= last_bits * EPSILON * max(-low, high):
                locations.append(Location(float(values[0]), 1.0, True))
                continue
            mean = float(values.mean())
            spread = float(np.abs(values - mean).mean())
        if not 1 / EXTREME < spread < EXTREME:
            size = "small" if spread < 1 else "large"
            raise RegressError(
                f"The values of {quoted(label)} are too {size} to square. Give it in other units."
            )
        # Few significant bits keep the centred values, their powers and the way back exact where they can be.
        grid = 2.0 ** (math.frexp(spread)[1] - 2)
        centre = round(mean / grid) * grid
        if abs(centre) > MOST_SAMPLED_MAGNIFICATION * spread:
            with np.errstate(over="ignore"):
                spread = max(spread, float(np.linalg.norm(values - centre)) / math.sqrt(len(values)))
        locations.append(Location(centre, min(1 + abs(centre) / spread, MOST_MAGNIFICATION), False))
    return locations


def polynomial(expression: Node, values: Array, degree: int) -> Variable:
    """R's `poly`: orthonormal on all rows that have a value, so the basis stays put when rows drop out."""
    values = values[np.isfinite(values)]
    (location,) = locate([label_of(expression)], [values])
    distinct = len(np.unique(values[:4096]))
    if distinct <= degree and (distinct := len(np.unique(values))) <= degree:
        raise RegressError(
            f"{quoted(label_of(expression))} has {count(distinct, 'distinct value')}, too few for a "
            f"polynomial of degree {degree}. Use a lower degree."
        )
    shifted, recurrence = values - location.centre, []
    earlier, current, length = np.zeros(1), np.ones(len(values)), 0.0
    for _ in range(degree):  # Stieltjes' three-term recurrence, on columns of mean square 1
        following = shifted * current
        mean = float(following @ current) / len(values)
        following -= mean * current + length * earlier
        length = math.sqrt(following @ following / len(values))
        earlier, current = current, following / length
        recurrence.append((mean, length))
    return Variable(
        expression,
        "polynomial",
        location.centre,
        location.magnification,
        recurrence=tuple(recurrence),
        recurrence_rows=len(values),
    )
