import numpy as np

from regress.figures.labs.marks import INK, area, dots, line, segments, words
from regress.figures.labs.picture import Picture
from regress.figures.names import short_names
from regress.figures.theme import BLUE, GREEN, GREY, VERMILION, Plot, axis, figure, plain
from regress.labs.lab import Window
from regress.labs.variation import Split
from regress.wording import number

COLOURS = TOTAL, EXPLAINED, RESIDUAL = BLUE, GREEN, VERMILION


def _sums(split: Split) -> Plot:
    """The total as one bar, over its two parts laid end to end."""
    total, explained, residual = split.sums
    pieces = zip((0, 0, explained), (total, explained, explained + residual), (1, 0, 0), COLOURS, strict=True)
    traces = [
        area([a, b, b, a], np.array([0, 0, 0.85, 0.85]) + lane, colour, opacity=0.8)
        for a, b, lane, colour in pieces
    ]
    lanes = axis(None, tickvals=[0.42, 1.42], ticktext=["Parts", "Total"], showgrid=False)
    return figure(
        traces, axis("Sum of squares", rangemode="tozero", showticklabels=False, showgrid=False), lanes
    )


def around_the_mean(split: Split) -> Picture:
    x, y, fitted = split.across, split.fit.design.response, split.fit.fitted
    order, base, few = np.argsort(x), split.base, len(x) <= 40
    window = Window.around(x, np.concatenate([y, fitted, [base]]), 0.06)
    names = ("TSS", "ESS", "RSS") if split.centred else ("y′y", "ŷ′ŷ", "ê′ê")
    spans = zip(("Total", "Explained", "Residual"), (base, base, fitted), (y, fitted, y), strict=True)
    figures = []
    for (kind, start, end), name, total, colour in zip(spans, names, split.sums, COLOURS, strict=True):
        traces = [
            segments((x, start), (x, end), colour, width=5 if few else 2),
            line(window.x, [base] * 2, GREY, "Mean of y" if split.centred else "Zero", 2, "dash"),
            line(x[order], fitted[order], INK, "Fit", 2),
            dots(x, y, GREY, size=8 if few else 4),
        ]
        across, up = short_names(split.names, 22)
        title = f"{kind}: {name} = {number(total)}"
        figures.append(
            figure(traces, axis(across, range=list(window.x)), axis(up, range=list(window.y)), title)
        )
    return Picture([*figures, _sums(split)], ["abc", "abc", "abc", "ddd"])


around_zero = around_the_mean


def r_squared(split: Split) -> Picture:
    y, fitted = split.fit.design.response, split.fit.fitted
    ends, name = list(Window.around(y, y, 0.08).x), plain(split.names[1], 24)
    points = [
        line(ends, ends, GREY, "Perfect fit", 2, "dash"),
        dots(fitted, y, size=11 if len(y) <= 40 else 6),
    ]
    cosine = split.fit.statistics.multiple_r
    sine, angle = np.sqrt(1 - cosine**2), np.arccos(cosine)
    arc, turn = np.linspace(0, angle, 30), np.linspace(0, np.pi / 2, 50)
    triangle = [
        line(np.cos(turn), np.sin(turn), GREY, width=1, dash="dot"),
        line([0, cosine], [0, sine], TOTAL, "√TSS", 6),
        line([0, cosine], [0, 0], EXPLAINED, "√ESS", 6),
        line([cosine, cosine], [0, sine], RESIDUAL, "√RSS", 6),
        line(0.18 * np.cos(arc), 0.18 * np.sin(arc), INK, width=2),
        words(
            [0.2 * np.cos(angle / 2)],
            [0.2 * np.sin(angle / 2)],
            [f" θ = {np.degrees(angle):.0f}°"],
            place="middle right",
        ),
    ]
    square = {"range": [-0.04, 1.04], "constrain": "domain"}
    return Picture(
        [
            figure(
                points,
                axis(f"Fitted {name}", range=ends),
                axis(name, range=ends),
                f"cor(y, ŷ) = {cosine:.3f}",
            ),
            figure(
                triangle,
                axis("√(ESS / TSS)", **square),
                axis("√(RSS / TSS)", scaleanchor="x", **square),
                f"cos θ = {cosine:.3f}",
            ),
        ]
    )
