"""One imagined row: what a model needs to know of it, typical values, and the row as one value varies."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from regress.design.derived import source_columns
from regress.design.levels import encode_levels, is_category
from regress.design.new_rows import asked_columns, weight_columns, weights_by_level
from regress.inference.model import Model
from regress.inference.predicting.extrapolation import from_days, ranges
from regress.tables.columns import as_numbers

STEPS = 120
FEWEST_DATES, DATE_STEPS = 24, 600  # so that a season's every month is drawn, over 40 years
MARGIN = 0.08  # of the range, on each side, to show where extrapolation begins


@dataclass(frozen=True)
class Input:
    column: str
    kind: Literal["number", "date", "category"]
    typical: Any
    low: Any = None
    high: Any = None
    levels: tuple[str, ...] = ()
    weight_only: bool = False
    days: tuple[float, ...] = ()  # the fitted dates, if they are about as many as a plot has steps


def inputs(fit: Model) -> list[Input]:
    """Typical values are medians and commonest levels.

    Those could break the dependencies of an aliased design, or lie far from an absorbed level's own rows.
    Such a model gets its most central row instead.
    """
    design, found = fit.design, {}
    rows = slice(None)
    if design.formula.absorbed or not fit.parameters.kept.all():
        central = int(np.argmin(fit.estimates.leverage / (1 if design.weights is None else design.weights)))
        rows = slice(central, central + 1)
    for variable, codes in design.categories:
        commonest = variable.levels[np.bincount(codes[rows]).argmax()]
        found[variable.label] = Input(variable.label, "category", commonest, levels=variable.levels)
    covariates, spans = asked_columns(design), ranges(design)
    columns = list(dict.fromkeys(covariates + weight_columns(design)))
    by_level = {*source_columns(design.formula.absorbed), *(each.column for each in weights_by_level(design))}
    for name in (name for name in columns if name not in found):
        if is_category(design.frame[name]) or (name in by_level and name not in spans):
            codes, labels = encode_levels(design.column(name))
            levels = tuple(labels[code] for code in np.unique(codes[codes >= 0]))
            commonest = labels[np.bincount(codes[rows][codes[rows] >= 0], minlength=1).argmax()]
            found[name] = Input(
                name, "category", commonest, levels=levels, weight_only=name not in covariates
            )
            continue
        values = as_numbers(design.column(name))
        middle = float(np.nanquantile(values[rows], 0.5, method="lower"))
        low, high = spans.get(name) or (float(np.nanmin(values)), float(np.nanmax(values)))
        if design.frame[name].dtype.kind == "M":
            days = np.unique(values[np.isfinite(values)])
            field = Input(name, "date", from_days(middle), from_days(low), from_days(high))
            field = replace(field, days=tuple(days) if FEWEST_DATES <= len(days) <= 2 * DATE_STEPS else ())
        else:
            field = Input(name, "number", middle, low, high)
        found[name] = replace(field, weight_only=name not in covariates)
    return [found[name] for name in columns]


def varied(values: Mapping[str, Any], along: Input) -> pd.DataFrame:
    """The row at each level of a category, or over a range that holds the data and the row's own value."""
    steps: Any = list(along.levels)
    if along.kind != "category":
        ends = as_numbers(pd.Series([along.low, along.high, values[along.column]]))
        margin = MARGIN * np.ptp(ends)
        # Values that are never negative, such as amounts, stay so.
        start = max(ends.min() - margin, 0 if ends.min() >= 0 else -np.inf)
        count = DATE_STEPS if along.kind == "date" else STEPS
        steps = np.linspace(start, ends.max() + margin, count)
        if along.days:  # the middle of a month is later than any fitted row of its season in the last year
            steps = np.append(steps[(steps < ends[0]) | (steps > ends[1])], along.days)
        steps = np.union1d(steps, ends)
        steps = [from_days(day) for day in steps] if along.kind == "date" else steps
    return pd.DataFrame({**values, along.column: steps})
