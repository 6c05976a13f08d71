"""What theory says must hold for any data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regress

FORMULAS = [
    "y ~ a + b",
    "y ~ a * b + g",
    "y ~ a * g + b",
    "y ~ poly(a, 3, raw=TRUE) + b",
    "y ~ a + I(a^2) + b",
    "y ~ g + g:a",
]
formulas, weightings = st.sampled_from(FORMULAS), st.sampled_from([None, "w"])


@st.composite
def frames(draw):
    rng, n = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.sampled_from([24, 60, 1_500]))
    # Multiples of 1/64, so that a shift adds no rounding of its own.
    a, b, noise = np.round(64 * rng.normal(size=(3, n))) / 64
    g = np.array(["p", "q", "r"])[rng.permutation(n) % 3]
    return pd.DataFrame({"y": a - b + noise, "a": a + 3, "b": a / 2 + b, "g": g, "w": rng.uniform(0.2, 3, n)})


def close(actual, expected, tolerance=1e-9):
    assert_allclose(actual, expected, rtol=tolerance, atol=tolerance / 100)


@given(frames(), formulas, weightings, st.sampled_from(["classical", "HC3"]))
def test_row_order_changes_nothing(frame, formula, weights, errors):
    first, second = (
        regress.fit(rows, formula, weights=weights, errors=errors)
        for rows in (frame, frame.sample(frac=1, random_state=1))
    )
    close(second.coefficients, first.coefficients)
    close(second.observations.sort_index(), first.observations)
    close(second.vif, first.vif)


@given(frames(), formulas, weightings, st.sampled_from([1e3, 1.7e9, -1e12]))
def test_shifts_move_no_residual(frame, formula, weights, shift):
    first = regress.fit(frame, formula, weights=weights)
    second = regress.fit(frame.assign(a=frame.a + shift, y=frame.y + shift / 1e3), formula, weights=weights)
    close(second.observations.drop(columns="fitted"), first.observations.drop(columns="fitted"))
    close(second.coefficients.iloc[-1, :6], first.coefficients.iloc[-1, :6])
    close(second.statistics.r_squared, first.statistics.r_squared)


@given(frames(), formulas, weightings, st.integers(-25, 25), st.integers(-25, 25))
def test_units_change_no_test(frame, formula, weights, of_a, of_y):
    first = regress.fit(frame, formula, weights=weights)
    changed = frame.assign(a=frame.a * 10.0**of_a, y=frame.y * 10.0**of_y, w=frame.w * 10.0**of_a)
    second = regress.fit(changed, formula, weights=weights)
    close(
        second.coefficients[["t", "p_value", "std_estimate"]],
        first.coefficients[["t", "p_value", "std_estimate"]],
    )
    close(second.observations.iloc[:, 2:], first.observations.iloc[:, 2:])
    close(second.vif, first.vif)


@given(frames(), formulas, weightings, st.integers(0, 23))
def test_deletion_formulas_equal_real_refits(frame, formula, weights, row):
    fit = regress.fit(frame, formula, weights=weights)
    matrix, roots = fit.design.matrix({}), np.sqrt(frame.w.to_numpy() if weights else np.ones(len(frame)))
    x, y = matrix * roots[:, None], frame.y.to_numpy() * roots
    others = np.delete(x, row, axis=0), np.delete(y, row)
    without, (rss,), rank, _ = np.linalg.lstsq(*others)
    sigma, moved = np.sqrt(rss / (len(y) - 1 - rank)), x @ (np.linalg.lstsq(x, y)[0] - without)
    spread = np.sqrt(1 + np.sum(np.linalg.lstsq(others[0].T, x[row])[0] ** 2))
    ours = fit.observations.loc[row]
    close(ours.student_residual, (y[row] - x[row] @ without) / (sigma * spread), 1e-7)
    close(ours.cooks_distance, moved @ moved / (rank * fit.statistics.sigma**2), 1e-7)
    close(ours.dffits, moved[row] / (sigma * np.sqrt(ours.leverage)), 1e-7)
    close(regress.fit(frame, formula, weights=weights, exclude=[row]).coefficients.estimate, without, 1e-7)


@given(frames(), formulas, weightings, st.sampled_from(["center", "zscore", "unit"]))
def test_scaling_is_fitting_scaled_columns(frame, formula, weights, scaling):
    def scaled(values):
        w = frame.w if weights else np.ones(len(frame))
        centred = values - np.average(values, weights=w)
        length = np.sqrt(np.average(centred**2, weights=w) * len(frame))
        return centred / {"center": 1, "zscore": length / np.sqrt(len(frame) - 1), "unit": length}[scaling]

    by_hand = frame.assign(a=scaled(frame.a), b=scaled(frame.b), square=scaled(frame.a**2))
    expected = regress.fit(by_hand, formula.replace("I(a^2)", "square"), weights=weights)
    fit = regress.fit(frame, formula, scaling=scaling, weights=weights)
    close(fit.coefficients, expected.coefficients)
    close(fit.vif, expected.vif)
    close(fit.correlations, expected.correlations)
    assert fit.observations.equals(regress.fit(frame, formula, weights=weights).observations)


@given(frames())
def test_centred_and_standardized_models(frame):
    raw, centred, unit = (
        regress.fit(frame, "y ~ a + b", scaling=scaling) for scaling in ("none", "center", "unit")
    )
    slopes, covariates = raw.coefficients.estimate[1:], frame[["a", "b"]]
    close(centred.coefficients.estimate, [frame.y.mean(), *slopes])
    close(centred.covariance[0], [raw.statistics.sigma**2 / len(frame), 0, 0])
    close(unit.coefficients.estimate[1:], slopes * covariates.std() * np.sqrt(len(frame) - 1))
    z = unit.design.matrix(unit.parameters.scales)[:, 1:]
    close(z.T @ z, covariates.corr())
    close(raw.correlations, covariates.corr())
    close(raw.vif.vif, np.diag(np.linalg.inv(covariates.corr())))
    close(raw.coefficients.std_estimate[1:], slopes * covariates.std() / frame.y.std())


@given(frames(), formulas)
def test_sums_of_squares(frame, formula):
    fit = regress.fit(frame, formula)
    s, fitted = fit.statistics, fit.observations.fitted
    close([s.tss, s.ess], [((frame.y - frame.y.mean()) ** 2).sum(), ((fitted - frame.y.mean()) ** 2).sum()])
    close(
        [s.multiple_r, s.sigma_mle**2, fit.observations.leverage.sum()],
        [fitted.corr(frame.y), s.rss / s.n, s.rank],
    )


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ a * g"])
def test_later_edits_to_the_frame_reach_no_table(formula):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30, 3)), columns=["y", "a", "b"]).assign(g=list("pqr") * 10)
    fit, untouched = regress.fit(frame, formula), regress.fit(frame.copy(), formula)
    frame.loc[0, ["y", "a"]] = 99.0
    assert fit.observations.equals(untouched.observations)
    assert fit.refit(errors="HC3").coefficients.equals(untouched.refit(errors="HC3").coefficients)
