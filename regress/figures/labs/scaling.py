import numpy as np

from regress.core.collinearity import correlations
from regress.figures.labs.marks import INK, THEORY, cloud, dots, heat_map, line, straight, upright
from regress.figures.labs.picture import Picture
from regress.figures.names import short_names
from regress.figures.theme import BLUE, GREY, Plot, axis, figure
from regress.labs.lab import Window
from regress.labs.scaling import TITLES, Cloud, CrossProducts, Scaled, columns
from regress.wording import number

RULERS = {"none": "{}", "center": "{} − mean", "zscore": "({} − mean) / SD", "unit": "({} − mean) / s"}


def four_fits(scaled: Scaled) -> Picture:
    y = scaled.scatter.y
    figures: list[Plot] = []
    x_name, y_name = short_names(scaled.scatter.names, 14)
    heights = Window.around(y, np.append(y, scaled.fits["none"].parameters.estimates[0]), 0.08).y
    for scaling, fitted in scaled.fits.items():
        x, (intercept, slope) = columns(fitted)[:, 1], fitted.parameters.estimates
        ends = Window.around(np.append(x, 0), y, 0.1).x
        traces = [
            line(ends, [y.mean()] * 2, GREY, "Mean of y", 2, "dash"),
            dots(x, y, size=8, opacity=0.7),
            straight((intercept, slope), ends, BLUE),
            dots([0], [intercept], THEORY, "Intercept", 16, symbol="diamond"),
        ]
        rise = f"{'−' if slope < 0 else '+'} {number(abs(slope), 3)} x"
        title = f"{TITLES[scaling]}<br>{number(intercept, 3)} {rise}"
        figures.append(
            figure(
                traces,
                axis(RULERS[scaling].format(x_name), range=list(ends)),
                axis(None if figures else y_name, range=list(heights)),
                title,
                shapes=[upright(0, INK, "dot")],
                margin={"l": 10, "r": 10, "t": 62, "b": 10},
            )
        )
    return Picture(figures)


def intercept_and_slope(clouds: tuple[Cloud, Cloud]) -> Picture:
    reach = 3.5 * np.sqrt(np.diag(clouds[0].covariance))
    figures = []
    for each, title in zip(clouds, ("Raw x", "Centred x"), strict=True):
        x, y = np.column_stack([each.centre - reach, each.centre + reach]).tolist()
        traces = cloud(each.estimates, each.centre, each.covariance)
        figures.append(figure(traces, axis("Intercept", range=x), axis("Slope", range=y), title))
    return Picture(figures)


def cross_products(result: CrossProducts) -> Picture:
    title = f"X′X with {TITLES[result.scaling].lower()} columns"
    return Picture(
        [
            heat_map(result.products, ["Ones", *result.names], title, 0.8 * correlations(result.products)),
            heat_map(
                result.correlations, result.names, "The correlation matrix R", 0.8 * result.correlations
            ),
        ]
    )
