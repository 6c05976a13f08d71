"""A standard error that a double can hold, though its square overflows or vanishes."""

import numpy as np
import pandas as pd
import pytest

import regress


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-95, 1e95), (1e95, 1e-95), (1e60, 1e95)])
@pytest.mark.parametrize(("errors", "variance"), [("classical", 10 / 3 / 10), ("HC0", 16 / 100)])
def test_errors_follow_the_units(x_unit, y_unit, errors, variance):
    x, y = np.array([-2, -1, 0, 1, 2]), np.array([-3, 1, 0, -1, 3])  # slope 1, RSS = Σx² = 10, Σx²e² = 16
    fit = regress.fit(pd.DataFrame({"x": x * x_unit, "y": y * y_unit}), "y ~ x", errors=errors)
    assert fit.coefficients.loc["x", "t"] == pytest.approx(variance**-0.5)
