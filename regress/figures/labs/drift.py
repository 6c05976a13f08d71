import numpy as np

from regress.figures.labs import marks
from regress.figures.labs.marks import INK, THEORY, dots, line, straight
from regress.figures.labs.picture import Picture
from regress.figures.theme import BLUE, GREEN, PURPLE, axis, figure, plain
from regress.labs.drift import SIZES, WAYS, BySize, Walks
from regress.labs.worlds import Scatter, standardized
from regress.wording import number


def two_walks(result: Walks) -> Picture:
    x, y, name = result.first.x, result.first.y, plain(result.first.names[0], 24)
    time = np.arange(1, len(x) + 1)
    paths = [line(time, standardized(x), GREEN, "x", 2), line(time, standardized(y), PURPLE, "y", 2)]
    pairs = [
        figure(
            [
                dots(pair.x, pair.y, size=6, opacity=0.6),
                straight(pair.line, [pair.x.min(), pair.x.max()], INK),
            ],
            f"{prefix}{name}",
            f"{prefix}y",
            f"{way}: t = {number(t, 3)}",
        )
        for pair, prefix, way, t in (
            (result.first, "", WAYS[0], result.t[0, 0]),
            (Scatter(np.diff(x), np.diff(y)), "Δ", WAYS[2], result.t[2, 0]),
        )
    ]
    rates = marks.rates(
        dict(zip(WAYS, result.significant, strict=True)), 0.05, "p < 0.05, %", "In all samples"
    )
    return Picture([figure(paths, "Time", "z-score", "Two unrelated series"), rates, *pairs], ["ab", "cd"])


def longer_series(result: BySize) -> Picture:
    steps, traces = np.arange(len(SIZES)), [line([0, len(SIZES) - 1], [5, 5], INK, "Promised", 2, "dash")]
    for way, rates, colour in zip(WAYS, 100 * result.significant.T, (THEORY, PURPLE, BLUE), strict=True):
        traces += [
            line(steps, rates, colour, way, 4),
            dots([result.chosen], [rates[result.chosen]], colour, size=15),
        ]
    y = axis("Significant at 5%, % of samples", range=[0, 100])
    return Picture([figure(traces, marks.size_axis(SIZES), y, "False discoveries")])
