"""The solver on hard designs, against mpmath and exact fractions."""

from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regress
from regress.core.precise import product_parts
from regress.core.solver import least_squares

seeds = st.integers(0, 2**32)


def exact_fit(matrix, response):
    with mpmath.workdps(80):
        x, y = mpmath.matrix(matrix.tolist()), mpmath.matrix(response.tolist())
        inverse = (x.T * x) ** -1
        estimates = inverse * (x.T * y)
        leverage = [(x[i, :] * inverse * x[i, :].T)[0] for i in range(x.rows)]
        variances = [inverse[j, j] for j in range(x.cols)]
        return [
            np.array(list(part), dtype=float) for part in (estimates, variances, leverage, y - x * estimates)
        ]


def conditioned(rng, n, width, condition):
    left, right = (
        np.linalg.qr(rng.normal(size=(n, width)))[0],
        np.linalg.qr(rng.normal(size=(width, width)))[0],
    )
    return left * np.geomspace(1, 1 / condition, width) @ right * 10.0 ** rng.integers(-12, 12, width)


@given(seeds, st.sampled_from([(1, 1e-21), (2, 1e-27)]))
def test_precise_products(seed, accuracy):
    rng, (slices, error) = np.random.default_rng(seed), accuracy
    units = 10.0 ** rng.integers(-30, 30, 7)
    a, b = rng.normal(size=(2, 7)) / units, rng.normal(size=(7, 9)) * units[:, None]
    high, low = product_parts(a, b, slices)
    for (i, j), value in np.ndenumerate(high):
        exact = sum(Fraction(x) * Fraction(y) for x, y in zip(a[i], b[:, j], strict=True))
        assert abs(Fraction(value) + Fraction(low[i, j]) - exact) < error * 100


@pytest.mark.parametrize("condition", [1, 1e2, 1e5, 1e8, 1e11, 1e13])
@pytest.mark.parametrize("copies", [1, 400])
def test_any_conditioning(condition, copies):
    rng = np.random.default_rng(int(np.log10(condition)))
    matrix, response = conditioned(rng, 25, 6, condition), rng.normal(size=25)
    estimates, variances, leverage, residuals = exact_fit(matrix, response)
    solution = least_squares(np.tile(matrix, (copies, 1)), np.tile(response, copies))
    tolerance = 1e-12 if copies == 1 else 1e-10
    assert solution.rank == 6
    assert_allclose((solution.coefficients - estimates) / np.sqrt(variances), 0, atol=tolerance)
    assert_allclose((solution.whitener**2).sum(axis=1) * copies, variances, rtol=tolerance)
    assert_allclose(solution.leverage[:25] * copies, leverage, rtol=tolerance)
    assert_allclose(solution.residuals[:25], residuals, atol=tolerance)
    assert_allclose(
        solution.effects @ solution.effects / copies, response @ (response - residuals), rtol=tolerance
    )


def test_a_far_intercept_keeps_its_digits_where_two_slopes_cancel_on_many_rows():
    rng, start = np.random.default_rng(0), 1.7e9 + 4_000 * np.arange(40)
    end, response = start + rng.normal(0, 0.01, 40), 1e-5 * (start - start[0]) + rng.normal(size=40)
    estimates = exact_fit(np.column_stack([np.ones(40), start, end]), response)[0]
    frame = pd.DataFrame({"start": start, "end": end, "y": response}).iloc[np.tile(np.arange(40), 500)]
    assert_allclose(regress.fit(frame, "y ~ start + end").coefficients["estimate"], estimates, rtol=1e-12)


@given(seeds, st.sampled_from([30, 3_000]), st.sampled_from([1, 1e4, 1e8]))
def test_the_later_of_aliased_columns_goes(seed, n, condition):
    rng = np.random.default_rng(seed)
    independent = conditioned(rng, n, 6, condition)
    columns, kept = [], []
    for count, column in enumerate(independent.T, 1):
        columns.append(column)
        kept.append(True)
        while rng.random() < 0.35:
            amounts = rng.integers(-2, 3, count) / np.linalg.norm(independent[:, :count], axis=0)
            columns.append(independent[:, :count] @ amounts)
            kept.append(False)
    matrix, response = np.column_stack(columns), rng.normal(size=n)
    solution = least_squares(matrix, response)
    assert solution.factorization.kept.tolist() == kept
    assert_allclose(solution.residuals, least_squares(independent, response).residuals, atol=1e-9)
    null_space = solution.factorization.null_space
    assert (
        np.abs(matrix @ null_space).max(axis=0) <= 1e-13 * (np.abs(matrix) @ np.abs(null_space)).max(axis=0)
    ).all()


def test_wide_designs_in_panels():
    rng = np.random.default_rng(0)
    matrix, response = rng.normal(size=(2_500, 200)), rng.normal(size=2_500)
    matrix[:, 70] = matrix[:, 3] - matrix[:, 5]
    solution, orthonormal = least_squares(matrix, response), np.linalg.qr(np.delete(matrix, 70, axis=1))[0]
    assert_allclose(solution.leverage, (orthonormal**2).sum(axis=1), rtol=1e-12)
    assert_allclose(solution.residuals, response - orthonormal @ (orthonormal.T @ response), atol=1e-12)


@pytest.mark.parametrize("units", [(1e60, 1e95), (1e95, 1e95), (1e-95, 1e95), (1e95, 1e-95), (1e-95, 1e-95)])
def test_a_residual_of_zero_overflows_nothing_in_extreme_units(units):
    x, y = np.array([-2, -1, 0, 1, 2]) * units[0], np.array([-3, 1, 0, -1, 3]) * units[1]
    solution = least_squares(x[:, None], y)  # Σxy = Σx² = 10 in these units
    assert_allclose(solution.coefficients, units[1] / units[0], rtol=1e-14)
    assert_allclose(solution.residuals / units[1], [-1, 2, 0, -2, 1], atol=1e-14)
