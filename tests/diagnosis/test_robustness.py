import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regress
from regress import export
from regress.cli import main
from regress.diagnosis.robustness.confounding import _value
from regress.diagnosis.robustness.effect import Estimate, effect_named
from regress.diagnosis.robustness.verdict import Row, verdict
from regress.examples import open_example
from regress.export.forest import forest
from regress.figures.confounding import contour_plot
from tests.support import DATA, example_frame


def panel(groups=30, each=12, seed=0, slope=0.5):
    rng = np.random.default_rng(seed)
    g = np.repeat(np.arange(groups), each)
    a, b = rng.normal(size=(2, len(g)))
    x = 0.5 * a + 0.4 * rng.normal(size=groups)[g] + rng.normal(size=len(g))
    y = slope * x + a + 0.3 * b + 0.5 * rng.normal(size=groups)[g] + rng.normal(size=len(g))
    return pd.DataFrame({"state": [f"state {i}" for i in g], "x": x, "a": a, "b": b, "y": y})


def test_each_variant_is_what_statsmodels_gives_for_it():
    frame = panel(groups=7, each=40)
    frame.loc[5, "y"] += 15
    table = regress.robustness(regress.fit(frame, "y ~ x + a + b"), "x").table
    expected = {
        "As fitted": smf.ols("y ~ x + a + b", frame).fit(),
        "Robust errors (HC3)": smf.ols("y ~ x + a + b", frame).fit(cov_type="HC3", use_t=True),
        "Without a": smf.ols("y ~ x + b", frame).fit(),
        "Within each state": smf.ols("y ~ x + a + b + state", frame).fit(),
        "Without state = state 3": smf.ols("y ~ x + a + b", frame[frame.state != "state 3"]).fit(),
        "Without row 5": smf.ols("y ~ x + a + b", frame.drop(index=5)).fit(),
    }
    for label, theirs in expected.items():
        row = [theirs.params["x"], *theirs.conf_int().loc["x"], theirs.pvalues["x"], theirs.nobs]
        assert table.loc[label].iloc[:5].tolist() == pytest.approx(row), label
    assert {"The robust fit", "Errors clustered by state", "Curves in a and b"} <= set(table.index)
    assert table.index.str.startswith("Without state =").sum() == 7


@pytest.mark.parametrize("options", [{}, {"cluster": "state"}, {"errors": "HC3"}])
def test_adopting_a_variant_gives_its_row(options):
    fit = regress.fit(panel(), "y ~ x + a + b", **options)
    for row in regress.robustness(fit, "x").variants:
        adopted = regress.Fit(fit.data, row.spec).coefficients.loc["x"]
        assert adopted[["estimate", "conf_low", "conf_high", "p_value"]].tolist() == pytest.approx(
            row.found[:4]
        )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"cluster": "state"}])
def test_screening_finds_the_groups_that_refitting_all_of_them_finds(seed, options):
    frame = panel(seed=seed)
    table = regress.robustness(regress.fit(frame, "y ~ x + a", **options), "x").table
    ours = table[table.index.str.startswith("Without state =")]
    rests = (regress.fit(frame[frame.state != each], "y ~ x + a", **options) for each in frame.state.unique())
    every = pd.DataFrame([rest.coefficients.loc["x"] for rest in rests])
    for column, extreme in (("estimate", "min"), ("estimate", "max"), ("p_value", "max")):
        assert ours[column].agg(extreme) == pytest.approx(every[column].agg(extreme), rel=1e-9, abs=0)


def test_a_group_that_carries_the_effect_is_named():
    frame = panel(slope=0).replace("state 4", "Texas")
    frame.loc[frame.state == "Texas", "y"] += 9 * frame.x
    table = regress.robustness(regress.fit(frame, "y ~ x + a"), "x").table
    assert table.p_value["As fitted"] < 0.05 < table.p_value["Without state = Texas"]


