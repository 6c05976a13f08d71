"""What a plot shows, in words, for those who use a screen reader."""

import html
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from regress.core.blocks import Array
from regress.figures.theme import Plot, Trace
from regress.wording import count, number

MOST_TRACES = 6
MOST_BARS = 8


def describe(plot: Plot) -> str:
    """Its title and axes, and then the number, range and course of its marks."""
    title, across, up = (_title(part) for part in (plot.layout, *map(plot.layout.get, ("xaxis", "yaxis"))))
    said = [title, f"{up} against {across}" if up and across else up or across]
    traces = [
        trace for trace in plot.data if trace.get("meta") != "prominent" and trace.get("mode") != "text"
    ]
    # Marks with a name, and the rows, matter more than guide lines.
    traces.sort(key=lambda trace: not (trace.get("name") or trace.get("meta") == "rows"))
    for trace in traces[:MOST_TRACES]:
        if marks := _marks(trace):
            name = _text(trace.get("name") or "")
            said.append(f"{name}: {marks}" if name else marks[0].upper() + marks[1:])
    return " ".join(f"{sentence}." for sentence in said if sentence) or "A plot."


def _title(titled: Mapping[str, Any] | None) -> str:
    return _text((titled or {}).get("title", {}).get("text") or "")


def _text(markup: object) -> str:
    return html.unescape(re.sub("<[^>]*>", " ", str(markup))).strip()


def _numbers(values: Any) -> Array | None:
    """None for labels and dates."""
    values = np.asarray(() if values is None else values)
    return values.ravel().astype(float) if values.dtype.kind in "fiu" and values.size else None


def _span(values: Array) -> str:
    low, high = (number(float(end), 3) for end in (values.min(), values.max()))
    return f"at {low}" if low == high else f"from {low} to {high}"


def _marks(trace: Trace) -> str:
    x, y, z = (_numbers(trace.get(name)) for name in "xyz")
    if z is not None:
        return f"values {_span(z[np.isfinite(z)])}" if np.isfinite(z).any() else ""
    if x is not None and y is not None and len(x) == len(y):
        drawn = np.isfinite(x) & np.isfinite(y)
        return _placed(trace, x[drawn], y[drawn]) if drawn.any() else ""
    values, labels = (y, trace.get("x")) if x is None else (x, trace.get("y"))
    if values is None or not np.isfinite(values).any():
        return ""
    if labels is not None and len(labels) == len(values) <= MOST_BARS:
        return ", ".join(
            f"{_text(name)} {number(value, 3)}" for name, value in zip(labels, values, strict=True)
        )
    return f"{count(len(values), 'value')} {_span(values[np.isfinite(values)])}"


def _placed(trace: Trace, x: Array, y: Array) -> str:
    where = f"{_span(x)} across and {_span(y)} up"
    if trace.get("type") == "bar" or trace.get("fill"):
        return f"a shape {where}, highest at {number(x[y.argmax()], 3)}"
    kind = "a line" if "lines" in trace.get("mode", "") else count(len(x), "point")
    return f"{kind} {where}{_course(x, y)}"


def _course(x: Array, y: Array) -> str:
    """By the mean and the spread of y in each third of x."""
    if len(x) < 2 or not np.ptp(x) or not np.ptp(y):
        return ""
    y = y[np.argsort(x, kind="stable")] / np.abs(y).max()
    if len(y) < 12:
        return ", ending higher" if y[-1] > y[0] else ", ending lower" if y[-1] < y[0] else ""
    thirds = np.array_split(y, 3)
    left, middle, right = (third.mean() for third in thirds)
    notable = y.std() * max(0.3, 6 / np.sqrt(len(y)))  # 2.5 standard errors of a difference of thirds
    if min(left, right) - middle > notable:
        course = "lowest in the middle"
    elif middle - max(left, right) > notable:
        course = "highest in the middle"
    else:
        course = "rising" if right - left > notable else "falling" if left - right > notable else "level"
    first, last = (np.diff(third).std() for third in thirds[::2])
    if len(y) >= 45 and max(first, last) > max(2 * min(first, last), 0.5 * y.std()):
        course += ", and more spread on the " + ("right" if last > first else "left")
    return f", {course}"
