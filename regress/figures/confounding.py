"""The estimate as it would be after adjusting for a confounder of any strength."""

import math
from typing import Any

import numpy as np

from regress.core.blocks import Array
from regress.diagnosis.robustness.confounding import Confounding
from regress.figures.theme import BLUE, GREY, ORANGE, VERMILION, Plot, Trace, axis, faded, figure, plain
from regress.wording import number, signed

READING = (
    "Each curve joins the confounders that would leave the same estimate. Those in the shaded corner would "
    "reverse it. The axes show how much a confounder explains of what the controls leave."
)
LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 1.03,
    "yanchor": "bottom",
    "itemclick": False,
    "itemdoubleclick": False,
}
LEFT_OVER = (0.5, -0.5, -1.0)  # the contours, as shares of the estimate


def contour_plot(found: Confounding) -> Plot:
    marks = found.benchmarks
    across = min(max([2.2 * found.robustness_value, *(1.25 * each.of_focus for each in marks)]), 0.99) or 0.01
    up = min(max([2.2 * found.robustness_value, *(1.25 * each.of_response for each in marks)]), 1.0) or 0.01
    size, traces, labels = abs(found.estimate), [], []

    def contour(bias: float, name: str | None, **line: Any) -> None:
        """One with no name for the legend is labelled with its estimate, where it crosses the diagonal."""
        x, y = _curve(bias / found.reach, across, up)
        if not len(x):
            return
        look = {"line": line, "name": name or "", "showlegend": bool(name), "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "lines", "x": x, "y": y, **look})
        if not name:
            at, left = int(np.argmin(np.abs(x / across - y / up))), found.estimate * (1 - bias / size)
            side = (
                {"xanchor": "right", "yanchor": "top"}
                if bias < size
                else {"xanchor": "left", "yanchor": "bottom"}
            )
            text = {"text": signed(number(left, 2)), "font": {"color": GREY, "size": 13}}
            labels.append({"x": x[at], "y": y[at], "showarrow": False, **side, **text})

    for share in LEFT_OVER:
        contour(size * (1 - share), None, color=GREY, width=1.2)
    contour(size, "Estimate is 0", color=VERMILION, width=2.5)
    if found.to_lose_significance:
        contour(size - found.margin, "Significance ends", color=ORANGE, width=2, dash="dash")
    x, y = _curve(size / found.reach, across, up)
    corner = {"x": [*x, across], "y": [*y, up], "fill": "toself", "fillcolor": faded(VERMILION, 0.1)}
    traces.insert(0, {"type": "scatter", "mode": "none", "hoverinfo": "skip", "showlegend": False, **corner})
    x_axis, y_axis = (
        axis(
            f"Share explained of {plain(name, 26)}",
            range=[0, end],
            tickformat="~%",
            showgrid=False,
            showline=True,
            linecolor=GREY,
        )
        for name, end in ((found.name, across), (found.response, up))
    )
    return figure(
        [*traces, _benchmarks(found)],
        x_axis,
        y_axis,
        annotations=labels,
        showlegend=True,
        legend=LEGEND,
        height=400,
    )


def _curve(bias: float, across: float, up: float) -> tuple[Array, Array]:
    """Where √(R²y R²d / (1 − R²d)) equals `bias`, from the top of the plot to its right edge."""
    start = bias**2 / (up + bias**2)
    if not 0 < start < across:
        return np.empty(0), np.empty(0)
    x = np.exp(np.linspace(math.log(start), math.log(across), 80))
    return x, bias**2 * (1 - x) / x


def _benchmarks(found: Confounding) -> Trace:
    marks = found.benchmarks
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": [each.of_focus for each in marks],
        "y": [each.of_response for each in marks],
        "name": f"As strong as {plain(found.strongest, 26)}",
        "showlegend": bool(marks),
        "text": [f"{each.times}×" for each in marks],
        "textposition": "middle right",
        "marker": {"color": BLUE, "size": 11, "symbol": "diamond"},
        "cliponaxis": False,
        "hovertext": [
            f"{each.times}× {plain(each.control, 40)}<br>leaves {signed(number(each.estimate, 3))}"
            for each in marks
        ],
        "hoverinfo": "text",
    }
