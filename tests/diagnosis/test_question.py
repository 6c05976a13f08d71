"""Findings are graded by what they do to the answer that the user asked for."""

import re

import numpy as np
import pandas as pd
import pytest

import regress
from tests.diagnosis.cases import by_check, example, sound
from tests.support import ROOT

ANOREXIA = pd.read_csv(ROOT / "tests/data/anorexia.csv")


def levels(fit, check, *questions):
    """For all terms, for predictions, and for each focus."""
    asked = [{}, {"purpose": "predict"}, *({"focus": focus} for focus in questions)]
    return [by_check(fit.refit(**changes))[check].level for changes in asked]


def moves_to(finding):
    return float(re.search(r"goes from \S+ to (\S+),", finding.consequence)[1].replace("−", "-"))


@pytest.fixture(scope="module")
def slight_curve():
    """It biases predictions by a fifth of σ, and is taken for an effect of `on`."""
    frame = sound(4_000).eval("bend = (a - 5) ** 2 / 25")
    frame["on"] = (frame["bend"] + np.random.default_rng(1).normal(0, 0.2, len(frame)) > 0.3) * 1
    return regress.fit(frame.eval("y = y + bend + 0.2 * on"), "y ~ a + b + on")


def test_a_slight_curve_matters_to_the_coefficient_that_it_moves(slight_curve):
    assert levels(slight_curve, "linearity", "on", "b") == ["matters", "minor", "matters", "minor"]
    finding = by_check(slight_curve)["linearity"]
    refitted = slight_curve.refit(formula="y ~ a + b + on + I(a^2)").coefficients["estimate"]
    assert moves_to(finding) == pytest.approx(refitted["on"], abs=0.001)
    assert finding.doubts == ("on",)


@pytest.mark.parametrize("scaling", ["none", "zscore"])
def test_a_curve_in_the_focus_is_measured_by_its_average_slope(scaling):
    frame = sound(600).eval("a = exp(a / 4)").eval("y = b + e + 0.2 * a ** 2")
    finding = by_check(regress.fit(frame, "y ~ a + b", scaling, focus="a"))["linearity"]
    b = np.linalg.lstsq(np.column_stack([frame.b, np.vander(frame.a, 3)]), frame.y)[0]
    slope = (2 * b[1] * frame.a.mean() + b[2]) * (frame.a.std() if scaling == "zscore" else 1)
    assert finding.level == "matters" and moves_to(finding) == pytest.approx(slope, rel=0.005)


def test_collinearity_among_controls_is_harmless():
    frame = sound().eval("c = b + t / 5000")
    fit = regress.fit(frame, "y ~ a + b + c")
    assert levels(fit, "collinearity", "a", "b") == ["matters", "minor", "minor", "matters"]
    labels = [remedy.label for remedy in by_check(fit.refit(focus="b"))["collinearity"].remedies]
    assert labels == ["Compare without `c`"]
    aliased = regress.fit(frame.eval("c = 2 * b"), "y ~ a + b + c")
    assert levels(aliased, "collinearity", "a", "b") == ["matters", "minor", "minor", "matters"]


def test_uneven_spread_matters_to_predictions_and_to_the_errors_that_it_spoils():
    fit = regress.fit(sound(1_000).eval("y = a + b + e * exp(abs(b) / 1.5)"), "y ~ a + b")
    assert levels(fit, "variance", "a", "b") == ["matters", "matters", "minor", "matters"]
    assert levels(fit.refit(errors="HC3"), "variance", "b") == ["minor", "matters", "minor"]
    assert "errors" not in [one.kind for one in by_check(fit.refit(purpose="predict"))["variance"].remedies]


def test_an_outlier_matters_to_the_slope_that_it_pulls():
    frame = sound(400)
    frame.loc[0, ["a", "b", "y"]] = frame["a"].mean(), 5, 17
    fit = regress.fit(frame, "y ~ a + b")
    assert levels(fit, "influence", "a", "b") == ["matters", "minor", "minor", "matters"]


def test_the_dummies_of_a_large_category_make_no_headline():
    frame = sound(600).assign(batch=np.random.default_rng(2).integers(60, size=600))
    frame.loc[0, ["a", "b", "y"]] = 5, 0, 13
    finding = by_check(regress.fit(frame, "y ~ a + b + factor(batch)"))["influence"]
    assert finding.level == "minor" and "batch" not in finding.consequence


def test_skew_harms_a_rare_treatment_and_not_a_balanced_one():
    frame = (
        sound(300)
        .eval("y = exp(0.8 * e) - 3")
        .assign(half=lambda f: f.t % 2, rare=lambda f: (f.t % 20 == 0) * 1)
    )
    assert levels(regress.fit(frame, "y ~ half + rare"), "normality", "half", "rare")[2:] == [
        "minor",
        "matters",
    ]


@pytest.mark.parametrize("without", ["CBT", "FT", None])
def test_the_anorexia_trial_has_unequal_slopes(without):
    fit = regress.fit(ANOREXIA[ANOREXIA["Treat"] != without], "Postwt ~ Treat + Prewt", focus="Treat")
    finding = by_check(fit)["linearity"]
    assert (finding.level, finding.title) == ("matters", "The effect of `Treat` depends on `Prewt`")
    assert finding.remedies[0].spec.formula == "Postwt ~ Treat + Prewt + Treat:Prewt"


def test_treated_rows_that_are_unlike_the_controls_are_a_finding():
    frame = sound(2_000).assign(on=lambda f: np.where((f.a < 3) & (f.t % 4 == 0), "yes", "no"))
    fit = regress.fit(frame, "y ~ on + a + b", focus="on")
    finding = by_check(fit)["collinearity"]
    assert (finding.level, finding.variables) == ("matters", ("a",))
    assert int(finding.seen.split("%")[0]) == pytest.approx(
        100 * np.mean(frame.a[frame.on == "no"] > 3), abs=3
    )
    trimmed = regress.Fit(frame, finding.remedies[0].spec)
    assert trimmed.design.column("a").max() < 3.3 and by_check(trimmed)["collinearity"].level == "clear"
    assert by_check(fit.refit(focus=None))["collinearity"].level == "clear"


def test_a_rare_treatment_given_at_random_has_overlap():
    fit = regress.fit(sound(2_000).eval("on = (t % 100 == 0) * 1"), "y ~ on + a + b + g", focus="on")
    assert by_check(fit)["collinearity"].level == "clear"


@pytest.mark.parametrize("name", ["duncan", "trees", "mammals", "mtcars", "cement"])
def test_the_question_changes_no_estimate_and_every_remedy_keeps_the_focus(name):
    fit = example(name)
    for focus in fit.design.formula.covariate_columns:
        asked = fit.refit(focus=focus)
        assert asked.coefficients.equals(fit.coefficients)
        for remedy in (remedy for finding in regress.diagnose(asked) for remedy in finding.remedies):
            assert regress.Fit(fit.data, remedy.spec).question.focus == focus
