"""Repeated samples: the law of the estimates, growing n, coverage, and what is estimable."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.core.sandwich import default_lags
from regress.labs.controls import NEW_SAMPLE, Choice, Ladder, Slider, Switch, next_seed
from regress.labs.lab import Lab, Lesson, Scene
from regress.labs.latex import num, plus, share
from regress.labs.own import OwnModel
from regress.labs.worlds import Intervals, Scatter, World, broken, normal

SIZES = (5, 10, 20, 40, 80, 160, 320, 640, 1280)
MOST_DRAWN = 5_000


@dataclass(frozen=True)
class Drawn:
    latest: Scatter
    lines: Array  # the intercept and the slope of each sample so far
    world: World


@dataclass(frozen=True)
class Estimates:
    pair: Array  # the intercept and one slope, in every sample
    centre: Array
    covariance: Array
    values: Array  # c'β̂
    truth: float
    std_error: float
    covariate: str | None  # of the user's own model


@dataclass(frozen=True)
class SlopesBySize:
    slopes: Array  # by size, then by sample
    std_errors: Array
    truth: float
    chosen: int


@dataclass(frozen=True)
class Coverage:
    intervals: Intervals
    kind: str  # on show
    sample: tuple[Array, Array]
    covariate: str


@dataclass(frozen=True)
class Duplicate:
    solutions: tuple[Array, Array]  # c'β̂ when the first copy is kept, and when the second is
    truth: float
    beta: Array
    contrast: Array
    total: float  # the first sample's estimate of β₁ + β₂
    estimable: bool


def draw(n: int, sigma: float, drawn: int, seed: int) -> Lesson[Drawn]:
    world = World.line(n, sigma)
    responses = world.responses(normal(seed, (drawn, n)).T)  # so that further draws keep the earlier ones
    lines, latest = (
        world.projector.solve(responses).coefficients,
        Scatter(world.matrix[:, 1], responses[:, -1]),
    )
    formulas = [
        rf"\text{{truth: }} y = {world.beta[0]:g} + {world.beta[1]:g}\,x + e",
        rf"\text{{sample }} {num(drawn, None)}\colon\; \hat y = {num(lines[0, -1])} {plus(lines[1, -1])}\,x",
        rf"\text{{mean slope so far }} {num(lines[1].mean())}",
    ]
    notice = (
        "Each sample gives one line, and each line is one dot: its intercept and its slope. You only ever"
        " have one dot. A standard error says how far the others would scatter."
    )
    more = {f"Draw {step:,}": {"drawn": min(drawn + step, MOST_DRAWN)} for step in (1, 10, 1_000)}
    actions = (more if drawn < MOST_DRAWN else {}) | {NEW_SAMPLE: {"drawn": 1, "seed": next_seed(seed)}}
    return Lesson(Drawn(latest, lines, world), formulas, notice, latest.data, actions=actions)


def estimates(n: int, sigma: float, target: str, seed: int, own: OwnModel | None = None) -> Lesson[Estimates]:
    world, column = (World.like(own), own.column) if own else (World.line(n, sigma), 1)
    fits, data = world.replicate(normal(seed, world.shape))
    unit = np.eye(len(world.beta))
    contrast = {"slope": unit[column], "intercept": unit[0], "last": world.matrix[-1]}[target]
    values, pair = contrast @ fits.coefficients, [0, column]
    truth, error = float(contrast @ world.beta), world.std_error(contrast)
    formulas = [
        r"\hat\beta \sim N(\beta, \sigma^2C),\; C = (X'X)^{-1}",
        rf"E(c'\hat\beta) = c'\beta = {num(truth)}\;(\text{{simulated }} {num(values.mean())})",
        rf"\operatorname{{sd}}(c'\hat\beta) = \sigma\sqrt{{c'Cc}} = {num(error)}"
        rf"\;(\text{{simulated }} {num(values.std())})",
    ]
    notice = (
        f"Each of {len(values):,} samples has the same x and new errors. The estimates scatter around the"
        " truth exactly as the theory says, though any one of them misses."
    )
    covariance, name = world.covariance[np.ix_(pair, pair)], own.covariate_name if own else None
    result = Estimates(fits.coefficients[pair], world.beta[pair], covariance, values, truth, error, name)
    return Lesson(result, formulas, notice, data)


def growing_n(size: int, sigma: float, seed: int) -> Lesson[SlopesBySize]:
    worlds, step = [World.line(n, sigma) for n in SIZES], SIZES.index(size)
    runs = [world.replicate(normal(seed, (world.n, 400), stream=world.n)) for world in worlds]
    slopes = np.array([fits.coefficients[1] for fits, _ in runs])
    errors = np.array([world.std_error(np.array([0.0, 1.0])) for world in worlds])
    formulas = [
        rf"n = {size}",
        r"\operatorname{sd}(\hat\beta_1) = \sigma\big/\textstyle\sqrt{\sum(x_i-\bar x)^2}"
        rf" = {num(errors[step])}\;(\text{{simulated }} {num(slopes[step].std())})",
        r"\hat\beta \to \beta",
    ]
    notice = "At every n the estimates centre on the truth. Four times the rows halve their spread."
    return Lesson(SlopesBySize(slopes, errors, worlds[0].beta[1], step), formulas, notice, runs[step][1])


def coverage(
    n: int, fault: str, strength: float, robust: bool, seed: int, own: OwnModel | None = None
) -> Lesson[Coverage]:
    world, column = (World.like(own), own.column) if own else (World.line(n, 1.0), 1)
    along = world.matrix[:, column]
    fits, data = world.replicate(broken(normal(seed, world.shape), fault, strength, along))
    contrast, critical = np.eye(len(world.beta))[column], special.stdtrit(world.projector.df_residual, 0.975)
    margins = {
        "Classical": critical * fits.classical_errors(contrast),
        "HC3": critical * fits.hc3_errors(contrast),
    }
    if fault == "serial":
        margins["Newey–West"] = critical * fits.newey_west_errors(contrast, default_lags(world.n))
    kind = list(margins)[-1 if robust else 0]
    slopes, truth = fits.coefficients[column], float(world.beta[column])
    intervals = Intervals(slopes, margins, truth)
    formulas = [
        rf"\hat\beta_j \pm t_{{{world.projector.df_residual}}}\operatorname{{se}}(\hat\beta_j)"
        rf" = {num(slopes[0])} \pm {num(margins[kind][0])} \text{{ in sample 1}}",
        rf"\text{{covers }} {num(truth)} \text{{ in }} \mathbf{{{share(intervals.covered[kind])}}}"
        rf"\text{{ of {len(slopes):,} samples}}",
    ]
    notice = {
        "none": "The truth stands still and the intervals move. One in twenty misses, by design.",
        "variance": "Classical errors pool one σ for all rows. HC3 lets each row speak for its own variance.",
        "tails": "A slope averages many errors, so heavy tails do little harm to its interval.",
        "skew": "A slope averages many errors, so skew does little harm to its interval.",
        "serial": "Neighbouring rows repeat each other. HC3 is no help; Newey–West needs many rows.",
    }[fault if strength else "none"]
    sample, name = (along, data.frame["y"].to_numpy() - world.matrix @ world.beta), own and own.covariate_name
    result = Coverage(intervals, kind, sample, name or "x")
    return Lesson(result, formulas, notice, data)


def duplicate(c1: float, c2: float, seed: int) -> Lesson[Duplicate]:
    x = np.linspace(0, 10, 30)
    world = World(np.column_stack([np.ones(30), x, x]), np.array([2.0, 0.3, 0.5]), 1.0)
    fits, data = world.replicate(normal(seed, world.shape))
    contrast, null = np.array([0, c1, c2]), world.projector.null_space[:, 0]
    # Any multiple of the null vector may be added; this one moves the whole slope to the second copy.
    other = fits.coefficients - np.outer(null / null[1], fits.coefficients[1])
    estimable = bool(abs(contrast @ null) < 1e-9)
    formulas = [
        r"x_2 = x_1,\; \operatorname{rank}(X) = " + str(world.projector.rank),
        rf"c = (0, {c1:g}, {c2:g}) \text{{ is {'' if estimable else 'not '}in the row space }} (a, b, b)",
        rf"c'\beta = {num(contrast @ world.beta)}",
    ]
    notice = (
        "Estimable: every least-squares solution gives the same answer, and it centres on the truth."
        if estimable
        else "Not estimable: solutions that fit equally well give different answers. Only the sum is known."
    )
    solutions = (contrast @ fits.coefficients, contrast @ other)
    truth, total = float(contrast @ world.beta), float(fits.coefficients[1, 0])
    return Lesson(
        Duplicate(solutions, truth, world.beta[1:], contrast[1:], total, estimable), formulas, notice, data
    )


ROWS = Slider("n", "Rows", 5, 300, 1, 30, made_up=True)
SIGMA = Slider("sigma", "Noise σ", 0.25, 2.0, 0.25, 1.0, made_up=True)
TARGETS = {"slope": "The slope", "intercept": "The intercept", "last": "The mean at the last row"}
FAULTS = {
    "none": "Nothing",
    "variance": "Equal variance",
    "serial": "Independence",
    "tails": "Normality: heavy tails",
    "skew": "Normality: skew",
}

LAB = Lab(
    "sampling",
    "What if we sampled again?",
    "Ten thousand samples against their law, intervals that cover or miss, and assumptions to break.",
    (
        Scene(
            draw,
            "Draw samples",
            (6,),
            (ROWS, SIGMA, Slider("drawn", "Samples", 1, MOST_DRAWN, 1, 1, shown=False)),
            (
                "Draw one at a time. Where does a steep line land?",
                "Draw 1,000. Could you have told a lucky sample from its own plot?",
            ),
        ),
        Scene(
            estimates,
            "The estimates' law",
            (6, 7, 9),
            (ROWS, SIGMA, Choice("target", "Linear function c′β", TARGETS)),
            (
                "Go from 30 rows to 120. By how much does the ellipse shrink?",
                "Why does the ellipse lean? The scaling lab has the answer.",
            ),
            own_rows=500,
            one_covariate=True,
        ),
        Scene(
            growing_n,
            "Growing n",
            (6,),
            (Ladder("size", "Rows", SIZES, 20), SIGMA),
            ("Double n twice, and compare the spreads.", "Double σ. How many more rows make up for it?"),
        ),
        Scene(
            coverage,
            "Intervals",
            (7, 12),
            (
                ROWS,
                Choice("fault", "Break an assumption", FAULTS),
                Slider(
                    "strength", "How badly", 0.0, 1.0, 0.05, 0.8, help="It acts once something is broken."
                ),
                Switch("robust", "Show robust intervals"),
            ),
            (
                "Break equal variance. Do more rows cure the classical intervals?",
                "Break independence, and take 300 rows. Which kind recovers most?",
                "Break nothing, and take 6 rows. What do robust intervals cost?",
            ),
            own_rows=500,
            one_covariate=True,
        ),
        Scene(
            duplicate,
            "A duplicated column",
            (7,),
            (
                Slider("c1", "c₁, the weight on β₁", -2.0, 2.0, 0.5, 1.0),
                Slider("c2", "c₂, the weight on β₂", -2.0, 2.0, 0.5, 0.0),
            ),
            ("Find every c for which the two solutions agree.", "Can the difference β₁ − β₂ be estimated?"),
        ),
    ),
)
