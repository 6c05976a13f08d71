"""The labs on groups, drift and confounding, and the worked example, against theorems and statsmodels."""

import numpy as np
import pytest
from pytest import approx

import regress
from regress.core.replicates import Projector
from regress.labs.latex import matrix, num
from regress.labs.own import own_model
from tests.labs.lessons import assert_mean, assert_share, lesson, peer
from tests.support import example_frame


def test_five_rows_by_hand():
    shown = lesson("by-hand/five-rows", rows=((1, 2), (2, 3), (3, 5), (4, 4), (5, 7)))
    text = " ".join(shown.formulas)
    for worked in ([[5, 15], [15, 55]], [21, 74]):
        assert matrix(np.array(worked), None) in text
    for worked in ([[1.1, -0.3], [-0.3, 0.1]], [0.9, 1.1], peer(shown).bse):
        assert matrix(np.array(worked)) in text
    with pytest.raises(regress.RegressError, match="no inverse"):
        lesson("by-hand/five-rows", rows=tuple((3, y) for y in range(5)))


def test_pupils_are_worth_what_kish_says_and_only_clustered_intervals_cover():
    shown = lesson("groups/worth", schools=10, icc=0.2, between=1.0)
    assert f"D = {num(1 + 99 * 0.2)}" in shown.formulas[0]
    covered = shown.result.intervals.covered
    assert max(covered["Classical"], covered["HC3"]) < 0.45
    assert covered["Clustered"] > 0.93


def test_the_replicates_cr2_is_the_products():
    frame = example_frame("chicks")
    fit = regress.fit(frame, "weight ~ day", cluster="chick")
    solved = Projector(np.column_stack([np.ones(len(frame)), frame["day"]])).solve(
        frame[["weight"]].to_numpy(float)
    )
    errors, _ = solved.cr2_errors(np.array([0.0, 1.0]), fit.design.groups("chick"))
    assert errors[0] == approx(fit.coefficients.loc["day", "std_error"])


def test_the_slope_within_groups_is_that_with_a_dummy_for_each():
    shown = lesson("groups/two-slopes")
    dummies = regress.fit(shown.data.frame, "y ~ x + group")
    assert shown.result.within == approx(dummies.coefficients.loc["x", "estimate"])
    assert shown.result.within < 0 < peer(shown).params["x"] < shown.result.between


def test_random_walks_are_significant_as_often_as_granger_and_newbold_found():
    """About three times in four at 50 to 100 rows."""
    rates = lesson("drift/longer-series").result.significant
    assert 0.65 < rates[2, 0] < 0.85 and rates[-1, 0] > rates[0, 0] + 0.2
    assert_share(rates[2, 2], 0.05, 600)
    assert lesson("drift/two-walks").result.t[0, 0] == approx(peer(lesson("drift/two-walks")).tvalues["x"])
    assert_share(lesson("drift/two-walks", memory=0.0).result.significant[0], 0.05, 1_000)


def test_a_left_out_covariate_adds_its_effect_times_its_slope_on_x():
    slopes = lesson("confounding/left-out", gamma=-1.0, correlation=0.8).result.estimates
    assert_mean(slopes["Without z"], 0.5 - 0.8)
    assert_mean(slopes["With z"], 0.5)


@pytest.mark.parametrize(
    ("role", "truth", "without", "with_z"),
    [
        ("confounder", 0.5, 1, 0.5),
        ("mediator", 1.5, 1.5, 0.5),
        ("collider", 0.5, 0.5, -0.25),
        ("of-y", 0.5, 0.5, 0.5),
    ],
)
def test_a_control_helps_or_harms_as_the_paths_say(role, truth, without, with_z):
    result = lesson("confounding/control", role=role).result
    assert result.truth == approx(truth)
    assert_mean(result.estimates["Without z"], without)
    assert_mean(result.estimates["With z"], with_z)


def test_on_the_users_own_model():
    chicks, duncan = example_frame("chicks"), example_frame("duncan")
    with pytest.raises(regress.RegressError, match="needs your groups"):
        own_model(regress.fit(chicks, "weight ~ day"), 1_000, needs="groups")
    grouped = own_model(regress.fit(chicks, "weight ~ day", cluster="chick"), 1_000, needs="groups")
    absorbed = regress.fit(chicks, "weight ~ day | chick").coefficients.loc["day", "estimate"]
    assert lesson("groups/two-slopes", grouped).result.within == approx(absorbed)
    # R: coef(lm(prestige ~ income, Duncan))
    own = own_model(regress.fit(duncan, "prestige ~ income + education"), 500)
    assert_mean(lesson("confounding/left-out", own).result.estimates["Without z"], 1.08039)
    years = example_frame("longley").iloc[::-1]
    ordered = own_model(regress.fit(years, "Employed ~ GNP", order="Year"), 500, needs="order")
    assert lesson("drift/two-walks", ordered).result.first.x.tolist() == years["GNP"].tolist()[::-1]


def test_further_draws_keep_the_earlier_ones():
    few, more = (lesson("sampling/draw", drawn=drawn) for drawn in (2, 12))
    assert few.actions["Draw 10"] == {"drawn": 12}
    assert more.result.lines[:, :2] == approx(few.result.lines)
    assert more.result.lines[:, -1] == approx(peer(more).params.to_numpy())


def test_no_curve_beats_the_conditional_mean():
    result = lesson("prediction/your-curve", left=1.0, middle=5.0, right=6.0).result
    assert result.theory["Conditional mean"] == approx(0.64) and result.theory["Your curve"] > 0.64
    assert result.simulated["Your curve"] == approx(result.theory["Your curve"], rel=0.02)


@pytest.mark.parametrize("n", [8, 100])
@pytest.mark.parametrize("seed", range(10))
def test_the_climb_reaches_the_peak(n, seed):
    climb = lesson("likelihood/surface", n=n, seed=seed).actions["Climb to the peak"]
    shown = lesson("likelihood/surface", n=n, seed=seed, **climb)
    assert shown.result.height(*shown.result.guess) == approx(peer(shown).llf, abs=5e-4)
