"""Rows in groups: how many rows they are worth, and the two slopes that one line blends."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions
from regress.labs.controls import Ladder, Slider
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import num, share
from regress.labs.own import OwnModel
from regress.labs.worlds import LINE, Intervals, Scatter, World, normal, with_intercept

PUPILS = 1_000


@dataclass(frozen=True)
class Grouped:
    scatter: Scatter
    groups: Positions

    def means(self, values: Array) -> Array:
        return np.bincount(self.groups, values) / np.bincount(self.groups)

    @property
    def data(self) -> Dataset:
        return with_groups(self.scatter.data, self.groups)


@dataclass(frozen=True)
class Worth:
    sample: Grouped
    intervals: Intervals


@dataclass(frozen=True)
class Slopes:
    sample: Grouped
    within: float  # NaN if x varies only between the groups
    between: float


def with_groups(data: Dataset, groups: Positions) -> Dataset:
    return Dataset(data.frame.assign(group=[f"g{group + 1}" for group in groups]), data.formula)


def _shared(groups: Positions, part: float, seed: int, stream: int, replicates: int = 1) -> Array:
    """Draws of variance one, of which `part` is common to the group."""
    common = normal(seed, (groups.max() + 1, replicates), stream)[groups]
    return np.sqrt(part) * common + np.sqrt(1 - part) * normal(seed, (len(groups), replicates), stream + 1)


def worth(schools: int, icc: float, between: float, seed: int, own: OwnModel | None = None) -> Lesson[Worth]:
    if own and own.groups is not None:
        world, groups, column = World.like(own), own.groups, own.column
    else:
        groups, column = np.arange(PUPILS) * schools // PUPILS, 1
        world = World(with_intercept(_shared(groups, between, seed, 2)), LINE, 1.0)
    fits, data = world.replicate(_shared(groups, icc, seed, 0, min(world.shape[1], 1_000)))
    contrast = np.eye(len(world.beta))[column]
    weights = world.projector.row_weights(contrast)
    effect = 1 - icc + icc * float(np.sum(np.bincount(groups, weights) ** 2) / (weights @ weights))
    critical = special.stdtrit(world.projector.df_residual, 0.975)
    clustered, df = fits.cr2_errors(contrast, groups)
    margins = {
        "Classical": critical * fits.classical_errors(contrast),
        "HC3": critical * fits.hc3_errors(contrast),
        "Clustered": special.stdtrit(df, 0.975) * clustered,
    }
    intervals = Intervals(fits.coefficients[column], margins, float(world.beta[column]))
    simulated = intervals.estimates.var() / world.std_error(contrast) ** 2
    formulas = [
        rf"\text{{design effect }} D = {num(effect)}\;(\text{{simulated }} {num(simulated)})",
        rf"{num(world.n, None)} \text{{ rows count as }}\;\mathbf{{{num(round(world.n / effect), None)}}}",
        rf"\text{{clustered: }} {share(intervals.covered['Clustered'])} \text{{ cover, on }} {num(df)}"
        r"\text{ df}",
    ]
    notice = (
        "Rows of one group share part of their error, so they repeat each other. Classical and HC3 errors"
        " count every row as news; clustered errors count the groups."
    )
    names = (own.covariate_name, own.response_name) if own else ("x", "y")
    sample = Grouped(Scatter(world.matrix[:, column], data.frame["y"].to_numpy(), names), groups)
    return Lesson(Worth(sample, intervals), formulas, notice, with_groups(data, groups))


def two_slopes(
    within: float, across: float, apart: float, seed: int, own: OwnModel | None = None
) -> Lesson[Slopes]:
    if own and own.groups is not None:
        sample = Grouped(Scatter.of(own), own.groups)
    else:
        groups = np.repeat(np.arange(8), 25)
        centres, own_part = apart * np.linspace(-1.5, 1.5, 8)[groups], 0.6 * normal(seed, len(groups), 2)
        y = across * centres + within * own_part + 0.4 * _shared(groups, 0.3, seed, 0)[:, 0]
        sample = Grouped(Scatter(centres + own_part, y), groups)
    x, y = sample.scatter.x, sample.scatter.y
    means = sample.means(x)[sample.groups]
    parts = np.array([x - means, means - x.mean()])
    shares = np.square(parts).sum(axis=1) / (len(x) * x.var())
    slopes = parts @ y / np.where(shares > 1e-12, shares * len(x) * x.var(), np.nan)
    blend = " + ".join(
        rf"{num(weight, 2)} \times ({num(slope)})"
        for weight, slope in zip(shares, slopes, strict=True)
        if np.isfinite(slope)
    )
    formulas = [
        r"\hat\beta = w\,\hat\beta_{\text{within}} + (1 - w)\,\hat\beta_{\text{between}}"
        rf" = {blend} = \mathbf{{{num(sample.scatter.line[1])}}}"
    ]
    notice = (
        "One line through all rows blends two slopes, weighted by where x varies. It can have the opposite"
        " sign to the slope in every group. Absorbing the groups keeps the slope within them."
    )
    return Lesson(Slopes(sample, *slopes), formulas, notice, sample.data)


LAB = Lab(
    "groups",
    "Are 1,000 pupils 1,000 rows?",
    "Pupils in ten schools repeat each other. See what they are worth, and which intervals know it.",
    (
        Scene(
            worth,
            "What rows are worth",
            (25,),
            (
                Ladder("schools", "Schools", (5, 10, 20, 50, 100, 200), 10, made_up=True),
                Slider("icc", "Part of the error common to a group", 0.0, 0.9, 0.05, 0.2),
                Slider("between", "Part of x common to a group", 0.0, 1.0, 0.05, 0.8, made_up=True),
            ),
            (
                "Spread the same pupils over 200 schools. What are they worth now?",
                "Let the schools share none of x. Do the groups still harm this slope?",
                "How little shared error is enough to spoil the classical intervals?",
            ),
            own_rows=1_000,
            one_covariate=True,
            needs="groups",
        ),
        Scene(
            two_slopes,
            "Within and between",
            (26,),
            (
                Slider("within", "Slope within groups", -1.0, 1.0, 0.1, -0.6, made_up=True),
                Slider("across", "Slope between groups", -1.0, 1.0, 0.1, 0.8, made_up=True),
                Slider("apart", "How far apart the groups lie", 0.5, 3.0, 0.1, 1.5, made_up=True),
            ),
            (
                "Bring the groups together. Which slope takes over?",
                "Make the two slopes equal. Does it still matter where x varies?",
            ),
            own_rows=1_000,
            one_covariate=True,
            own_as_is=True,
            needs="groups",
        ),
    ),
)
