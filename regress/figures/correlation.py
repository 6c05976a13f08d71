"""A correlation matrix as a heat map."""

import numpy as np
import pandas as pd

from regress.figures.names import short_names
from regress.figures.theme import BLUE, GREY, VERMILION, Plot, axis, faded, figure, ticks_at

MOST_SHOWN = 60
MOST_WITH_NUMBERS = 14
# Zero is nearly clear, so that the map and its numbers read on a light page and on a dark one.
SCALE = [
    [0, faded(VERMILION, 0.6)],
    [0.499, faded(VERMILION, 0.04)],
    [0.5, faded(GREY, 0.06)],
    [0.501, faded(BLUE, 0.04)],
    [1, faded(BLUE, 0.6)],
]


def correlation_map(correlations: pd.DataFrame) -> Plot:
    """Past MOST_SHOWN columns it keeps those with the strongest correlations, and its title says so."""
    values, names, title = correlations.to_numpy(dtype=float), list(correlations.columns), None
    if len(names) > MOST_SHOWN:
        strength = np.nan_to_num(np.abs(values))
        np.fill_diagonal(strength, 0)
        shown = np.sort(np.argsort(-strength.max(axis=1), kind="stable")[:MOST_SHOWN])
        title = f"The {MOST_SHOWN} most correlated of {len(names):,} columns"
        values, names = values[np.ix_(shown, shown)], [names[position] for position in shown]
    size, labels, short = len(names), short_names(names, 60), short_names(names, 26)
    heat = {
        "type": "heatmap",
        "z": values.round(6) + 0.0,
        "text": [[f"{row} and {column}" for column in labels] for row in labels],
        "hovertemplate": "%{text}<br>r = %{z:.3f}<extra></extra>",
        "hoverongaps": False,
        "colorscale": SCALE,
        "zmin": -1,
        "zmax": 1,
        "xgap": 1,
        "ygap": 1,
        "colorbar": {"title": {"text": "Correlation", "side": "right"}, "thickness": 12, "outlinewidth": 0},
    }
    traces = [heat, _numbers(values)] if size <= MOST_WITH_NUMBERS else [heat]
    ticks = ticks_at(short) | {
        "tickfont": {"size": 13 if size <= 30 else 10},
        "showgrid": False,
        "fixedrange": True,
    }
    return figure(
        traces,
        axis(None, range=[-0.5, size - 0.5], **ticks),
        axis(None, range=[size - 0.5, -0.5], **ticks),
        title,
        height=max(min(160 + 42 * size, 620), 220 + 14 * size),
        meta={
            "leastWidth": 110 + 7 * max(map(len, short)) + (40 if size <= MOST_WITH_NUMBERS else 16) * size
        },
    )


def _numbers(values: np.ndarray) -> dict[str, object]:
    """Each cell's value. A separate trace takes the page's text colour, which a heat map's text does not."""
    rows, columns = np.nonzero(np.isfinite(values))
    return {
        "type": "scatter",
        "mode": "text",
        "x": columns,
        "y": rows,
        "text": [f"{round(value, 2) + 0.0:.2f}" for value in values[rows, columns]],
        "textfont": {"size": 13},
        "hoverinfo": "skip",
    }
