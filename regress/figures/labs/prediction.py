import numpy as np

from regress.figures.labs.marks import CLOUD_POINTS, INK, SIMULATED, THEORY, YOURS, bars, dots, line, straight
from regress.figures.labs.picture import Picture
from regress.figures.theme import GREEN, GREY, axis, figure
from regress.labs.prediction import REACH, Errors, Predictors, predict

GRID = np.linspace(0, REACH, 60)
COLOURS = {"Conditional mean": GREEN, "Best line": THEORY, "Sample line": SIMULATED, "Your curve": YOURS}


def three_predictors(result: Predictors) -> Picture:
    sample, names = result.sample, list(result.predictors)
    traces = [dots(sample.x, sample.y, size=10 if len(sample.x) <= 50 else 6, opacity=0.7)]
    for name, predictor in result.predictors.items():
        if name not in result.hidden:
            dash = "dash" if name == "Best line" else "solid"
            traces.append(line(GRID, predict(predictor, GRID), COLOURS[name], name, 4, dash))
    labels, theory = [name.replace(" ", "<br>") for name in names], list(result.theory.values())
    costs = [
        bars(labels, theory, [COLOURS[name] for name in names], [f"{value:.2f}" for value in theory]),
        dots(labels, list(result.simulated.values()), INK, "On 100,000 new rows", 9),
    ]
    y = axis("Mean squared error", range=[0, 1.15 * max(theory)])
    return Picture(
        [
            figure(traces, "X", "Y", "One sample, and its predictors"),
            figure(costs, axis(None), y, "What each costs"),
        ],
        ["aaabb"],
    )


your_curve = three_predictors


def errors(result: Errors) -> Picture:
    traces = [
        dots(result.x[:CLOUD_POINTS], result.errors[:CLOUD_POINTS], GREY, size=5, opacity=0.6),
        straight(result.trend, [0, REACH], INK, "Linear trend of ε", width=4),
        line(GRID, predict(result.gap, GRID), THEORY, "Theory: E(ε | X)", 4),
        dots(*result.slices, SIMULATED, "Simulated mean of each slice", 14),
    ]
    return Picture([figure(traces, "X", "Error ε of the best line", "No correlation, and yet a pattern")])
