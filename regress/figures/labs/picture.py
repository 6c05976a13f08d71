"""The figures of one scene, and how they share the screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from regress.figures.theme import Plot

ENLARGED = 1.3  # text and marks, for the back of a classroom
_SIZED = {"font", "tickfont", "textfont", "marker", "line"}


@dataclass(frozen=True)
class Picture:
    figures: Sequence[Plot]
    grid: Sequence[str] = ()  # rows of letters, `a` for the first figure; by default all stand in one row
    framed: Sequence[int] = ()  # the figures to look at
    low: bool = False  # to leave room for many formulas

    @property
    def rows(self) -> Sequence[str]:
        return self.grid or ["abcdefgh"[: len(self.figures)]]

    def plain(self, scale: float = 1) -> list[dict[str, Any]]:
        """Each figure as dicts, with no height of its own, and text and marks `scale` times as large."""
        figures = [_scaled(figure.to_plotly_json(), scale) for figure in self.figures]
        for figure in figures:
            layout = figure["layout"]
            layout.pop("height", None)
            layout["margin"] = {side: scale * width for side, width in layout["margin"].items()}
        return figures


def legend(figures: Sequence[dict[str, Any]]) -> list[dict[str, str]]:
    """One key for all the figures: each named trace's colour and kind of mark."""
    keys: dict[str, dict[str, str]] = {}
    for trace in (trace for figure in figures for trace in figure["data"] if trace.get("name")):
        line = trace.get("line", {})
        if trace.get("fill") or trace["type"] == "bar":
            mark = "area"
        else:
            mark = (
                "dot"
                if trace["mode"] == "markers"
                else "dash"
                if line.get("dash", "solid") != "solid"
                else "line"
            )
        colour = trace.get("marker", line)["color"]
        keys.setdefault(trace["name"], {"name": trace["name"], "colour": colour, "mark": mark})
    return list(keys.values())


def _scaled(node: Any, scale: float, within: str = "") -> Any:
    if isinstance(node, list) and node and isinstance(node[0], dict):
        return [_scaled(item, scale) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: value * scale if within in _SIZED and key in ("size", "width") else _scaled(value, scale, key)
        for key, value in node.items()
    }
