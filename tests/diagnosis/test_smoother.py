import numpy as np
import pytest

from regress.diagnosis.smoother import Smoother, smooth
from tests.support import r_answers


@pytest.mark.parametrize(("name", "tolerance"), [("duncan", 1e-8), ("faithful", 1e-8), ("quakes", 5e-3)])
def test_agrees_with_loess_in_r(name, tolerance):
    """Only `quakes` has enough rows to be binned."""
    answer = r_answers("plots")["loess"][name]
    curve = smooth(np.array(answer["x"], dtype=float), np.array(answer["y"]))
    expected = np.interp(curve.x, answer["grid"], answer["curve"])
    assert curve.y == pytest.approx(expected, abs=tolerance * np.std(answer["y"]))


@pytest.mark.parametrize("n", [30, 50_000])
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_reproduces_a_straight_line_on_skewed_x(n, offset):
    x = np.random.default_rng(0).lognormal(size=n).round(3)
    curve = smooth(x + offset, 2 - 3 * x)
    assert curve.y == pytest.approx(2 - 3 * (curve.x - offset), abs=1e-4)


def test_every_row_counts():
    x = np.linspace(0, 1, 200_000)
    smoother = Smoother(x)
    for row in (3, 77_777, 199_998):
        assert smoother(np.where(np.arange(len(x)) == row, 1.0, 0)).max() > 0


def test_one_far_row_does_not_blur_the_rest():
    x = np.append(np.linspace(-3, 3, 20_000), 1e9)
    curve = smooth(x, np.sin(x))
    inner = abs(curve.x) < 3
    assert inner.sum() > 20
    assert curve.y[inner] == pytest.approx(np.sin(curve.x[inner]), abs=0.1)


@pytest.mark.parametrize(("values", "groups"), [(3, False), (12, True)])
def test_groups_get_their_means(values, groups):
    x, y = np.repeat(np.arange(values), 4).astype(float), np.random.default_rng(1).normal(size=4 * values)
    assert smooth(x, y, groups).y == pytest.approx(y.reshape(values, 4).mean(axis=1))


def test_heavy_ties_leave_the_curve_finite():
    x = np.append(np.zeros(500), np.arange(1.0, 12))
    assert smooth(x, 1 + x).y == pytest.approx(1 + smooth(x, x).x)


def test_a_matrix_is_smoothed_row_by_row():
    random = np.random.default_rng(2)
    smoother, y = Smoother(random.normal(size=700)), random.normal(size=(3, 700))
    assert smoother(y) == pytest.approx(np.array([smoother(row) for row in y]))


@pytest.mark.parametrize("x", [np.arange(5.0), np.full(50, 0.1), np.full(50, np.nan)])
def test_no_curve_without_enough_distinct_rows(x):
    assert len(smooth(x, np.arange(len(x), dtype=float)).y) == 0
