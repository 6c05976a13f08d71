"""Points to drag, add and delete, with the diagnostics of the one in hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from regress import wording
from regress.core.blocks import Array
from regress.design.spec import Spec
from regress.diagnosis.unusual import unusual_rows
from regress.inference.fit import Fit
from regress.labs.controls import FOCUS, MOST_PLACES, Choice, Dragged, Places
from regress.labs.lab import Handles, Lab, Lesson, Scene, Window
from regress.labs.latex import num
from regress.labs.own import OwnModel
from regress.labs.worlds import Scatter, normal, with_intercept

FEWEST_POINTS = 4
WINDOW = Window((0, 20), (0, 20))
ORDINARY_X = np.linspace(1, 7, 12)
EXTRA_POINTS = {
    "influential": [(17.0, 4.0)],
    "outlier": [(4.0, 13.0)],
    "leverage": [(17.0, 16.8)],
    "masked": [(19.0, 6.7), (17.9, 6.4)],
    "none": [],
}
PRESETS = {
    "influential": "Influential",
    "outlier": "Outlier",
    "leverage": "High leverage",
    "masked": "Masked pair",
    "none": "Nothing odd",
}
MEANINGS = {
    (False, False): "is neither an outlier nor of high leverage.",
    (True, False): "is an outlier: its y is unusual for its x.",
    (False, True): "has high leverage: its x is far from the others.",
    (True, True): "is an outlier with high leverage.",
}


@dataclass(frozen=True)
class Pull:
    scatter: Scatter
    window: Window
    fit: Fit
    focus: int
    without: Array  # the intercept and slope once the point in focus is left out
    labels: str
    name: str  # of the point in focus


def preset_points(preset: str) -> Scatter:
    errors = normal(3, len(ORDINARY_X), stream=1) * 0.4 + (-1) ** np.arange(len(ORDINARY_X))  # well apart
    errors -= with_intercept(ORDINARY_X) @ Scatter(ORDINARY_X, errors).line  # so the true line is their fit
    ordinary = np.column_stack([ORDINARY_X, 3 + 0.8 * ORDINARY_X + 1.2 * errors / errors.std()])
    return Scatter(*np.vstack([ordinary, *EXTRA_POINTS[preset]]).round(2).T)


def _without(fitted: Fit, row: int) -> Array:
    """β̂ − Cxᵢêᵢ/(1 − hᵢ). NaN where the row alone sets the slope."""
    solution, room = fitted.solution, fitted.solution.room()[row]
    pull = fitted.parameters.basis @ solution.orthonormal()[row] * solution.residuals[row]
    return fitted.parameters.estimates - pull / (room or np.nan)


def _row_names(names: Sequence[str], start: Places, places: Places) -> list[str | None]:
    """Points keep their order as others are moved, deleted or added at the end. None for a new point.

    So is a moved one, where a neighbour in that order has gone and it could be either of the two.
    """
    before, after = ([f"{x:.8f} {y:.8f}" for x, y in np.add(each, 1e-10)] for each in (start, places))
    found: list[str | None] = [None] * len(places)
    for _, first, last, begin, end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if end - begin >= last - first:
            found[begin : begin + last - first] = names[first:last]
    return found


def drag(preset: str, points: Places, row: int, own: OwnModel | None = None) -> Lesson[Pull]:
    scatter = Scatter.of(own) if own else preset_points(preset)
    window = Window.around(scatter.x, scatter.y, 0.35) if own else WINDOW
    start = window.places(scatter.x, scatter.y)
    if points:
        scatter = Scatter(*window.values(points), scatter.names)
    data, places = scatter.data, points or start
    if own:
        names = _row_names(own.row_names, start, places)
        frame = data.frame.assign(row=[name or "Your point" for name in names])
        fitted = Fit(frame, Spec(data.formula, label="row"))
    else:
        fitted = Fit(data.frame, Spec(data.formula))
    measures, leverage = fitted.influence, fitted.solution.leverage
    first = np.nan_to_num(measures.cooks_distance).argmax() if own else len(places) - 1
    i = row - 1 if 0 < row <= len(places) else int(first)
    labels = str(unusual_rows(fitted, everything=True).table.loc[i + 1, "kind"])
    without, slope = _without(fitted, i), fitted.parameters.estimates[1]
    index, who = str(i + 1), f"Point {i + 1}"
    if own:  # a name is the user's text, which no formula may hold
        name, index = names[i], "i"
        who = f"Row {name if name.isdecimal() else wording.quoted(name)}" if name else "Your point"
    formulas = [
        rf"\text{{leverage }} h_{{{index}}} = \mathbf{{{num(leverage[i], 2)}}}",
        rf"\text{{standardized }} r_{{{index}}} = \hat e/(\hat\sigma\sqrt{{1-h}})"
        rf" = \mathbf{{{num(measures.std_residual[i])}}}",
        rf"\text{{studentized }} t_{{{index}}} = {num(measures.student_residual[i])}",
        rf"\text{{Cook }} D_{{{index}}} = r^2h/({fitted.solution.rank}(1-h))"
        rf" = \mathbf{{{num(measures.cooks_distance[i], 2)}}}",
    ]
    notice = f"{who} {MEANINGS['outlier' in labels, 'high leverage' in labels]}"
    if np.isnan(without).any():
        notice += " It alone decides the slope."
    else:
        notice += (
            f" It is {'' if 'influential' in labels else 'not '}influential: without it the slope"
            f" {wording.number(slope, 2)} becomes {wording.number(without[1], 2)}."
        )
    if preset == "masked" and not points and not own:
        notice += " Its neighbour hides it. Delete one of the two."
    rest = places[:i] + places[i + 1 :]
    # The focus passes to the nearest point, which is the other half of a masked pair.
    nearest = int(np.linalg.norm(np.subtract(rest, places[i]), axis=1).argmin())
    actions = (
        {"Delete this point": {"points": rest, "row": nearest + 1}} if len(rest) >= FEWEST_POINTS else {}
    )
    result = Pull(scatter, window, fitted, i, without, labels, f"Row {names[i]}" if own and names[i] else who)
    return Lesson(result, formulas, notice, data, Handles("points", places, focus=i), actions)


LAB = Lab(
    "influence",
    "When does one point move the line?",
    "Drag, add and delete points. Outlier, high leverage and influential are three different things.",
    (
        Scene(
            drag,
            "Drag a point",
            (19, 20, 21, 22),
            (
                Choice("preset", "Start from", PRESETS, made_up=True),
                Dragged("points", "The points", FEWEST_POINTS, MOST_PLACES),
                FOCUS,
            ),
            (
                "Drag a point straight up. Which of h, r and D stays as it is? Now drag it sideways.",
                "Click on empty space to add a point: give it high leverage and no influence.",
                "Start from the masked pair, and double-click one of the two to delete it.",
            ),
            own_rows=60,
            one_covariate=True,
            random=False,
        ),
    ),
)
