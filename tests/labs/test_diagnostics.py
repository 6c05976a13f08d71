"""Statements 15, 16 and 19 to 24."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

import regress
from regress.labs.read_the_plots import FAULTS, hidden_fault
from regress.labs.selection import REPLICATES, SIZES, SUBSETS, subset_projections
from regress.labs.worlds import World, normal, with_intercept
from tests.labs.lessons import assert_mean, assert_share, lesson, peer


@pytest.mark.parametrize("added", [0, 7, 25])
def test_noise_only_raises_r_squared(added):
    shown = lesson("selection/noise", added=added)
    path, fitted = shown.result, peer(shown)
    assert np.all(np.diff(path.r_squared) > 0)
    assert (path.r_squared[added], path.adjusted[added]) == approx((fitted.rsquared, fitted.rsquared_adj))
    # statsmodels does not count σ² as a parameter.
    assert (path.aic[added], path.bic[added]) == approx((fitted.aic + 2, fitted.bic + np.log(30)))


def test_r_squared_rises_as_expected():
    paths = [lesson("selection/noise", seed=seed).result for seed in range(100)]
    assert_mean(np.transpose([(path.r_squared - path.expected)[[5, 20]] for path in paths]), 0)


def test_each_subset_gets_the_rss_of_its_own_fit():
    world, y = World(with_intercept(normal(0, (20, 6))), np.zeros(7), 1.0), normal(1, 20)
    fits = world.projector.solve(y[:, None])
    rss = fits.rss + np.sum((fits.effects - subset_projections(world) @ fits.effects) ** 2, axis=1)
    assert len({tuple(subset) for subset in SUBSETS}) == 64
    assert rss[:, 0] == approx([sm.OLS(y, world.matrix[:, subset > 0]).fit().ssr for subset in SUBSETS])


def test_bic_finds_a_sparse_truth_and_aic_predicts_a_fading_one():
    few = lesson("selection/aic-and-bic").result
    for name, penalty in (("AIC", 2), ("BIC", np.log(SIZES[-1]))):
        assert few.limits[name][-1] == approx(stats.chi2(1).cdf(penalty) ** 3)
        assert_share(few.found[name][-1], few.limits[name][-1], REPLICATES)
    fading = lesson("selection/aic-and-bic", truth="fading").result
    assert np.all(fading.loss["AIC"][1:] < fading.loss["BIC"][1:])


@pytest.mark.parametrize(
    ("preset", "labels"),
    [
        ("none", ""),
        ("outlier", "outlier"),
        ("leverage", "high leverage"),
        ("influential", "outlier, high leverage, influential"),
        ("masked", "high leverage"),
    ],
)
def test_each_preset_earns_its_labels(preset, labels):
    shown = lesson("influence/drag", preset=preset)
    pull, theirs = shown.result, peer(shown).get_influence()
    assert pull.labels == labels
    assert pull.without == approx(theirs.params_not_obsi[-1])
    expected = (
        theirs.hat_matrix_diag,
        theirs.resid_studentized_internal,
        theirs.resid_studentized_external,
        theirs.cooks_distance[0],
    )
    printed = [
        float(formula.rpartition("=")[2].removeprefix(r" \mathbf{").rstrip("}")) for formula in shown.formulas
    ]
    assert printed == approx([values[-1] for values in expected], rel=0.05)


def test_deleting_one_of_the_masked_pair_unmasks_the_other():
    deletion = lesson("influence/drag", preset="masked").actions["Delete this point"]
    pull = lesson("influence/drag", preset="masked", **deletion).result
    assert pull.scatter.x[pull.focus] == approx(19)
    assert "influential" in pull.labels


def test_a_point_that_alone_sets_the_slope_is_explained():
    shown = lesson("influence/drag", points=((0.2, 0.1), (0.2, 0.3), (0.2, 0.4), (0.9, 0.8)))
    assert "It alone decides the slope" in shown.notice
    assert not shown.actions


@pytest.mark.parametrize("correlation", [0.0, 0.9, 0.99])
def test_only_the_correlated_covariates_are_inflated(correlation):
    shown = lesson("collinearity/variances", correlation=correlation)
    result, covariates = shown.result, shown.data.frame.drop(columns="y")
    assert result.vif == approx([1 / (1 - correlation**2)] * 2 + [1])
    assert result.vif == approx(np.diag(np.linalg.inv(covariates.corr())))
    assert result.simulated == approx(result.vif, rel=4 * np.sqrt(2 / 10_000))
    side = sm.OLS(covariates["x1"], sm.add_constant(covariates[["x2", "x3"]])).fit()
    assert_mean((result.slopes[0] - 1) ** 2, 1 / side.ssr)


def test_predictions_along_the_ridge_stay_good():
    result = lesson("collinearity/predictions", correlation=0.99, n=50).result
    expected = np.sqrt((1 + 2 / np.array([1.99, 0.01])) / 50)
    assert result.theory[-1] == approx(expected)
    assert result.simulated == approx(expected, rel=4 / np.sqrt(20_000))
    assert np.all(np.diff(result.theory[:, 0]) < 0)


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("curve", "linearity"),
        ("variance", "variance"),
        ("skew", "normality"),
        ("tails", "normality"),
        ("outlier", "influence"),
        ("influence", "influence"),
        ("none", None),
    ],
)
def test_the_products_findings_see_the_dialled_fault(fault, check):
    fits = [lesson("read-the-plots/dial", fault=fault, n=150, seed=seed).result.fit for seed in range(8)]
    firsts = [regress.diagnose(fitted)[0] for fitted in fits]
    seen = [finding.check if finding.level in ("matters", "minor") else None for finding in firsts]
    assert seen.count(check) >= 6


def test_the_quiz_keeps_its_secret_until_the_reveal():
    assert {hidden_fault(seed) for seed in range(40)} == set(FAULTS)
    seed = next(seed for seed in range(40) if hidden_fault(seed) == "curve")
    hidden = lesson("read-the-plots/quiz", seed=seed, guess="curve")
    assert (hidden.result.telling, hidden.finding) == (None, "")
    right = lesson("read-the-plots/quiz", seed=seed, guess="curve", reveal=True)
    assert right.notice.startswith("Right. The fault was: curved relation.")
    assert regress.diagnose(right.result.fit)[0].title in right.finding
    assert lesson("read-the-plots/quiz", seed=seed, guess="skew", reveal=True).notice.startswith("Not quite")
    assert right.actions["New sample"] == {"seed": seed + 1, "reveal": False, "guess": "open"}


def test_anscombes_four_sets_print_one_fit():
    lessons = [lesson("read-the-plots/anscombe", member=member) for member in "1234"]
    assert {tuple(shown.formulas) for shown in lessons} == {
        (r"\hat y = 3.00 + 0.500\,x", "R^2 = 0.67", r"\hat\sigma = 1.24")
    }
    assert not any(a.data.frame.equals(b.data.frame) for a, b in combinations(lessons, 2))