def test_other_scales_become_average_effects_in_the_units_of_the_fit():
    trees = example_frame("trees").rename(columns={"diameter": "girth"})
    trees["tall"] = np.where(trees.height > 76, "yes", "no")
    plain = regress.fit(trees, "volume ~ girth + tall")
    logs = regress.fit(trees, "log(volume) ~ log(girth) + tall")
    elasticity, ratio = (
        logs.coefficients.estimate["log(girth)"],
        np.exp(logs.coefficients.estimate["tall[yes]"]),
    )
    found = effect_named(plain, "girth").of(logs)
    assert found.estimate == pytest.approx(elasticity * (trees.volume / trees.girth).mean(), rel=1e-4)
    assert found.converted and found.p_value == pytest.approx(
        logs.coefficients.p_value["log(girth)"], rel=0.01
    )
    if_short = trees.volume / np.where(trees.tall == "yes", ratio, 1)
    assert effect_named(plain, "tall").of(logs).estimate == pytest.approx((ratio - 1) * if_short.mean())
    back = plain.coefficients.estimate["girth"] * (trees.girth / trees.volume).mean()
    assert effect_named(logs, "girth").of(plain).estimate == pytest.approx(back, rel=1e-4)


def test_a_logistic_variant_of_a_linear_model_gives_its_marginal_effect():
    frame = panel().assign(y=lambda f: (f.y > 0).astype(int))
    theirs = smf.logit("y ~ x + a", frame).fit(disp=0).get_margeff().summary_frame().loc["x"]
    linear = regress.fit(frame, "y ~ x + a")
    found = effect_named(linear, "x").of(linear.refit(family="binomial"))
    assert found[:3] == pytest.approx([theirs.iloc[0], *theirs.iloc[4:]], rel=1e-3)


def with_confounder(frame, of_x, of_y):
    """The estimate beside a column with just these partial R², at right angles to the controls."""
    unit = lambda v: v / np.linalg.norm(v)  # noqa: E731
    x, e = (unit(smf.ols(formula, frame).fit().resid) for formula in ("x ~ a + b", "y ~ x + a + b"))
    noise = unit(smf.ols("noise ~ y + x + a + b", frame.assign(noise=np.cos(frame.index))).fit().resid)
    z = of_x**0.5 * x + (1 - of_x) ** 0.5 * (of_y**0.5 * e + (1 - of_y) ** 0.5 * noise)
    return smf.ols("y ~ x + a + b + z", frame.assign(z=z)).fit()


def test_a_confounder_of_the_stated_strength_does_what_is_said():
    frame = panel()
    result = regress.robustness(regress.fit(frame, "y ~ x + a + b"), "x")
    value, found = result.robustness_value, result.confounding
    assert with_confounder(frame, value, value).params["x"] == pytest.approx(0, abs=1e-10)
    weaker = found.to_lose_significance
    assert with_confounder(frame, weaker, weaker).pvalues["x"] == pytest.approx(0.05)
    first = found.benchmarks[0]
    assert first.control == "a"
    assert with_confounder(frame, first.of_focus, first.of_response).params["x"] == pytest.approx(
        first.estimate
    )
    assert contour_plot(found).to_plotly().data


def test_the_bound_is_reached_by_a_confounder_that_is_the_twin_of_a_control():
    rng = np.random.default_rng(1)
    a, z, u, e = np.linalg.qr(np.column_stack([np.ones(200), rng.normal(size=(200, 4))]))[0].T[1:]
    frame = pd.DataFrame({"a": a, "x": (x := 0.5 * (a + z) + u), "y": 2 * x + 0.7 * (a + z) + e})
    first = regress.robustness(regress.fit(frame, "y ~ x + a"), "x").confounding.benchmarks[0]
    assert first.estimate == pytest.approx(2)


