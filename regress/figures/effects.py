"""An effect plot: the fitted curve or levels, the confidence band and the partial residuals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from regress.figures.names import short_names, wrapped_names
from regress.figures.theme import PALETTE, Plot, Trace, axis, faded, figure, plain, ribbon, ticks_at
from regress.inference.predicting.effects import Effect

SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def effect_plot(effect: Effect, residuals: bool = True) -> go.Figure:
    """`partial_effect_plot` as a plotly figure, for scripts."""
    return partial_effect_plot(effect, residuals).to_plotly()


def partial_effect_plot(effect: Effect, residuals: bool = True) -> Plot:
    curve, groups = effect.curve, effect.curve["group"].cat.categories
    levels = pd.Index(curve["x"].unique().tolist()) if curve["x"].dtype == "category" else None
    back, front = [], []
    for position, (group, name) in enumerate(zip(groups, short_names(groups, 24), strict=True)):
        style = {"name": name, "legendgroup": str(position), "showlegend": False}
        own, points = curve[curve["group"] == group], effect.points[effect.points["group"] == group]
        slot = 0.7 / len(groups)
        offset = slot * (position - (len(groups) - 1) / 2)
        if residuals:
            x = (
                points["x"].to_numpy()
                if levels is None
                else levels.get_indexer(pd.Index(points["x"])) + offset
            )
            if levels is not None:
                x = x + np.random.default_rng(0).uniform(-0.3, 0.3, len(x)) * slot
            back.append(_points(x, points, position, len(effect.points)) | style)
        *band, fitted = _curve(own, position) if levels is None else _levels(own, offset, position)
        back += [trace | style for trace in band]
        front.append(fitted | style | {"showlegend": True})
    ticks: dict[str, Any] = {}
    if levels is not None:
        ticks = ticks_at(short_names(levels, 18)) | {"range": [-0.5, len(levels) - 0.5]}
    legend = {
        "title": {"text": plain(effect.by or "", 24)},
        "orientation": "h",
        "x": 0,
        "y": 1,
        "yanchor": "bottom",
    }
    return figure(
        back + front,
        axis(plain(effect.column, 50), showgrid=levels is None, **ticks),
        wrapped_names([effect.response], 30, 2)[0],
        showlegend=effect.by is not None,
        legend=legend,
        height=330,
    )


def _points(x: Any, points: pd.DataFrame, position: int, total: int) -> Trace:
    few = total <= 300
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": points["partial_residual"].to_numpy(),
        "text": [plain(name, 40) for name in points["name"]],
        "hovertemplate": "Row %{text}<br>partial residual %{y:.4~g}<extra></extra>",
        "marker": {
            "color": faded(PALETTE[position], 0.5 if few else 0.22),
            "size": 7 if few else 4,
            "symbol": SYMBOLS[position],
        },
    }


def _curve(curve: pd.DataFrame, position: int) -> Iterator[Trace]:
    known = curve.dropna()
    x, low, high = (known[name].to_numpy() for name in ("x", "conf_low", "conf_high"))
    colour = PALETTE[position]
    yield ribbon(x, low, high, faded(colour, 0.16))
    line = {"color": colour, "width": 3, "dash": DASHES[position]}
    yield _fitted(curve) | {"mode": "lines", "x": curve["x"].to_numpy(), "line": line}


def _levels(curve: pd.DataFrame, offset: float, position: int) -> Iterator[Trace]:
    colour, margin = PALETTE[position], (curve["conf_high"] - curve["fitted"]).to_numpy()
    yield _fitted(curve) | {
        "mode": "markers",
        "x": np.arange(len(curve)) + offset,
        "marker": {"color": colour, "size": 12, "symbol": SYMBOLS[position]},
        "error_y": {
            "array": margin,
            "arrayminus": (curve["fitted"] - curve["conf_low"]).to_numpy(),
            "color": colour,
            "thickness": 2.5,
            "width": 7,
        },
    }


def _fitted(curve: pd.DataFrame) -> Trace:
    return {
        "type": "scatter",
        "y": curve["fitted"].to_numpy(),
        "customdata": curve[["conf_low", "conf_high"]].to_numpy(),
        "hovertemplate": "fitted %{y:.4~g}<br>%{customdata[0]:.4~g} to %{customdata[1]:.4~g}<extra></extra>",
    }
