"""Statements 6 to 12, 17 and 18."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from regress.labs.gauss_markov import BANDS
from regress.labs.sampling import SIZES
from regress.labs.worlds import broken, normal
from tests.labs.lessons import assert_mean, assert_share, lesson, peer


@pytest.mark.parametrize(("target", "c"), [("slope", [0, 1]), ("intercept", [1, 0]), ("last", [1, 10])])
def test_estimates_are_normal_around_the_truth_with_covariance_sigma_squared_c(target, c):
    shown = lesson("sampling/estimates", target=target, sigma=1.5)
    result, covariance = shown.result, 1.5**2 * peer(shown).normalized_cov_params.to_numpy()
    errors = result.pair - np.array([[2], [0.5]])
    assert_mean(errors, 0)
    assert_mean(errors[:, None] * errors, covariance)
    assert result.covariance == approx(covariance)
    assert result.std_error**2 == approx(c @ covariance @ c)
    assert stats.kstest(result.values, stats.norm(np.dot(c, [2, 0.5]), result.std_error).cdf).pvalue > 0.001


def test_the_slope_closes_in_on_the_truth():
    funnel = lesson("sampling/growing-n").result
    variances = np.array([1 / (n * np.linspace(0, 10, n).var()) for n in SIZES])
    assert funnel.std_errors**2 == approx(variances)
    assert_mean((funnel.slopes - 0.5) ** 2, variances)


@pytest.mark.parametrize("n", [5, 100])
def test_classical_intervals_cover_as_promised_in_the_normal_model(n):
    assert_share(lesson("sampling/coverage", n=n).result.intervals.covered["Classical"], 0.95)


def test_unequal_variance_spoils_classical_intervals_and_not_robust_ones():
    covered = lesson("sampling/coverage", fault="variance", n=300).result.intervals.covered
    assert covered["Classical"] < 0.87
    assert_share(covered["HC3"], 0.95, 5_000)


def test_only_newey_west_answers_serial_correlation():
    covered = lesson("sampling/coverage", fault="serial", n=300).result.intervals.covered
    assert max(covered["Classical"], covered["HC3"]) < 0.7 < 0.85 < covered["Newey–West"]


@pytest.mark.parametrize("fault", ["variance", "tails", "skew", "serial"])
def test_broken_errors_keep_mean_zero_and_variance_one(fault):
    errors = broken(normal(0, (20, 20_000)), fault, 0.6, np.arange(20.0))
    assert_mean(errors.mean(axis=0), 0)
    assert_mean((errors**2).mean(axis=0), 1)


@pytest.mark.parametrize(("c1", "c2"), [(1.0, 1.0), (-0.5, -0.5), (1.0, 0.0), (1.0, -1.0), (0.5, 2.0)])
def test_only_functions_in_the_row_space_are_estimable(c1, c2):
    result = lesson("sampling/duplicate", c1=c1, c2=c2).result
    assert result.estimable == (c1 == c2) == np.allclose(*result.solutions)
    assert_mean(result.solutions[0], c1 * 0.8)
    assert_mean(result.solutions[1], c2 * 0.8)


@pytest.mark.parametrize("seed", range(4))
def test_no_linear_unbiased_estimator_beats_least_squares(seed):
    weights = tuple((0, height) for height in np.random.default_rng(seed).random(BANDS))
    shown = lesson("gauss-markov/equal-variance", weights=weights, seed=seed)
    racers, fitted = shown.result.racers, peer(shown)
    for racer in racers.values():
        assert racer.row_weights @ fitted.model.exog == approx([0, 1], abs=1e-12)
        assert_mean((racer.estimates - 0.5) ** 2, racer.variance)
    best, *others = (racer.variance for racer in racers.values())
    assert best == approx(fitted.normalized_cov_params.iloc[1, 1])
    assert best < min(others)
    assert np.all(shown.result.excess > 0)


def test_equal_weights_tie_with_least_squares():
    name = "gauss-markov/equal-variance"
    race = lesson(name, **lesson(name).actions["Equal weights"]).result
    assert race.racers["Your weights"].row_weights == approx(race.racers["Least squares"].row_weights)
    assert race.excess.tolist() == [0, 0]


def test_under_unequal_variance_weighted_least_squares_wins():
    name = "gauss-markov/unequal-variance"
    racers = lesson(name, **lesson(name).actions["Weights 1/σᵢ²"]).result.racers
    for racer in racers.values():
        assert_mean((racer.estimates - 0.5) ** 2, racer.variance)
    weighted = racers["Weighted by 1/σᵢ²"].variance
    assert racers["Your weights"].variance == approx(weighted)
    assert weighted < racers["Least squares"].variance / 2


def test_the_likelihood_peaks_at_least_squares():
    shown = lesson("likelihood/surface")
    surface, fitted, (y, x) = shown.result, peer(shown), shown.data.frame.to_numpy().T
    assert surface.height(0.2, 1.7) == approx(
        stats.norm(y.mean() + 0.2 * (x - x.mean()), 1.7).logpdf(y).sum()
    )
    assert surface.peak == approx((fitted.params["x"], np.sqrt(fitted.ssr / fitted.nobs)))
    assert surface.height(*surface.peak) == approx(fitted.llf)
    assert surface.height(np.linspace(0, 1, 50), np.linspace(0.3, 3, 50)[:, None]).max() < fitted.llf


def test_rss_averages_n_minus_r():
    spread = lesson("likelihood/divisor", n=10, p=5).result
    assert (spread.n, spread.df) == (10, 4)
    assert_mean(spread.scaled_rss, 4)


def test_rss_is_chi_square_and_independent_of_the_estimate():
    spread = lesson("likelihood/chi-square", n=9, p=3).result
    assert stats.kstest(spread.scaled_rss, stats.chi2(5).cdf).pvalue > 0.001
    assert stats.kstest(spread.t, stats.t(5).cdf).pvalue > 0.001
    assert_mean(np.array([spread.z, spread.z**2 - 1]) * (spread.scaled_rss - 5), 0)
    skewed = lesson("likelihood/chi-square", law="skew").result
    assert np.corrcoef(skewed.z, skewed.scaled_rss)[0, 1] > 0.3


@pytest.mark.parametrize("shape", ["curve", "outlier", "wave", "noise"])
def test_twins_differ_and_share_their_sufficient_statistics(shape):
    shown = lesson("likelihood/twins", shape=shape)
    y, x, twin = shown.data.frame.to_numpy().T
    assert np.abs(y - twin).max() > 0.5
    assert (twin @ twin, twin.sum(), x @ twin) == approx((y @ y, y.sum(), x @ y))
    assert shown.result.solutions[0].rss == approx(peer(shown).ssr)


def test_the_conditional_mean_beats_the_best_line_which_beats_the_sample_line():
    result = lesson("prediction/three-predictors", bend=1.0, sigma=0.5).result
    # U = X − 2 is uniform on (−2, 2): E(U²) = 4/3 and Var(U²) = 64/45.
    assert result.predictors["Best line"] == approx([2 + 4 / 3, 1, 0])
    noise, best, fitted = result.theory.values()
    assert (noise, best) == approx((0.25, 0.25 + 64 / 45))
    assert fitted > best
    # A squared error has an SD of at most twice its mean here.
    assert result.simulated == approx(result.theory, rel=4 * 2 / np.sqrt(100_000))


def test_the_best_lines_errors_are_uncorrelated_with_x_and_not_mean_zero_given_x():
    result = lesson("prediction/errors", bend=1.0).result
    assert_mean([result.errors, result.x * result.errors], 0)
    assert_mean(result.errors[np.abs(result.x - 2) < 0.1], -4 / 3)
