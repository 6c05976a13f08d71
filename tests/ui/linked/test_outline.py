import numpy as np

from regress.ui.linked.outline import rows_inside

X, Y = np.random.default_rng(0).uniform(-2, 2, size=(2, 20_000))


def test_a_box_from_any_two_corners():
    expected = np.flatnonzero((X > -1) & (X < 0.5) & (Y > 0) & (Y < 1))
    assert np.array_equal(rows_inside(np.array([[0.5, 0], [-1, 1]]), X, Y), expected)


def test_a_lasso_with_a_notch():
    outline = np.array([[-1, 0], [1, 0], [1, 1], [0, 0.5], [-1, 1]])
    expected = np.flatnonzero((abs(X) < 1) & (Y > 0) & (2 * Y - abs(X) < 1))
    assert np.array_equal(rows_inside(outline, X, Y), expected)


def test_rows_without_a_place_are_never_inside():
    triangle = np.array([[-9, -9], [9, -9], [0, 9]])
    assert rows_inside(triangle, np.array([0, np.nan, 1]), np.array([0, 0, np.nan])).tolist() == [0]
