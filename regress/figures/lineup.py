"""A lineup as a grid of small plots, with no scale or hover to give the real one away."""

from typing import Any

import numpy as np

from regress.diagnosis.lineup import Lineup
from regress.figures.theme import BLUE, CLEAR, GREEN, GREY, VERMILION, Plot, Trace, axis, faded, figure, guide

WIDE, NARROW = (5, 165), (3, 120)  # panels across, and their height in pixels
GAP = 0.04  # of a cell
TITLES = {
    "fitted": ("Fitted value", "Residual"),
    "scale": ("Fitted value", "√|standardized residual|"),
    "qq": ("Normal quantile", "Standardized residual"),
}


def lineup_figure(
    lineup: Lineup, picked: int | None = None, revealed: bool = False, narrow: bool = False
) -> Plot:
    """All panels share one pair of axes, each in a unit cell, which draws far faster than twenty pairs."""
    across, height = NARROW if narrow else WIDE
    panels, down = lineup.panels, -(-len(lineup.panels) // across)
    x_range = _extent([values for panel in panels for values in (panel.x, panel.trend.x)])
    y_range = _extent([values for panel in panels for values in (panel.y, panel.trend.y)])
    points, trends, shapes, numbers = [], [], [], []
    for place, panel in enumerate(panels):
        left, bottom = place % across, down - 1 - place // across
        points.append([left + _within(panel.x, x_range), bottom + _within(panel.y, y_range)])
        trend = [left + _within(panel.trend.x, x_range), bottom + _within(panel.trend.y, y_range)]
        trends.append(np.column_stack([np.array(trend), [np.nan, np.nan]]))
        is_real = revealed and place == lineup.real
        colour = GREEN if is_real else BLUE if place == picked else faded(GREY, 0.45)
        outline = {"color": colour, "width": 3.5 if is_real or place == picked else 1}
        corners = {
            "x0": left + GAP / 2,
            "x1": left + 1 - GAP / 2,
            "y0": bottom + GAP / 2,
            "y1": bottom + 1 - GAP / 2,
        }
        shapes.append({"type": "rect", "line": outline, **corners})
        words = (
            f"<b>{place + 1}</b>" + " real data" * is_real + " your pick" * (place == picked and not is_real)
        )
        anchor = {"x": left + GAP, "y": bottom + 1 - GAP / 2, "xanchor": "left", "yanchor": "top"}
        numbers.append({"text": words, "showarrow": False, **anchor})
    x, y = np.concatenate(points, axis=1).astype(np.float32)
    size = float(np.interp(len(panels[0].x), [30, 250], [5.5, 3])) * (0.75 if narrow else 1)
    marker = {"color": BLUE, "size": size, "opacity": 0.7}
    traces: list[Trace] = [
        {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, "hoverinfo": "skip"},
        guide(*np.concatenate(trends, axis=1), color=VERMILION, width=1.5, dash="solid"),
    ]
    if not revealed:  # a click anywhere goes to the nearest of these, one in the middle of each panel
        places = np.arange(len(panels))
        middles = {"x": places % across + 0.5, "y": down - places // across - 0.5}
        traces.append(
            {"type": "scatter", "mode": "markers", "marker": {"color": CLEAR}, "hoverinfo": "none", **middles}
        )
    x_title, y_title = TITLES[lineup.kind]
    return figure(
        traces,
        _bare(x_title, across),
        _bare(y_title, down),
        height=height * down,
        hoverdistance=-1,
        shapes=shapes,
        annotations=numbers,
    )


def _extent(arrays: list[np.ndarray]) -> tuple[float, float]:
    values = np.concatenate(arrays)
    return float(values.min()), float(values.max())


def _within(values: np.ndarray, extent: tuple[float, float]) -> np.ndarray:
    low, high = extent
    if high - low <= 1e-13 * abs(high):
        return np.full(len(values), 0.5)
    return 2 * GAP + (1 - 4 * GAP) * (values - low) / (high - low)


def _bare(title: str, cells: int) -> dict[str, Any]:
    return axis(title, range=[0, cells], showgrid=False, showticklabels=False, fixedrange=True)
