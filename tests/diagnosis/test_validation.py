"""A change of form is offered only if it holds on rows that it has not seen."""

import re

import numpy as np
import pandas as pd
import pytest

import regress
from regress.design.spec import Spec
from regress.diagnosis.remedies.rows import for_rows
from regress.diagnosis.remedies.validation import Validation
from regress.tables import Preparation
from regress.tables.editing.step import Step
from tests.diagnosis.cases import by_check, sound
from tests.support import DATA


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


def test_rows_of_one_kind_get_a_level_before_they_are_set_aside():
    """Rousseeuw and Leroy (1987) put four rows of one kind into the wood data: 4, 6, 8 and 19."""
    wood = pd.read_csv(DATA / "robust" / "wood.csv")
    level, robust, without = by_check(regress.fit(wood, "y ~ ."))["influence"].remedies
    assert list(np.flatnonzero(wood.eval(level.spec.formula.partition("I(")[2][:-1])) + 1) == [4, 6, 8, 19]
    assert (robust.spec.method, without.kind) == ("robust", "rows")


def test_a_category_outside_the_model_can_be_what_stray_rows_share():
    frame = sound(120).assign(site=np.repeat(list("nsewabcdfghijklmopqrtuvx"), 5))
    frame.loc[frame.site == "e", "y"] += 15
    rows = np.flatnonzero(frame.site == "e")
    formulas = [remedy.spec.formula for remedy in for_rows(regress.fit(frame, "y ~ a + b"), rows)]
    assert 'y ~ a + b + I(site == "e")' in formulas


def test_scattered_outliers_get_no_level():
    frame, rows = sound(120), np.array([3, 40, 77, 101])
    frame.loc[rows, "y"] += 15
    assert [one.kind for one in for_rows(regress.fit(frame, "y ~ a + b"), rows)] == ["weights", "rows"]


def test_an_unused_column_of_lists_does_not_stop_the_remedies():
    frame = sound(120).assign(tags=[["p", "q"]] * 120)
    frame.loc[[3, 40, 77, 101], "y"] += 15
    assert by_check(regress.fit(frame, "y ~ a + b"))["influence"].remedies[-1].kind == "rows"


def test_a_stray_row_of_a_stacked_table_can_be_left_out():
    wide = sound(60)[["a", "y"]].assign(z=lambda frame: frame.y + np.cos(frame.index))
    wide.loc[55, "z"] += 60
    stacked = Preparation(steps=(Step("stack", ("y", "z"), "value", key="kind"),))
    fit = regress.fit(wide, "value ~ a", preparation=stacked)
    stray = fit.observations["residual"].idxmax()
    assert stray not in wide.index and by_check(fit)["influence"].remedies[-1].spec.excluded == (stray,)


def test_two_like_typing_errors_can_be_left_out_though_they_predict_each_other():
    frame = sound(120)
    frame.loc[[3, 40], "a"] = 150
    assert by_check(regress.fit(frame, "y ~ a + b"))["influence"].remedies[-1].spec.excluded == (3, 40)


def twins(n=60):
    a, d, c, e = np.random.default_rng(0).normal(size=(4, n))
    return pd.DataFrame({"a": a, "b": 2 * a + 0.1 * d, "c": c, "y": 3 * a + c + e})


def test_a_netted_covariate_changes_no_fitted_value_and_keeps_its_own_test():
    """By the Frisch–Waugh theorem; the partner's slope becomes nearly that of the model without it."""
    fit = regress.fit(twins(), "y ~ a + b + c")
    after = regress.Fit(fit.data, by_check(fit)["collinearity"].remedies[0].spec)
    netted, partner = re.search(r"I\((\w) - [\d.]+ \* (\w)\)", after.spec.formula).groups()
    np.testing.assert_allclose(after.fitted, fit.fitted)
    np.testing.assert_allclose(after.coefficients["t"].iloc[-1], fit.coefficients["t"][netted])
    short = regress.fit(fit.data, f"y ~ {partner} + c").coefficients["estimate"][partner]
    assert after.coefficients["estimate"][partner] == pytest.approx(short, rel=0.02)
    assert by_check(after)["collinearity"].level == "clear" and after.spec.chosen_by is None


def test_nothing_is_netted_for_a_focus():
    remedies = by_check(regress.fit(twins(), "y ~ a + b + c", focus="a"))["collinearity"].remedies
    assert remedies and not any("net of" in remedy.label for remedy in remedies)


def test_an_empty_cell_does_not_bar_a_product():
    frame = sound(600).assign(g=np.resize(list("pqr"), 600), h=np.repeat(["u", "v"], 300))
    frame = frame[(frame.g != "p") | (frame.h != "v")].eval("y = e + 3 * (g == 'q') * (h == 'v') + a")
    frame = pd.concat([frame, frame[frame.g == "r"].assign(g="s", y=lambda f: f.a - f.e)], ignore_index=True)
    after = regress.Fit(frame, by_check(regress.fit(frame, "y ~ a + g + h"))["linearity"].remedies[0].spec)
    assert "g:h" in after.spec.formula and by_check(after)["collinearity"].level != "matters"
