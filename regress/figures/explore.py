"""Plots of the data itself, before any model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from regress.core.solver import least_squares
from regress.figures.names import short_names, wrapped_names
from regress.figures.theme import (
    BLUE,
    GRID,
    PALETTE,
    VERMILION,
    Plot,
    Trace,
    axis,
    faded,
    figure,
    guide,
    plain,
    ticks_at,
)
from regress.tables.columns import as_numbers, column_kind
from regress.tables.editing.conversion import value_text

MOST_BOXES = 15
PANEL = 120  # the least side of a panel of the matrix, in pixels
_HOVER = "%{text}<br>%{x}, %{y}<extra></extra>"


def scatter_matrix(frame: pd.DataFrame, row_names: Sequence[str], groups: pd.Series | None = None) -> Plot:
    """Each pair of columns once, below the diagonal. `groups` colours the points."""
    names = np.array([plain(name, 60) for name in row_names], dtype=object)
    members = {"": np.ones(len(frame), bool)} if groups is None else _members(groups, len(PALETTE) - 1)
    panels = len(frame.columns) - 1
    side = max(PANEL, 360 // panels)
    labels = wrapped_names(frame.columns, side // 7, 4)
    traces = [
        _panels(frame[rows], labels)
        | {
            "name": level,
            "text": names[rows].tolist(),
            "hovertemplate": _HOVER,
            "marker": _marker(len(frame), PALETTE[index]),
        }
        for index, (level, rows) in enumerate(zip(short_names(members, 30), members.values(), strict=True))
    ]
    if panels == 1:
        return figure(traces, *labels, height=420, showlegend=groups is not None)
    cell = axis(None, tickfont={"size": 11}, nticks=5, showline=True, linecolor=GRID)
    cell["title"] = {"font": {"size": 12}, "standoff": 8}  # with no text, plotly takes the dimension's label
    axes: dict[str, Any] = {
        f"{letter}axis{number if number > 1 else ''}": cell
        for letter in "xy"
        for number in range(1, len(frame.columns) + 1)
    }
    longest = max(len(str(name)) for name in frame.columns)
    size: dict[str, Any] = {
        "height": side * panels + 110,
        "meta": {"leastWidth": min(PANEL, 10 * longest) * panels + 130},
    }
    return figure(traces, showlegend=groups is not None, dragmode="select", **size, **axes)


def _panels(frame: pd.DataFrame, labels: list[str]) -> Trace:
    values = [_coordinates(column) for _, column in frame.items()]
    if len(values) == 2:  # plotly.js fails on a matrix of one panel
        return {"type": "scatter", "mode": "markers", "x": values[0], "y": values[1]}
    dimensions = [{"label": label, "values": each} for label, each in zip(labels, values, strict=True)]
    return {"type": "splom", "dimensions": dimensions, "diagonal": {"visible": False}, "showupperhalf": False}


def response_against(response: pd.Series, candidate: pd.Series, row_names: Sequence[str]) -> Plot:
    """Points and their least-squares line, or a box for each level of a category."""
    y, names = as_numbers(response), np.array([plain(name, 60) for name in row_names], dtype=object)
    x_axis = axis(wrapped_names([candidate.name], 32, 2)[0])
    if column_kind(candidate) == "category":
        members = _members(candidate, MOST_BOXES)
        traces = [_box(place, y[rows], names[rows], len(y)) for place, rows in enumerate(members.values())]
        x_axis |= ticks_at(short_names(members, 14)) | {"showgrid": False}
    else:
        points = {
            "type": "scatter",
            "mode": "markers",
            "x": _coordinates(candidate),
            "y": y,
            "text": names.tolist(),
            "hovertemplate": _HOVER,
            "marker": _marker(len(y), BLUE),
        }
        traces = [points, *_line(candidate, y)]
    return figure(traces, x_axis, wrapped_names([response.name], 26, 2)[0], height=290)


def _coordinates(column: pd.Series) -> Any:
    if column_kind(column) == "date":
        return column.astype(str).where(column.notna(), None).astype(object).replace({np.nan: None}).tolist()
    values = as_numbers(column)
    return np.where(np.isfinite(values), values, np.nan)


def _marker(points: int, colour: str) -> dict[str, Any]:
    return {"color": colour, "size": 7 if points <= 300 else 4, "opacity": 0.75 if points <= 1000 else 0.4}


def _members(groups: pd.Series, most: int) -> dict[str, np.ndarray]:
    """The rows of each of the commonest levels, in the levels' order; then all the other rows together."""
    codes, levels = pd.factorize(groups, sort=True)
    shown = np.sort(np.argsort(-np.bincount(codes[codes >= 0], minlength=len(levels)), kind="stable")[:most])
    members = {value_text(levels[code]): codes == code for code in shown}
    if (rest := ~np.isin(codes, shown)).any():
        members["(others)" if len(levels) > most else "(missing)"] = rest
    return members


def _box(place: int, y: np.ndarray, names: np.ndarray, points: int) -> Trace:
    finite = np.isfinite(y)
    return {
        "type": "box",
        "x0": place,
        "y": y[finite],
        "text": names[finite].tolist(),
        "name": "",
        "boxpoints": "all" if points <= 300 else "outliers",
        "pointpos": 0,
        "jitter": 0.5,
        "hoverinfo": "y+text",
        "fillcolor": faded(BLUE, 0.15),
        "line": {"color": BLUE, "width": 1.5},
        "marker": _marker(points, BLUE) | {"size": 5},
    }


def _line(candidate: pd.Series, y: np.ndarray) -> list[Trace]:
    x = as_numbers(candidate)
    used = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(used) < 3 or x[used].min() == x[used].max():
        return []
    ends = [x[used].argmin(), x[used].argmax()]
    along = (x[used] - x[used].min()) / np.ptp(x[used])  # from 0 to 1, whatever the units
    fitted = least_squares(np.column_stack([1 - along, along]), y[used]).coefficients
    return [guide(_coordinates(candidate.iloc[used[ends]]), fitted, color=VERMILION, width=2, dash="solid")]
