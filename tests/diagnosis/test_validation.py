"""A change of form is offered only if it holds on rows that it has not seen."""

import re

import numpy as np
import pandas as pd
import pytest

import regress
from regress.design.spec import Spec
from regress.diagnosis.remedies.rows import for_rows
from regress.diagnosis.remedies.validation import Validation
from tests.diagnosis.cases import by_check, sound


def formulas(fit):
    return [remedy.spec.formula for finding in regress.diagnose(fit) for remedy in finding.remedies]


@pytest.mark.parametrize("right", ["a", "a + I(a^2) + I(a^3)", "poly(a, 3)", "a * b"])
def test_a_wave_gets_a_spline_and_never_a_high_power(right):
    fit = regress.fit(sound(800).eval("y = 3 * sin(1.6 * a) + e"), f"y ~ {right}")
    offered = formulas(fit)
    assert "ns(a, " in offered[0] and "a^" not in offered[0]
    assert not re.search(r"\^[4-9]|poly\(a, [4-9]|ns\(a, \d+\):b", " ".join(offered))


def test_several_missing_terms_are_one_remedy():
    fit = regress.fit(sound(600).eval("y = (a - 5) ** 2 / 4 + b ** 2 + e"), "y ~ a + b")
    assert set(formulas(fit)[0].split(" + ")[2:]) == {"I(a^2)", "I(b^2)"}


def test_held_out_errors_are_those_of_real_refits():
    frame = sound(40).eval("y = exp(y / 6)")
    errors = [
        [
            row.y
            - regress.fit(frame.drop(row.Index), formula)
            .predict(frame.loc[[row.Index]], scale="original")
            .iat[0, 0]
            for row in frame.itertuples()
        ]
        for formula in ("y ~ a + b", "log(y) ~ a + b")
    ]
    fit = regress.fit(frame, "y ~ a + b")
    expected = [np.linalg.norm(errors[1], order) / np.linalg.norm(errors[0], order) for order in (2, 1)]
    assert Validation(fit).error_ratios(fit.refit(formula="log(y) ~ a + b")) == pytest.approx(expected)


def test_a_curve_that_only_traces_the_groups_loses_whether_or_not_they_are_named():
    rng, school = np.random.default_rng(0), np.arange(600) % 20
    frame = sound(600).assign(school=school, a=rng.uniform(0, 9, 20)[school])
    fit = regress.fit(frame.assign(y=frame["e"] + rng.normal(0, 2, 20)[school]), "y ~ a")
    for start in (fit, fit.refit(cluster="school")):
        curved = start.refit(formula="y ~ ns(a, 9)")
        assert curved.statistics.aic < start.statistics.aic - 50
        assert not Validation(start).wins(curved)


def test_a_scale_that_blows_up_just_beyond_the_data_is_not_offered():
    frame = sound().eval("y = 1 / (9.15 - a + 0.02 * e)")
    fit = regress.fit(frame, "y ~ a")
    assert not Validation(fit).stays_tame(fit.refit(formula="I(-1/y) ~ a"))
    assert Validation(fit).stays_tame(fit.refit(formula="log(y) ~ a"))


@pytest.mark.parametrize("low", [0, 1])
def test_a_two_valued_response_gets_no_transform(low):
    frame = sound(600).assign(y=lambda f: low + ((f.a - 5) ** 2 / 4 + f.e > 2))
    fit = regress.fit(frame, "y ~ a + b")
    assert by_check(fit)["linearity"].remedies
    assert not re.search(r"(log|log1p|sqrt)\(y|y\^|/ ?y", " ".join(formulas(fit)))


def test_poisson_regression_takes_logs_of_a_covariate_with_far_values():
    rng = np.random.default_rng(0)
    frame = sound(300).assign(size=rng.lognormal(0, 1.5, 300))
    fit = regress.fit(frame.assign(y=rng.poisson(frame["size"])), "y ~ size")
    spec = by_check(fit)["response"].remedies[0].spec
    assert (spec.family, spec.formula) == ("poisson", "y ~ log(size)")


def test_one_dose_that_the_line_misses_is_a_curve_and_not_outliers():
    frame = sound(30).assign(dose=np.resize([0, 0.3, 1, 3, 10], 30)).eval("y = exp(-dose / 4) + e / 25")
    spec = regress.diagnose(regress.fit(frame, "y ~ dose"))[0].remedies[0].spec
    assert (spec.method, spec.excluded) == ("ls", ()) and spec.formula != "y ~ dose"


@pytest.mark.parametrize(("chosen_by", "offered"), [("remedy", False), (None, True)])
def test_rows_that_hold_down_a_remedys_curve_are_not_set_aside(chosen_by, offered):
    x = np.append(np.linspace(-2, 2, 60), [9, 9.5])
    y = np.append(x[:60] ** 3, [0, 0]) + np.random.default_rng(0).standard_normal(62)
    fit = regress.Fit(pd.DataFrame({"x": x, "y": y}), Spec("y ~ x + I(x^2) + I(x^3)", chosen_by=chosen_by))
    assert any(remedy.kind == "rows" for remedy in for_rows(fit, np.array([60, 61]))) is offered
