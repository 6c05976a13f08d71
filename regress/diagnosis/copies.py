"""Covariates that are the response in another form."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.design.derived import inner_columns
from regress.design.design import Design
from regress.design.notation import derivation
from regress.design.steps.replay import steps_behind

SAMPLE_ROWS, FEWEST_VALUES = 200, 10
UNEXPLAINED = 1e-4  # the most of the response's variation that rounding is taken to leave
SINGLE_PRECISION = 1e-6


def made_of_response(design: Design) -> list[str]:
    """The model's columns that are computed from all that the response is, by the formula or by steps.

    A part of the response is fine, as the baseline is in `I(after - before) ~ before`; and so is a lag.
    """
    response = _origins(design, design.formula.response_columns)
    return [
        name for name in design.formula.covariate_columns if response and response <= _origins(design, [name])
    ]


def _origins(design: Design, names: list[str]) -> set[str]:
    """The file's own columns whose values in the same row these are made of."""
    found = set[str]()
    for name in names:
        if name not in design.table.columns and (call := derivation(name)):
            found |= set() if call.function == "lag" else _origins(design, inner_columns(call))
        else:
            found.update(steps_behind(design, [name])[1] if design.spec.preparation.steps else [name])
    return found


def equal_to_response(design: Design) -> list[str]:
    """Those that equal it in other units, or as a logarithm, to within their rounding.

    A sole covariate is passed over: such a model is a calibration, and its author knows.
    """
    formula = design.formula
    if len(formula.response_columns) > 1 or len(formula.covariate_columns) < 2:
        return []
    rows = sample_positions(design.n, SAMPLE_ROWS)
    rows = rows if design.positions is None else design.positions[rows]
    columns = {name: design.frame[name] for name in [*formula.response_columns, *formula.covariate_columns]}
    values = {
        name: cells.array[rows].to_numpy(float, na_value=np.nan)
        for name, cells in columns.items()
        if cells.dtype.kind in "fiu"
    }
    response = values.pop(formula.response_columns[0], np.zeros(0))
    if not values or len(np.unique(response)) < FEWEST_VALUES:
        return []
    # A copy rises or falls with the response, which rules out nearly every column at little cost.
    steps = np.diff(np.array(list(values.values()))[:, np.argsort(response)])
    monotone = np.minimum((steps > 0).sum(axis=1), (steps < 0).sum(axis=1)) <= len(response) / 10
    return [
        name
        for name, likely in zip(values, monotone, strict=True)
        if likely and _equal(values[name], response)
    ]


def _equal(first: Array, second: Array) -> bool:
    for (x, x_rounding), (y, y_rounding) in product(_scales(first), _scales(second)):
        x, y = x - x.mean(), y - y.mean()
        if not (x @ x > 0 and y @ y > 0):
            continue
        slope = x @ y / (x @ x)
        left = y - slope * x
        if (
            left @ left < UNEXPLAINED * (y @ y)
            and (np.abs(left) <= y_rounding + abs(slope) * x_rounding).all()
        ):
            return True
    return False


def _scales(values: Array) -> Iterator[tuple[Array, Array | float]]:
    """The values and their logarithms, each with the size of its last digit."""
    unit = next((10.0**-k for k in range(7) if np.allclose(values, values.round(k), rtol=1e-12, atol=0)), 0.0)
    yield values / (size := np.abs(values).max() or 1.0), max(unit / size, SINGLE_PRECISION)
    if values.min() > 0:
        yield np.log(values), np.maximum(unit / values, unit / np.median(values)) + SINGLE_PRECISION
