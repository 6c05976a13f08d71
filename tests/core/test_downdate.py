import numpy as np
import pytest

from regress.core.downdate import Remainder
from regress.core.solver import least_squares
from regress.core.validation import k_fold


def design(far):
    rng = np.random.default_rng(0)
    matrix = np.column_stack([np.ones(30), rng.normal(size=30), np.arange(30) >= 28])
    matrix[0, 1] = far
    return matrix, rng.normal(size=30)


@pytest.mark.parametrize("far", [1, 1e3, 1e6])
def test_the_other_rows_fit_is_that_of_a_refit_and_a_lost_dummy_is_not_estimable(far):
    matrix, y = design(far)
    q, r = np.linalg.qr(matrix)
    gone, kept = [0, 28, 29], slice(1, 28)
    remainder = Remainder.without(q[gone].T, lambda: q[kept].T @ q[kept])
    loadings = np.linalg.inv(r)
    assert remainder.rank == 2
    assert remainder.estimable(loadings)[[0, 2]].tolist() == [True, False]
    fitted = q[kept] @ remainder.solve(y[kept] @ q[kept])
    assert fitted == pytest.approx(matrix[kept] @ np.linalg.lstsq(matrix[kept], y[kept])[0], abs=1e-4)


def test_a_far_row_is_predicted_from_the_other_folds():
    matrix, y = design(1e6)
    folds = (np.arange(30) % 3).astype(np.uint8)
    expected = y - matrix @ np.linalg.lstsq(matrix[folds > 0], y[folds > 0])[0]
    assert k_fold(least_squares(matrix, y), folds)[::3] == pytest.approx(expected[::3], rel=1e-3)
