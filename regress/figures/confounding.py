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
    "reverse it. Both axes are shares of what the controls leave unexplained."
)
LEFT_OVER = (0.75, 0.5, 0.25, -0.5)  # the contours, as shares of the estimate


def contour_plot(found: Confounding, height: int = 380) -> Plot:
    marks = found.benchmarks
    across = min(max([2.2 * found.robustness_value, *(1.25 * each.of_focus for each in marks)]), 0.99) or 0.01
    up = min(max([2.2 * found.robustness_value, *(1.25 * each.of_response for each in marks)]), 1.0) or 0.01
    size, traces, labels = abs(found.estimate), [], []

    def contour(bias: float, text: str, colour: str, **style: Any) -> None:
        x, y = _curve(bias / found.reach, across, up)
        if len(x):
            line = {"color": colour, "width": 1.2} | style
            traces.append(
                {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}
            )
            at = int(np.argmin(np.abs(x / across - y / up))) if style else -1
            side = {"xanchor": "left" if style else "right", "yanchor": "bottom"}
            font = {"color": colour, "size": 13}
            labels.append({"x": x[at], "y": y[at], "text": text, "showarrow": False, "font": font, **side})

    for share in LEFT_OVER:
        contour(size * (1 - share), signed(number(found.estimate * share, 2)), GREY)
    if found.to_lose_significance:
        contour(size - found.margin, "not significant", ORANGE, width=2, dash="dash")
    contour(size, "estimate 0", VERMILION, width=2.5)
    x, y = _curve(size / found.reach, across, up)
    corner = {"x": [*x, across], "y": [*y, up], "fill": "toself", "fillcolor": faded(VERMILION, 0.1)}
    traces.insert(0, {"type": "scatter", "mode": "none", "hoverinfo": "skip", **corner})
    axes = (
        axis(
            f"Share of {plain(name, 22)} that it explains",
            range=[0, end],
            tickformat="~%",
            showgrid=False,
            showline=True,
            linecolor=GREY,
        )
        for name, end in ((found.name, across), (found.response, up))
    )
    return figure([*traces, _benchmarks(found)], *axes, annotations=labels, height=height)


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
        "text": [
            f" {each.times}× {plain(each.control, 18)}" if each is marks[-1] else f" {each.times}×"
            for each in marks
        ],
        "textposition": "middle right",
        "marker": {"color": BLUE, "size": 11, "symbol": "diamond"},
        "cliponaxis": False,
        "hovertext": [
            f"{each.times}× {plain(each.control, 40)}<br>leaves {signed(number(each.estimate, 3))}"
            for each in marks
        ],
        "hoverinfo": "text",
    }
