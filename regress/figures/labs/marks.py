"""What the labs draw with. Simulation is blue, theory vermilion, and whatever the student sets is orange."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from regress.core.blocks import Array
from regress.figures import theme
from regress.figures.names import short_names, wrapped_names
from regress.figures.theme import BLUE, CLEAR, ORANGE, VERMILION, Plot, Trace, axis, faded, figure, ticks_at
from regress.labs.lab import Window
from regress.labs.worlds import Intervals, Scatter

SIMULATED, THEORY, YOURS = BLUE, VERMILION, ORANGE
INK = "#1C2733"  # the page puts its own text colour in place of this one
CLOUD_POINTS = 400
SIGNED = [[0, VERMILION], [0.5, "rgba(133,146,160,0.08)"], [1, BLUE]]
SHADES = [[0, BLUE], [1, faded(BLUE, 0.25)]]


def line(
    x: ArrayLike, y: ArrayLike, colour: str, name: str = "", width: float = 3, dash: str = "solid"
) -> Trace:
    """A trace with a name gets a place in the key."""
    return _trace(x, y, name) | {"mode": "lines", "line": {"color": colour, "width": width, "dash": dash}}


def dots(
    x: ArrayLike, y: ArrayLike, colour: str = BLUE, name: str = "", size: float = 10, **marker: Any
) -> Trace:
    return _trace(x, y, name) | {"mode": "markers", "marker": {"color": colour, "size": size} | marker}


def words(
    x: ArrayLike, y: ArrayLike, text: Sequence[str], colour: str = INK, place: str = "top center"
) -> Trace:
    style = {"textposition": place, "textfont": {"color": colour, "size": 15}, "cliponaxis": False}
    return _trace(x, y, "") | {"mode": "text", "text": list(text)} | style


def straight(coefficients: ArrayLike, ends: ArrayLike, colour: str, name: str = "", **style: Any) -> Trace:
    intercept, slope = np.asarray(coefficients, dtype=float)
    return line(ends, intercept + slope * np.asarray(ends), colour, name, **style)


def segments(start: Sequence[Any], end: Sequence[Any], colour: str, name: str = "", **style: Any) -> Trace:
    """From each (x, y) of `start` to that of `end`."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(*map(np.atleast_1d, (*start, *end)), np.nan)
    x, y = np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel()
    return line(x, y, colour, name, **style)


def area(x: ArrayLike, y: ArrayLike, colour: str, name: str = "", opacity: float = 0.35) -> Trace:
    return line(x, y, colour, name, width=1) | {"fill": "toself", "fillcolor": faded(colour, opacity)}


def bars(labels: ArrayLike, values: ArrayLike, colours: str | Sequence[str], text: Sequence[str]) -> Trace:
    style = {"textposition": "outside", "textfont": {"size": 17, "color": INK}, "cliponaxis": False}
    style["insidetextfont"] = {"color": "#FFFFFF"}
    return (
        _trace(labels, values, "") | {"type": "bar", "marker": {"color": colours}, "text": list(text)} | style
    )


def outline(values: Array, low: float, high: float, bins: int = 50) -> tuple[Array, Array]:
    """The outline of a histogram, scaled as a density. Values out of range still count in the total."""
    counts, edges = np.histogram(values, bins, (low, high))
    return np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1) / (len(values) * (edges[1] - edges[0]))


def normal_density(x: Array, mean: float, sd: float) -> Array:
    return np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


def against_law(
    values: Array, density: Callable[[Array], Array], low: float, high: float, x_title: str, title: str
) -> Plot:
    """A histogram under the density that the theory gives it."""
    grid = np.linspace(low, high, 300)[1:]
    traces = [
        area(*outline(values, low, high), SIMULATED, "Simulation"),
        line(grid, density(grid), THEORY, "Theory"),
    ]
    return figure(traces, axis(x_title, range=[low, high]), density_axis(), title)


def density_axis(**settings: Any) -> dict[str, Any]:
    return axis("Density", showticklabels=False, showgrid=False, rangemode="tozero", **settings)


def cloud(estimates: Array, centre: Array, covariance: Array) -> list[Trace]:
    """Pairs of estimates, with the ellipse that should hold 95% of them."""
    turn, sds = np.linspace(0, 2 * np.pi, 100), np.sqrt(np.diag(covariance))
    lean = np.arccos(np.clip(covariance[0, 1] / sds.prod(), -1, 1))
    ellipse = centre[:, None] + np.sqrt(special.chdtri(2, 0.05)) * sds[:, None] * np.cos([turn, turn + lean])
    return [
        dots(
            estimates[0, :CLOUD_POINTS], estimates[1, :CLOUD_POINTS], SIMULATED, "Simulation", 5, opacity=0.55
        ),
        line(ellipse[0], ellipse[1], THEORY, "Theory"),
        dots(centre[:1], centre[1:], INK, "Truth", 12, symbol="cross"),
    ]


