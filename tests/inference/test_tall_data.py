"""Data long enough to be met in many runs, and on several cores, against plain NumPy on the whole matrix."""

import numpy as np
import pandas as pd
import pytest

import regress
from regress.diagnosis.deletion import deletion_table

ROWS = 700_001


@pytest.fixture(scope="module", params=["C", "F"], ids=["row by row", "column by column"])
def frame(request):
    random = np.random.default_rng(5)
    cells = random.normal(size=(ROWS, 4)) + np.array([3, -2, 10, 0])
    cells[:, 3] += cells[:, :3] @ [1, 2, -1]
    cells[[7, ROWS - 2], [0, 2]] = np.nan
    return pd.DataFrame(np.asarray(cells, order=request.param), columns=list("abcy"), copy=False)


def plain_fit(frame):
    complete = frame.dropna()
    x = np.column_stack([np.ones(len(complete)), complete[list("abc")]])
    inverse = np.linalg.inv(x.T @ x)
    return complete, x, inverse, inverse @ x.T @ complete["y"].to_numpy()


def test_every_row_is_predicted_and_checked(frame):
    complete, x, _, beta = plain_fit(frame)
    new = frame.assign(b=frame["b"].mask(frame.index == ROWS - 1, 50.0))
    predicted = regress.fit(frame, "y ~ .").predict(new)
    assert predicted.index[predicted["fitted"].isna()].tolist() == [7, ROWS - 2]
    assert predicted.index[predicted["extrapolates"]].tolist() == [ROWS - 1]
    np.testing.assert_allclose(predicted["fitted"][complete.index[:-1]], (x @ beta)[:-1], atol=1e-8)


def test_every_row_has_its_deletion_diagnostics(frame):
    complete, x, inverse, beta = plain_fit(frame)
    residuals, room = complete["y"].to_numpy() - x @ beta, 1 - np.einsum("ij,ij->i", x @ inverse, x)
    df = len(x) - 4
    variance_without = (residuals @ residuals - residuals**2 / room) / (df - 1)
    dfbetas = (
        x @ inverse * (residuals / room / np.sqrt(variance_without))[:, None] / np.sqrt(np.diag(inverse))
    )
    table = deletion_table(regress.fit(frame, "y ~ ."))
    np.testing.assert_allclose(table.iloc[:, :4], dfbetas, atol=1e-10)
    ratio = (variance_without / (residuals @ residuals / df)) ** 4 / room
    np.testing.assert_allclose(table["covariance_ratio"], ratio, rtol=1e-10)


def test_fits_of_one_formula_share_no_labels():
    frame = pd.DataFrame({"y": [1.0, 3, 2, 5], "x": [1.0, 2, 3, 4]})
    first = regress.fit(frame, "y ~ .")
    first.coefficients.index.name = first.vif.index.name = first.vif.columns.name = "mine"
    second = regress.fit(frame, "y ~ .")
    assert [second.coefficients.index.name, second.vif.index.name, second.vif.columns.name] == [None] * 3
    assert regress.fit(frame.rename(columns={"x": "z"}), "y ~ .").vif.index.tolist() == ["z"]
