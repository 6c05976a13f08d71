"""Points to drag, add and delete, with the diagnostics of the one in hand."""

from dataclasses import dataclass, replace

import numpy as np

from regress import wording
from regress.core.blocks import Array, Positions
from regress.diagnosis.unusual import largest, unusual_rows
from regress.inference.fit import Fit
from regress.labs.controls import FOCUS, MOST_PLACES, ORIGINS, Choice, Dragged, Places
from regress.labs.lab import Dataset, Handles, Lab, Lesson, Scene, Window
from regress.labs.latex import num
from regress.labs.own import OwnModel
from regress.labs.worlds import Scatter, normal, with_intercept

MOST_MOVABLE = 60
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
    (True, False): "is an outlier: its y is unusual for its covariates.",
    (False, True): "has high leverage: its covariates are far from the other rows'.",
    (True, True): "is an outlier with high leverage.",
}


@dataclass(frozen=True)
class Influence:
    scatter: Scatter  # the points that can be dragged, and then those that cannot
    movable: int
    window: Window
    fit: Fit
    focus: int
    line: Array  # the intercept and slope
    without: Array  # the same once the point in focus is left out
    labels: str
    name: str  # of the point in focus


def preset_points(preset: str) -> Scatter:
    errors = normal(3, len(ORDINARY_X), stream=1) * 0.4 + (-1) ** np.arange(len(ORDINARY_X))  # well apart
    errors -= with_intercept(ORDINARY_X) @ Scatter(ORDINARY_X, errors).line  # so the true line is their fit
    ordinary = np.column_stack([ORDINARY_X, 3 + 0.8 * ORDINARY_X + 1.2 * errors / errors.std()])
    return Scatter(*np.vstack([ordinary, *EXTRA_POINTS[preset]]).round(2).T)


def _dataset(model: OwnModel) -> Dataset:
    data = Dataset.of(model.matrix[:, 1:], model.response, intercept=bool(model.matrix[0, 0]))
    if model.weights is None:
        return data
    return Dataset(data.frame.assign(weight=model.weights), data.formula, "weight")


def _movable_rows(model: OwnModel) -> Positions:
    """Of a long table, the most influential."""
    if len(model.response) <= MOST_MOVABLE:
        return np.arange(len(model.response))
    data = _dataset(model)
    return np.sort(largest(np.nan_to_num(Fit(data.frame, data.spec).influence.cooks_distance), MOST_MOVABLE))


def _edited(model: OwnModel, start: Scatter, rows: Positions, moved: Scatter) -> OwnModel:
    """The whole model on these rows, with its covariate and response shifted as far as each point has moved.

    Row −1 is an added point, which takes the mean weight and the means of the other covariates.
    """

    def of_rows(values: Array) -> Array:
        return np.concatenate([values, values.mean(axis=0, keepdims=True)])[rows]

    matrix = of_rows(model.matrix)
    matrix[:, model.column] = moved.x + of_rows(model.matrix[:, model.column] - start.x)
    weights = None if model.weights is None else of_rows(model.weights)
    return replace(
        model, matrix=matrix, response=moved.y + of_rows(model.response - start.y), weights=weights
    )


def _line(model: OwnModel, scatter: Scatter, left_out: int | None = None) -> Array:
    """The model's slope, at the height of its fitted values in the plot."""
    used = np.arange(len(model.response)) != left_out
    weights = used * (1.0 if model.weights is None else model.weights)
    coefficients = replace(model, weights=weights).coefficients(model.matrix, model.response)
    slope, residuals = coefficients[model.column], model.response - model.matrix @ coefficients
    return np.array([np.mean(scatter.y - residuals - slope * scatter.x), slope])


def _formulas(fitted: Fit, i: int, index: str) -> list[str]:
    measures = fitted.influence
    return [
        rf"\text{{leverage }} h_{{{index}}} = \mathbf{{{num(fitted.estimates.leverage[i], 2)}}}",
        rf"\text{{standardized }} r_{{{index}}} = \hat e/(\hat\sigma\sqrt{{1-h}})"
        rf" = \mathbf{{{num(measures.std_residual[i])}}}",
        rf"\text{{studentized }} t_{{{index}}} = {num(measures.student_residual[i])}",
        rf"\text{{Cook }} D_{{{index}}} = r^2h/({fitted.estimates.rank}(1-h))"
        rf" = \mathbf{{{num(measures.cooks_distance[i], 2)}}}",
    ]


