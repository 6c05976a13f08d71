import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import stdtrit

import regress
from regress.diagnosis.downdating import Downdating
from regress.diagnosis.fragility import fragility
from tests.support import PITFALLS, example_frame, plain_csv

ERRORS = [
    {},
    {"weights": "w"},
    *({"errors": kind} for kind in ("HC0", "HC1", "HC2", "HC3")),
    {"cluster": "group", "weights": "w"},
    {"cluster": "group", "errors": "HC1"},
    {"errors": "HAC", "order": "time"},
]


def sample(n, slope, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"x": random.normal(size=n), "z": random.normal(size=n), "w": random.uniform(1, 3, n)}
    )
    frame["y"] = slope * frame.x + frame.z + random.standard_t(5, n)
    return frame.assign(group=np.arange(n) % 25, time=random.permutation(n)).set_axis(np.arange(n) * 2 + 10)


@pytest.mark.parametrize("options", ERRORS, ids=str)
def test_downdating_gives_what_a_refit_gives(options):
    fit = regress.fit(sample(60, 0.5), "y ~ x + z + factor(group)" if not options else "y ~ x + z", **options)
    removed = np.array([0, 25, 50, 7, 31])  # the first three are a whole group
    reduced, refit = Downdating(fit, 1).without(removed), fit.refit(excluded=tuple(fit.design.index[removed]))
    row = refit.coefficients.loc["x"]
    assert reduced.estimate == pytest.approx(row.estimate, rel=1e-9)
    assert reduced.variance == pytest.approx(row.std_error**2, rel=1e-9)
    assert reduced.critical_t == pytest.approx((row.conf_high - row.estimate) / row.std_error, rel=1e-9)


@pytest.mark.parametrize("options", ERRORS[:-1], ids=str)
def test_each_rows_predicted_effect_on_the_error_is_close_to_its_real_one(options):
    downdating = Downdating(regress.fit(sample(200, 0.5), "y ~ x + z", **options), 1)
    start = downdating.without(np.empty(0, dtype=int))
    real = [downdating.without(np.array([row])).variance ** 0.5 - start.variance**0.5 for row in range(200)]
    assert np.corrcoef(downdating.error_changes(start), real)[0, 1] > 0.99


@pytest.mark.parametrize("options", ERRORS, ids=str)
@pytest.mark.parametrize("slope", [0.05, -0.5])
def test_the_rows_found_flip_the_conclusion_in_a_fresh_fit(options, slope):
    frame = sample(150, slope)
    fit = regress.fit(frame, "y ~ x + z", exclude=[10], **options)
    for goal in ("sign", "significance"):
        found = fragility(fit, "x", goal)
        after = regress.fit(frame.drop([10, *found.rows]), "y ~ x + z", **options).coefficients.loc["x"]
        pd.testing.assert_series_equal(found.after, after)
        if goal == "sign":
            assert after.estimate * found.before.estimate < 0
        else:
            assert (after.p_value < 0.05) != (found.before.p_value < 0.05)


def fewest_by_trying_all(frame, goal):
    matrix, y = np.column_stack([np.ones(len(frame)), frame.x, frame.z]), frame.y.to_numpy()

    def conclusions(size):
        kept = np.array(list(itertools.combinations(range(len(y)), len(y) - size)))
        inverse = np.linalg.pinv(matrix[kept])
        beta = np.einsum("sij,sj->si", inverse, y[kept])
        rss, df = (
            ((y[kept] - np.einsum("sij,sj->si", matrix[kept], beta)) ** 2).sum(axis=1),
            len(y) - size - 3,
        )
        t = beta[:, 1] / np.sqrt(rss / df * (inverse[:, 1] ** 2).sum(axis=1))
        return t > 0 if goal == "sign" else np.abs(t) > stdtrit(df, 0.975)

    return next((size for size in range(1, 5) if (conclusions(size) != conclusions(0)).any()), None)


@pytest.mark.parametrize("goal", ["sign", "significance"])
def test_on_small_data_the_set_is_the_smallest_there_is(goal):
    frames = [sample(16, 0.5, seed) for seed in range(15)]
    pairs = [(frame, fewest) for frame in frames if (fewest := fewest_by_trying_all(frame, goal))]
    assert len(pairs) >= 8
    found = [len(fragility(regress.fit(frame, "y ~ x + z"), "x", goal).rows) for frame, _ in pairs]
    assert found == [fewest for _, fewest in pairs]


def test_a_planted_cluster_that_makes_the_slope_is_found_in_large_data():
    frame = sample(60_000, -0.02)
    planted = frame.index[:40]
    frame.loc[planted, ["x", "y"]] = 15.0
    found = fragility(regress.fit(frame, "y ~ x + z"), "x", "sign")
    assert 20 < len(found.rows) <= 40 and len(found.rows.difference(planted)) <= 3


def test_a_firm_result_says_that_nothing_was_found():
    firm = fragility(regress.fit(sample(100, 50), "y ~ x + z"), "x", "sign")
    assert firm.after is None and firm.rows.empty and "No set of up to half the rows" in firm.sentence


def test_a_level_keeps_the_rows_that_estimate_it():
    fit = regress.fit(plain_csv(PITFALLS / "leverage_one.csv"), "y ~ x + site")
    assert 7 not in fragility(fit, "site[island]").rows


def test_scaling_is_redone_in_the_confirming_refit():
    fit = regress.fit(example_frame("mtcars"), "mpg ~ wt * hp", scaling="zscore")
    assert fragility(fit, "hp").after.p_value >= 0.05


def test_an_exact_fit_is_refused():
    fit = regress.fit(plain_csv(PITFALLS / "perfect_fit.csv"), "fahrenheit ~ celsius")
    with pytest.raises(regress.RegressError, match="exact"):
        fragility(fit, "celsius")
