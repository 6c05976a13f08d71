"""Multiple imputation. Gaps are planted given the response, so the full table's fit is the truth."""

import numpy as np
import pandas as pd
import pytest

import regress
from regress.inference.imputing.imputation import pooled
from tests.support import r_answers


def full_table(n=1_500):
    random = np.random.default_rng(0)
    firm = random.integers(60, size=n)
    effect, size = random.normal(size=(2, 60))
    z, g = random.normal(size=n), random.choice(list("abc"), n)
    x = 0.5 * z + 0.7 * effect[firm] + random.normal(size=n)
    columns = {"x": x, "z": z, "g": g, "firm": firm, "size": size[firm], "effect": effect[firm]}
    return pd.DataFrame(columns).assign(
        e=random.normal(size=n), u=random.random(n), a=np.exp(x), w=1 + firm % 3
    )


def with_gaps(frame, *columns):
    random, chance = np.random.default_rng(1), 0.7 * frame["y"].rank(pct=True) ** 2
    return frame.assign(**{name: frame[name].mask(random.random(len(frame)) < chance) for name in columns})


@pytest.mark.parametrize("case", r_answers("pooling")["cases"])
def test_pooling_agrees_with_mice(case):
    given = r_answers("pooling")
    draws = np.array([given["estimates"], given["variances"], [case["df"]] * 5]).T[:, :, None]
    assert pooled(draws, 0.9)[0][0] == pytest.approx(case["row"], rel=1e-9)


@pytest.mark.parametrize(
    ("truth", "formula", "gappy", "options"),
    [
        ("x + z + 2 * e", "y ~ x + z", ["x", "z"], {}),
        ("x + z + 2 * e", "y ~ log(a) + z", ["a"], {"errors": "HC3", "weights": "w"}),
        ("x + 2 * (g == 'b') + 2 * e", "y ~ x + g", ["g", "x"], {}),
        ("0.6 * x**2 + z + 2 * e", "y ~ x + I(x^2) + z", ["x"], {}),
        ("x + 1.5 * x * (g == 'b') + 2 * e", "y ~ x * g", ["x"], {}),
        ("2 * x + 2 * effect + 3 * e", "y ~ x + z | firm", ["x"], {}),
        ("x + size + 2 * e", "y ~ x + size", ["size"], {"cluster": "firm"}),
        ("1 * (u < 1 / (1 + exp(-x - z)))", "y ~ x + z", ["x"], {"family": "binomial"}),
    ],
)
def test_it_recovers_the_full_tables_fit(truth, formula, gappy, options):
    frame = full_table().eval(f"y = {truth}", engine="python").drop(columns=["e", "u", "effect"])
    frame = frame.drop(columns="x" if "a" in gappy else "a")  # or each would be imputed from the other
    full = regress.fit(frame, formula, **options).coefficients
    fit = regress.fit(with_gaps(frame, *gappy), formula, **options)
    found = fit.imputed(m=10)
    assert found.n == len(frame) and found.table.columns.equals(full.columns)
    assert ((found.table["estimate"] - full["estimate"]).abs() < 2 * found.table["std_error"]).all()
    assert (found.table["std_error"] / full["std_error"]).between(0.9, 2.2).all()
    # Under absorbed effects the complete rows do well here, and the danger is to impute without the firms.
    biased = (fit.coefficients["estimate"] - full["estimate"]).abs() > 2 * full["std_error"]
    assert biased.any() or "|" in formula


def test_a_column_of_whole_groups_is_imputed_by_group():
    frame = full_table().eval("y = x + size + e")[["y", "x", "size", "firm"]]
    gappy = frame.assign(size=frame["size"].mask(frame["firm"] < 20))
    full, found = (
        regress.fit(frame, "y ~ x + size", cluster="firm"),
        regress.fit(gappy, "y ~ x + size", cluster="firm"),
    )
    row = found.imputed().table.loc["size"]
    assert row["conf_low"] < full.coefficients["estimate"]["size"] < row["conf_high"] < row["conf_low"] + 0.3


SMALL = (
    with_gaps(full_table(120).eval("y = x + z + e"), "x", "g").assign(t=range(120)).drop(columns=["a", "e"])
)


def test_a_seed_gives_the_same_however_the_rows_are_sorted_and_the_data_stay_as_they_are():
    frame = SMALL.copy()
    tables = [regress.fit(rows, "y ~ x + g").imputed(5, 3).table for rows in (frame, frame.sort_values("z"))]
    pd.testing.assert_frame_equal(*tables, rtol=1e-6)
    pd.testing.assert_frame_equal(frame, SMALL)
    assert not regress.fit(frame, "y ~ x + g").imputed(5, 4).table.equals(tables[0])


def test_rows_without_a_response_and_excluded_rows_stay_out():
    frame = SMALL.assign(y=SMALL["y"].mask(SMALL["t"] < 10))
    fit = regress.fit(frame, "y ~ z")
    pd.testing.assert_frame_equal(fit.imputed().table, fit.coefficients)
    assert regress.fit(frame, "y ~ x", exclude=range(10, 30)).imputed(2).n == 90


def test_a_level_that_only_incomplete_rows_have_does_not_become_the_reference():
    frame = SMALL.assign(h=np.where(SMALL["x"].isna() & (SMALL["t"] % 2 == 0), "a", ["b", "b", "c"] * 40))
    assert {*regress.fit(frame, "y ~ x + h").imputed(2).table.index} == {"Intercept", "x", "h[a]", "h[c]"}


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ lag(x)", {}, "order"),
        ("y ~ x", {"errors": "HAC", "order": "t"}, "order"),
        ("y ~ x", {"weights": "w", "weight_type": "frequency"}, "frequency"),
        ("y ~ z | g", {}, "only covariates"),
    ],
)
def test_what_it_cannot_do_is_refused_in_words(formula, options, message):
    with pytest.raises(regress.RegressError, match=message):
        regress.fit(SMALL, formula, **options).imputed()


@pytest.mark.parametrize("arguments", [(1,), (2.5,), ("20",), (20, -1)])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(regress.RegressError, match="whole number"):
        regress.fit(SMALL, "y ~ x").imputed(*arguments)


def test_it_is_a_variant_of_the_robustness_study():
    fit = regress.fit(SMALL, "y ~ x + z")
    row, expected = (
        regress.robustness(fit, "x").table.loc["With the gaps imputed"],
        fit.imputed().table.loc["x"],
    )
    assert (row["estimate"], row["conf_low"], row["n"]) == pytest.approx(
        (*expected[["estimate", "conf_low"]], 120)
    )