def _notice(result: Influence, who: str, several: bool) -> str:
    notice = f"{who} {MEANINGS['outlier' in result.labels, 'high leverage' in result.labels]}"
    if np.isnan(result.without).any():
        notice += f" It alone decides {'a coefficient' if several else 'the slope'}."
    else:
        notice += (
            f" It is {'' if 'influential' in result.labels else 'not '}influential: without it the slope"
            f" {wording.number(result.line[1], 2)} becomes {wording.number(result.without[1], 2)}."
        )
    if several:
        notice += " Leverage and Cook's distance also count the covariates that are not drawn."
    if len(result.scatter.x) > result.movable:
        notice += f" Only the {MOST_MOVABLE} most influential rows can be dragged."
    return notice


def _deletion(handles: Handles, i: int) -> dict[str, dict[str, object]]:
    points, origins = (
        handles.places[:i] + handles.places[i + 1 :],
        handles.origins[:i] + handles.origins[i + 1 :],
    )
    # The focus passes to the nearest point, which is the other half of a masked pair.
    nearest = int(np.linalg.norm(np.subtract(points, handles.places[i]), axis=1).argmin())
    changes = {"points": points, "origins": origins, "row": nearest + 1}
    return {"Delete this point": changes} if len(points) >= FEWEST_POINTS else {}


def drag(
    preset: str, points: Places, row: int, own: OwnModel | None = None, origins: tuple[int, ...] = ()
) -> Lesson[Influence]:
    start = Scatter.of(own) if own else preset_points(preset)
    model = own or OwnModel(with_intercept(start.x), start.y, ("x",), "y")
    window = Window.around(start.x, start.y, 0.35) if own else WINDOW
    movable, places = _movable_rows(model), points
    if not points or (own and len(origins) != len(points)):
        places, origins = window.places(start.x[movable], start.y[movable]), tuple(range(1, len(movable) + 1))
    # Made-up points have neither names nor other covariates, so each can count as added.
    held = [movable[k - 1] if 0 < k <= len(movable) else -1 for k in origins] if own else [-1] * len(places)
    (x, y), fixed = window.values(places), np.delete(np.arange(len(start.x)), movable)
    scatter = Scatter(np.append(x, start.x[fixed]), np.append(y, start.y[fixed]), start.names)
    model = _edited(model, start, np.append(held, fixed), scatter)
    data = _dataset(model)
    fitted = Fit(data.frame, data.spec)

    first = np.nan_to_num(fitted.influence.cooks_distance[: len(places)]).argmax() if own else len(places) - 1
    i = row - 1 if 0 < row <= len(places) else int(first)
    title = who = "Your point" if own and held[i] < 0 else f"Point {i + 1}"
    if model.row_names and held[i] >= 0:
        name = model.row_names[held[i]]
        title, who = f"Row {name}", f"Row {name if name.isdecimal() else wording.quoted(name)}"
    found = unusual_rows(fitted, everything=True).table.loc[i + 1]
    without = np.full(2, np.nan) if found["leverage"] == 1 else _line(model, scatter, i)
    result = Influence(
        scatter, len(places), window, fitted, i, _line(model, scatter), without, str(found["kind"]), title
    )
    notice = _notice(result, who, several=len(model.names) > 1)
    if preset == "masked" and not points and not own:
        notice += " Its neighbour hides it. Delete one of the two."
    handles = Handles("points", places, focus=i, origins=origins if own else ())
    # A row's name is the user's text, which no formula may hold.
    return Lesson(
        result, _formulas(fitted, i, "i" if own else str(i + 1)), notice, data, handles, _deletion(handles, i)
    )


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
                ORIGINS,
            ),
            (
                "Drag a point straight up. Which of h, r and D stays as it is? Now drag it sideways.",
                "Click on empty space to add a point: give it high leverage and no influence.",
                "Start from the masked pair, and double-click one of the two to delete it.",
            ),
            own_rows=1_000,
            as_fitted=True,
            one_covariate=True,
            random=False,
        ),
    ),
)
