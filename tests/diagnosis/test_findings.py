import gc
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regress
from regress.diagnosis.search.subject import Subject
from tests.diagnosis.cases import by_check, example, remarks, sound
from tooling import simulated
from tooling.simulated import autoregressive


def named_rows(fit, finding):
    return set(fit.data.loc[list(finding.rows), fit.spec.label])


@pytest.mark.parametrize(
    ("name", "formula", "expected"),
    [
        ("anscombe", "y1 ~ x1", []),
        ("anscombe", "y2 ~ x2", [("linearity", "matters")]),
        ("anscombe", "y3 ~ x3", [("influence", "matters")]),
        ("anscombe", "y4 ~ x4", [("influence", "matters")]),
        ("duncan", None, [("influence", "matters")]),
        ("savings", None, []),
        ("cement", None, [("collinearity", "matters")]),
        ("longley", None, [("collinearity", "matters"), ("overfit", "minor")]),
        ("mtcars", None, [("linearity", "matters")]),
        ("trees", "log(volume) ~ log(diameter) + log(height)", []),
        ("mammals", "log(brain) ~ log(body)", []),
    ],
)
def test_the_examples_get_their_textbook_diagnoses(name, formula, expected):
    assert remarks(example(name, formula)) == expected


def test_anscombes_odd_rows_are_named_and_eleven_rows_prove_no_normality():
    third, fourth = by_check(example("anscombe", "y3 ~ x3")), by_check(example("anscombe", "y4 ~ x4"))
    assert (third["influence"].rows, fourth["influence"].rows) == ((3,), (8,))
    assert third["normality"].level == fourth["linearity"].level == "unknown"


def test_duncans_pair_is_found_though_each_passes_the_outlier_test():
    fit = example("duncan")
    finding = regress.diagnose(fit)[0]
    assert named_rows(fit, finding) == {"minister", "conductor"}
    assert "`income` goes from 0.599 to 0.867, a move of 2.2 standard errors" in finding.consequence
    assert finding.tests[0].p_value > 0.05


def test_an_influential_row_that_is_no_outlier_is_named():
    """R's `cooks.distance` gives the largest tree 0.605."""
    finding = by_check(example("trees", "volume ~ diameter + height"))["influence"]
    assert finding.rows == (31,) and "Cook's distance of 0.61" in finding.seen
    assert finding.title == "Row 31 is influential, which the curve may explain"


def test_libya_and_the_elephants_are_named():
    savings, mammals = example("savings"), example("mammals")
    assert named_rows(savings, by_check(savings)["influence"]) == {"Libya"}
    assert named_rows(mammals, by_check(mammals)["influence"]) >= {
        "African elephant",
        "Asian elephant",
        "Human",
    }


def test_the_bias_of_a_curve_is_that_of_a_refit():
    frame = sound().eval("y = y + 0.5 * (a - 5) ** 2")
    straight, curved = regress.fit(frame, "y ~ a + b"), regress.fit(frame, "y ~ a + b + I(a^2)")
    finding = regress.diagnose(straight)[0]
    assert remarks(straight) == [("linearity", "matters")]
    assert (finding.variables, finding.plot) == (("a",), "covariate")
    assert f"typically by {np.std(straight.fitted - curved.fitted):.1f}," in finding.consequence


def test_a_missing_interaction_is_named():
    frame = sound()
    frame["y"] += 2 * frame["b"] * (frame["g"] == "q")
    finding = regress.diagnose(regress.fit(frame, "y ~ a + b + g"))[0]
    assert (finding.check, finding.variables) == ("linearity", ("b", "g"))
    assert finding.remedies[0].spec.formula == "y ~ a + b + g + b:g"


def test_weights_and_robust_errors_in_use_are_allowed_for():
    frame = sound(400).eval("y = a + b + e * exp(0.7 * b)")
    fit = regress.fit(frame, "y ~ a + b")
    assert remarks(fit) == [("variance", "matters")]
    ratio = fit.refit(errors="HC2").coefficients["std_error"] / fit.coefficients["std_error"]
    assert f"`b` is {ratio['b']:.1f} times what is shown" in regress.diagnose(fit)[0].consequence
    assert remarks(fit.refit(errors="HC3")) == [("variance", "minor")]
    assert remarks(fit.refit(weights="exp(-1.4 * b)")) == []


def test_wrong_weights_are_blamed():
    fit = regress.fit(sound().eval("w = t + 1"), "y ~ a + b", weights="w^2")
    finding = by_check(fit)["variance"]
    assert finding.title == "The spread grows with the weight"
    assert None in [remedy.spec.weights for remedy in finding.remedies]


def test_a_cluster_that_hides_from_cooks_distance_is_found_whole():
    frame = sound(150)
    frame.loc[:9, "b"] = 6 + frame["e"] / 10
    frame.loc[:9, "y"] = frame["a"] + frame["b"] - 8
    fit = regress.fit(frame, "y ~ a + b")
    assert fit.observations["cooks_distance"].max() < 0.2
    assert remarks(fit) == [("influence", "matters")]
    assert sorted(regress.diagnose(fit)[0].rows) == list(range(10))


@pytest.mark.parametrize("column", ["y", "a"])
@pytest.mark.parametrize("slip", [1e2, 1e5])
def test_a_slipped_decimal_point_is_one_finding(column, slip):
    frame = sound()
    frame.loc[7, column] *= slip
    fit = regress.fit(frame, "y ~ a + b + g")
    assert remarks(fit) == [("influence", "matters")]
    assert regress.diagnose(fit)[0].rows == (7,)


