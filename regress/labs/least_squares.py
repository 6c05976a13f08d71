"""A line moved by hand, against the one that minimises the squared residuals."""

from dataclasses import dataclass

import numpy as np

from regress import wording
from regress.core.blocks import Array
from regress.core.solver import Solution, least_squares
from regress.labs.controls import Dragged, Places, Slider, Switch
from regress.labs.lab import Handles, Lab, Lesson, Scene, Window
from regress.labs.latex import cleaned, matrix, num, plus
from regress.labs.own import OwnModel
from regress.labs.worlds import Scatter, normal, with_intercept

GRIPS = np.array([0.15, 0.85])  # the x of the line's two handles, as shares of the plot's width
FIRST_HEIGHTS = np.array([0.5, 0.42])


@dataclass(frozen=True)
class Attempt:
    scatter: Scatter
    window: Window
    solution: Solution
    line: Array  # the intercept and slope set by hand
    handles: Handles
    best_places: Places

    @property
    def cross_products(self) -> Array:
        return self.solution.factorization.cross_products

    @property
    def residuals(self) -> Array:
        return self.scatter.y - self.line[0] - self.line[1] * self.scatter.x

    @property
    def total(self) -> float:
        return float(self.residuals @ self.residuals)

    def excess(self, intercept: Array, slope: Array) -> Array:
        """(β − β̂)'X'X(β − β̂), about the mean of x so that nothing cancels."""
        x, (best_intercept, best_slope) = self.scatter.x, self.solution.coefficients
        tilt = slope - best_slope
        return len(x) * ((intercept - best_intercept + tilt * x.mean()) ** 2 + tilt**2 * x.var())

    @property
    def imbalance(self) -> Array:
        """X'(y − Xβ): by how much the line misses the normal equations."""
        columns = with_intercept(self.scatter.x).T
        return cleaned(columns @ self.residuals, np.abs(columns) @ np.abs(self.scatter.y))


def _attempt(n: int, noise: float, tied: bool, line: Places, seed: int, own: OwnModel | None) -> Attempt:
    if own:
        scatter = Scatter.of(own)
        window = Window.around(scatter.x, scatter.y, 0.2)
    else:
        x = np.full(n, 2.0) if tied else np.linspace(-2, 4, n)
        scatter, window = Scatter(x, 2 + 0.8 * x + noise * normal(seed, n)), Window((-3, 5), (-5, 10))
    solution = least_squares(with_intercept(scatter.x), scatter.y)
    heights = np.array(line)[:, 1] if line else FIRST_HEIGHTS
    places = tuple(zip(GRIPS.tolist(), heights.tolist(), strict=True))
    grips, held = window.values(places)
    slope = (held[1] - held[0]) / (grips[1] - grips[0])
    return Attempt(
        scatter,
        window,
        solution,
        np.array([held[0] - slope * grips[0], slope]),
        Handles("line", places, window.places(scatter.x, scatter.y)),
        window.places(grips, with_intercept(grips) @ solution.coefficients),
    )


def _lesson(attempt: Attempt, formulas: list[str], notice: str) -> Lesson[Attempt]:
    actions = {"Snap to the minimum": {"line": attempt.best_places}}
    return Lesson(attempt, formulas, notice, attempt.scatter.data, attempt.handles, actions)


def squares(
    n: int, noise: float, tied: bool, line: Places, seed: int, own: OwnModel | None = None
) -> Lesson[Attempt]:
    attempt = _attempt(n, noise, tied, line, seed, own)
    (intercept, slope), least = attempt.line, attempt.solution.rss
    total, excess = attempt.total, cleaned(attempt.excess(intercept, slope), least)
    if attempt.solution.rank < 2:
        notice = "With one value of x the bowl is a trough: every line through the mean of y is a minimum."
    elif excess < 0.005 * least:
        notice = "You are at the bottom of the bowl. Any move from the least-squares line adds area."
    else:
        notice = "Drag the line. Q is the total area of the squares, and your line is one point in the bowl."
    formulas = [
        rf"y = {num(intercept)} {plus(slope)}\,x",
        r"Q(\beta) = Q(\hat\beta) + (\hat\beta-\beta)'X'X(\hat\beta-\beta)"
        rf" = {num(least, 4)} + {num(excess, 4)} = \mathbf{{{num(total, 4)}}}",
    ]
    return _lesson(attempt, formulas, notice)


def normal_equations(
    n: int, noise: float, tied: bool, line: Places, seed: int, own: OwnModel | None = None
) -> Lesson[Attempt]:
    attempt = _attempt(n, noise, tied, line, seed, own)
    products, (intercept, slope) = attempt.cross_products, attempt.solution.coefficients
    sign = r"\ne" if attempt.imbalance.any() else "="
    formulas = [
        rf"X'X\beta = {matrix(products[:2, :2])}{matrix(attempt.line)}"
        rf" = {matrix(products[:2, 2] - attempt.imbalance)} {sign} {matrix(products[:2, 2])} = X'y"
    ]
    x, y = map(wording.quoted, attempt.scatter.names)
    rise = f"{'−' if slope < 0 else '+'} {wording.number(abs(slope), 3)} × {x}"
    only = "only" if attempt.solution.rank == 2 else "for many lines, and so"
    notice = f"Both sums vanish {only} for the fitted equation: {y} = {wording.number(intercept, 3)} {rise}"
    return _lesson(attempt, formulas, notice)


CONTROLS = (
    Slider("n", "Rows", 3, 40, 1, 10, made_up=True),
    Slider("noise", "Noise σ", 0.2, 2.0, 0.1, 1.2, made_up=True),
    Switch("tied", "Same x in every row", made_up=True),
    Dragged("line", "Your line", 2, 2),
)

LAB = Lab(
    "least-squares",
    "Which line fits best?",
    "Drag a line through the points, shrink the squares, and slide to the bottom of the bowl.",
    (
        Scene(
            squares,
            "Squares and the bowl",
            (1,),
            CONTROLS,
            (
                "Get Q within 1 of its minimum by hand, then snap to it.",
                "Tilt the line about the middle of the points. Which way does your dot cross the bowl?",
                "Give every row the same x. How many best lines are there now?",
            ),
            own_rows=100,
            own_as_is=True,
            one_covariate=True,
        ),
        Scene(
            normal_equations,
            "Normal equations",
            (1, 2),
            CONTROLS,
            (
                "Slide the whole line up and down until the residuals add up to zero.",
                "Now tilt it until the second sum is zero too. Is any freedom left?",
            ),
            own_rows=100,
            own_as_is=True,
            one_covariate=True,
        ),
    ),
)
