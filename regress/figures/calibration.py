"""What a logistic or Poisson fit predicts, against what happened."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from regress.diagnosis.calibration import calibration, frequencies
from regress.figures.theme import BLUE, GREEN, VERMILION, Plot, Trace, axis, faded, figure, guide
from regress.inference.estimators import Generalized

if TYPE_CHECKING:
    from regress.inference.fit import Fit

READING = {
    "calibration": "Each point is a group of rows with like fitted values. When all is well, what happened "
    "in each is what the model predicts, and the bars cross the dashed line.",
    "frequencies": "How often each count occurs, beside what the model expects. Overdispersion moves rows "
    "to both ends; a bar at zero above both lines means excess zeros.",
}


def calibration_plots(fit: "Fit", height: int = 340) -> dict[str, Plot]:
    """None for least squares, whose residuals show the same."""
    if not isinstance(estimates := fit.estimates, Generalized):
        return {}
    plots = {"calibration": _calibration(calibration(estimates, fit.spec.confidence), estimates, height)}
    if (table := frequencies(estimates)) is not None:
        plots["frequencies"] = _frequencies(table, height)
    return plots


def _calibration(table: pd.DataFrame, estimates: Generalized, height: int) -> Plot:
    fitted, observed, low, high, rows = table.to_numpy().T
    ends = np.array([min(low.min(), fitted.min()), max(high.max(), fitted.max())])

    points: Trace = {
        "type": "scatter",
        "mode": "markers",
        "x": fitted,
        "y": observed,
        "customdata": rows,
        "marker": {"color": BLUE, "size": 10},
        "error_y": {"array": high - observed, "arrayminus": observed - low, "color": BLUE, "width": 0},
        "hovertemplate": "%{customdata:,} rows<br>fitted %{x:.3~g}<br>observed %{y:.3~g}<extra></extra>",
    }
    what = ("probability", "share") if estimates.family.ceiling == 1 else ("mean", "mean")
    return figure(
        [guide(ends, ends), points],
        f"Fitted {what[0]}",
        f"Observed {what[1]}",
        "Calibration",
        height=height,
    )


def _frequencies(table: pd.DataFrame, height: int) -> Plot:
    def trace(column: str) -> Trace:
        values = {"x": table.index.to_numpy(), "y": table[column].to_numpy()}
        return values | {"name": column.capitalize(), "hovertemplate": "%{x}: %{y:.1%}"}

    lines = [
        trace(column) | {"type": "scatter", "mode": "lines+markers", "line": {"color": colour, "dash": dash}}
        for column, colour, dash in (("poisson", VERMILION, "solid"), ("overdispersed", GREEN, "dot"))
    ]
    return figure(
        [trace("observed") | {"type": "bar", "marker": {"color": faded(BLUE, 0.55)}}, *lines],
        axis("Count", showgrid=False, **({"dtick": 1} if len(table) < 12 else {})),
        axis("Share of the rows", tickformat=".0%", rangemode="tozero"),
        "How often each count occurs",
        height=height,
        showlegend=True,
        legend={"x": 1, "xanchor": "right", "y": 1, "yanchor": "top"},
    )
