"""The fitted response along one covariate, with its band and partial residuals (Fox and Weisberg, 2018)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress import wording
from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.design.bases import Values
from regress.errors import RegressError
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.inference.predicting import binned
from regress.inference.predicting.typical import Covariate, Typical, covariate
from regress.wording import number, quoted

GRID_POINTS = 61
MOST_GROUPS = 6
MOST_LEVELS = 40
MOST_POINTS = 2_000
EXTREME_POINTS = 50
SLICES = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Effect:
    """On the scale of the formula's left side. `x` is in the column's units; `group` is a value of `by`."""

    response: str
    column: str
    by: str | None
    curve: pd.DataFrame  # x group fitted conf_low conf_high; NaN where not estimable
    points: pd.DataFrame  # x group partial_residual name, on the frame's index
    notes: tuple[str, ...]


def effect(fit: Model, column: str, by: str | None = None) -> Effect:
    """A partial residual is the curve at the row's own `column`, plus the row's residual."""
    if by == column:
        raise RegressError(f"{quoted(column)} cannot be split by itself. Choose another covariate.")
    along, split = covariate(fit, column), None if by is None else covariate(fit, by)
    typical = Typical(fit, *filter(None, (along, split)))
    notes: list[str] = []
    slices, groups = _slices(split, notes) if split else (np.zeros(1), [""])
    if split and split.levels and not along.levels:  # a level's line stops where its rows do
        grids = [_grid(along.values[split.values == code]) for code in slices]
    else:
        grids = [_commonest(along, MOST_LEVELS, notes) if along.levels else _grid(along.values)] * len(slices)

    def columns(x: Values, group: NDArray[np.intp]) -> Array:
        return typical.columns(x, slices[group]) if split else typical.columns(x)

    x, group = np.concatenate(grids), np.repeat(np.arange(len(grids)), [len(grid) for grid in grids])
    offset = 0.0 if fit.design.offset is None else fit.design.moments(fit.design.offset)[0]
    fitted, *_, low, high = typical.t_table(columns(x, group)).T + offset
    if np.isnan(fitted).all():
        raise RegressError(
            f"The effect of {quoted(column)} is not estimable: the data cannot tell it from the covariates "
            "that would be held fixed. Take out the redundant term or, under separation, use Firth's fit."
        )
    if np.isnan(fitted).any():
        notes.append("Where a value is missing, the data cannot estimate it.")
    curve = {"x": _shown(fit, along, x), "group": pd.Categorical.from_codes(group, pd.Index(groups))}

    generalized = fit.estimates if isinstance(fit.estimates, Generalized) else None
    rows = np.arange(fit.design.n) if generalized else _sample(fit, along, notes)
    rows = rows[np.isin(along.values[rows], grids[0])] if along.levels else rows
    rows = rows[np.isin(split.values[rows], slices)] if split and split.levels else rows
    group = (
        np.abs(split.values[rows, None] - slices).argmin(axis=1) if split else np.zeros(len(rows), np.intp)
    )
    x, response = along.values[rows], fit.design.response_label
    if generalized:
        bin_of = binned.bins(x, group, bool(along.levels))
        sizes, first = np.bincount(bin_of), np.unique(bin_of, return_index=True)[1]
        x, group = x[first] if along.levels else np.bincount(bin_of, x) / sizes, group[first]
        heights = binned.moved_by_residuals(
            generalized, typical.estimates(columns(x, group)) + offset, rows, bin_of
        )
        names, rows = [f"group of {size:,}" for size in sizes.tolist()], rows[first]
        fitted, low, high = map(generalized.family.mean, (fitted, low, high))
        response = f"{generalized.words.mean} of {response}"
    else:
        heights = typical.estimates(columns(x, group)) + offset + fit.residuals[rows]
        names = fit.design.row_names(rows)
    points = {
        "x": _shown(fit, along, x),
        "group": pd.Categorical.from_codes(group, pd.Index(groups)),
        "partial_residual": heights,
        "name": names,
    }
    return Effect(
        response,
        column,
        by,
        pd.DataFrame(curve | {"fitted": fitted, "conf_low": low, "conf_high": high}),
        pd.DataFrame(points, index=fit.design.index[rows]),
        tuple(notes),
    )


def effect_views(fit: Model) -> list[tuple[str, str | None]]:
    """(column, by) for each plot that the model calls for. An interaction splits one column by another."""
    sizes = {category.label: len(category.levels) for category, _ in fit.design.categories}
    views: dict[tuple[str, str | None], None] = {}
    for term in fit.design.formula.terms:
        if len(term) > 1:
            names = list(dict.fromkeys(name for factor in term for name in factor.columns))
            # Along a number if there is one, and otherwise along the category with more levels.
            first, *others = sorted(names, key=lambda name: -sizes.get(name, np.inf))
            views |= dict.fromkeys((first, other) for other in others)
    paired = {name for view in views for name in view}
    return [*views, *((name, None) for name in fit.design.formula.covariate_columns if name not in paired)]


def _grid(values: Array) -> Array:
    """Even steps, and quantiles too, so that a curve in log(x) is smooth where the rows crowd."""
    steps = np.linspace(values.min(), values.max(), GRID_POINTS)
    return np.unique(np.concatenate([steps, np.quantile(values, np.linspace(0, 1, GRID_POINTS // 2))]))


def _commonest(category: Covariate, most: int, notes: list[str]) -> Values:
    if len(category.levels) > most:
        notes.append(
            f"These are the {most} commonest of the {len(category.levels):,} levels of "
            f"{quoted(category.name)}."
        )
    return np.sort(np.argsort(-np.bincount(category.values), kind="stable")[:most])


def _slices(split: Covariate, notes: list[str]) -> tuple[Values, list[str]]:
    if split.levels:
        codes = _commonest(split, MOST_GROUPS, notes)
        return codes, [split.levels[code] for code in codes]
    values = np.unique(split.values)
    if len(values) > len(SLICES) + 1:
        quantiles = np.unique(np.quantile(split.values, SLICES, method="closest_observation"))
        values = quantiles if len(quantiles) > 1 else values[[0, -1]]
        notes.append(f"Each row is drawn with the line whose {quoted(split.name)} is nearest to its own.")
    digits = wording.digits_apart(values, 4)
    return values, [f"{value:.0f}" if value % 1 == 0 else number(value, digits) for value in values]


def _sample(fit: Model, along: Covariate, notes: list[str]) -> NDArray[np.intp]:
    n = fit.design.n
    if n <= MOST_POINTS:
        return np.arange(n)
    extreme = np.argpartition(np.abs(fit.residuals), -EXTREME_POINTS)[-EXTREME_POINTS:]
    random = sample_positions(n, MOST_POINTS - EXTREME_POINTS - 2, fit.residuals)
    notes.append(
        f"The curve uses all {wording.count(n, 'row')}. The points are a random sample, with the "
        f"{EXTREME_POINTS} largest residuals added."
    )
    return np.unique(np.concatenate([random, extreme, [along.values.argmin(), along.values.argmax()]]))


def _shown(fit: Model, along: Covariate, values: Values) -> object:
    if along.levels:
        return pd.Categorical.from_codes(values, pd.Index(along.levels))
    if fit.design.frame[along.name].dtype.kind == "M":
        return np.round(values * 86_400_000).astype(np.int64).astype("datetime64[ms]")
    return values