def test_independence_follows_the_named_order_and_the_errors_in_use():
    rng = np.random.default_rng(1)
    frame = sound(300).assign(b=autoregressive(rng, 300, 0.8), e=autoregressive(rng, 300, 0.7))
    fit = regress.fit(frame.eval("y = a + b + e").sample(frac=1, random_state=0), "y ~ a + b")
    finding = by_check(fit)["independence"]
    assert finding == by_check(fit, order="t")["independence"]
    assert finding.level == "matters"
    (robust,) = (regress.Fit(fit.data, remedy.spec) for remedy in finding.remedies)  # nothing drifts
    assert by_check(robust)["independence"].level != "matters"
    assert (robust.spec.errors, robust.spec.order) == ("HAR", "t")
    with pytest.raises(regress.RegressError, match="no column `tt`"):
        regress.diagnose(fit, order="tt")


def test_a_season_is_seen():
    frame = sound(240)
    frame["y"] += np.resize(np.random.default_rng(0).normal(0, 1.2, 12), 240)
    assert "12 steps apart" in by_check(regress.fit(frame, "y ~ a + b"), order="t")["independence"].seen


def test_on_large_data_a_slight_departure_is_minor_and_a_real_one_matters():
    frame = sound(40_000)
    assert remarks(regress.fit(frame.eval("y = y + 0.05 * b ** 2"), "y ~ a + b")) == [("linearity", "minor")]
    assert remarks(regress.fit(frame.eval("y = y + 0.4 * b ** 2"), "y ~ a + b")) == [("linearity", "matters")]


def test_no_influential_row_is_sampled_away():
    frame = sound(40_000)
    frame.loc[12_345, "y"] += 900
    assert regress.diagnose(regress.fit(frame, "y ~ a + b"))[0].rows == (12_345,)


def test_findings_hang_on_no_run_row_order_unit_or_offset():
    fit = example("duncan")
    assert regress.diagnose(fit) == regress.diagnose(example("duncan"))
    moved = (
        fit.data.sample(frac=1, random_state=1)
        .eval("income = income + 1.7e9")
        .eval("prestige = prestige / 1e9")
    )
    for ours, theirs in zip(
        regress.diagnose(fit), regress.diagnose(regress.Fit(moved, fit.spec)), strict=True
    ):
        assert (ours.level, ours.title, ours.rows) == (theirs.level, theirs.title, theirs.rows)


def test_a_two_valued_response_has_no_outliers():
    frame = sound()
    findings = by_check(regress.fit(frame.assign(y=(frame["e"] > 1.8) * 1), "y ~ a + b"))
    assert (findings["response"].level, findings["influence"].level) == ("matters", "clear")


def test_a_quarter_of_gross_errors_are_found_and_a_crowd_of_zeros_is_not():
    frame = sound(24).eval("y = t + e")
    frame.loc[14:19, "y"] += 150
    assert sorted(regress.diagnose(regress.fit(frame, "y ~ t"))[0].rows) == list(range(14, 20))
    zeros = sound().eval("y = (e > 0.8) * exp(b)")
    assert [check for check, _ in remarks(regress.fit(zeros, "y ~ a + g"))] == ["response", "normality"]


def test_an_overlap_short_of_a_fault_is_not_called_nothing():
    finding = by_check(example("mtcars", "mpg ~ wt + hp + disp"))["collinearity"]
    assert (finding.level, finding.title) == ("clear", "Some overlap")
    assert "`disp`" in finding.seen and "VIF 7.3" in finding.seen  # car::vif gives 7.324517


def test_a_cycle_in_a_large_file_gives_the_findings_of_any_other_order():
    x = np.resize(np.arange(1.0, 8), 28_000)
    frame = pd.DataFrame(
        {"x": x, "y": x + 3 * np.isin(x, [4, 5]) + np.random.default_rng(0).normal(size=28_000)}
    )
    fits = [
        regress.fit(rows, "y ~ x")
        for rows in (frame, frame.sample(frac=1, random_state=0), frame.sort_values("y"))
    ]
    assert remarks(fits[0]) == [("linearity", "matters")]
    assert len({tuple(map(str, regress.diagnose(fit))) for fit in fits}) == 1
    assert len({regress.diagnose(fit)[0].remedies for fit in fits}) == 1


@pytest.mark.parametrize("plant", [simulated.curve, simulated.spread, simulated.skew, simulated.harmless])
@pytest.mark.parametrize("n", [300, 13_000])
def test_sorting_by_the_response_changes_no_finding(plant, n):
    plant(sample := simulated.sound(np.random.default_rng([n, len(plant.__name__)]), n))
    frame, formula, _ = sample.finish()
    first, second = (regress.diagnose(regress.fit(rows, formula)) for rows in (frame, frame.sort_values("y")))
    for ours, theirs in zip(first, second, strict=True):  # a sentence lists its rows in the file's order
        assert replace(ours, seen="") == replace(theirs, seen="")
        assert sorted(re.findall(r"[\w.]+", ours.seen)) == sorted(re.findall(r"[\w.]+", theirs.seen))


def test_a_finding_promises_no_smaller_change_than_its_remedy_shows():
    quoted = 0
    for seed in range(40):
        fit = regress.fit(sound(150, seed).eval("y = a + b + e * (a + 1)"), "y ~ a + b")
        if promised := re.findall(r"(?:by|up to) (\d+)%", by_check(fit)["variance"].consequence):
            change = (fit.refit(errors="HC3").coefficients.std_error / fit.coefficients.std_error - 1).abs()
            assert max(map(int, promised)) == pytest.approx(100 * change.max(), abs=1)
            quoted += 1
    assert quoted > 5


def test_a_finding_keeps_none_of_the_searchs_arrays():
    findings = regress.diagnose(example("mammals"))
    gc.collect()
    assert findings[0].is_remark and not [one for one in gc.get_objects() if type(one) is Subject]
