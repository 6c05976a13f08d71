"""The one browser component. Each group of plots mounts it twice: for the figures, and for their marks.

Selecting then sends the browser a few marks and never the figures again.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from regress.core.blocks import Positions
from regress.figures.colouring import Colouring, colouring
from regress.figures.theme import Plot
from regress.inference.fit import Fit
from regress.ui.cache import derived
from regress.ui.components import component
from regress.ui.linked import selection
from regress.ui.linked.outline import rows_inside
from regress.ui.linked.payload import Group, group_of

_SCRIPTS = ("painting", "layout", "gestures", "frame", "plot", "steady", "group", "mount")
_component = component(
    "linked_plots",
    *(f"linked/browser/{name}.js" for name in _SCRIPTS),
    css=(Path(__file__).with_name("browser") / "plots.css").read_text(encoding="utf-8"),
)


def plots(
    key: str,
    fit: Fit,
    figures: Mapping[str, Plot],
    columns: int = 2,
    hints: Mapping[str, str] | None = None,
    fill_window: bool = False,
) -> None:
    """A grid of row scatters of `fit`, joined to the page's selection. Give the same figures on each run.

    `hints` say, by name, how to read a plot. With `fill_window`, two rows take the window's height.
    """
    settings = {"key": key, "columns": columns, "hints": tuple((hints or {}).items()), "fill": fill_window}
    group = derived(group_of, fit, tuple(figures.items()), tuple(settings.items()))
    view = selection.view()
    colours = derived(colouring, fit, view.colour) if view.colour in fit.design.frame.columns else None

    def picked() -> None:
        if picks := st.session_state[key].get("picks"):
            _apply(picks, fit, group, colours)

    _component(key=key, data=group.payload, on_picks_change=picked)
    marks = group.marks(selection.positions(fit), colours) | {"origin": view.origin, "focus": view.focus}
    _component(key=f"linked-marks-{key}", data=marks)
    view.focus = None


def _apply(picks: list[dict[str, Any]], fit: Fit, group: Group, colours: Colouring | None) -> None:
    """The browser repeats each pick until it is answered. Applying one twice changes nothing."""
    chosen = np.zeros(fit.design.n, dtype=bool)
    chosen[selection.positions(fit)] = True
    for pick in picks:
        if pick["how"] == "replace":
            chosen[:] = False
        chosen[_meant(pick, fit, group, colours)] = pick["how"] != "remove"
    selection.select(fit.design.index[chosen], origin=picks[-1]["stamp"])


def _meant(pick: dict[str, Any], fit: Fit, group: Group, colours: Colouring | None) -> Positions:
    """The rows that a pick selects, including those of large data that were never sent to the browser."""
    if "outline" in pick and (points := group.points.get(pick["plot"])):
        return rows_inside(np.array(pick["outline"], dtype=float), points.x, points.y)
    if "colour" in pick and colours:
        return np.flatnonzero(colours.codes == pick["colour"])
    return np.flatnonzero(fit.design.index.isin(pick.get("rows", [])))
