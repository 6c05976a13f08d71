"""The page draws the student's line and its squares over the first figure, at the pointer's pace."""

import numpy as np

from regress import wording
from regress.figures.labs.marks import INK, THEORY, YOURS, bars, contours, dots, line, scatter_axes
from regress.figures.labs.picture import Picture
from regress.figures.theme import GREEN, Plot, axis, figure
from regress.labs.least_squares import Attempt


def _surface(attempt: Attempt) -> Plot:
    scatter = attempt.scatter
    x, y = scatter_axes(scatter, attempt.window)
    points = dots(scatter.x, scatter.y, size=11 if len(scatter.x) <= 40 else 7)
    title = f"Q = {wording.number(attempt.total)}"
    return figure([points], x, y, title)


def squares(attempt: Attempt) -> Picture:
    window, (intercept, slope) = attempt.window, attempt.solution.coefficients
    # Seen from an intercept far off to the side, the bowl would be a hairline.
    pivot = 0.0 if window.x[0] <= 0 <= window.x[1] else float(attempt.scatter.x.mean())
    height, yours = intercept + slope * pivot, attempt.line[0] + attempt.line[1] * pivot
    rise = np.ptp(window.y)
    reach = max(0.3 * rise, 1.1 * abs(yours - height))
    tilt = max(rise / np.ptp(window.x), 1.1 * abs(attempt.line[1] - slope))
    heights, slopes = height + np.linspace(-reach, reach, 45), slope + np.linspace(-tilt, tilt, 45)
    depth = np.sqrt(attempt.excess(heights - slopes[:, None] * pivot, slopes[:, None]))
    if attempt.solution.rank == 2:
        bottom = dots([height], [slope], THEORY, "Least squares", 15, symbol="cross")
    else:
        bottom = line(height - slopes * (attempt.scatter.x[0] - pivot), slopes, THEORY, "Least squares")
    traces = [
        contours(heights, slopes, depth, float(depth.max()) * 0.9),
        bottom,
        dots([yours], [attempt.line[1]], YOURS, "Your line", 17, line={"color": INK, "width": 1.5}),
    ]
    x = axis("Height at the mean of x" if pivot else "Intercept", range=heights[[0, -1]].tolist())
    bowl = figure(
        traces,
        x,
        axis("Slope", range=slopes[[0, -1]].tolist()),
        f"The bowl Q(β): minimum {wording.number(attempt.solution.rss)}",
    )
    return Picture([_surface(attempt), bowl], ["aaabb"])


def normal_equations(attempt: Attempt) -> Picture:
    figures = [_surface(attempt)]
    lengths = np.sqrt(np.diag(attempt.cross_products)[:2])
    # No line's residuals are much longer than those of the plot's own half height.
    reaches = lengths * np.sqrt(len(attempt.scatter.x)) * np.ptp(attempt.window.y) / 6
    for name, total, reach in zip(("Σ e", "Σ x·e"), attempt.imbalance, reaches, strict=True):
        reach = max(reach, 1.25 * abs(total))
        bar = bars([name], [total], YOURS if total else GREEN, [wording.number(total, 3)])
        y = axis(
            "Sum" if len(figures) == 1 else None,
            range=[-reach, reach],
            zeroline=True,
            zerolinecolor=THEORY,
            zerolinewidth=3,
        )
        figures.append(figure([bar], axis(None), y, f"{name} {'≠' if total else '='} 0"))
    return Picture(figures, ["aaabc"])
