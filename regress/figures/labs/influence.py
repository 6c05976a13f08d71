"""The page draws the points over the first figure, so that they keep up with the pointer."""

from regress.figures.labs.four_plots import small_plots
from regress.figures.labs.marks import INK, YOURS, dots, scatter_axes, straight
from regress.figures.labs.picture import Picture
from regress.figures.theme import GREY, figure, plain
from regress.labs.influence import Pull


def drag(pull: Pull) -> Picture:
    traces = [
        dots(pull.scatter.x[pull.movable :], pull.scatter.y[pull.movable :], GREY, size=6, opacity=0.5),
        straight(pull.line, pull.window.x, INK, "Least squares"),
        straight(pull.without, pull.window.x, YOURS, "Without the orange point", dash="dash"),
    ]
    x, y = scatter_axes(pull.scatter, pull.window)
    surface = figure(traces, x, y, f"{plain(pull.name, 30)}: {pull.labels or 'ordinary'}")
    return Picture([surface, *small_plots(pull.fit, False, pull.focus)], ["aabc", "aade"])