def test_the_papers_robustness_values():
    """Cinelli and Hazlett's Darfur example has t = 4.18 on 783 df, and 13.9% and 7.6%."""
    f = 4.18 / 783**0.5
    assert (_value(f, 0), _value(f, 1.963 / 782**0.5)) == pytest.approx((0.139, 0.076), abs=5e-4)


def test_absorbed_effects_give_the_robustness_value_of_dummies():
    fits = (regress.fit(panel(), formula) for formula in ("y ~ x + a | state", "y ~ x + a + state"))
    absorbed, dummies = (regress.robustness(fit, "x").robustness_value for fit in fits)
    assert absorbed == pytest.approx(dummies)


def test_a_logistic_fit_says_what_it_cannot_support():
    result = regress.robustness(regress.fit(panel(), "I(y > 0) ~ x + a", family="binomial"), "x")
    assert np.isnan(result.robustness_value) and "does not carry over" in repr(result)
    assert "no robust fit" in repr(result) and "not independent tests" in repr(result)


@pytest.mark.parametrize(
    ("own", "others", "sentence"),
    [
        (
            (0.09, 0.01),
            [(0.07, 0.01), (0.11, 0.01)],
            "Positive and significant in both variants, from 0.070 to 0.11.",
        ),
        (
            (0.09, 0.01),
            [(0.07, 0.2), (0.11, 0.01), (0.1, 0.01)],
            "Positive in all 3 variants, from 0.070 to 0.11; it loses significance only without 0.",
        ),
        (
            (-2, 0.01),
            [(1, 0.01), (-1, 0.2), (-3, 0.01)],
            "Negative in 2 of 3 variants, from -3.0 to 1.0; it changes sign without 0, "
            "and loses significance without 1.",
        ),
        (
            (1, 0.5),
            [(-1, 0.5), (2, 0.01), (1, 0.5)],
            "Of either sign in the 3 variants, from -1.0 to 2.0; it is not significant as fitted, "
            "but becomes so only without 1.",
        ),
        (
            (1, np.nan),
            [(2, 0.5)],
            "Positive in its one variant, from 1.0 to 2.0. The fit itself gives it no test.",
        ),
    ],
)
def test_the_verdict(own, others, sentence):
    found = [Estimate(estimate, np.nan, np.nan, p, 9) for estimate, p in (own, *others)]
    rows = [Row("", "", f"without {i}", None, each) for i, each in enumerate(found[1:])]
    assert verdict(found[0], rows, 0.05) == sentence


@pytest.mark.parametrize(
    ("name", "words"), [("z", "no covariate or coefficient `z`"), (3, "Give a fitted model")]
)
def test_an_unknown_name_is_refused(name, words):
    with pytest.raises(regress.RegressError, match=words):
        regress.robustness(regress.fit(panel(), "y ~ x"), name)


def test_names_stay_text_in_the_forest_plot():
    frame = panel(groups=4).rename(columns={"a": "<img src=a>"}).replace("state 1", '"><script>')
    html = forest(
        regress.robustness(regress.fit(frame, "y ~ x + `<img src=a>` + state"), "x"), clickable=True
    )
    assert "&lt;img" in html and "&lt;script" in html and "<img" not in html and "<script" not in html


def test_the_report_and_the_command_give_the_librarys_verdict(tmp_path, capsys):
    duncan = open_example("duncan")
    fit = regress.Fit(duncan.table.frame, duncan.spec)
    export.write(duncan, fit, "report", tmp_path / "report.html")
    assert regress.robustness(fit).verdict.partition(";")[0] in (tmp_path / "report.html").read_text("utf-8")
    words = [
        "fit",
        str(DATA / "robust" / "delivery.csv"),
        "delTime ~ n.prod + distance",
        "--focus",
        "distance",
    ]
    main([*words, "--robustness", "--json"])
    found = json.loads(capsys.readouterr().out)["robustness"]
    main([*words, "--robustness"])
    assert found["effect"] == "distance" and found["verdict"] in capsys.readouterr().out
