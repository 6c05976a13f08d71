"""The coefficients with their intervals."""

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array
from regress.figures.names import short_names
from regress.figures.theme import BLUE, VERMILION, Plot, Trace, axis, figure, plain, ticks_at, upright
from regress.inference.estimation.tables import standardized_table
from regress.inference.fit import Fit
from regress.inference.testing.bootstrap import Bootstrap

MOST_SHOWN = 30
MARKER_SHARE = 0.03  # of the axis, at the plot's usual width


def coefficient_plot(fit: Fit, standardized: bool = False, bootstrap: Bootstrap | None = None) -> Plot:
    """The intercept is left out beside other coefficients, whose intervals its scale would hide.

    Past MOST_SHOWN coefficients it keeps those furthest from zero in standard errors, and its title says so.
    """
    table = standardized_table(fit.uncertainty, fit.standardized) if standardized else fit.coefficients
    shown, title = _shown(fit, table)
    what = "Standardized estimate" if standardized else "Estimate"
    x_title, units = f"{what} and {plain(wording.percent(fit.spec.confidence))} interval", np.ones(len(shown))
    errors = table["std_error"].to_numpy()[shown]
    if bootstrap and (errors > 0).all() and _hidden(fit, table, errors) < _hidden(fit, table):
        x_title, units = f"{x_title}, in standard errors", errors
    traces = [
        _intervals(table.iloc[shown], "From the standard error", BLUE, -0.15 if bootstrap else 0, units)
    ]
    if bootstrap:
        traces.append(_intervals(bootstrap.table.iloc[shown], "Bootstrap", VERMILION, 0.15, units, "diamond"))
    return interval_figure(traces, table.index[shown], x_title, title)


def units_hide_intervals(fit: Fit) -> bool:
    """Whether standardizing would bring out intervals that the covariates' units squeeze onto zero."""
    if fit.design.layout.has_products and fit.spec.scaling == "none":
        return False  # centring would change what the terms mean, and perhaps their signs
    hidden = _hidden(fit, fit.coefficients)
    return (
        hidden > 0
        and fit.standardized is not None
        and _hidden(fit, standardized_table(fit.uncertainty, fit.standardized)) < hidden
    )


def _hidden(fit: Fit, table: pd.DataFrame, units: Array | float = 1.0) -> int:
    """How many intervals lie so close to zero that the plot cannot show on which side."""
    shown, _ = _shown(fit, table)
    ends = np.column_stack([table[end].to_numpy()[shown] / units for end in ("conf_low", "conf_high")])
    span = ends.max(initial=0) - ends.min(initial=0)
    return int((np.abs(ends).max(axis=1) < MARKER_SHARE * span).sum())


def _shown(fit: Fit, table: pd.DataFrame) -> tuple[np.ndarray, str | None]:
    """The positions of the coefficients to draw, and a title if they are only the strongest."""
    shown = np.flatnonzero(table["estimate"].notna())
    shown = shown[1:] if fit.design.formula.intercept and len(shown) > 1 else shown
    if len(shown) <= MOST_SHOWN:
        return shown, None
    strongest = np.argsort(-np.abs(table["t"].to_numpy()[shown]), kind="stable")[:MOST_SHOWN]
    return np.sort(shown[strongest]), f"The {MOST_SHOWN} of {len(shown):,} coefficients with the largest |t|"


def difference_plot(table: pd.DataFrame, confidence: float) -> Plot:
    """Pairwise comparisons, at most the first MOST_SHOWN."""
    shown = table.iloc[:MOST_SHOWN]
    title = f"The first {MOST_SHOWN} of {len(table):,} differences" if len(table) > MOST_SHOWN else None
    adjusted = "unadjusted" if "p_holm" in table else "simultaneous"
    x_title = f"Difference and {plain(wording.percent(confidence))} interval, {adjusted}"
    return interval_figure([_intervals(shown, "", BLUE, 0)], shown.index, x_title, title)


def interval_figure(traces: list[Trace], names: pd.Index, x_title: str, title: str | None) -> Plot:
    size = len(names)

    return figure(
        traces,
        x_title,
        axis(None, **ticks_at(short_names(names, 28)), range=[size - 0.4, -0.6], fixedrange=True),
        title,
        shapes=[upright(0) | {"layer": "below"}],
        height=max(150, 80 + (22 + 10 * len(traces)) * size) + 30 * (len(traces) > 1 or bool(title)),
        showlegend=len(traces) > 1,
    )


def _intervals(
    table: pd.DataFrame,
    name: str,
    colour: str,
    offset: float,
    units: Array | float = 1.0,
    symbol: str = "circle",
) -> Trace:
    """Drawn in `units`. The pointer still shows the table's own numbers."""
    estimate, low, high = (table[key].to_numpy() for key in ("estimate", "conf_low", "conf_high"))
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": estimate / units,
        "y": np.arange(len(table)) + offset,
        "marker": {"color": colour, "size": 10, "symbol": symbol},
        "error_x": {
            "array": (high - estimate) / units,
            "arrayminus": (estimate - low) / units,
            "color": colour,
            "thickness": 2.5,
            "width": 0,
        },
        "text": [
            f"{plain(label, 60)}<br>{wording.number(a)} ({wording.number(b)} to {wording.number(c)})"
            for label, a, b, c in zip(table.index, estimate, low, high, strict=True)
        ],
        "hovertemplate": "%{text}<extra></extra>",
    }
