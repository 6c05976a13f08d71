"""Each criterion of a search against the number of terms."""

import numpy as np
import pandas as pd

from regress.figures.theme import BLUE, GREY, VERMILION, Plot, Trace, axis, figure, plain
from regress.inference.describing.glossary import entry
from regress.inference.selection.search import winners

PANELS = (("r_squared", "adj_r_squared"), ("aic", "bic"), ("cp",), ("loo_rmse",))


def criterion_plots(models: pd.DataFrame) -> dict[str, Plot]:
    """`models` is a search's table. A star marks the best model by each criterion."""
    best, path = winners(models), models[models["best_of_size"]]
    step = max(1, round(len(path) / 6))
    plots = {}
    for criteria in PANELS:
        traces = []
        for criterion in criteria:
            colour = {"r_squared": GREY, "bic": VERMILION}.get(criterion, BLUE)
            line = {"color": colour, "dash": "dot" if criterion in ("r_squared", "bic") else "solid"}
            traces.append(_points(path, criterion) | {"mode": "lines+markers", "line": line})
            if criterion in best:
                star = {"symbol": "star", "size": 17, "color": colour, "line": {"color": "white", "width": 1}}
                winner = _points(models.loc[[best[criterion]]], criterion)
                traces.append(winner | {"mode": "markers", "marker": star, "showlegend": False})
        plots[criteria[0]] = figure(
            traces,
            axis("Number of terms", tick0=0, dtick=step),
            " and ".join(entry(criterion).name for criterion in criteria),
            height=290,
            margin={"l": 10, "r": 10, "t": 34, "b": 10},
            showlegend=True,
            legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": 1, "yanchor": "bottom"},
        )
    return plots


def _points(models: pd.DataFrame, criterion: str) -> Trace:
    name = entry(criterion).name
    return {
        "type": "scatter",
        "name": "R² only rises" if criterion == "r_squared" else name,
        "x": models["size"].to_numpy(),
        "y": models[criterion].replace(-np.inf, np.nan).to_numpy(),
        "text": [plain(" + ".join(terms), 70) for terms in models["terms"]],
        "hovertemplate": f"%{{text}}<br>{name} %{{y:,.6~g}}<extra></extra>",
    }
