import numpy as np

from regress.core.blocks import Array
from regress.figures.labs import marks
from regress.figures.labs.marks import (
    INK,
    SIMULATED,
    THEORY,
    YOURS,
    area,
    cloud,
    dots,
    line,
    segments,
    upright,
)
from regress.figures.labs.picture import Picture
from regress.figures.theme import BLUE, GREEN, GREY, PURPLE, axis, faded, figure, plain
from regress.labs.sampling import SIZES, Coverage, Drawn, Duplicate, Estimates, SlopesBySize

INTERVALS_SHOWN = LINES_SHOWN = 60


def draw(result: Drawn) -> Picture:
    world, (intercepts, slopes), ends = result.world, result.lines[:, :-1], [0, 10]
    recent = result.lines[:, :-1][:, -LINES_SHOWN:]
    sample = [
        segments((0, recent[0]), (10, recent[0] + 10 * recent[1]), faded(BLUE, 0.3), width=1.5),
        dots(result.latest.x, result.latest.y, YOURS, size=7, opacity=0.7),
        marks.straight(world.beta, ends, INK, "Truth", dash="dash"),
        marks.straight(result.lines[:, -1], ends, YOURS, "The latest sample", width=4),
    ]
    pairs = [
        dots(intercepts, slopes, SIMULATED, "Earlier samples", 9 if len(slopes) < 100 else 4, opacity=0.55),
        dots(world.beta[:1], world.beta[1:], INK, size=13, symbol="cross"),
        dots(result.lines[0, -1:], result.lines[1, -1:], YOURS, size=16, line={"color": INK, "width": 1.5}),
    ]
    x, y = _ranges(world.beta, world.covariance, fixed=True)
    height = axis("y", range=[2 - 3.5 * world.sigma, 7 + 3.5 * world.sigma])
    return Picture(
        [
            figure(sample, "x", height, "Each sample has its line"),
            figure(pairs, axis("Intercept", range=x), axis("Slope", range=y), "Each line is a dot"),
        ]
    )


def _ranges(centre: Array, covariance: Array, fixed: bool) -> list[list[float]]:
    """The made-up world keeps its axes while it can, so that more rows visibly shrink the scatter."""
    reach = np.maximum(3.2 * np.sqrt(np.diag(covariance)), np.array([1.3, 0.22]) * fixed)
    return np.column_stack([centre - reach, centre + reach]).tolist()


def estimates(result: Estimates) -> Picture:
    fixed = result.covariate is None
    x, y = _ranges(result.centre, result.covariance, fixed)
    slope = "Slope" if fixed else f"Slope of {plain(result.covariate, 24)}"
    pairs = cloud(result.pair, result.centre, result.covariance)
    half = max(4 * result.std_error, fixed * (0.25 if result.truth == result.centre[1] else 1.4))
    law = marks.against_law(
        result.values,
        lambda grid: marks.normal_density(grid, result.truth, result.std_error),
        result.truth - half,
        result.truth + half,
        "Estimate of c′β",
        "c′β̂ and its normal law",
    )
    return Picture(
        [figure(pairs, axis("Intercept", range=x), axis(slope, range=y), "β̂ and its 95% ellipse"), law]
    )


def growing_n(result: SlopesBySize) -> Picture:
    steps, shown = np.arange(len(SIZES)), result.slopes[:, :70]
    across = steps[:, None] + np.linspace(-0.22, 0.22, shown.shape[1])
    margins = 1.96 * result.std_errors
    traces = [
        dots(across.ravel(), shown.ravel(), SIMULATED, "Simulation", 5, opacity=0.55),
        dots(across[result.chosen], shown[result.chosen], YOURS, size=6),
        line(steps, result.truth + margins, THEORY, "Theory: 95% of estimates"),
        line(steps, result.truth - margins, THEORY),
        line([-0.4, steps[-1] + 0.4], [result.truth] * 2, INK, "Truth", 2, "dash"),
    ]
    y = axis("Estimated slope", range=[result.truth - 0.6, result.truth + 0.6])
    return Picture([figure(traces, marks.size_axis(SIZES), y, "The estimates close in on the truth")])


def coverage(result: Coverage) -> Picture:
    errors = figure(
        [dots(*result.sample, size=6, opacity=0.7)],
        plain(result.covariate, 24),
        "Error",
        "The errors of sample 1",
    )
    return Picture(
        [
            marks.intervals(result.intervals, result.kind, INTERVALS_SHOWN),
            marks.coverage(result.intervals),
            errors,
        ],
        ["aaabb", "aaacc"],
    )


def duplicate(result: Duplicate) -> Picture:
    total, ends = result.total, np.array([-0.6, 1.4])
    solutions = [
        line(ends, total - ends, BLUE, "Least-squares solutions"),
        dots([total], [0], GREEN, "Keep x1", 16),
        dots([0], [total], PURPLE, "Keep x2", 16, symbol="square"),
        dots(result.beta[:1], result.beta[1:], INK, "Truth", 14, symbol="cross"),
        line([0, 0.3 * result.contrast[0]], [0, 0.3 * result.contrast[1]], YOURS, "Direction of c", 5),
    ]
    square = {"range": ends.tolist(), "zeroline": True, "zerolinecolor": GREY, "constrain": "domain"}
    ridge = figure(
        solutions, axis("β₁", **square), axis("β₂", scaleanchor="x", **square), "A whole line of solutions"
    )
    low = min(min(values.min() for values in result.solutions), result.truth) - 0.15
    high = max(max(values.max() for values in result.solutions), result.truth) + 0.15
    shapes = [marks.outline(values, low, high, 70) for values in result.solutions]
    traces = [
        area(x, y / y.max(), colour, opacity=0.45)
        for (x, y), colour in zip(shapes, (GREEN, PURPLE), strict=True)
    ]
    title = "c′β is estimable" if result.estimable else "c′β is not estimable"
    answers = figure(
        traces, "c′β̂ in repeated samples", marks.density_axis(), title, shapes=[upright(result.truth, INK)]
    )
    return Picture([ridge, answers], ["aabbb"])
