"""What a covariate does to another's slope: by its absence, and by its presence."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.core.replicates import Projector
from regress.labs.controls import Choice, Slider
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import cleaned, num, plus
from regress.labs.own import OwnModel
from regress.labs.worlds import World, correlated, normal, uncorrelated, with_intercept

EFFECT = 0.5  # of x on y, by the direct path


@dataclass(frozen=True)
class Role:
    label: str
    arrows: tuple[str, ...]  # "zx": z causes x
    lesson: str


ROLES = {
    "collider": Role(
        "An effect of both",
        ("xz", "yz"),
        "Among rows with one z, more x leaves room for less y. The control creates a bias that was not"
        " there.",
    ),
    "confounder": Role(
        "A cause of both",
        ("zx", "zy"),
        "Left out, z lends its effect to x. Here the control removes the bias.",
    ),
    "mediator": Role(
        "A step from x to y",
        ("xz", "zy"),
        "Part of the effect of x runs through z. The control hides that part, and leaves the direct effect.",
    ),
    "of-x": Role(
        "A cause of x alone",
        ("zx",),
        "No bias either way, but the control uses up x's variation and costs precision.",
    ),
    "of-y": Role("A cause of y alone", ("zy",), "No bias either way, and the control soaks up noise."),
}


@dataclass(frozen=True)
class Slopes:
    estimates: dict[str, Array]  # without the control, and with it
    truth: float
    arrows: dict[str, float]  # empty on the user's own model
    covariate: str = "x"


def left_out(
    gamma: float, correlation: float, n: int, seed: int, own: OwnModel | None = None
) -> Lesson[Slopes]:
    made_up = with_intercept(correlated(uncorrelated(n, seed), correlation)[:, :2])
    world, column = (
        (World.like(own), own.column) if own else (World(made_up, np.array([2, EFFECT, gamma]), 1), 1)
    )
    responses, others = world.responses(normal(seed, world.shape)), np.delete(world.matrix, [0, column], 1)
    short, truth = Projector(world.matrix[:, [0, column]]), float(world.beta[column])
    gammas, deltas = np.delete(world.beta, [0, column]), short.solve(others).coefficients[1]
    bias, without = float(cleaned(gammas @ deltas, truth)), short.solve(responses).coefficients[1]
    product = r"\textstyle\sum_j \gamma_j\delta_j" if len(gammas) > 1 else r"\gamma\delta"
    formulas = [
        rf"E(\tilde\beta) = \beta + {product} = {num(truth)} {plus(bias)} = \mathbf{{{num(truth + bias)}}}"
        rf"\;(\text{{simulated }} {num(without.mean())})",
        r"\gamma\text{: slope of } y \text{ on } z \text{, given } x",
        r"\delta\text{: slope of } z \text{ on } x",
    ]
    notice = (
        ("Here z stands for all your other covariates. " if own else "")
        + "A left-out covariate biases a slope only if it bears on y and goes with x. More rows do not"
        " help, and no residual plot shows it."
    )
    estimates = {"Without z": without, "With z": world.projector.solve(responses).coefficients[column]}
    arrows = {} if own else {"xy": EFFECT, "zx": correlation, "zy": gamma}
    data = Dataset.of(world.matrix[:, 1:], responses[:, 0])
    if not own:
        data = Dataset(data.frame.set_axis(["y", "x", "z"], axis=1), "y ~ x")
    return Lesson(
        Slopes(estimates, truth, arrows, own.covariate_name if own else "x"), formulas, notice, data
    )


def _slopes(covariance: Array) -> tuple[Array, Array]:
    """Of y on x, without z and with it, from covariances of (x, y, z) on the first two axes."""
    (xx, xy, xz), (_, _, yz), (_, _, zz) = covariance
    return xy / xx, (xy - xz * yz / zz) / (xx - xz**2 / zz)


def control(role: str, strength: float, n: int, seed: int) -> Lesson[Slopes]:
    arrows, paths = {"xy": EFFECT} | dict.fromkeys(ROLES[role].arrows, strength), np.zeros((3, 3))
    for arrow, size in arrows.items():
        paths["xyz".index(arrow[1]), "xyz".index(arrow[0])] = size
    total = np.linalg.inv(np.eye(3) - paths)  # each variable's effect on each, along every path
    samples = np.tensordot(total, normal(seed, (3, 2_000, n)), 1)
    centred = samples - samples.mean(axis=2, keepdims=True)
    simulated, limits = _slopes(np.einsum("irn,jrn->ijr", centred, centred)), _slopes(total @ total.T)
    estimates = dict(zip(("Without z", "With z"), simulated, strict=True))
    formulas = [rf"\text{{effect of }} x \text{{ on }} y = \mathbf{{{num(total[1, 0])}}}"] + [
        rf"\text{{{name.lower().removesuffix('z')}}} z\colon {num(cleaned(limit, 1))}"
        rf"\;(\text{{simulated }} {num(slopes.mean())},\; \text{{sd }} {num(slopes.std(), 2)})"
        for (name, slopes), limit in zip(estimates.items(), limits, strict=True)
    ]
    x, y, z = samples[:, 0]
    data = Dataset(Dataset.of(x, y).frame.assign(z=z), "y ~ x + z")
    notice = f"{ROLES[role].lesson} Only your knowledge of the subject can tell which role z has."
    return Lesson(Slopes(estimates, float(total[1, 0]), arrows), formulas, notice, data)


ROWS = Slider("n", "Rows", 20, 300, 10, 100, made_up=True)

LAB = Lab(
    "confounding",
    "What should we control for?",
    "Leave a covariate out and compute the bias. Then meet a control that does harm.",
    (
        Scene(
            left_out,
            "A left-out covariate",
            (28,),
            (
                Slider("gamma", "γ, the effect of z on y", -1.5, 1.5, 0.1, 1.0, made_up=True),
                Slider("correlation", "Correlation of x and z", -0.9, 0.9, 0.1, 0.6, made_up=True),
                ROWS,
            ),
            (
                "Find two different ways to make the bias vanish.",
                "Give the slope without z the wrong sign.",
                "Add rows. What shrinks, and what does not?",
            ),
            own_rows=500,
            one_covariate=True,
            needs="two covariates",
        ),
        Scene(
            control,
            "A control that harms",
            (28,),
            (
                Choice("role", "z is", {name: role.label for name, role in ROLES.items()}),
                Slider("strength", "Strength of z's arrows", 0.0, 1.5, 0.1, 1.0),
                ROWS,
            ),
            (
                "For each role, guess first: should z be in the model?",
                "Open the data with an effect of both. Does anything warn you?",
            ),
        ),
    ),
)
