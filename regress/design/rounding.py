"""How much of each covariate is rounding: that of its file, carried through `log`, `I()` and the like.

A total saved with ten digits, or in single precision, is the sum of its parts only that closely.
"""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.factorization import ROUNDING
from regress.design.design import Design
from regress.design.expression import columns_of, evaluate
from regress.design.syntax import Node
from regress.tables.columns import as_numbers

SAMPLE_ROWS = 128
# Fewer digits than this are a measurement's own, and a sum that misses by so much is only collinear.
FEWEST_DIGITS = 7
MOST_SHARE = 1e-6


def column_rounding(design: Design) -> Array:
    """By model column: the share of its working size that rounding may account for."""
    layout, rows = design.layout, _sample(design.n)
    sources = [frozenset(columns_of(variable.expression)) for variable in layout.variables]
    uses, shares = Counter(sources), {}
    for index, variable in enumerate(layout.variables):
        # Functions of one column share its rounding, which so hides no dependency among them.
        if variable.kind == "number" and not variable.constant and uses[sources[index]] == 1:
            numbers = {name: as_numbers(design.column(name).iloc[rows]) for name in sources[index]}
            errors = {name: _stored_error(values) for name, values in numbers.items()}
            if spread := _root_mean_square(design.values[index] - variable.centre):
                shares[index, 1] = _carried(variable.expression, numbers, errors) / spread
    return np.minimum([sum(shares.get(piece, 0.0) for piece in c) for c in layout.columns], MOST_SHARE)


def is_only_rounding(
    node: Node, numbers: Mapping[str, Array], values: Array, positions: NDArray[np.intp] | None
) -> bool:
    """Whether a covariate such as `I(end - start)` varies by no more than its inputs' last bits.

    `values` holds it at `positions`, the rows in use of `numbers`.
    """
    rows = _sample(len(values))
    sample = {
        name: column[rows if positions is None else positions[rows]] for name, column in numbers.items()
    }
    errors = {name: _stored_error(column, coarse=False) for name, column in sample.items()}
    return float(np.ptp(values)) <= _carried(node, sample, errors)


def _sample(n: int) -> slice:
    return slice(None, None, max(1, n // SAMPLE_ROWS) | 1)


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
