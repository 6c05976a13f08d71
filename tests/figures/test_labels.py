import numpy as np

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
