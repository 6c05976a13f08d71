"""Variance proportions as a shaded table."""

import numpy as np

from regress.diagnosis.dependencies import SMALL_EIGENVALUE, Dependencies
from regress.figures.names import short_names
from regress.figures.theme import BLUE, Plot, axis, faded, figure, ticks_at
from regress.wording import number

MOST_DIRECTIONS, MOST_COLUMNS = 12, 16


def proportions_figure(found: Dependencies) -> Plot:
    """The worst directions, at the top, and the columns with the most variance in them."""
    directions = np.arange(len(found.eigenvalues))[::-1][:MOST_DIRECTIONS]
    shares = found.proportions.to_numpy()[directions]
    columns = np.sort(np.argsort(-shares.max(axis=0), kind="stable")[:MOST_COLUMNS])
    shares, names = shares[:, columns], short_names(found.proportions.columns[columns], 18)
    indices = [
        ("<b>{}</b>" if found.eigenvalues[k] < SMALL_EIGENVALUE else "{}").format(
            number(found.condition_indices[k], 3)
        )
        for k in directions
    ]
    trace = {
        "type": "heatmap",
        "z": shares,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, faded(BLUE, 0.04)], [1, faded(BLUE, 0.55)]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    cells = {
        "type": "scatter",
        "mode": "text",
        "x": np.tile(np.arange(len(columns)), len(directions)),
        "y": np.repeat(np.arange(len(directions)), len(columns)),
        "text": [f"{share:.2f}" if share >= 0.005 else "·" for share in shares.ravel()],
        "textfont": {"size": 13},
        "hoverinfo": "skip",
    }
    bare = {"showgrid": False, "fixedrange": True}
    across = axis("Share of each coefficient's variance", **ticks_at(names), **bare)
    down = axis("Condition index", **ticks_at(indices), **bare)
    return figure(
        [trace, cells],
        across | {"side": "top", "range": [-0.5, len(names) - 0.5]},
        down | {"range": [len(indices) - 0.5, -0.5]},
        height=130 + 32 * len(indices),
    )
