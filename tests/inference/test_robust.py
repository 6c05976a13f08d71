import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regress

DATA = Path(__file__).parents[1] / "data"
LMROB = json.loads((DATA / "r" / "robust.json").read_text())


def classic(name, **options):
    answer = LMROB[name]
    frame = pd.read_csv(DATA / "robust" / f"{answer['table']}.csv")
    return regress.fit(frame, answer["formula"], weights=answer["weights"], method="robust", **options)


@pytest.mark.parametrize("name", LMROB)
def test_it_agrees_with_lmrob(name):
    fit, answer = classic(name), LMROB[name]
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(fit.coefficients[column], answer[column], rtol=1e-6)
    np.testing.assert_allclose(fit.coefficients["p_value"], answer["p_value"], rtol=1e-5)
    np.testing.assert_allclose(fit.estimates.robustness_weights, answer["robustness_weights"], atol=1e-6)
    assert fit.statistics.sigma == pytest.approx(answer["scale"], rel=1e-7)
    if answer["weights"] is None:  # lmrob leaves the user's weights out of its R²
        assert fit.statistics.r_squared == pytest.approx(answer["r_squared"], rel=1e-6)
        assert fit.statistics.adj_r_squared == pytest.approx(answer["adj_r_squared"], rel=1e-6)


def table(n=300, levels=25, seed=1):
    rng = np.random.default_rng(seed)
    g, x = rng.integers(levels, size=n), rng.normal(size=n)
    return pd.DataFrame({"g": [f"g{i}" for i in g], "x": x, "y": 2 * x + g + rng.normal(size=n)})


@pytest.mark.parametrize("n", [300, 6_000])
def test_far_rows_do_not_move_a_model_with_many_levels(n):
    frame = table(n)
    frame.loc[: n // 8, "x"] += 12
    assert regress.fit(frame, "y ~ x + g").coefficients.loc["x", "estimate"] < 0.5
    assert regress.fit(frame, "y ~ x + g", method="robust").coefficients.loc[
        "x", "estimate"
    ] == pytest.approx(2, abs=0.2)


def test_rare_levels_keep_an_estimate_and_an_honest_error():
    rare = pd.DataFrame({"g": ["one", "two", "two"], "x": 0.0, "y": [5.0, -500, 500]})
    fit = regress.fit(pd.concat([table(levels=3), rare], ignore_index=True), "y ~ x + g", method="robust")
    assert abs(fit.coefficients.loc["g[two]", "estimate"]) == pytest.approx(500, abs=1)
    assert (fit.coefficients.loc[["g[one]", "g[two]"], "std_error"] > 0.8).all()


@pytest.mark.parametrize("column", ["x", "y"])
@pytest.mark.parametrize("code", [1e4, 999_999_999])
def test_the_size_of_a_wild_value_makes_no_difference(column, code):
    fits = []
    for value in (500, code):
        frame = table(levels=3)
        frame.loc[7, column] = value
        fits.append(regress.fit(frame, "y ~ x + g", method="robust").coefficients[["estimate", "std_error"]])
    np.testing.assert_allclose(*fits, atol=1e-6)


def test_scaling_and_the_order_of_rows_change_nothing():
    frame = table(levels=4).assign(copy=lambda f: 2 * f.x)
    fit = regress.fit(frame, "y ~ x + g + copy", method="robust")
    other = regress.fit(frame[::-1], "y ~ x + g + copy", method="robust", scaling="zscore")
    np.testing.assert_allclose(fit.fitted, other.fitted[::-1], atol=1e-8)
    slopes = [each.coefficients.loc["x", "estimate"] for each in (fit, other)]
    assert slopes[1] == pytest.approx(slopes[0] * frame.x.std())


def test_other_sandwiches_approach_its_own_on_independent_rows():
    frame = table(5_000, levels=400)
    own = regress.fit(frame.assign(y=frame.y - frame.g.str[1:].astype(int)), "y ~ x", method="robust")
    for errors in (own.refit(errors="HC3"), own.refit(cluster="g")):
        np.testing.assert_allclose(errors.coefficients["std_error"], own.coefficients["std_error"], rtol=0.08)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("I(y > 20) ~ x", {}, "lie exactly on one fit"),
        ("y ~ x | g", {}, "Only least squares"),
        ("y ~ x", {"weights": "1 + x^2", "weight_type": "sampling"}, "sampling weights"),
        ("I(y > 20) ~ x", {"family": "binomial"}, "for least squares"),
    ],
)
def test_what_it_cannot_fit_is_refused_in_words(formula, options, words):
    with pytest.raises(regress.RegressError, match=words):
        regress.fit(table(), formula, method="robust", **options)


@pytest.mark.parametrize(("name", "rows"), [("stars", {10, 19, 29, 33}), ("hbk", set(range(10)))])
def test_the_known_stray_rows_are_named_and_no_longer_matter(name, rows):
    (finding,) = (f for f in regress.diagnose(classic(name)) if f.check == "influence")
    assert (finding.level, set(finding.rows)) == ("minor", rows)


def test_a_curve_is_still_found_and_its_remedy_stays_robust():
    frame = table(levels=1).assign(y=lambda f: f.y + f.x**2)
    frame.loc[:9, "y"] += 60
    finding = regress.diagnose(regress.fit(frame, "y ~ x", method="robust", exclude=[50]))[0]
    assert (finding.check, finding.level) == ("linearity", "matters")
    assert (finding.remedies[0].spec.method, finding.remedies[0].spec.excluded) == ("robust", (50,))
