"""Unrelated series that wander, and so seem related."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.core.replicates import Projector
from regress.core.sandwich import default_lags
from regress.errors import RegressError
from regress.labs.controls import Ladder, Slider
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import num, share
from regress.labs.own import OwnModel
from regress.labs.worlds import Scatter, normal, wandering, with_intercept

SIZES = (20, 40, 80, 160, 320, 640)
WAYS = ("Levels", "Newey–West", "Changes")


@dataclass(frozen=True)
class Walks:
    first: Scatter
    t: Array  # by way, then by sample
    significant: Array  # the share of the samples, by way


@dataclass(frozen=True)
class BySize:
    significant: Array  # by size, then by way
    chosen: int


def _tests(covariates: Array, responses: Array, column: int) -> tuple[Array, Array]:
    """Each way's t for one covariate, and whether it is significant at 5%."""
    levels, changes = (
        Projector(with_intercept(x)).solve(y)
        for x, y in ((covariates, responses), (np.diff(covariates, axis=0), np.diff(responses, axis=0)))
    )
    if not changes.projector.kept[column]:
        raise RegressError("This covariate rises by the same step in every row. Choose another.")
    contrast = np.eye(len(levels.coefficients))[column]
    t = np.array(
        [
            levels.coefficients[column] / levels.classical_errors(contrast),
            levels.coefficients[column] / levels.newey_west_errors(contrast, default_lags(len(responses))),
            changes.coefficients[column] / changes.classical_errors(contrast),
        ]
    )
    df = np.array([fits.projector.df_residual for fits in (levels, levels, changes)])
    return t, np.abs(t) > special.stdtrit(df, 0.975)[:, None]


def two_walks(n: int, memory: float, seed: int, own: OwnModel | None = None) -> Lesson[Walks]:
    covariates, column = (
        (own.matrix[:, 1:], own.column) if own else (wandering(normal(seed, (n, 1), 1), memory), 1)
    )
    responses = wandering(normal(seed, (len(covariates), 1_000)), memory)
    t, significant = _tests(covariates, responses, column)
    rates = significant.mean(axis=1)
    formulas = [
        rf"y_t = {'' if memory == 1 else memory}\,y_{{t-1}} + e_t,\; \beta = 0",
        rf"\text{{this pair: }} t = {num(t[0, 0])} \text{{ in levels, }} {num(t[2, 0])} \text{{ in changes}}",
        rf"p < 0.05 \text{{ in }} \mathbf{{{share(rates[0])}}} \text{{ of 1,000 such }} y",
    ]
    notice = (
        "Each y is drawn without a look at x, so 5% of the tests should be significant. Series that wander"
        " drift together or apart by chance. Regressing changes on changes removes the drift."
    )
    first = Scatter(covariates[:, column - 1], responses[:, 0], (own.covariate_name if own else "x", "y"))
    data = Dataset.of(covariates, responses[:, 0])
    timed = Dataset(data.frame.assign(time=data.frame.index), data.formula)
    return Lesson(Walks(first, t, rates), formulas, notice, timed)


def longer_series(size: int, memory: float, seed: int) -> Lesson[BySize]:
    x, y = (
        wandering(normal(seed, (SIZES[-1], count), stream), memory) for stream, count in ((1, 10), (0, 600))
    )
    # Several x, since the share of false alarms also depends on the path that x took.
    pairs = list(zip(np.hsplit(x, 10), np.hsplit(y, 10), strict=True))
    rates = np.array([np.mean([_tests(a[:n], b[:n], 1)[1] for a, b in pairs], axis=(0, 2)) for n in SIZES])
    step = SIZES.index(size)
    formulas = [rf"n = {size}"] + [
        rf"\text{{{way}: }} {share(rate)}" for way, rate in zip(WAYS, rates[step], strict=True)
    ]
    notice = (
        "For random walks, more rows make it worse, and Newey–West errors only slow that down. With a shorter"
        " memory the series return to their means, and those errors catch up as n grows."
    )
    return Lesson(BySize(rates, step), formulas, notice, Dataset.of(x[:size, 0], y[:size, 0]))


MEMORY = Slider("memory", "Memory", 0.0, 1.0, 0.05, 1.0, help="1 is a random walk, and 0 is pure noise.")

LAB = Lab(
    "drift",
    "Why do unrelated series agree?",
    "Two random walks are significant again and again. See why, and what cures it.",
    (
        Scene(
            two_walks,
            "Two walks",
            (27,),
            (Slider("n", "Rows", 20, 500, 10, 100, made_up=True), MEMORY),
            (
                "Draw ten new samples. How many would you have published?",
                "Shorten the memory. From where on do Newey–West errors suffice?",
                "With no memory at all, what does taking changes cost?",
            ),
            own_rows=1_000,
            one_covariate=True,
            needs="order",
        ),
        Scene(
            longer_series,
            "Longer series",
            (27,),
            (Ladder("size", "Rows", SIZES, 80), MEMORY),
            ("Does a longer series help?", "Set the memory to 0.7. Which curve now falls?"),
        ),
    ),
)
