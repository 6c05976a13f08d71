import re

import numpy as np
import pytest

import regress
from regress.design.notation import write
from regress.diagnosis.boxcox import box_cox, power_of
from regress.figures.boxcox import box_cox_plot
from tests.diagnosis.cases import by_check, example, remarks, sound
from tests.support import validated


def applied(fit, remedy):
    return regress.Fit(fit.data, remedy.spec)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("trees", "log(volume) ~ log(diameter) + log(height)"),
        ("mammals", "log(brain) ~ log(body)"),
        ("anscombe", "y2 ~ x2 + I(x2^2)"),
    ],
)
def test_the_first_remedy_is_the_textbook_one(name, formula):
    assert regress.diagnose(example(name))[0].remedies[0].spec.formula == formula


def test_box_cox_finds_the_cube_root_of_the_trees():
    fit = example("trees")
    formulas = [remedy.spec.formula for remedy in regress.diagnose(fit)[0].remedies]
    assert "I(volume^(1/3)) ~ diameter + height" in formulas
    assert validated(box_cox_plot(box_cox(fit))).data[1].text == ("0.31",)


@pytest.mark.parametrize("power", [-2, -1, -0.5, 0, 1 / 3, 0.5, 1, 1.4, 2])
def test_every_power_is_written_so_that_it_rises_with_the_response(power):
    frame = sound().assign(y=lambda frame: np.exp(frame["e"]))
    response = regress.fit(frame, f"{write(power_of('y', power))} ~ a").design.response
    expected = np.sign(power) * frame["y"] ** power if power else frame["e"]
    assert response == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize(
    ("response", "label"),
    [
        ("exp(u)", "Take the log of `y`"),
        ("u ** 2", "Take the square root of `y`"),
        ("u ** 3", "Take the cube root of `y`"),
        ("1 / u", "Take the reciprocal of `y`"),
        ("u ** (1 / 1.5)", "Raise `y` to the power 1.5"),
    ],
)
def test_a_new_scale_is_named_in_words(response, label):
    fit = regress.fit(sound().eval("u = a + 0.02 * e").eval(f"y = {response}"), "y ~ a")
    remedies = by_check(fit)["linearity"].remedies
    assert [remedy.label for remedy in remedies if remedy.kind == "response"] == [label]


def test_box_cox_refuses_a_response_that_is_not_positive():
    with pytest.raises(regress.RegressError, match="`e` above zero"):
        box_cox(regress.fit(sound(), "e ~ a"))


def test_weights_recover_the_power_of_the_variance_under_an_awkward_name():
    frame = sound(1_000).eval("y = b + e * a").rename(columns={"a": "dose (mg)"})[["y", "b", "dose (mg)"]]
    fit = regress.fit(frame, "y ~ .")
    robust, weights, *_ = by_check(fit)["variance"].remedies
    assert (robust.spec.errors, weights.spec.weights) == ("HC3", "1 / `dose (mg)`^2")
    assert remarks(applied(fit, weights)) == []


@pytest.mark.parametrize("codes", [(1, 2, 3), (-1, 0, 999), (1e-7, 0.002, 0.5), ("a b", "c`", "007")])
def test_each_level_is_weighted_by_one_over_its_variance(codes):
    frame = sound(300)
    frame["y"] = frame["e"] * frame["g"].map({"p": 1, "q": 4, "r": 2})
    frame["the site"] = frame["g"].map(dict(zip("pqr", codes, strict=True)))
    fit = regress.fit(frame, "y ~ factor(`the site`)")
    remedy = by_check(fit)["variance"].remedies[1]
    assert remedy.label == "Weight each level of `the site` by its own spread"
    products = applied(fit, remedy).design.weights * frame.groupby("g")["y"].transform("var")
    assert products.max() / products.min() == pytest.approx(1, abs=0.01)
    assert remarks(applied(fit, remedy)) == []


def test_the_log_is_offered_beside_an_odd_power_near_it():
    frame = sound(5_000).eval("y = (4 - 0.1 * a - 0.2 * b - 0.3 * e) ** -5")
    labels = [remedy.label for remedy in by_check(regress.fit(frame, "y ~ a + b"))["normality"].remedies]
    assert labels[:2] == ["Raise `y` to the power −0.2", "Take the log of `y`"]


def test_a_log_cures_multiplicative_errors():
    fit = regress.fit(sound().eval("y = exp(0.1 * a + 0.2 * b + 0.7 * e)"), "y ~ a + b")
    remedy = by_check(fit)["normality"].remedies[0]
    assert remedy.spec.formula == "log(y) ~ a + b"
    assert remarks(applied(fit, remedy)) == []


@pytest.mark.parametrize(
    ("name", "formula"), [("mtcars", "mpg ~ wt * hp"), ("trees", "volume ~ diameter + I(diameter^2)")]
)
def test_centring_removes_the_overlap_and_keeps_the_fit(name, formula):
    fit = example(name, formula)
    (remedy,) = by_check(fit)["collinearity"].remedies
    after = applied(fit, remedy)
    assert after.fitted == pytest.approx(fit.fitted)
    assert by_check(after)["collinearity"].level == "clear"


def test_rows_and_covariates_go_only_as_a_comparison():
    robust, rows = regress.diagnose(example("duncan"))[0].remedies
    assert (robust.spec.method, robust.spec.excluded) == ("robust", ())
    assert rows.spec.excluded == (6, 16)
    assert "sensitivity check" in rows.reason
    _, *drops = regress.diagnose(example("cement"))[0].remedies
    assert [remedy.spec.formula.count("+") for remedy in drops] == [1, 2, 2, 2]
    assert all(
        remedy.label.startswith("Compare without") and "must control" in remedy.reason for remedy in drops
    )


def test_a_remedy_keeps_the_rest_of_the_spec():
    fit = example("duncan").refit(excluded=(1,), confidence=0.9, scaling="zscore")
    spec = regress.diagnose(fit)[0].remedies[-1].spec
    assert (spec.excluded, spec.confidence, spec.scaling) == ((1, 6, 16), 0.9, "zscore")


def test_the_row_that_a_slope_rests_on_is_not_offered_for_removal():
    assert regress.diagnose(example("anscombe", "y4 ~ x4"))[0].remedies == ()


def test_a_change_of_slope_is_offered_where_it_happens():
    fit = regress.fit(sound(400).eval("y = y + 2 * abs(a - 3)"), "y ~ a + b")
    remedy = regress.diagnose(fit)[0].remedies[0]
    assert float(re.fullmatch(r"y ~ a \+ b \+ abs\(a - (.*)\)", remedy.spec.formula)[1]) == pytest.approx(
        3, abs=0.3
    )
    assert remarks(applied(fit, remedy)) == []


@pytest.mark.parametrize(("at", "offered"), [(8, True), (1, False)])
def test_a_swapped_value_bends_no_other_remedy_and_none_gives_it_more_say(at, offered):
    frame = sound(400).eval("y = b + e * a")
    frame.loc[5, ["a", "y"]] = at, 500
    remedies = by_check(regress.fit(frame, "y ~ a + b"))["variance"].remedies
    assert (
        ("1 / a^2", ()) in [(remedy.spec.weights, remedy.spec.excluded) for remedy in remedies]
    ) == offered