def intervals(result: Intervals, kind: str, first: int) -> Plot:
    centres, margins = result.estimates[:first], result.margins[kind][:first]
    number, missed = np.arange(1, first + 1), np.abs(centres - result.truth) > margins
    low, high = centres - margins, centres + margins
    traces = [
        segments((number[rows], low[rows]), (number[rows], high[rows]), colour, name, width=width)
        for rows, colour, name, width in (
            (~missed, faded(BLUE, 0.7), "Covers", 3),
            (missed, THEORY, "Misses", 5),
        )
    ]
    traces.append(line([0, first + 1], [result.truth] * 2, INK, "Truth", 2))
    title = f"{kind} intervals: {missed.sum()} of the first {first} miss"
    return figure(traces, "Sample", "95% interval for the slope", title)


def rates(shares: Mapping[str, float], promised: float, y_title: str, title: str) -> Plot:
    """Bars in percent, in vermilion where they are two points worse than promised."""
    values, worse = 100 * np.array(list(shares.values())), 1 if promised < 0.5 else -1
    colours = [THEORY if worse * (value - 100 * promised) >= 2 else BLUE for value in values]
    level = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 100 * promised, "y1": 100 * promised}
    return figure(
        [
            bars(list(shares), values, colours, [f"{value:.1f}" for value in values])
            | {"textposition": "auto"}
        ],
        axis(None),
        axis(y_title, range=[0, 100], tickvals=[5, 50, 95]),
        title,
        shapes=[level | {"line": {"color": INK, "dash": "dash", "width": 2}}],
    )


def coverage(result: Intervals) -> Plot:
    return rates(result.covered, 0.95, "Cover, %", "In all samples")


def heat_map(values: Array, labels: Sequence[str] | None, title: str, shades: Array | None = None) -> Plot:
    """Blue above zero and vermilion below. `shades`, from −1 to 1, colours the cells if given."""
    size = len(values)
    cells: Trace = {
        "type": "heatmap",
        "x0": 1,
        "y0": 1,
        "z": np.clip(values if shades is None else shades, -1, 1),
        "text": [
            [f"{value:.4g}" if abs(value) >= 10 else f"{round(value, 2) + 0:g}" for value in row]
            for row in values
        ],
        "zmin": -1,
        "zmax": 1,
        "colorscale": SIGNED,
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "Row %{y}, column %{x}: %{text}<extra></extra>",
    }
    if size <= 8:
        cells |= {"texttemplate": "%{text}", "textfont": {"size": 15 if size <= 5 else 11, "color": INK}}
    style: dict[str, Any] = {"showgrid": False, "constrain": "domain"}
    if labels:
        style |= {"tickvals": list(range(1, size + 1)), "ticktext": short_names(labels, 10)}
    across, down = (None, None) if labels else ("Row j", "Row i")
    y = axis(down, autorange="reversed", scaleanchor="x", constraintoward="top", **style)
    return figure([cells], axis(across, constraintoward="left", **style), y, title)


def contours(x: Array, y: Array, depth: Array, deepest: float) -> Trace:
    """Ten contours of `depth`, which is zero at the optimum, up to `deepest`."""
    return {
        "type": "contour",
        "x": x,
        "y": y,
        "z": depth,
        "colorscale": SHADES,
        "showscale": False,
        "contours": {"start": deepest / 10, "end": deepest, "size": deepest / 10, "coloring": "lines"},
        "line": {"width": 2},
        "hoverinfo": "skip",
    }


def scatter_axes(scatter: Scatter, window: Window | None = None) -> tuple[dict[str, Any], dict[str, Any]]:
    ranges = [{"range": list(window.x)}, {"range": list(window.y)}] if window else [{}, {}]
    across, up = wrapped_names(scatter.names, 36, 2)
    return axis(across, **ranges[0]), axis(up, **ranges[1])


def upright(x: float, colour: str, dash: str = "dash") -> dict[str, Any]:
    """A shape: a vertical line over the plot's whole height."""
    return theme.upright(x, color=colour, width=2.5, dash=dash) | {"fillcolor": CLEAR}


def size_axis(sizes: Sequence[int]) -> dict[str, Any]:
    """For sample sizes that double, drawn at 0, 1, 2 and so on."""
    return axis("Rows, n", **ticks_at([str(n) for n in sizes]))


def _trace(x: ArrayLike, y: ArrayLike, name: str) -> Trace:
    return {"type": "scatter", "x": x, "y": y, "name": name, "hoverinfo": "skip"}
