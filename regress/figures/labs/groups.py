import numpy as np

from regress.figures.labs import marks
from regress.figures.labs.marks import INK, THEORY, dots, segments, straight
from regress.figures.labs.picture import Picture
from regress.figures.theme import GREY, PALETTE, Trace, figure
from regress.labs.groups import Grouped, Slopes, Worth


def _rows(sample: Grouped, size: float) -> list[Trace]:
    shade, x, y = sample.groups % len(PALETTE), sample.scatter.x, sample.scatter.y
    return [dots(x[shade == k], y[shade == k], hue, size=size, opacity=0.6) for k, hue in enumerate(PALETTE)]


def worth(result: Worth) -> Picture:
    rows = figure(_rows(result.sample, 5), *marks.scatter_axes(result.sample.scatter), "Sample 1, by group")
    classical, clustered = (
        marks.intervals(result.intervals, kind, 40) for kind in ("Classical", "Clustered")
    )
    for plot in (classical, clustered):
        plot.layout["yaxis"] |= {"title": {"text": "Slope"}, "range": result.intervals.reach(40)}
    return Picture([classical, clustered, rows, marks.coverage(result.intervals)], ["aaacc", "bbbdd"])


def two_slopes(result: Slopes) -> Picture:
    sample = result.sample
    x, y = sample.scatter.x, sample.scatter.y
    means, ends = (sample.means(x), sample.means(y)), [x.min(), x.max()]
    traces = _rows(sample, 7)
    if np.isfinite(result.within):
        half = 1.5 * np.sqrt(sample.means((x - means[0][sample.groups]) ** 2))
        start, end = ((means[0] + step, means[1] + step * result.within) for step in (-half, half))
        traces.append(segments(start, end, GREY, "Within groups", width=4))
    if np.isfinite(result.between):
        line = (y.mean() - result.between * x.mean(), result.between)
        traces.append(straight(line, ends, THEORY, "Between groups", dash="dash"))
    traces += [
        straight(sample.scatter.line, ends, INK, "All rows"),
        dots(*means, THEORY, "Group means", 12, symbol="diamond"),
    ]
    return Picture([figure(traces, *marks.scatter_axes(sample.scatter), "Three slopes in one table")])
