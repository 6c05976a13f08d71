"""One look for every figure. Backgrounds are clear and colours mid-toned, so each works in light and dark."""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from regress.wording import excerpt

# Okabe and Ito's colour-blind-safe palette, with the blue lightened to stand out on a dark page too.
BLUE = "#1F86C9"
VERMILION = "#D55E00"
GREEN = "#009E73"
ORANGE = "#E69F00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#8592A0"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, "#B5A800", GREY)
CLEAR = "rgba(0,0,0,0)"
GRID = "rgba(133,146,160,0.18)"

CONFIG = {"showSendToCloud": False, "displaylogo": False, "responsive": True}

Trace = dict[str, Any]
Plot = go.Figure


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object, most: int | None = None) -> str:
    """User text for any title, label or hover: plotly reads tags, `%{…}` and `$…$`. `most` shortens it."""
    words = " ".join(str(text).split())
    if most is not None:
        words = excerpt(words, most)
    return html.escape(words, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def axis(title: str | None, **settings: Any) -> dict[str, Any]:
    """`title` is plotly markup: pass user text through `plain`."""
    return {
        "title": {"text": title, "font": {"size": 14}, "standoff": 8},
        "tickfont": {"size": 13},
        "showgrid": True,
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "e",
        "minexponent": 5,
    } | settings


def figure(
    traces: Iterable[Trace],
    x: str | dict[str, Any] | None = None,
    y: str | dict[str, Any] | None = None,
    title: str | None = None,
    **layout: Any,
) -> go.Figure:
    """Plain dicts, in plotly.js's own nested form, as a figure. `x` and `y` are titles or whole axes.

    Plotly's validation would cost more than the statistics, so it is left to the tests.
    """
    base = {
        "template": {"layout": {"colorway": list(PALETTE)}},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"size": 14},
        "title": {"text": title or "", "x": 0, "xref": "paper", "xanchor": "left", "font": {"size": 15}},
        "margin": {"l": 10, "r": 14, "t": 38 if title else 12, "b": 10},
        "height": 360,
        "showlegend": False,
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "xaxis": x if isinstance(x, dict) else axis(x),
        "yaxis": y if isinstance(y, dict) else axis(y),
    }
    return go.Figure({"data": list(traces), "layout": base | layout}, _validate=False)
