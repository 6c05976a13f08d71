"""How a prediction and its intervals change as one value varies."""

from typing import Any

import numpy as np
import pandas as pd

from regress.figures.names import short_names
from regress.figures.theme import BLUE, GREY, VERMILION, Plot, Trace, axis, faded, figure, plain
from regress.inference.predicting.prediction import VALUES
from regress.inference.predicting.scenario import Input
from regress.wording import percent


def prediction_plot(
    along: Input,
    steps: pd.Series,
    table: pd.DataFrame,
    own: tuple[Any, float],
    response: str,
    level: float,
    observed: tuple[float, float] | None = None,
) -> Plot:
    """`table` has the predictions at `steps`. `own` is the user's value and its prediction.

    A back-transform can run off to infinity, so the axis stays near the response's `observed` range.
    """
    y_axis = axis(plain(response, 50))
    if observed is not None:
        low, high = np.nanmin([*observed, own[1]]), np.nanmax([*observed, own[1]])
        span = high - low
        y_axis["autorangeoptions"] = {"clipmin": low - span, "clipmax": high + span}
        table = table.assign(**table[VALUES].clip(low - 2 * span, high + 2 * span))  # well out of view
    names = {"pred": f"{percent(level)} prediction interval", "conf": f"{percent(level)} confidence interval"}
    if table["pred_low"].isna().all():
        del names["pred"]
    x_axis = axis(plain(along.column, 60))
    if along.kind == "category":
        x, own_x = list(range(len(steps))), steps.tolist().index(own[0])
        labels = short_names(steps, 24)
        x_axis |= {"tickvals": x, "ticktext": labels, "range": [-0.5, len(x) - 0.5], "showgrid": False}
        traces, edges = _by_level(x, labels, table, names), [(at - 0.5, at + 0.5) for at in x]
    else:
        x, own_x = steps.tolist(), own[0]
        traces, edges = _bands(x, table, names), list(zip([x[0], *x[:-1]], [*x[1:], x[-1]], strict=True))
    shapes = _extrapolating(edges, table["extrapolates"].to_numpy())
    marker = {"color": VERMILION, "size": 13, "symbol": "diamond", "line": {"color": "white", "width": 1}}
    own_point = {"x": [own_x], "y": [own[1]], "hovertemplate": "%{y:,.5~g}<extra>Your values</extra>"}
    traces.append({"type": "scatter", "mode": "markers", "name": "Your values", "marker": marker} | own_point)
    return figure(traces, x_axis, y_axis, shapes=shapes, showlegend=True, height=400)


def _bands(x: list[Any], table: pd.DataFrame, names: dict[str, str]) -> list[Trace]:
    traces = []
    for kind, opacity in (("pred", 0.14), ("conf", 0.3))[-len(names) :]:
        low, high = table[f"{kind}_low"].to_numpy(), table[f"{kind}_high"].to_numpy()
        known = np.flatnonzero(~np.isnan(low + high))
        outline = {
            "x": [x[step] for step in (*known, *known[::-1])],
            "y": np.concatenate([low[known], high[known][::-1]]),
        }
        style = {"mode": "none", "fill": "toself", "fillcolor": faded(BLUE, opacity), "hoverinfo": "skip"}
        traces.append({"type": "scatter", "name": names[kind]} | outline | style)
    line = {"mode": "lines", "line": {"color": BLUE, "width": 2.5}, "x": x}
    return [*traces, _predictions(table, "%{x}") | line]


def _by_level(x: list[Any], labels: list[str], table: pd.DataFrame, names: dict[str, str]) -> list[Trace]:
    traces = []
    for kind, opacity, width in (("pred", 0.3, 6), ("conf", 0.65, 14))[-len(names) :]:
        ends = table[[f"{kind}_low", f"{kind}_high"]].assign(gap=np.nan).to_numpy().ravel()
        line = {"color": faded(BLUE, opacity), "width": width if len(x) <= 30 else width / 3}
        bars = {"x": np.repeat(x, 3), "y": ends, "line": line, "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "lines", "name": names[kind]} | bars)
    marker = {"color": BLUE, "size": 10, "line": {"color": "white", "width": 1.5}}
    return [
        *traces,
        _predictions(table, "%{text}") | {"mode": "markers", "marker": marker, "x": x, "text": labels},
    ]


def _predictions(table: pd.DataFrame, place: str) -> Trace:
    hover = place + "<br>Prediction %{y:,.5~g}<extra></extra>"
    return {"type": "scatter", "y": table["fitted"].to_numpy(), "hovertemplate": hover, "showlegend": False}


def _extrapolating(edges: list[tuple[Any, Any]], flagged: np.ndarray) -> list[dict[str, Any]]:
    """A shaded strip over each run of flagged steps. `edges` has where each step begins and ends."""
    runs = np.flatnonzero(np.diff(np.concatenate([[False], flagged, [False]]))).reshape(-1, 2)
    strip = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "name": "Extrapolation"}
    style = {"fillcolor": faded(GREY, 0.2), "line": {"width": 0}}
    return [
        strip | style | {"x0": edges[start][0], "x1": edges[stop - 1][1], "showlegend": run == 0}
        for run, (start, stop) in enumerate(runs)
    ]
