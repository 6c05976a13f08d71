"""The plots of the independence check: residuals by group, along time, and their autocorrelation."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions
from regress.design.timeline import time_ranks
from regress.figures.covariates import column_axis
from regress.figures.diagnostics import HEIGHT, residual_title, row_numbers
from regress.figures.rows import row_scatter
from regress.figures.theme import (
    BLUE,
    GREY,
    PALETTE,
    VERMILION,
    Plot,
    axis,
    faded,
    figure,
    guide,
    plain,
    ribbon,
)
from regress.wording import number

if TYPE_CHECKING:
    from regress.inference.fit import Fit

READING = {
    "groups": "The groups stand in order of their mean residual, which is the orange line. Among independent "
    "rows it stays near the dashed lines; a steeper one means that each group has a level of its own.",
    "order": "Look for drift, waves or long runs on one side of zero: neighbouring rows then share their "
    "errors.",
    "autocorrelation": "How alike residuals are at each distance. Bars that fade slowly mean a drift or a "
    "trend, and bars that return a season. Among independent rows most stay inside the grey band.",
}
MOST_NAMED_GROUPS = 20
MOST_MEANS = 400
MOST_TRACED = 6  # units, whose residuals are joined by a line
MOST_TRACED_ROWS = 2_000
MOST_LAGS = 26


def structure_plots(fit: "Fit", grouping: str | None, order: str | None) -> dict[str, Plot]:
    """Without `order`, the rows stand as they do in the file."""
    plots = {"groups": group_plot(fit, grouping)} if grouping and _has_own_levels(fit, grouping) else {}
    unit = None if grouping == order else grouping
    return plots | {
        "order": order_plot(fit, unit, order),
        "autocorrelation": autocorrelation_plot(fit, unit, order),
    }


def _has_own_levels(fit: "Fit", grouping: str) -> bool:
    """False where the model has an effect for each group, which leaves every mean residual at zero."""
    residuals = fit.estimates.plotted_residuals
    return bool(
        np.abs(np.bincount(fit.design.groups(grouping) + 1, residuals)).max() > 1e-6 * residuals.std()
    )


def group_plot(fit: "Fit", grouping: str, height: int = HEIGHT) -> Plot:
    groups, residuals = fit.design.groups(grouping), fit.estimates.plotted_residuals
    known, name = groups >= 0, plain(grouping, 30)
    sizes = np.bincount(groups[known])
    means = np.bincount(groups[known], residuals[known]) / sizes
    ranked = np.argsort(means.round(12), kind="stable")
    places = np.where(known, np.argsort(ranked)[groups], np.nan)
    shown = np.unique(np.linspace(0, len(means) - 1, MOST_MEANS).astype(int))
    chance = 2 * residuals.std() / np.sqrt(np.median(sizes))
    guides = [guide([-0.4, len(means) - 0.6], [level, level]) for level in (-chance, chance)]
    named = len(means) <= MOST_NAMED_GROUPS
    members = np.empty(len(means), np.intp)
    members[groups[known]] = np.flatnonzero(known)  # a row of each group
    plot = row_scatter(
        fit,
        places,
        residuals,
        name if named else f"The {len(means):,} groups of {name}, by mean residual",
        residual_title(fit),
        title=f"Residuals by {name}",
        guides=guides,
        levels=fit.design.group_labels(grouping, members[ranked]) if named else None,
        height=height,
    )
    line = guide(shown, means[ranked][shown], color=VERMILION, dash="solid", width=2.5)
    return replace(plot, data=[*plot.data[:-1], line, plot.data[-1]])  # over the points, under their names


def order_plot(fit: "Fit", unit: str | None, order: str | None, height: int = HEIGHT) -> Plot:
    """In a panel, lines join the residuals of a few units."""
    residuals, name = fit.estimates.plotted_residuals, plain(order, 30) if order else "Row number"
    x, levels, ticks = column_axis(fit, order, as_covariate=False) if order else (row_numbers(fit), None, {})
    rows, units, tied = _in_order(fit, unit, order)
    traced = sample_positions(int(units.max()) + 1, 0 if tied or (unit and not order) else MOST_TRACED)
    lines = [
        guide(
            x[own],
            residuals[own],
            color=PALETTE[place] if unit else faded(BLUE, 0.5),
            dash="solid",
            width=1.5,
        )
        for place, each in enumerate(traced)
        if len(own := rows[units == each]) <= MOST_TRACED_ROWS
    ]
    plot = row_scatter(
        fit,
        x,
        residuals,
        name,
        residual_title(fit),
        title=f"Residuals along {name}" if order else "Residuals down the file",
        smooth=not (unit and lines),
        guides=lines,
        levels=levels,
        height=height,
        note=f"Lines follow {len(lines)} groups of {plain(unit, 30)}" if unit and lines else "",
    )
    plot.layout["xaxis"] |= ticks
    return plot


def autocorrelation_plot(fit: "Fit", unit: str | None, order: str | None) -> Plot:
    """Within units, where there are any. Rows that share a time and have no unit count as their mean."""
    rows, units, tied = _in_order(fit, unit, order)
    series = fit.estimates.plotted_residuals[rows]
    if tied and order:
        series = np.asarray(
            pd.Series(series).groupby(fit.design.groups(order)[rows], sort=False).mean(), float
        )
        units = np.zeros(len(series), np.intp)
    longest = int(np.bincount(units).max())
    lags = np.arange(1, max(min(MOST_LAGS, longest // 2 if unit else longest // 4), 1) + 1)
    correlations, pairs = np.array([_correlation(series, units, lag) for lag in lags.tolist()]).T
    chance, edges = 2 / np.sqrt(pairs.clip(4)), np.r_[0.5, lags, lags[-1] + 0.5]
    chance = np.r_[chance[0], chance, chance[-1]]
    band = ribbon(edges, chance, -chance, faded(GREY, 0.25))
    bars = {
        "type": "bar",
        "x": lags,
        "y": correlations,
        "width": 0.5,
        "marker": {"color": BLUE},
        "hovertemplate": "%{x} apart: %{y:.2f}<extra></extra>",
    }
    steps = f"Steps apart within one {plain(unit, 30)}" if unit else "Steps apart"
    return figure(
        [band, bars],
        axis(steps, range=[0.5, lags[-1] + 0.5], tick0=0, dtick=1 if len(lags) <= 12 else 2),
        axis("Correlation", range=[-1.05, 1.05], zeroline=True, zerolinecolor=GREY),
        f"Autocorrelation: {number(correlations[0], 2)} between neighbours",
        height=HEIGHT,
    )


def _correlation(series: Array, units: Positions, lag: int) -> tuple[float, int]:
    """And the number of pairs behind it."""
    same = units[lag:] == units[:-lag]
    before, after = series[:-lag][same], series[lag:][same]
    return float(before @ after / (np.sqrt((before @ before) * (after @ after)) or 1)), len(before)


def _in_order(fit: "Fit", unit: str | None, order: str | None) -> tuple[Positions, Positions, bool]:
    """The rows by unit and time, their units, and whether rows share times with no unit to part them."""
    design = fit.design
    times = np.arange(design.n) if order is None else time_ranks(design.column(order))[0]
    units = np.zeros(design.n, np.intp) if unit is None else design.groups(unit)
    rows = np.lexsort((times, units))
    rows = rows[(times[rows] >= 0) & (units[rows] >= 0)]
    return rows, units[rows], unit is None and times.max() + 1 < len(rows) / 2
