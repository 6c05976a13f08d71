"""The page draws the student's bars over the first figure."""

import numpy as np

from regress.figures.labs.marks import (
    INK,
    SIMULATED,
    THEORY,
    YOURS,
    area,
    line,
    normal_density,
    outline,
    upright,
    words,
)
from regress.figures.labs.picture import Picture
from regress.figures.theme import GREY, axis, figure
from regress.labs.gauss_markov import BANDS, WINDOW, Race


def equal_variance(race: Race) -> Picture:
    steps = np.arange(1, BANDS + 1)
    weights = figure(
        [line(steps, race.spread, GREY, "Error SD of each row", dash="dash")],
        axis("Rows, from low x to high x", range=list(WINDOW.x), showticklabels=False, showgrid=False),
        axis("Weight", range=list(WINDOW.y)),
        "Your weights: drag the bars",
    )
    ordinary = race.racers["Least squares"].variance
    low, high = race.truth + np.array([-4.5, 4.5]) * np.sqrt(ordinary)
    grid, traces = np.linspace(low, high, 200), []
    least = min(racer.variance for racer in race.racers.values())
    scale = 0.92 * np.sqrt(2 * np.pi * least)
    for lane, (name, racer) in enumerate(reversed(race.racers.items())):
        x, height = outline(racer.estimates, low, high, 70)
        colour, key = (YOURS, "") if name == "Your weights" else (SIMULATED, "Simulation")
        ratio = f"× {racer.variance / ordinary:.2f}"
        traces += [
            area(x, lane + scale * height, colour, key, 0.5),
            line(
                grid,
                lane + scale * normal_density(grid, race.truth, np.sqrt(racer.variance)),
                THEORY,
                "Theory",
                2,
            ),
            words([low], [lane + 0.5], [name], place="middle right"),
            words(
                [high],
                [lane + 0.5],
                [f"<b>{ratio}</b>" if racer.variance <= least * 1.0001 else ratio],
                place="middle left",
            ),
        ]
    lanes = axis(None, visible=False, range=[0, len(race.racers)])
    title = "The race, and each variance against least squares"
    track = figure(
        traces,
        axis("Estimated slope", range=[low, high]),
        lanes,
        title,
        shapes=[upright(race.truth, INK, "dot")],
    )
    return Picture([weights, track], ["aabbb"])


unequal_variance = equal_variance
