import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.figures.labs import marks
from regress.figures.labs.marks import INK, SIMULATED, THEORY, YOURS, against_law, area, dots, line, straight
from regress.figures.labs.picture import Picture
from regress.figures.theme import BLUE, axis, figure
from regress.labs.lab import Window
from regress.labs.likelihood import RssLaw, Surface, Twins
from regress.wording import number


def _chi_square_density(x: Array, df: int) -> Array:
    return np.exp(special.xlogy(df / 2 - 1, x / 2) - x / 2 - special.gammaln(df / 2)) / 2


def _t_density(x: Array, df: int) -> Array:
    return (1 + x**2 / df) ** (-(df + 1) / 2) / (np.sqrt(df) * special.beta(0.5, df / 2))


def _chi_square_range(df: int) -> Array:
    return np.array([max(0, df - 5 * np.sqrt(2 * df)), special.chdtri(df, 0.0005)])


def surface(result: Surface) -> Picture:
    scatter, (slope, sigma), ends = result.scatter, result.guess, np.array([-0.5, 10.5])
    middle = scatter.y.mean() + slope * (ends - scatter.x.mean())
    model = [
        area([*ends, *ends[::-1]], [*(middle + 2 * sigma), *(middle - 2 * sigma)[::-1]], YOURS, opacity=0.18),
        line(ends, middle, YOURS),
        dots(scatter.x, scatter.y),
    ]
    slopes, sigmas = np.linspace(-0.05, 1.05, 60), np.linspace(0.08, 3.1, 60)
    drop = np.maximum(result.height(*result.peak) - result.height(slopes, sigmas[:, None]), 0)
    likelihood = [
        marks.contours(slopes, sigmas, np.sqrt(drop), 7),
        dots(result.peak[:1], result.peak[1:], THEORY, "Maximum likelihood", 15, symbol="cross"),
        dots([slope], [sigma], YOURS, "Your guess", 17, line={"color": INK, "width": 1.5}),
    ]
    return Picture(
        [
            figure(
                model,
                axis("x", range=ends.tolist()),
                axis("y", range=[-3, 12]),
                "Your line through the means, ± 2σ",
            ),
            figure(
                likelihood,
                axis("Slope", range=[-0.05, 1.05]),
                axis("σ", range=[0.2, 3.1]),
                "The log-likelihood, from above",
            ),
        ]
    )


def divisor(spread: RssLaw) -> Picture:
    low, high = _chi_square_range(spread.df) / [spread.n, spread.df]
    grid, figures = np.linspace(low, high, 300)[1:], []
    for title, by in (("RSS / n", spread.n), ("RSS / (n − r)", spread.df)):
        values, density = spread.scaled_rss / by, by * _chi_square_density(grid * by, spread.df)
        top = [0, 1.1 * density.max()]
        traces = [
            area(*marks.outline(values, low, high, 70), SIMULATED, "Simulation"),
            line(grid, density, THEORY, "Theory"),
            line([values.mean()] * 2, top, YOURS, "Mean of the estimates", 6),
            line([1, 1], top, INK, "True σ²", 2.5, "dash"),
        ]
        x = axis("Estimate / σ²" if by == spread.df else None, range=[low, high])
        figures.append(figure(traces, x, marks.density_axis(), f"{title} averages {values.mean():.2f} σ²"))
    return Picture(figures, ["a", "b"])


def chi_square(spread: RssLaw) -> Picture:
    df, shown = spread.df, slice(marks.CLOUD_POINTS)
    low, high = _chi_square_range(df)
    together = [dots(spread.z[shown], spread.scaled_rss[shown], size=5, opacity=0.55)]
    return Picture(
        [
            against_law(
                spread.scaled_rss,
                lambda x: _chi_square_density(x, df),
                low,
                high,
                "RSS / σ²",
                f"χ² on {df} df",
            ),
            figure(
                together,
                axis("Error of c′β̂, in SEs", range=[-4, 4]),
                axis("RSS / σ²", range=[low, high]),
                "Independent?",
            ),
            against_law(
                spread.t, lambda x: _t_density(x, df), -5, 5, "t statistic", f"Student's t on {df} df"
            ),
        ]
    )


def twins(result: Twins) -> Picture:
    first, second = result.scatters
    window, figures = Window.around(first.x, np.append(first.y, second.y), 0.06), []
    for name, scatter, solution in zip(
        ("The sample", "Its twin"), result.scatters, result.solutions, strict=True
    ):
        intercept, slope = (number(value, 3) for value in solution.coefficients)
        traces = [
            dots(scatter.x, scatter.y, BLUE),
            straight(solution.coefficients, window.x, THEORY, "Least squares"),
        ]
        x, y = marks.scatter_axes(scatter, window)
        figures.append(
            figure(traces, x, y, f"{name}: β̂ = ({intercept}, {slope}), RSS {number(solution.rss, 3)}")
        )
    return Picture(figures)
