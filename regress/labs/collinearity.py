"""Correlated covariates: inflated variances, and predictions that stay good."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.inference.fit import fit
from regress.labs.controls import Slider
from regress.labs.lab import Lab, Lesson, Scene
from regress.labs.latex import num
from regress.labs.own import OwnModel
from regress.labs.worlds import World, correlated, normal, uncorrelated, with_intercept

CORRELATIONS = np.append(np.arange(0, 0.9, 0.1), np.arange(0.9, 0.995, 0.01))
# On the ridge where x1 = x2, as the data is, and equally far across it.
NEW_ROWS = np.array([[1.0, 1, 1, 0], [1, 1, -1, 0]])


@dataclass(frozen=True)
class Inflation:
    names: tuple[str, ...]
    vif: Array
    simulated: Array  # each slope's variance over what it would be with uncorrelated covariates
    pair: list[int]  # the two most inflated covariates
    slopes: Array
    centre: Array
    covariance: Array
    made_up: bool


@dataclass(frozen=True)
class Forecasts:
    covariates: Array
    correlation: float
    theory: Array  # the SD of the fitted mean at each of CORRELATIONS, for each of NEW_ROWS
    simulated: Array  # at the chosen correlation


def _world(z: Array, correlation: float) -> World:
    return World(with_intercept(correlated(z, correlation)), np.ones(4), 1.0)


def variances(correlation: float, n: int, seed: int, own: OwnModel | None = None) -> Lesson[Inflation]:
    world = World.like(own) if own else _world(uncorrelated(n, seed), correlation)
    fits, data = world.replicate(normal(seed, world.shape))
    vif, slopes = fit(data.frame, data.formula).vif["vif"].to_numpy(), fits.coefficients[1:]
    squares = world.n * world.matrix[:, 1:].var(axis=0)
    order = np.argsort(-vif.round(9), kind="stable").tolist()
    worst, least = order[0], order[-1]
    # A lone covariate is shown against the intercept.
    pair = [j + 1 for j in order[:2]] if len(vif) > 1 else [0, 1]

    def variance(j: int) -> str:
        return (
            rf"\operatorname{{Var}}(\hat\beta_{{{j + 1}}}) = \sigma^2/\mathrm{{RSS}}_{{{j + 1}}}"
            rf" = {num(world.covariance[j + 1, j + 1])}\;(\text{{simulated }} {num(slopes[j].var())})"
        )

    explained = f"{1 - 1 / vif[worst]:.{3 + int(np.log10(vif[worst]))}f}"
    formulas = [
        rf"\mathrm{{VIF}}_{{{worst + 1}}} = 1/(1 - R_{{{worst + 1}}}^2) = 1/(1 - {explained})"
        rf" = \mathbf{{{num(vif[worst])}}}",
        *map(variance, dict.fromkeys([worst, least])),
    ]
    notice = (
        "The data pins down what correlated covariates do together, but not each one's share. A covariate"
        " outside the dependency pays nothing."
    )
    result = Inflation(
        ("Intercept", *(own.names if own else ("x1", "x2", "x3"))),
        vif,
        slopes.var(axis=1) * squares / world.sigma**2,
        pair,
        fits.coefficients[pair],
        world.beta[pair],
        world.covariance[np.ix_(pair, pair)],
        own is None,
    )
    return Lesson(result, formulas, notice, data)


def predictions(correlation: float, n: int, seed: int) -> Lesson[Forecasts]:
    z = uncorrelated(n, seed)
    world = _world(z, correlation)
    fits, data = world.replicate(normal(seed, world.shape))
    others = [_world(z, each) for each in CORRELATIONS]
    theory = np.array([[other.std_error(row) for row in NEW_ROWS] for other in others])
    along, across = map(world.std_error, NEW_ROWS)
    formulas = [
        r"\operatorname{sd}(x'\hat\beta) = \sigma\sqrt{x'Cx},\; C = (X'X)^{-1}",
        rf"\text{{at A: }} \mathbf{{{num(along)}}}",
        rf"\text{{at B: }} {num(across)}",
        r"\text{over the sample's own rows: } \sigma\sqrt{r/n} = "
        + num(np.sqrt(world.projector.leverage.mean())),
    ]
    notice = (
        "The two slopes' errors cancel at a row like the data, so A is predicted well at any correlation."
        " Only a row off the ridge, such as B, suffers."
    )
    simulated = (NEW_ROWS @ fits.coefficients).std(axis=1)
    return Lesson(Forecasts(world.matrix[:, 1:3], correlation, theory, simulated), formulas, notice, data)


CONTROLS = (
    Slider("correlation", "Correlation of x1 and x2", 0.0, 0.99, 0.01, 0.9, made_up=True),
    Slider("n", "Rows", 20, 200, 10, 50, made_up=True),
)

LAB = Lab(
    "collinearity",
    "What does collinearity harm?",
    "Tie two covariates together. Their slopes wobble; a third slope and the predictions do not.",
    (
        Scene(
            variances,
            "The slopes",
            (23, 24),
            CONTROLS,
            (
                "Which correlation gives a VIF of 2? Of 10?",
                "Watch x3 as the correlation goes from 0 to 0.99.",
                "Add rows. Does the VIF fall? Does the variance?",
            ),
            own_rows=500,
        ),
        Scene(
            predictions,
            "The predictions",
            (23,),
            CONTROLS,
            (
                "Go to 0.99. Is A predicted any worse than at 0?",
                "Each coordinate of B is ordinary. Why is B not?",
            ),
        ),
    ),
)
