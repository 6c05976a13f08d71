"""The page draws the points over the first figure, so that they keep up with the pointer."""

from regress.figures.labs.four_plots import small_plots
from regress.figures.labs.marks import INK, YOURS, dots, scatter_axes, straight
from regress.figures.labs.picture import Picture
from regress.figures.theme import GREY, figure, plain
from regress.labs.influence import Influence


def drag(result: Influence) -> Picture:
    traces = [
        dots(
            result.scatter.x[result.movable :], result.scatter.y[result.movable :], GREY, size=6, opacity=0.5
        ),
        straight(result.line, result.window.x, INK, "Least squares"),
        straight(result.without, result.window.x, YOURS, "Without the orange point", dash="dash"),
    ]
    x, y = scatter_axes(result.scatter, result.window)
    surface = figure(traces, x, y, f"{plain(result.name, 30)}: {result.labels or 'ordinary'}")
    return Picture([surface, *small_plots(result.fit, False, result.focus)], ["aabc", "aade"])
