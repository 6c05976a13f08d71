"""A race between linear unbiased estimators of a slope."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.core.replicates import Projector
from regress.labs.controls import Dragged, Places, Slider
from regress.labs.lab import Dataset, Handles, Lab, Lesson, Scene, Window
from regress.labs.latex import cleaned, num
from regress.labs.own import OwnModel
from regress.labs.worlds import World, fan, normal, with_intercept

BANDS = 10  # the rows, sorted by x, fall into this many bands, each with one weight
WINDOW = Window((0.5, BANDS + 0.5), (0, 1.1))
FIRST_WEIGHTS = np.array([0.1, 0.2, 0.5, 0.8, 1, 1, 0.8, 0.5, 0.2, 0.1])
LIGHTEST = 1e-4  # the least weight of a band, so that the slope stays estimable


@dataclass(frozen=True)
class Racer:
    row_weights: Array  # the estimate is a'y
    estimates: Array
    variance: float  # theoretical


@dataclass(frozen=True)
class Race:
    racers: dict[str, Racer]
    truth: float
    spread: Array  # each band's error SD, against the largest
    excess: Array  # the eigenvalues of Cov(A'y) − Cov(β̂) for the student's A, at equal variance


def _weighted(matrix: Array, weights: Array) -> Array:
    """The A for which weighted least squares gives A'y."""
    roots = np.sqrt(weights)[:, None]
    projector = Projector(matrix * roots)
    return roots * projector.orthonormal @ projector.whitener.T


def _race(fanning: float, weights: Places, seed: int, own: OwnModel | None) -> tuple[Race, Dataset, Handles]:
    world = World.line(BANDS, 1.0)
    if own:
        whole = World.like(own)
        world = World(with_intercept(np.sort(own.scatter()[0])), whole.beta[[0, own.column]], whole.sigma)
    x, band = world.matrix[:, 1], np.arange(world.n) * BANDS // world.n
    steps = np.arange(1.0, BANDS + 1)
    heights = WINDOW.values(weights)[1] if weights else FIRST_WEIGHTS
    band_spread = fan(steps, fanning)
    spread, centred = band_spread[band], with_intercept(x - x.mean())
    ordinary, yours = _weighted(centred, np.ones(world.n)), _weighted(centred, heights.clip(LIGHTEST)[band])
    halves, ends = np.sign(np.arange(world.n) - (world.n - 1) / 2), np.zeros(world.n)
    ends[[0, -1]] = -1, 1
    row_weights = {
        "Least squares": ordinary[:, 1],
        "Your weights": yours[:, 1],
        "Means of two halves": halves / (halves @ x),
        "First and last row": ends / (ends @ x),
    }
    if fanning:
        row_weights["Weighted by 1/σᵢ²"] = _weighted(centred, spread**-2)[:, 1]
    responses = world.responses(normal(seed, world.shape) * spread[:, None])
    racers = {
        name: Racer(a, a @ responses, float(world.sigma**2 * np.sum((a * spread) ** 2)))
        for name, a in row_weights.items()
    }
    # A'(I − H)A, from the residuals of A's own columns.
    left = world.projector.solve(yours).residuals
    excess = world.sigma**2 * cleaned(np.linalg.eigvalsh(left.T @ left), np.sum(yours**2, axis=0).min())
    race = Race(racers, float(world.beta[1]), band_spread / band_spread.max(), excess)
    return race, Dataset.of(x, responses[:, 0]), Handles("bars", WINDOW.places(steps, heights))


def _preset(heights: Array) -> dict[str, Places]:
    return {"weights": WINDOW.places(np.arange(1.0, BANDS + 1), heights)}


def equal_variance(weights: Places, seed: int, own: OwnModel | None = None) -> Lesson[Race]:
    race, data, handles = _race(0, weights, seed, own)
    best, yours = race.racers["Least squares"].variance, race.racers["Your weights"].variance
    formulas = [
        rf"\operatorname{{Var}}(a'y) = \sigma^2a'a = \mathbf{{{num(yours)}}} \ge {num(best)}"
        r" = \operatorname{Var}(\hat\beta_1)",
        rf"\sigma^2A'(I-H)A \text{{ has eigenvalues }} {', '.join(map(num, race.excess))} \ge 0",
    ]
    notice = (
        "Drag the bars to weight the rows your own way. Every estimator here centres on the truth, but none"
        " is narrower than least squares. You can only tie, by becoming it."
    )
    actions = {"Equal weights": _preset(np.full(BANDS, 0.6))}
    return Lesson(race, formulas, notice, data, handles, actions)


def unequal_variance(fanning: float, weights: Places, seed: int, own: OwnModel | None = None) -> Lesson[Race]:
    race, data, handles = _race(fanning, weights, seed, own)
    variances = {name: racer.variance for name, racer in race.racers.items()}
    formulas = [
        r"\operatorname{Var}(a'y) = \textstyle\sum a_i^2\sigma_i^2",
        rf"\text{{yours }} \mathbf{{{num(variances['Your weights'])}}}",
        rf"\text{{least squares }} {num(variances['Least squares'])}",
        rf"w_i = 1/\sigma_i^2\text{{: }} {num(min(variances.values()))}",
    ]
    notice = (
        "The theorem needs equal variances. Here the rows on the right are noisier, so trusting them less"
        " beats least squares, and weights of 1/σᵢ² beat everything."
    )
    actions = {"Weights 1/σᵢ²": _preset((race.spread[0] / race.spread) ** 2)}
    return Lesson(race, formulas, notice, data, handles, actions)


WEIGHTS = Dragged("weights", "Your weights", BANDS, BANDS)

LAB = Lab(
    "gauss-markov",
    "Can you beat least squares?",
    "Weight the rows your own way and race it. You lose, until the variances differ.",
    (
        Scene(
            equal_variance,
            "Equal variance",
            (8,),
            (WEIGHTS,),
            (
                "The outer rows say most about a slope. Does favouring them help?",
                "Find weights that tie with least squares. Is there another set?",
                "Try to make your estimator biased.",
            ),
            own_rows=500,
            one_covariate=True,
        ),
        Scene(
            unequal_variance,
            "Unequal variance",
            (8,),
            (Slider("fanning", "How unequal", 0.05, 0.8, 0.05, 0.6), WEIGHTS),
            (
                "Halve the variance of least squares by hand.",
                "Make the variances nearly equal. How much does weighting gain?",
            ),
            own_rows=500,
            one_covariate=True,
        ),
    ),
)
