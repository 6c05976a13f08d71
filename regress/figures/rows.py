"""A scatter with one point for each row in use: what every diagnostic plot is made of."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from regress.core.blocks import Array, Positions
from regress.diagnosis import smoother
from regress.diagnosis.smoother import Curve
from regress.diagnosis.unusual import influential_rows, largest, notable_rows
from regress.figures.density import density
from regress.figures.labels import point_labels
from regress.figures.names import short_names
from regress.figures.theme import (
    BLUE,
    GREY,
    VERMILION,
    Plot,
    Points,
    Trace,
    axis,
    faded,
    figure,
    guide,
    plain,
    ribbon,
)

if TYPE_CHECKING:
    from regress.inference.fit import Fit

MOST_POINTS = 10_000
MOST_FULL_SIZE = 200
ALWAYS_DRAWN = 50  # large data still shows this many of the most extreme rows by each measure
MOST_TICKS = 30
HEIGHT = 320
SMOOTHER = {"color": VERMILION, "width": 2.5, "dash": "solid"}
PROMINENT = {"mode": "markers", "meta": "prominent", "marker": {"color": BLUE, "size": 8}}


def row_scatter(
    fit: "Fit",
    x: Array,
    y: Array,
    x_title: str,
    y_title: str,
    *,
    title: str | None = None,
    smooth: bool | Curve = False,
    guides: Sequence[Trace] = (),
    extremeness: Array | None = None,
    labels: int = 3,
    levels: Sequence[str] | None = None,
    height: int = HEIGHT,
    include: tuple[Sequence[float], Sequence[float]] = ((), ()),
    thinned: Positions | None = None,
    note: str = "",
) -> Plot:
    """Titles and `note` are plotly markup. With `levels`, x holds their codes.

    The axes reach the x and y values in `include`. On large data `thinned` rows stand in for the density.
    """
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    known = np.isfinite(x) & np.isfinite(y)
    if not known.any():
        return sentence("No row has a value to plot.", title, height)
    curve = smoother.smooth(x, y, levels is not None) if smooth is True else smooth or None
    if levels is not None:
        x = x + np.random.default_rng(0).uniform(-0.18, 0.18, len(x))
        include = ([-0.4, len(levels) - 0.6], include[1])
    drawn = np.flatnonzero(known)
    known_x, known_y = (x, y) if known.all() else (x[drawn], y[drawn])
    scores = np.abs(y - known_y.mean()) if extremeness is None else extremeness
    if not known.all():
        x, y, scores = (np.where(known, values, np.nan) for values in (x, y, scores))
    ranges = [_range(known_x, include[0]), _range(known_y, include[1])]

    shading: list[Trace] = []
    if len(drawn) > MOST_POINTS:
        summary = f"{'Density of' if thinned is None else 'Thinned from'} {len(drawn):,} rows"
        note = notes(f"{summary}, with every extreme row", note)
        if thinned is None:
            heatmap, apart = density(known_x, known_y)
            shading, thinned = [heatmap], drawn[apart]
        extreme = [largest(scores, max(ALWAYS_DRAWN, labels)), notable_rows(fit, ALWAYS_DRAWN)]
        drawn = np.unique(np.concatenate([thinned, *extreme]))
        drawn = drawn[known[drawn]]

    named = largest(scores, labels)
    names = point_labels(fit.design.row_names(named), (x[named], y[named]), (x[drawn], y[drawn]), ranges)
    # Among many small points, the named and the influential rows keep their full size.
    prominent = np.union1d(named, influential_rows(fit)) if len(x) > MOST_FULL_SIZE else drawn[:0]
    plot = figure(
        [
            *shading,
            *(band(curve) if curve else ()),
            *guides,
            _markers(fit, drawn, x, y, x_title, y_title),
            guide(x[prominent], y[prominent]) | PROMINENT,
            *([guide(curve.x, curve.y, **SMOOTHER) | {"meta": "smoother"}] if curve else ()),
            names,
        ],
        axis(x_title, range=ranges[0]) | ({} if levels is None else _level_ticks(levels)),
        axis(y_title, range=ranges[1]),
        height=height,
        **_heading(title, note),
    )
    labelled = named[[bool(text) for text in names["text"]]]
    return replace(plot, points=Points(x, y, drawn, labelled, prominent[known[prominent]]))


def straight(intercept: float, slope: float, x: Array, **line: Any) -> Trace:
    """A reference line across the whole plot of these x."""
    ends = np.array(_range(x[np.isfinite(x)], ()))
    return guide(ends, intercept + slope * ends, **line)


def band(curve: Curve) -> list[Trace]:
    if curve.low is None or curve.high is None:
        return []
    return [ribbon(curve.x, curve.low, curve.high, faded(GREY, 0.22)) | {"meta": "envelope"}]


def notes(*remarks: str) -> str:
    return ". ".join(filter(None, remarks))


def sentence(text: str, title: str | None, height: int = HEIGHT) -> Plot:
    """In place of a plot that has nothing to show."""
    words = {"text": text, "showarrow": False, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    return figure([], {"visible": False}, {"visible": False}, title, height=height, annotations=[words])


def _point_style(n: int) -> dict[str, float]:
    """Smaller and fainter as the plot fills up."""
    crowding = np.log10(max(n, 1))
    return {
        "size": float(np.interp(crowding, [1.7, 4], [9, 3.5])),
        "opacity": float(np.interp(crowding, [1.7, 4], [0.85, 0.5])),
    }


def _markers(fit: "Fit", drawn: Positions, x: Array, y: Array, x_title: str, y_title: str) -> Trace:
    design = fit.design
    numbered = design.spec.label is None and design.index.dtype.kind in "iu"
    names = design.index[drawn].to_numpy() if numbered else [plain(name) for name in design.row_names(drawn)]
    return {
        "type": "scatter",  # not scattergl, which is blank in a browser without WebGL
        "mode": "markers",
        "meta": "rows",
        "x": x[drawn],
        "y": y[drawn],
        "customdata": names if numbered else np.array(names, dtype=object),
        "marker": {"color": BLUE, **_point_style(min(design.n, MOST_POINTS))},
        "hovertemplate": f"<b>{'Row ' if numbered else ''}%{{customdata}}</b><br>"
        f"{x_title}: %{{x:,.4~g}}<br>{y_title}: %{{y:,.4~g}}<extra></extra>",
    }


def _range(values: Array, include: Sequence[float]) -> list[float]:
    ends = [*include, *((values.min(), values.max()) if len(values) else (0,))]
    low, high = float(min(ends)), float(max(ends))
    alike = high - low <= 1e-13 * abs(high)
    margin = (abs(high) * 0.1 or 1) if alike else 0.06 * (high - low)
    return [low - margin, high + margin]


def _level_ticks(levels: Sequence[str]) -> dict[str, Any]:
    codes = list(range(0, len(levels), 1 + len(levels) // MOST_TICKS))
    return {
        "tickvals": codes,
        "ticktext": short_names((levels[code] for code in codes), 16),
        "showgrid": False,
    }


def _heading(title: str | None, note: str) -> dict[str, Any]:
    """The note stands between the title and the plot."""
    if not note:
        return {"title": title}
    words = {
        "name": "note",
        "text": note,
        "showarrow": False,
        "font": {"size": 12},
        "opacity": 0.8,
        "borderpad": 0,
    }
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom"}
    margin = {"l": 10, "r": 14, "t": 58 if title else 22, "b": 10}
    return {"title": title, "annotations": [words | place], "margin": margin}
