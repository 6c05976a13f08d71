"""Fitting as a projection: in three dimensions, as the hat matrix, and in the residuals' covariance."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.core.replicates import Projector
from regress.labs.controls import Slider
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import cleaned, num
from regress.labs.own import OwnModel
from regress.labs.worlds import LINE, World, normal, with_intercept

THREE_X = np.array([-1.0, 0.0, 1.0])


@dataclass(frozen=True)
class Projection:
    matrix: Array
    orthonormal: Array
    y: Array
    fitted: Array


@dataclass(frozen=True)
class Hat:
    hat: Array
    twice: Array
    leverage: Array
    rank: int


@dataclass(frozen=True)
class ResidualCovariance:
    """Both in units of σ²."""

    simulated: Array
    theory: Array


def right_angle(y1: float, y2: float, y3: float) -> Lesson[Projection]:
    y, columns = np.array([y1, y2, y3]), with_intercept(THREE_X)
    projector = Projector(columns)
    residual = cleaned(projector.solve(y[:, None]).residuals[:, 0], 1)
    fitted, products = cleaned(y - residual, 1), cleaned(residual @ columns, 1)
    formulas = [
        rf"\hat y = Hy = ({', '.join(map(num, fitted))})",
        rf"\hat e = ({', '.join(map(num, residual))})",
        rf"\mathbf 1'\hat e = {num(products[0])},\; x'\hat e = {num(products[1])}",
    ]
    notice = (
        "Three rows make y one point in space. Every possible line is a point on the plane, and the fit is"
        " the nearest one: the residual meets the plane at a right angle."
    )
    return Lesson(
        Projection(columns, projector.orthonormal, y, fitted), formulas, notice, Dataset.of(THREE_X, y)
    )


def _world(n: int, far: float, own: OwnModel | None) -> World:
    if own:
        return World.like(own)
    return World(with_intercept(np.append(np.linspace(0, 10, n)[:-1], far)), LINE, 1.0)


def _hat(world: World) -> Array:
    """The one n × n matrix in the product: it is the picture, and a lab's n is small."""
    return world.projector.orthonormal @ world.projector.orthonormal.T


def hat_matrix(n: int, far: float, own: OwnModel | None = None) -> Lesson[Hat]:
    world = _world(n, far, own)
    hat, projector = _hat(world), world.projector
    twice, top = hat @ hat, int(projector.leverage.argmax())
    formulas = [
        r"H = X(X'X)^{-1}X' = H'",
        rf"\max|HH - H| = {num(cleaned(np.abs(twice - hat).max(), 1))}",
        rf"\operatorname{{tr}} H = {num(np.trace(hat))} = r",
        rf"h_{{{top + 1}}} = {num(hat[top, top])}",
    ]
    notice = (
        "Row i of H says how much each y counts in fitted value i. Projecting twice changes nothing."
        f" The diagonal is the leverage, and all rows share a total of {projector.rank}."
    )
    y = own.response if own else world.responses(normal(1, (world.n, 1)))[:, 0]  # H does not depend on it
    data = Dataset.of(world.matrix[:, 1:], y)
    return Lesson(Hat(hat, twice, projector.leverage, projector.rank), formulas, notice, data)


def residuals(n: int, far: float, seed: int, own: OwnModel | None = None) -> Lesson[ResidualCovariance]:
    world = _world(n, far, own)
    fits, data = world.replicate(normal(seed, world.shape))
    simulated = np.cov(fits.residuals) / world.sigma**2
    theory, top = np.eye(world.n) - _hat(world), int(world.projector.leverage.argmax())
    formulas = [
        r"\operatorname{Cov}(\hat e) = \sigma^2(I - H)",
        rf"\operatorname{{Var}}(\hat e_{{{top + 1}}})/\sigma^2 = 1 - h_{{{top + 1}}}"
        rf" = {num(cleaned(theory[top, top], 1))}",
        rf"\text{{simulated: }} {num(cleaned(simulated[top, top], 1))}",
    ]
    notice = (
        f"In {world.shape[1]:,} samples the errors were independent with equal variance, but the residuals"
        " are not: a row with high leverage pulls the fit to itself and keeps its residual small."
    )
    return Lesson(ResidualCovariance(simulated, theory), formulas, notice, data)


DESIGN = (
    Slider("n", "Rows", 4, 30, 1, 10, made_up=True),
    Slider("far", "x of the last row", 5.0, 40.0, 0.5, 16.0, made_up=True, help="The rest lie from 0 to 10."),
)

LAB = Lab(
    "projection",
    "Why is fitting a projection?",
    "Turn y and its projection in three dimensions, then read the hat matrix as a map.",
    (
        Scene(
            right_angle,
            "The right angle",
            (3,),
            tuple(
                Slider(f"y{row}", f"y of row {row}", -3.0, 3.0, 0.1, start)
                for row, start in ((1, -1.0), (2, 3.0), (3, 2.0))
            ),
            (
                "Turn the picture until the plane is edge on.",
                "Put the three points on one line. Where does y go?",
                "Move y without moving its projection.",
            ),
            random=False,
        ),
        Scene(
            hat_matrix,
            "The hat matrix",
            (3, 19),
            DESIGN,
            (
                "Move the last row far out. What does its leverage approach, and who loses what it gains?",
                "Add rows. Does the trace change?",
            ),
            own_rows=60,
            random=False,
        ),
        Scene(
            residuals,
            "Residuals' covariance",
            (3, 19),
            DESIGN,
            (
                "Move the last row far out. Would its raw residual ever look large?",
                "Go down to four rows, and then up to thirty. When do residuals behave like errors?",
            ),
            own_rows=60,
        ),
    ),
)
