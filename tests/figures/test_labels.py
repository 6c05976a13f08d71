from itertools import combinations, product

import numpy as np
import pytest

from regress.figures.labels import point_labels

UNIT = [[0, 1], [0, 1]]


def placed(x, y):
    points = (np.array(x), np.array(y))
    return point_labels(["a long name"] * len(x), points, points, UNIT)


def test_a_name_at_the_edge_turns_inward():
    assert placed([0.95, 0.05], [0.5, 0.5])["textposition"] == ["middle left", "middle right"]


def test_names_of_close_points_take_different_sides_until_there_is_no_room():
    labels = placed([0.5] * 9, [0.5] * 9)
    sides = [side for side, text in zip(labels["textposition"], labels["text"], strict=True) if text]
    assert 3 <= len(sides) == len(set(sides)) < 9


def box(x, y, text, side, width, height):
    """In pixels, by plotly's `textPointPosition`, for a marker of size 12 and digits of 7 by 14."""
    up, across = ({"top": 1, "right": 1, "bottom": -1, "left": -1}.get(word, 0) for word in side.split())
    half, radius = 3.5 * len(text), 6 / 0.8 + 1
    return x * width + across * (radius + half), y * height + up * (radius + 7), half


@pytest.mark.parametrize("name", ["7", "1234", "123456789012"])
def test_the_names_at_the_end_of_a_qq_plot_stay_apart_at_any_size(name):
    rng, shown = np.random.default_rng(0), 0
    for _ in range(100):
        points = tuple(0.94 - np.cumsum(rng.exponential(0.04, (2, 30)), axis=1))
        labels = point_labels([name] * 3, (points[0][:3], points[1][:3]), points, UNIT)
        named = [
            one for one in zip(*map(labels.get, ("x", "y", "text", "textposition")), strict=True) if one[2]
        ]
        shown += len(named)
        assert all(
            x + half < 390 + 14 for x, _, half in (box(*one, 390, 340) for one in named)
        )  # not cut off
        for size in product((230, 390, 900), (160, 230, 340, 600)):
            for (x, y, half), (other_x, other_y, _) in combinations([box(*one, *size) for one in named], 2):
                assert abs(x - other_x) >= 2 * half or abs(y - other_y) >= 14
    assert shown >= (300 if len(name) < 5 else 280)  # a long name gives way rather than hide a named point
