import numpy as np
import pandas as pd
import pytest

from regress.figures.explore import MOST_BOXES, response_against, scatter_matrix
from tests.support import example_frame, validated

CARS = example_frame("mtcars")


def test_the_line_is_that_of_least_squares():
    line = validated(response_against(CARS["mpg"], CARS["wt"], CARS["car"])).data[1]
    assert list(line.x) == [1.513, 5.424]
    assert list(line.y) == pytest.approx([37.285126 - 5.344472 * x for x in line.x], rel=1e-6)  # R's lm


def test_every_row_is_in_a_box_however_many_levels():
    figure = validated(response_against(CARS["mpg"], CARS["car"], CARS["car"]))
    assert len(figure.data) == MOST_BOXES + 1
    assert sorted(np.concatenate([box.y for box in figure.data])) == sorted(CARS["mpg"])


def test_the_matrix_colours_groups_and_keeps_names_as_text():
    frame = CARS[["mpg", "wt"]].rename(columns={"wt": "<b>wt</b>"}).assign(day=pd.Timestamp("2024-01-31"))
    figure = validated(scatter_matrix(frame, CARS["car"], CARS["cyl"].astype("category")))
    assert [(trace.name, len(trace.text)) for trace in figure.data] == [("4", 11), ("6", 7), ("8", 14)]
    assert "<b>" not in figure.to_dict()["data"][0]["dimensions"][1]["label"]


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e12)])
def test_the_line_does_not_depend_on_the_units(unit, offset):
    x = pd.Series(np.arange(10.0), name="x")
    line = response_against(2 * x + 1, x * unit + offset, x.astype(str)).data[1]
    assert line["y"] == pytest.approx([1, 19])
