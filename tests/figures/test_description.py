import numpy as np
import pytest

import regress
from regress.figures.description import describe
from regress.figures.diagnostics import diagnostic_plots
from regress.figures.labs import picture
from regress.figures.theme import figure, plain
from tests.labs.lessons import SCENES, lesson
from tests.support import example_frame

X = np.linspace(0, 10, 300)
NOISE = np.random.default_rng(0).standard_normal(300)


@pytest.mark.parametrize(
    ("y", "words"),
    [
        (NOISE, "up, level."),
        (X + NOISE, "rising"),
        ((X - 5) ** 2 + NOISE, "lowest in the middle"),
        (X * NOISE, "more spread on the right"),
    ],
)
def test_the_course_of_the_points_is_said(y, words):
    said = describe(figure([{"x": X, "y": y, "mode": "markers"}], plain("<b> 5%"), "Pay", "Title"))
    assert said.startswith("Title. Pay against <b> 5%. 300 points from 0 to 10")
    assert words in said


def test_the_diagnostic_plots_count_their_rows():
    plots = diagnostic_plots(regress.fit(example_frame("trees"), "volume ~ diameter + height"))
    assert all("31 points" in describe(plot) for plot in plots.values())


@pytest.mark.parametrize("name", SCENES)
def test_every_lab_figure_has_numbers_in_its_description(name):
    for plot in picture(*SCENES[name], lesson(name).result).figures:
        assert any(character.isdigit() for character in describe(plot))
