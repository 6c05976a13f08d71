"""How much of each covariate is rounding: that of its file, carried through `log`, `I()` and the like.

A total saved with ten digits, or in single precision, is the sum of its parts only that closely.
"""

from collections.abc import Mapping
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.factorization import ROUNDING
from regress.core.sampling import sample_positions
from regress.design.expression import evaluate
from regress.design.syntax import Node

SAMPLE_ROWS = 128
# A column with fewer digits than this was measured so, not rounded in saving.
FEWEST_DIGITS = 7


def rounding_share(node: Node, sample: Mapping[str, Array], centred: Array) -> float:
    """The share of a centred covariate that rounding may account for, from a sample of its columns."""
    errors = {name: _stored_error(values) for name, values in sample.items()}
    spread = _root_mean_square(centred)
    return _carried(node, sample, errors) / spread if spread else 0.0


def is_only_rounding(
    node: Node, numbers: Mapping[str, Array], values: Array, positions: NDArray[np.intp] | None
) -> bool:
    """Whether a covariate such as `I(end - start)` varies by no more than its inputs' last bits.

    `values` holds it at `positions`, the rows in use of `numbers`.
    """
    rows = sample_positions(len(values), SAMPLE_ROWS)
    sample = {
        name: column[rows if positions is None else positions[rows]] for name, column in numbers.items()
    }
    errors = {name: _stored_error(column, coarse=False) for name, column in sample.items()}
    return float(np.ptp(values)) <= _carried(node, sample, errors)


def _stored_error(values: Array, coarse: bool = True) -> Array:
    """Half the last place that the column seems to be saved with."""
    if (values == np.round(values)).all():
        return np.zeros(len(values))
    finest = ROUNDING * np.abs(values)
    if not coarse:
        return finest
    written = [Decimal(repr(value)).normalize().as_tuple() for value in values.tolist()]
    digits = max(len(number.digits) for number in written)
    if digits < FEWEST_DIGITS:
        return finest
    with np.errstate(over="ignore"):
        singles = values.astype(np.float32)
    if (singles == values).all():
        return np.maximum(finest, np.spacing(np.abs(singles)) / 2)
    exponents = np.array([(int(number.exponent), len(number.digits)) for number in written])
    places = np.maximum(exponents.sum(axis=1) - digits, exponents[:, 0].min())
    return np.maximum(finest, 10.0**places / 2)


def _carried(node: Node, numbers: Mapping[str, Array], errors: Mapping[str, Array]) -> float:
    """How far the expression moves, in a typical row, when each column moves by its error."""
    values = evaluate(node, numbers, [])
    moves = (evaluate(node, {**numbers, name: numbers[name] + errors[name]}, []) - values for name in numbers)
    return sum(_root_mean_square(np.nan_to_num(move)) for move in moves)


def _root_mean_square(values: Array) -> float:
    with np.errstate(over="ignore"):
        return float(np.sqrt(values @ values / len(values)))
