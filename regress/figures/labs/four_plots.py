"""The product's own four plots, with titles short enough for a quarter of a lab."""

from regress.figures.diagnostics import diagnostic_plots
from regress.figures.labs.marks import YOURS, dots
from regress.figures.theme import Plot, figure
from regress.inference.fit import Fit

# Fixed, since plotly draws a figure twice to find its margins.
MARGIN = {"l": 48, "r": 10, "t": 28, "b": 40}
TITLES = {
    "fitted": ("Residuals", "Fitted", "Residual"),
    "scale": ("Scale-location", "Fitted", "√|Std. resid.|"),
    "qq": ("Normal Q-Q", "Normal quantile", "Std. residual"),
    "leverage": ("Influence", "Leverage h", "Std. residual"),
}


def small_plots(fit: Fit, envelopes: bool, focus: int | None = None) -> list[Plot]:
    """`focus` is the position of a row to mark in each."""
    plots = []
    for name, plot in diagnostic_plots(fit, envelopes).items():
        traces, layout, points, (title, *axis_titles) = plot.data, plot.layout, plot.points, TITLES[name]
        if focus is not None and points is not None:
            # Among a dozen points a smoother and row names are clutter.
            traces = [
                each for each in traces if each.get("meta") != "smoother" and "text" not in each["mode"]
            ]
            traces.append(dots([points.x[focus]], [points.y[focus]], YOURS, size=12))
        x, y = layout["xaxis"], layout["yaxis"]
        for each, text in zip((x, y), axis_titles, strict=True):
            each |= {
                "title": {"text": text, "font": {"size": 13}, "standoff": 4},
                "nticks": 5,
                "automargin": False,
            }

        if points:  # only long tick labels need more than the fixed margin
            y["automargin"] = not 0.1 < y["range"][1] - y["range"][0] < 200
        plots.append(
            figure(traces, x, y, title, margin=MARGIN, annotations=[] if points else layout["annotations"])
        )
    return plots
