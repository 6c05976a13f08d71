"""One wild cell, held against leaving each row out in 120-digit arithmetic."""

from functools import cache

import mpmath
import numpy as np
import pandas as pd
import pytest

import regress
from regress.core.validation import leave_one_out
from regress.diagnosis.deletion import covariance_ratio, dfbetas

ROW, CODE = 7, 99_999_999_999


def frame_with(column, value, n=20):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(n, 2)), columns=["x", "z"])
    frame["y"] = 1 + 2 * frame.x - frame.z + random.normal(size=n)
    frame.loc[ROW, column] = value
    return frame


def solved(frame):
    """Coefficients, (X'X)⁻¹ and σ̂."""
    x, y = mpmath.matrix(frame[["x", "z"]].assign(one=1.0).values.tolist()), mpmath.matrix(frame.y.tolist())
    inverse = (x.T * x) ** -1
    beta = inverse * x.T * y
    return beta, inverse, mpmath.norm(y - x * beta) / mpmath.sqrt(len(frame) - 3)


@cache
def by_definition(column, value):
    frame = frame_with(column, value)
    with mpmath.workdps(120):
        (beta, inverse, sigma), (rest, rest_inverse, rest_sigma) = solved(frame), solved(frame.drop(ROW))
        row, y, move = mpmath.matrix([frame.x[ROW], frame.z[ROW], 1]), float(frame.y[ROW]), beta - rest
        missed = y - (row.T * rest)[0]
        moves = [beta - solved(frame.drop(label))[0] for label in frame.index]
        jackknife = sum((each * each.T for each in moves), mpmath.zeros(3))
        answers = {
            "residual": y - (row.T * beta)[0],
            "student_residual": missed / rest_sigma / mpmath.sqrt(1 + (row.T * rest_inverse * row)[0]),
            "cooks_distance": (move.T * inverse**-1 * move)[0] / 3 / sigma**2,
            "dffits": (row.T * move)[0] / rest_sigma / mpmath.sqrt((row.T * inverse * row)[0]),
            "left_out": missed,
            "dfbetas": move[0] / rest_sigma / mpmath.sqrt(inverse[0, 0]),
            "ratio": (rest_sigma / sigma) ** 6 * mpmath.det(rest_inverse * inverse**-1),
            "f": (beta[:2, 0].T * jackknife[:2, :2] ** -1 * beta[:2, 0])[0] / 2,
        }
        errors = [float(mpmath.sqrt(jackknife[j, j])) for j in (2, 0, 1)]
        return {name: float(answer) for name, answer in answers.items()}, errors


@pytest.mark.parametrize(
    ("column", "value"), [("x", 1e7), ("x", 1e9), ("x", CODE), ("y", 1e7), ("y", CODE), ("y", 9.97e36)]
)
def test_a_wild_cell_keeps_its_deletion_diagnostics(column, value):
    fit, (expected, _) = regress.fit(frame_with(column, value), "y ~ x + z"), by_definition(column, value)
    found = fit.observations.loc[ROW].to_dict() | {
        "left_out": leave_one_out(fit.estimates.solution)[ROW],
        "dfbetas": dfbetas(fit).loc[ROW, "x"],
        "ratio": covariance_ratio(fit)[ROW],
    }
    for name in expected.keys() - {"f"}:
        assert found[name] == pytest.approx(expected[name], rel=1e-4, abs=0), name
    assert fit.influence.student_residual[ROW] == found["student_residual"]
    assert found["leverage"] < 1 and not fit.notes


@pytest.mark.parametrize("value", [1e5, 1e7, CODE])
def test_hc3_is_the_jackknife_with_a_far_covariate(value):
    fit = regress.fit(frame_with("x", value), "y ~ x + z", errors="HC3")
    expected, errors = by_definition("x", value)
    assert fit.coefficients["std_error"].tolist() == pytest.approx(errors, rel=1e-4)
    assert np.sqrt(np.diag(fit.covariance)) == pytest.approx(errors, rel=1e-4)
    assert fit.statistics.f == pytest.approx(expected["f"], rel=1e-3)
    origin = fit.predict(pd.DataFrame({"x": [0.0], "z": [0.0]})).iloc[0]
    assert origin.conf_high - origin.fitted == pytest.approx(2.1098156 * errors[0], rel=1e-3)  # t on 17 df
    assert fit.anova().loc["z", "f"] == pytest.approx((fit.coefficients.estimate["z"] / errors[2]) ** 2, 1e-3)


def test_the_only_row_of_a_level_is_told_from_a_far_row():
    frame = frame_with("x", 1e9, n=5_000).assign(group=["a", "b"] * 2_500)
    frame.loc[4_321, "group"] = "c"
    fit = regress.fit(frame, "y ~ x + z + group")
    assert np.flatnonzero(fit.estimates.leverage == 1).tolist() == [4_321]
    assert np.flatnonzero(np.isnan(fit.influence.cooks_distance)).tolist() == [4_321]


def test_a_row_off_an_exact_relation_is_still_infinitely_far():
    frame = pd.DataFrame({"x": np.arange(12.0), "y": 0.1 * np.arange(12.0), "flat": 3.0})
    frame.loc[ROW, ["y", "flat"]] = 5
    for formula in ("y ~ x", "flat ~ x"):
        assert regress.fit(frame, formula).observations.student_residual[ROW] == np.inf


def test_the_refit_keeps_weights_gaps_and_repeated_labels():
    frame = frame_with("y", 1e15).assign(w=np.arange(1.0, 21))
    frame.loc[2, "x"] = np.nan
    rest = frame.drop([2, ROW])
    x = np.column_stack([np.ones(18), rest.x, rest.z]) * np.sqrt(rest[["w"]].values)
    rss = np.linalg.lstsq(x, rest.y * np.sqrt(rest.w))[1][0]
    row = np.array([1, frame.x[ROW], frame.z[ROW]])
    expected = 1e15 / np.sqrt(rss / 15 * (1 / 8 + row @ np.linalg.solve(x.T @ x, row)))
    fit = regress.fit(frame.set_axis([0, 1] * 10), "y ~ .", weights="w")
    assert fit.observations.student_residual.max() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_a_lone_dummy_has_leverage_one_however_the_sums_round(seed):
    random, n = np.random.default_rng(seed), 30_000
    frame = pd.DataFrame(random.normal(size=(n, 3)), columns=["x", "z", "y"])
    fit = regress.fit(frame.assign(lone=(frame.index == 0) * 1.0), "y ~ lone + x + z")
    assert (fit.estimates.leverage[0], fit.residuals[0]) == (1, 0)
