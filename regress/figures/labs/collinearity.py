import numpy as np

from regress.figures.labs.marks import INK, SIMULATED, THEORY, bars, cloud, dots, line, words
from regress.figures.labs.picture import Picture
from regress.figures.names import short_names
from regress.figures.theme import GREEN, PURPLE, axis, figure, ticks_at
from regress.labs.collinearity import CORRELATIONS, NEW_ROWS, Forecasts, Inflation
from regress.wording import number


def variances(result: Inflation) -> Picture:
    reach = np.maximum(3.2 * np.sqrt(np.diag(result.covariance)), 1.6 * result.made_up)
    x, y = (
        axis(f"Coefficient of {short_names(result.names, 18)[j]}", range=[centre - half, centre + half])
        for j, centre, half in zip(result.pair, result.centre, reach, strict=True)
    )
    estimates = figure(
        cloud(result.slopes, result.centre, result.covariance), x, y, "Estimates in repeated samples"
    )
    places = np.arange(len(result.vif))
    text = [f"× {number(value, 2)}" if len(places) <= 8 else "" for value in result.simulated]
    traces = [
        bars(places, result.simulated, SIMULATED, text),
        line(np.ravel(places[:, None] + [-0.46, 0.46, np.nan]), np.repeat(result.vif, 3), THEORY, width=4),
    ]
    names = axis(None, **ticks_at(short_names(result.names[1:], 12)), showgrid=False)
    height = axis("Variance inflation", range=[0, 1.15 * max(result.vif.max(), 10 if result.made_up else 2)])
    return Picture([estimates, figure(traces, names, height, "Each variance follows its VIF")])


def predictions(result: Forecasts) -> Picture:
    rows = [dots(result.covariates[:, 0], result.covariates[:, 1], size=8, opacity=0.7)]
    errors = []
    for k, (name, colour) in enumerate((("A, like the data", GREEN), ("B, off the ridge", PURPLE))):
        _, x1, x2, _ = NEW_ROWS[k]
        rows += [
            dots([x1], [x2], colour, size=28),
            words([x1], [x2], [f"<b>{name[0]}</b>"], INK, "middle center"),
        ]
        errors += [
            line(CORRELATIONS, result.theory[:, k], colour, name, 4),
            dots([result.correlation], result.simulated[k : k + 1], INK, "Simulation", 13),
        ]
    square = {"range": [-3, 3], "constrain": "domain"}
    return Picture(
        [
            figure(
                rows,
                axis("x1", **square),
                axis("x2", scaleanchor="x", **square),
                "The data, and two new rows",
            ),
            figure(
                errors,
                "Correlation of x1 and x2",
                axis("SD of the fitted mean", rangemode="tozero"),
                "How well each is predicted",
            ),
        ]
    )
