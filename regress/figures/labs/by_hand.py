from regress.figures.labs.marks import INK, THEORY, dots, scatter_axes, segments, straight, words
from regress.figures.labs.picture import Picture
from regress.figures.theme import figure
from regress.labs.by_hand import Worked
from regress.labs.lab import Window
from regress.wording import number


def five_rows(result: Worked) -> Picture:
    x, y, residuals = result.scatter.x, result.scatter.y, result.residuals
    window = Window.around(x, y, 0.25)
    traces = [
        straight(result.line, window.x, INK, "Fitted line"),
        segments((x, y), (x, y - residuals), THEORY, "Residual ê"),
        dots(x, y, size=13),
        words(x, y - residuals / 2, [f"  {number(each, 2)}" for each in residuals], THEORY, "middle right"),
    ]
    return Picture([figure(traces, *scatter_axes(result.scatter, window))], low=True)
