"""One look for every figure. Backgrounds are clear and colours mid-toned, so each works in light and dark."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from regress.core.blocks import Array, Positions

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

REFERENCE = {"color": GREY, "width": 1.5, "dash": "dash"}  # the style of a line to compare with
CONFIG = {"showSendToCloud": False, "displaylogo": False, "responsive": True}

Trace = dict[str, Any]


@dataclass(frozen=True)
class Points:
    """Where every row in use lies, drawn or not. NaN for a row that has no place in the plot."""

    x: Array
    y: Array
    drawn: Positions
    labelled: Positions
    prominent: Positions


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure as the plain dicts that plotly.js reads. Pages send these as they are, since building
    a plotly Figure takes longer than the statistics do. The tests validate them."""

    data: list[Trace]
    layout: dict[str, Any]
    points: Points | None = None  # of a scatter of rows, so that a selection can reach those not drawn

    def to_plotly(self) -> go.Figure:
        return go.Figure(self.to_plotly_json())

    def to_plotly_json(self) -> dict[str, Any]:
        return {"data": self.data, "layout": self.layout}


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def without_middle(text: str, most: int) -> str:
    """At most `most` characters. Both ends stay, since similar names tend to differ at one of them."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


def plain(text: object, most: int | None = None) -> str:
    """User text for any title, label or hover: plotly reads tags, `%{…}` and `$…$`. `most` shortens it."""
    words = " ".join(str(text).split())
    if most is not None:
        words = without_middle(words, most)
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
) -> Plot:
    """`x` and `y` are titles or whole axes. `layout` is in plotly.js's nested form."""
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
    return Plot(list(traces), base | layout)


def guide(x: ArrayLike, y: ArrayLike, **line: Any) -> Trace:
    """A reference line. `line` overrides plotly's `color`, `width` and `dash`."""

    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": REFERENCE | line, "hoverinfo": "skip"}


def ribbon(x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> Trace:
    """The shaded area between two curves."""
    outline = guide(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]), width=0)
    return outline | {"fill": "toself", "fillcolor": colour}


def upright(x: float, **line: Any) -> dict[str, Any]:
    """A shape: a reference line over the plot's whole height."""
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": REFERENCE | line}


def ticks_at(labels: Sequence[str]) -> dict[str, Any]:
    """The settings of an axis whose places 0, 1, 2 and so on have these labels."""
    # Plotly would hide a slanted label that reaches past the edge, in place of making room for it.
    return {"tickvals": list(range(len(labels))), "ticktext": list(labels), "ticklabeloverflow": "allow"}
