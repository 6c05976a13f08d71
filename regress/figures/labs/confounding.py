import numpy as np

from regress.figures.labs import marks
from regress.figures.labs.marks import INK, YOURS, area, line, upright, words
from regress.figures.labs.picture import Picture
from regress.figures.theme import BLUE, GREY, PURPLE, Plot, axis, figure, plain
from regress.labs.confounding import Slopes

PLACES = {"x": np.array([0.0, 0.0]), "y": np.array([2.0, 0.0]), "z": np.array([1.0, 1.2])}


def _causes(arrows: dict[str, float]) -> Plot:
    x, y = np.array(list(PLACES.values())).T
    traces = [words(x, y, list(PLACES), place="middle center") | {"textfont": {"size": 28, "color": INK}}]
    for letters, size in arrows.items():
        cause, effect = letters[0], letters[1]
        start, end = (PLACES[cause] + part * (PLACES[effect] - PLACES[cause]) for part in (0.14, 0.86))
        colour, middle = YOURS if "z" in (cause, effect) else GREY, (start + end) / 2
        head = {"symbol": "arrow", "angleref": "previous", "size": 18, "opacity": [0, 1], "color": colour}
        arrow = line([start[0], end[0]], [start[1], end[1]], colour, dash="solid" if size else "dot")
        side = "top right" if middle[0] > 1.1 else "top left" if middle[0] < 0.9 else "top center"
        traces += [
            arrow | {"mode": "lines+markers", "marker": head},
            words(middle[:1], middle[1:], [f"{size:g}"], place=side),
        ]
    hidden = {"visible": False}
    across, up = axis(None, range=[-0.3, 2.3], **hidden), axis(None, range=[-0.9, 2.1], **hidden)
    return figure(traces, across, up, "What causes what")


def left_out(result: Slopes) -> Picture:
    low, high = np.quantile(np.concatenate(list(result.estimates.values())), [0.0005, 0.9995])
    low, high = min(low, result.truth) - 0.1 * (high - low), max(high, result.truth) + 0.1 * (high - low)
    traces = [
        area(*marks.outline(slopes, low, high, 70), colour, name, 0.45)
        for (name, slopes), colour in zip(result.estimates.items(), (PURPLE, BLUE), strict=True)
    ]
    slopes = figure(
        [*traces, line([result.truth], [0], INK, "Truth", dash="dash")],
        f"Estimated slope of {plain(result.covariate, 24)}",
        marks.density_axis(),
        "In repeated samples",
        shapes=[upright(result.truth, INK)],
    )
    return Picture([_causes(result.arrows), slopes], ["aabbbb"]) if result.arrows else Picture([slopes])


control = left_out
