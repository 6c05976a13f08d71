"""From a model of `diff(y)` or `diff(log(y))` back to `y`: its last known level plus each change since."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.checkpoints import checkpoint
from regress.design.design import Design
from regress.design.expression import Problem, columns_of
from regress.design.new_rows import conform
from regress.design.notation import write
from regress.design.response import Transform, transform_of
from regress.design.syntax import Call, Name, Number
from regress.design.timeline import Timeline, timeline
from regress.errors import RegressError
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.inference.predicting.levels import at_levels
from regress.inference.predicting.means import loadings_at
from regress.inference.predicting.prediction import VALUES, Prediction
from regress.inference.predicting.smearing import smeared
from regress.tables.columns import as_numbers
from regress.wording import quoted


def with_levels(fit: Model, frame: pd.DataFrame, changes: Prediction) -> Prediction:
    """With the levels as its `original`. It stays as it is for other models, or if no row has a level."""
    if isinstance(fit.estimates, Generalized) or (undone := _undone(fit.design)) is None:
        return changes
    lag, transform = undone
    try:
        start, before, periods = _starts(fit.design, frame, lag)
    except RegressError:  # the rows have no times, or share some
        return changes
    sums = partial(_sums, before, periods)
    level = sums(changes.table["fitted"].to_numpy() + np.where(before < 0, start, 0))
    if (lost := np.isnan(level)).all():
        return changes
    confidence, low, high = _margins(fit, frame, changes.table, sums)
    values = [
        transform.inverse(level),
        *transform.interval(level - confidence, level + confidence),
        *transform.interval(level - low, level + high),
    ]
    lost &= changes.table["fitted"].notna().to_numpy()
    why = f"A period between the last known {quoted(transform.column)} and this row has no prediction"
    spread = np.sqrt(sums(np.ones(len(level))))
    return replace(
        changes,
        original=changes.table.assign(**dict(zip(VALUES, values, strict=True))),
        transform=transform,
        remarks=changes.remarks + [Problem(f"{why}, so there is no level.", lost)] * bool(lost.any()),
        smear=None if transform.linear else partial(smeared, transform, level, spread, fit.residuals),
    )


def _undone(design: Design) -> tuple[Call, Transform] | None:
    """The earlier value that a change is counted from, and the way from that to its column."""
    response = design.formula.response
    if not (design.models_changes and design.spec.order and isinstance(response, Name)):
        return None
    arguments = design.derived[response.name].arguments
    if (column := next(iter(columns_of(arguments[0])), None)) not in design.table:
        return None
    transform = transform_of(arguments[0], as_numbers(design.column(str(column))))
    return None if transform is None else (Call("lag", arguments), transform)


def _starts(design: Design, frame: pd.DataFrame, lag: Call) -> tuple[Array, Positions, Positions]:
    """Each row's earlier value; if that is unknown, the new row that predicts it, or −1; and its period."""
    order, unit = design.spec.order, design.spec.unit
    placing = [name for name in (order, unit) if name]
    rows = conform(design, frame, [write(lag), *placing])[0]
    both = timeline(pd.concat([design.table[placing], rows[placing]], ignore_index=True), order, unit)
    own = Timeline(both.units[len(design.table) :], both.periods[len(design.table) :])
    steps = next((int(each.value) for each in lag.arguments[1:] if isinstance(each, Number)), 1)
    start = as_numbers(rows[write(lag)])
    return start, np.where(np.isnan(start), own.earlier(steps), -1), own.periods


def _sums(before: Positions, periods: Positions, values: Array) -> Array:
    """Each row's value plus those of all the rows that lead up to it."""
    sums, later = values.copy(), np.flatnonzero(before >= 0)
    later = later[np.argsort(periods[later], kind="stable")]
    for rows in np.split(later, np.flatnonzero(np.diff(periods[later])) + 1):
        checkpoint()
        sums[rows] += sums[before[rows]]
    return sums


def _margins(
    fit: Model, frame: pd.DataFrame, changes: pd.DataFrame, sums: "partial[Array]"
) -> tuple[Array, Array, Array]:
    """Of the confidence interval, and of the prediction interval's two sides.

    The changes share the coefficients' errors, which so add up in full. Their own errors add in squares.
    """
    rows = conform(fit.design, frame)[0]
    within = at_levels(fit.estimates, rows, fit.design.replay(rows, ())[0]).within
    loadings, errors = loadings_at(fit, within, np.arange(len(rows))), fit.uncertainty

    def margin(of: Array) -> Array:
        return np.asarray(
            errors.critical_t(errors.at_rows(len(of), of.__getitem__)[0]) * errors.std_errors(of)
        )

    _, each, *sides = (np.square(changes[name] - changes["fitted"]).to_numpy() for name in VALUES[1:])
    rest = np.sqrt(np.maximum(each - margin(loadings) ** 2, 0))  # owed to absorbed effects
    confidence = margin(sums(loadings)) ** 2 + sums(rest) ** 2
    low, high = (np.sqrt(confidence + sums(np.maximum(side - each, 0))) for side in sides)
    return np.sqrt(confidence), low, high
