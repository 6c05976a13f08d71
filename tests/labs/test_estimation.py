"""Statements 1 to 5, 13 and 14."""

import numpy as np
import pytest
from pytest import approx

from regress.labs.scaling import columns
from tests.labs.lessons import assert_mean, lesson, peer


@pytest.mark.parametrize("heights", [(0.1, 0.9), (0.8, 0.3), (0.5, 0.5)])
def test_any_line_costs_the_minimum_plus_the_quadratic_form(heights):
    shown = lesson("least-squares/squares", line=tuple((0, height) for height in heights))
    attempt, best = shown.result, peer(shown)
    gap, design = attempt.line - best.params.to_numpy(), best.model.exog
    assert attempt.excess(*attempt.line) == approx(gap @ design.T @ design @ gap)
    assert attempt.total == approx(best.ssr + attempt.excess(*attempt.line))
    assert attempt.imbalance == approx(design.T @ (best.model.endog - design @ attempt.line))


def test_the_snapped_line_solves_the_normal_equations():
    name = "least-squares/normal-equations"
    assert r"\ne" in lesson(name).formulas[0]
    shown = lesson(name, **lesson(name).actions["Snap to the minimum"])
    intercept, slope = peer(shown).params
    assert shown.result.line == approx([intercept, slope])
    assert shown.result.imbalance.tolist() == [0, 0]
    assert r"\ne" not in shown.formulas[0]
    assert f"`y` = {intercept:.2f} + {slope:.3f} × `x`" in shown.notice


def test_with_one_x_every_line_through_the_mean_is_a_minimum():
    attempt = lesson("least-squares/squares", tied=True).result
    slopes = np.array([-3.0, 0, 5])
    assert attempt.solution.rank == 1
    assert attempt.excess(attempt.scatter.y.mean() - 2 * slopes, slopes) == approx(0, abs=1e-20)


def test_the_residual_is_at_right_angles_to_the_column_space():
    shadow = lesson("projection/right-angle", y1=2.0, y2=-1.0, y3=0.5).result
    assert shadow.fitted == approx([1.25, 0.5, -0.25])
    assert (shadow.y - shadow.fitted) @ shadow.matrix == approx(0, abs=1e-12)


def test_the_hat_matrix_is_a_symmetric_projection_with_trace_r():
    shown = lesson("projection/hat-matrix", n=12, far=30.0)
    hat, design = shown.result, peer(shown).model.exog
    assert hat.hat == approx(design @ np.linalg.pinv(design))
    assert hat.twice == approx(hat.hat.T)
    assert hat.leverage == approx(np.diag(hat.hat))
    assert hat.leverage.sum() == approx(2)


def test_residuals_have_covariance_i_minus_h():
    shown = lesson("projection/residuals")
    design = peer(shown).model.exog
    expected = np.eye(len(design)) - design @ np.linalg.pinv(design)
    error = np.sqrt((expected**2 + np.outer(np.diag(expected), np.diag(expected))) / 10_000)  # Wishart's
    assert shown.result.theory == approx(expected)
    assert np.all(np.abs(shown.result.simulated - expected) < 4 * error)


def test_scaling_changes_the_coefficients_as_stated_and_never_the_fit():
    shown = lesson("scaling/four-fits", n=17)
    (intercept, slope), x, y = peer(shown).params, shown.data.frame["x"], shown.data.frame["y"]
    expected = {
        "none": (intercept, slope),
        "center": (y.mean(), slope),
        "zscore": (y.mean(), slope * x.std()),
        "unit": (y.mean(), slope * x.std() * 4),
    }
    for scaling, fitted in shown.result.fits.items():
        assert fitted.parameters.estimates == approx(expected[scaling])
        assert columns(fitted) @ fitted.parameters.estimates == approx(intercept + slope * x.to_numpy())


def test_the_centred_intercept_has_variance_sigma_squared_over_n_and_no_correlation():
    shown = lesson("scaling/intercept-and-slope")
    (raw, centred), fitted = shown.result, peer(shown)
    assert_mean(np.prod(raw.estimates - raw.centre[:, None], axis=0), fitted.cov_params().iloc[0, 1])
    errors = centred.estimates - centred.centre[:, None]
    assert_mean(errors[0] ** 2, fitted.scale / fitted.nobs)
    assert_mean(errors[0] * errors[1], 0)


@pytest.mark.parametrize(("scaling", "factor"), [("unit", 1), ("zscore", 29)])
def test_scaled_cross_products_are_the_correlation_matrix(scaling, factor):
    shown = lesson("scaling/cross-products", scaling=scaling, correlation=-0.4)
    products = shown.result.products
    assert products[0].tolist() == [30, 0, 0, 0]
    assert products[1:, 1:] == approx(factor * shown.data.frame[["x1", "x2", "x3"]].corr().to_numpy())
    assert products[1, 2] == approx(-0.4 * factor)


def test_the_centred_sums_add_up_only_with_an_intercept():
    shown = lesson("variation/around-the-mean")
    assert shown.result.sums == approx((peer(shown).centered_tss, peer(shown).ess, peer(shown).ssr))
    split = lesson("variation/around-the-mean", origin=True, slope=-1.0).result
    total, explained, residual = split.sums
    assert residual > total
    assert total - explained - residual == approx(split.cross_term)


@pytest.mark.parametrize("origin", [False, True])
def test_the_uncentred_sums_always_add_up(origin):
    shown = lesson("variation/around-zero", origin=origin)
    total, explained, residual = shown.result.sums
    assert total == approx(peer(shown).uncentered_tss)
    assert total == approx(explained + residual)


def test_r_is_the_correlation_of_y_with_its_fit():
    shown = lesson("variation/r-squared", slope=-0.5)
    correlation = np.corrcoef(shown.data.frame["y"], peer(shown).fittedvalues)[0, 1]
    assert shown.result.fit.statistics.multiple_r == approx(correlation)
    assert all(f"{correlation:.3f}" in formula for formula in shown.formulas[1:])
