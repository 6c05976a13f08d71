"""Several plots as the panels of one figure."""

from collections.abc import Sequence
from typing import Any

from regress.figures.theme import Plot

PANEL_HEIGHT = 360


def in_a_grid(plots: Sequence[Plot]) -> Plot:
    """Two to a row."""
    rows = -(-len(plots) // 2)
    layout = {
        key: value for key, value in plots[0].layout.items() if key in ("template", "font", "hovermode")
    }
    layout |= {"height": PANEL_HEIGHT * rows, "showlegend": False, "annotations": [], "shapes": []}
    layout["margin"] = {"l": 10, "r": 14, "t": 50, "b": 10}
    traces = []
    for place, plot in enumerate(plots):
        (row, column), suffix = divmod(place, 2), str(place + 1) if place else ""
        x, y = f"x{suffix}", f"y{suffix}"
        bottom = 1 - (row + 1) / rows
        layout[f"xaxis{suffix}"] = plot.layout["xaxis"] | {
            "anchor": y,
            "domain": [0.55 * column, 0.55 * column + 0.45],
        }
        layout[f"yaxis{suffix}"] = plot.layout["yaxis"] | {
            "anchor": x,
            "domain": [bottom + 0.18 / rows * (row < rows - 1), bottom + (1 - 0.18 * (row > 0)) / rows],
        }
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in plot.data]
        title = {"text": plot.layout["title"]["text"], "showarrow": False, "font": {"size": 15}, "yshift": 18}
        title |= {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"] += [
            _in_panel(item, x, y) for item in (title, *plot.layout.get("annotations", ()))
        ]
        layout["shapes"] += [_in_panel(item, x, y) for item in plot.layout.get("shapes", ())]
    return Plot(traces, layout)


def _in_panel(item: dict[str, Any], x: str, y: str) -> dict[str, Any]:
    axes = {"xref": x, "yref": y}
    return item | {key: f"{axis} domain" if item.get(key) == "paper" else axis for key, axis in axes.items()}
