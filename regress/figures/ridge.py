"""The ridge trace: the slopes, and the error on rows left out, as the penalty grows."""

from typing import Any

import numpy as np

from regress.figures.theme import BLUE, GREY, PALETTE, Plot, Trace, axis, faded, figure, plain, upright
from regress.inference.estimators import RidgeEstimates
from regress.inference.model import Model

MOST_NAMED, MOST_DRAWN = 6, 100
READING = {
    "trace": "Each line is a slope, for one SD of its column. The dashed line is the penalty in use.",
    "penalty": "The penalty in use has the least error on rows that are left out in turn.",
}


def trace_plots(fit: Model, height: int = 340) -> dict[str, Plot]:
    """None for any other fit."""
    if not isinstance(fit.estimates, RidgeEstimates):
        return {}
    path, chosen = fit.estimates.path, fit.estimates.penalty
    shared: dict[str, Any] = {"height": height, "shapes": [upright(chosen)]}
    across = axis("Penalty", type="log", exponentformat="power", minexponent=3, dtick=2)

    def line(values: np.ndarray, name: str, colour: str, width: float) -> Trace:
        hover = f"{name}<br>%{{y:,.4~g}} at penalty %{{x:.3~g}}<extra></extra>"
        style = {"line": {"color": colour, "width": width}, "showlegend": width > 1, "hovertemplate": hover}
        return {"type": "scatter", "mode": "lines", "x": path.penalties, "y": values, "name": name} | style

    # Unpenalized slopes and errors can be vast, so the axes are set by what lies near the chosen penalty.
    reach = 2.5 * np.abs(path.slopes[:, path.best]).max()
    strongest = np.argsort(-np.abs(path.slopes[:, path.best]), kind="stable")[:MOST_DRAWN]
    slopes = [
        line(path.slopes[column], plain(fit.design.names[column + 1], 22), *style)
        for place, column in enumerate(strongest)
        for style in [(PALETTE[place], 2) if place < MOST_NAMED else (faded(GREY, 0.35), 1)]
    ]
    upward = axis("Standardized slope", autorangeoptions={"clipmin": -reach, "clipmax": reach})
    errors = axis("Leave-one-out RMSE", autorangeoptions={"clipmax": 3 * path.loo_rmse[path.best]})
    legend = {"showlegend": True, "legend": {"traceorder": "reversed", "font": {"size": 12}}}
    return {
        "trace": figure(slopes[::-1], across, upward, "Ridge trace", **shared | legend),
        "penalty": figure(
            [line(path.loo_rmse, "Error", BLUE, 2.5)], across, errors, "Choosing the penalty", **shared
        ),
    }
