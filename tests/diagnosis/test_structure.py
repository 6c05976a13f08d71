"""The independence check, unasked. Expected sizes come from theory: 1 + (m − 1)ρ for groups of m rows."""

import re

import numpy as np
import pandas as pd
import pytest

import regress
from regress.analysis import Analysis
from regress.diagnosis.doubts import Doubts
from regress.export import files
from regress.export.paper.table import paper_table
from tests.diagnosis.cases import by_check
from tooling.simulated import autoregressive


def found(frame, formula="y ~ trt + x", **options):
    return by_check(regress.fit(frame, formula, **options))["independence"]


def labels(finding):
    return [remedy.label for remedy in finding.remedies]


def factor(finding):
    return float(re.search(r"is ([\d.]+) times what is shown", finding.consequence)[1])


def schools(groups=80, size=21, correlation=0.2, treated=None, seed=0):
    """Shuffled, with a numeric identifier whose name gives nothing away."""
    rng, codes = np.random.default_rng(seed), np.repeat(np.arange(groups), size)
    noise = rng.normal(size=groups)[codes] * correlation**0.5
    noise += rng.normal(size=len(codes)) * (1 - correlation) ** 0.5
    frame = pd.DataFrame({"k": rng.permutation(groups)[codes] * 7, "x": rng.normal(size=len(codes))})
    frame = frame.assign(trt=1.0 * (codes < (treated or groups // 2)), y=frame["x"] + noise)
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


def panel(units=40, years=20, treated=20):
    rng, (unit, year) = np.random.default_rng(0), np.divmod(np.arange(units * years), years)
    noise = np.concatenate([autoregressive(rng, years, 0.85) for _ in range(units)])
    on = (unit < treated) & (year >= rng.integers(years // 4, 3 * years // 4, units)[unit])
    frame = pd.DataFrame({"state": [f"s{each}" for each in unit], "year": 1990 + year, "trt": 1.0 * on})
    return frame.assign(y=noise + rng.normal(size=units)[unit]).sample(frac=1, random_state=0)


def series(errors, covariate, n=240):
    rng = np.random.default_rng(1)
    x, noise = (part(rng, n) for part in (covariate, errors))
    return pd.DataFrame({"day": pd.date_range("2001-01", periods=n, freq="MS"), "x": x, "y": x + noise})


def walk(rng, n):
    return rng.normal(size=n).cumsum()


def ar(correlation):
    return lambda rng, n: autoregressive(rng, n, correlation)


def test_a_treatment_given_to_groups_is_found_sized_marked_and_mended():
    finding = found(frame := schools())
    assert (finding.level, finding.title) == ("matters", "Rows of one `k` move together")
    assert factor(finding) == pytest.approx(5**0.5, rel=0.12)
    assert "these 1,680 rows count as about" in finding.consequence
    assert set(finding.doubts) == {"Intercept", "trt"}
    assert finding.remedies[0].spec.cluster == "k"
    assert found(frame, cluster="k").level == "clear"


def test_the_level_follows_the_focus_and_other_coefficients_keep_their_marks():
    finding = found(schools(), focus="x")
    assert finding.level == "minor" and "trt" in finding.doubts and "x" not in finding.doubts


def test_groups_are_found_in_a_logistic_fit():
    finding = found(schools(correlation=0.4).eval("y = (y > 0) * 1"), family="binomial")
    assert (finding.level, finding.remedies[0].spec.cluster) == ("matters", "k")


def test_slopes_that_vary_by_group_are_found_although_the_groups_have_effects():
    frame = schools(correlation=0)
    frame["y"] += frame["x"] * np.random.default_rng(1).normal(0, 0.5, 600)[frame["k"]]
    finding = found(frame, "y ~ x | k")
    assert finding.level == "matters" and "slope of `x` differs" in finding.seen


def test_of_nested_groups_the_treated_ones_are_chosen_and_finer_clusters_fall_short():
    frame = schools()
    frame = frame.assign(district=frame["k"] // 28, room=frame["k"] + np.arange(len(frame)) % 3)
    assert found(frame).grouping == "k"
    finding = found(frame, cluster="room")
    assert (finding.level, finding.remedies[0].spec.cluster) == ("matters", "k")


def test_the_whole_plots_of_a_split_plot_are_cells_of_two_columns():
    frame = schools(24, 4, 0.7)
    frame = frame.assign(block=frame["k"] // 28, plot=frame["k"] // 7 % 4).drop(columns="k")
    assert set(found(frame).remedies[0].spec.cluster.split(":")) == {"block", "plot"}


def test_a_measurement_or_a_few_levels_are_no_clusters():
    frame, rng = schools(correlation=0).drop(columns="k"), np.random.default_rng(1)
    frame["age"] = (40 + 8 * frame["x"] + rng.normal(0, 6, len(frame))).round()
    frame["y"] += frame["age"] / 8
    assert found(frame.assign(grade=frame["y"].round())).level == "clear"
    frame["sex"] = rng.choice(["f", "m"], len(frame))
    finding = found(frame.assign(y=frame["y"] + (frame["sex"] == "f")))
    assert (finding.level, finding.remedies[0].spec.formula) == ("minor", "y ~ trt + x + sex")


@pytest.mark.parametrize("formula", ["y ~ trt | state + year", "y ~ trt + state + factor(year)"])
@pytest.mark.parametrize("treated", [20, 3])
def test_a_panel_keeps_serial_correlation_that_its_effects_leave(formula, treated):
    finding = found(panel(treated=treated), formula)
    assert (finding.level, finding.grouping, finding.order) == ("matters", "state", "year")
    spec = finding.remedies[0].spec
    assert (spec.cluster, spec.unit, spec.order) == ("state", "state", "year")


def test_absorbed_effects_alone_make_no_correlation():
    frame = panel(200, 4, 100).assign(y=np.random.default_rng(2).normal(size=800))
    assert found(frame.sort_values(["state", "year"]), "y ~ trt | state").level == "clear"


def test_a_common_trend_in_a_panel_gets_period_effects_before_any_errors():
    frame = panel().eval("y = y + (year - 2000) / 3")
    assert (
        found(frame, "y ~ trt | state", cluster="state").remedies[0].spec.formula == "y ~ trt | state + year"
    )


@pytest.mark.parametrize(
    ("errors", "covariate", "title", "first"),
    [
        (walk, walk, "The series drift", "diff(y) ~ diff(x)"),
        (lambda rng, n: rng.normal(size=n) + np.arange(n) / 40, ar(0.7), "A trend", "y ~ x + trend(day)"),
        (lambda rng, n: rng.normal(size=n) + np.arange(n) % 12, ar(0), "A season", "y ~ x + season(day)"),
        (ar(0.6), ar(0.7), "The errors are correlated", "y ~ x"),
    ],
)
def test_each_kind_of_dependence_in_time_has_its_own_first_remedy(errors, covariate, title, first):
    frame = series(errors, covariate).sample(frac=1, random_state=0)
    finding = found(frame, "y ~ x")
    assert (finding.level, finding.order) == ("matters", "day") and finding.title.startswith(title)
    assert finding.remedies[0].spec.formula == first and finding.remedies[-1].spec.errors == "HAR"
    assert by_check(regress.Fit(frame, finding.remedies[0].spec))["independence"].level != "matters"


def test_a_series_needs_no_date_and_newey_west_errors_do_not_excuse_a_drift():
    frame = series(walk, walk)
    assert found(frame.drop(columns="day"), "y ~ x").title == "The series drift along the file"
    parts = frame.assign(year=frame["day"].dt.year, month=frame["day"].dt.month).drop(columns="day")
    assert found(parts, "y ~ x").title == "The series drift along the file"
    assert found(frame.astype({"day": str})[::-1], "y ~ x").order == "day"
    assert found(frame, "y ~ x", errors="HAC", order="day").level == "matters"


def test_time_is_not_called_a_second_drifting_series():
    frame = series(walk, walk)
    assert "`x` moves slowly too" in found(frame, "y ~ x").seen
    assert "seems to have a trend" in found(frame, "y ~ day").seen


def test_changes_keep_the_meaning_of_powers_products_and_categories():
    frame = series(walk, walk).assign(
        z=np.cos(np.arange(240)), law=np.where(np.arange(240) < 90, "no", "yes")
    )
    remedy = found(frame, "y ~ poly(x, 2) + law + x:z").remedies[0]
    assert remedy.spec.formula == 'diff(y) ~ diff(x) + diff(x^2) + diff(law == "yes") + diff(x * z)'


@pytest.mark.parametrize("by", ["y", "hidden", ["sex", "y"], ["sex", "hidden"]])
def test_a_sorted_file_is_no_series(by):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"hidden": rng.normal(size=400), "sex": rng.choice(["f", "m"], 400)})
    frame["x"] = frame["hidden"] + rng.normal(size=400)
    frame["y"] = frame["x"] + 2 * frame["hidden"] + rng.normal(size=400)
    assert found(frame.sort_values(by).assign(row=range(400)), "y ~ x").level == "clear"


def test_cr1_errors_get_a_finding_where_few_clusters_are_treated():
    finding = found(schools(40, treated=4), cluster="k", errors="HC1")
    assert (finding.level, finding.doubts, labels(finding)) == ("matters", ("trt",), ["Use CR2 errors"])
    assert found(schools(200, 5), cluster="k", errors="HC1").level == "clear"


def test_one_treated_cluster_is_a_finding_under_any_clustered_errors():
    frame = schools(40, treated=1)
    assert (found(frame, cluster="k").level, found(frame, cluster="k", errors="HC1").level) == (
        "minor",
        "matters",
    )
    assert found(frame, cluster="k").title == "`trt` rests on 1 cluster"


def test_no_finding_vouches_for_errors_that_another_doubts():
    frame = schools()
    frame["y"] += np.random.default_rng(0).exponential(size=len(frame))
    doubted, mended = (by_check(regress.fit(frame, "y ~ trt + x", cluster=by)) for by in (None, "k"))
    assert "hardly affected" in mended["normality"].consequence
    assert "hardly affected" not in doubted["normality"].consequence
    assert not Doubts.of(list(mended.values()))


@pytest.mark.parametrize(
    ("kind", "name", "mark"),
    [
        ("report", "r.html", "† This p-value"),
        ("table", "t.md", "†"),
        ("table", "t.tex", r"\dagger"),
        ("table", "t.csv", "move together"),
        ("script", "s.py", "Regress doubts the p-values of `Intercept` and `trt`"),
        ("script", "s.R", "Regress doubts the p-values of `Intercept` and `trt`"),
    ],
)
def test_exports_mark_the_p_values_in_doubt_and_only_those(kind, name, mark):
    table = regress.read_table(schools(30, 10, 0.5).to_csv(index=False).encode(), name="schools.csv")
    for cluster in (None, "k"):
        fit = regress.fit(table.frame, "y ~ trt + x", cluster=cluster)
        text = files.build(Analysis(table, fit.spec), fit, kind, name)[name].decode()
        assert (mark in text) == (cluster is None)


def test_the_terminal_and_a_papers_table_mark_them_too():
    fit = regress.fit(schools(30, 10, 0.5), "y ~ trt + x")
    rows = {line.split()[0]: "†" in line for line in str(fit.summary()).split("\n\n")[1].splitlines()[1:4]}
    assert rows == {"Intercept": True, "trt": True, "x": False}
    table = paper_table([fit], [regress.diagnose(fit)])
    assert [row[1].endswith("†") for row in table.body[1::2]] == [True, False, True]


def test_an_experiment_that_is_listed_cell_by_cell_is_no_series():
    rng, (block, rest) = np.random.default_rng(0), np.divmod(np.arange(120), 20)
    frame = pd.DataFrame({"block": block, "variety": rest // 5, "dose": rest % 5}).map("level {}".format)
    frame["y"] = rng.normal(size=24).repeat(5) + rng.normal(size=120) / 2
    assert set(found(frame, "y ~ block + variety + dose").grouping.split(":")) == {"block", "variety"}


def test_a_drift_lets_no_check_of_the_residuals_form_say_that_all_is_clear():
    findings = by_check(regress.fit(series(walk, walk), "y ~ x"))
    assert "clear" not in {findings[check].level for check in ("linearity", "variance", "normality")}
    assert [test.name for test in findings["independence"].tests] == ["Durbin–Watson", "Breusch–Godfrey"]


def test_a_few_treated_groups_whose_rows_come_in_runs_are_no_series():
    rng, worker = np.random.default_rng(0), np.arange(54) // 3 % 6
    frame = pd.DataFrame({"worker": worker, "trt": 1.0 * (worker < 3)})
    frame["y"] = 2 * np.cos(worker) + rng.normal(size=18).repeat(3) + rng.normal(size=54) / 4
    assert found(frame, "y ~ trt").grouping == "worker"
    assert found(frame, "y ~ trt", cluster="worker").level != "matters"


def test_a_bend_in_a_panels_time_is_a_curve_where_time_is_a_covariate():
    findings = by_check(regress.fit(panel().eval("y = y + (year - 2000) ** 2 / 30"), "y ~ trt + year"))
    assert (findings["independence"].grouping, findings["linearity"].level) == ("state", "matters")


def test_changes_are_not_offered_where_one_step_is_all_that_they_leave():
    frame = series(walk, walk).assign(law=np.where(np.arange(240) < 90, "no", "yes"))
    assert "Model the changes" not in labels(found(frame, "y ~ law"))


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_a_response_that_is_sorted_within_blocks_is_no_series(family):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": rng.choice([1, 2, 4, 8], 400), "y": rng.exponential(size=400)})
    frame["y"] = frame["y"] * frame["dose"] if family == "gaussian" else (frame["y"] > 1) * 1
    assert (
        found(frame.sort_values(["dose", "y"], ignore_index=True), "y ~ dose", family=family).level == "clear"
    )


def test_a_year_in_the_model_is_neither_differenced_nor_doubled_by_a_trend():
    frame = series(walk, walk).drop(columns="day").assign(when=1950 + np.arange(240) / 12)
    offered = " ".join(remedy.spec.formula for remedy in found(frame, "y ~ x + when").remedies)
    assert "diff(y)" in offered and "diff(when)" not in offered and "trend(" not in offered


def test_a_drift_that_nothing_takes_out_names_the_model_that_is_lacking():
    frame = series(walk, walk).assign(y=lambda f: f.y.cumsum(), x=lambda f: f.x.cumsum())
    finding = found(frame, "diff(y) ~ diff(x) + trend(day)", order="day", errors="HAR")
    assert (finding.level, finding.remedies) == ("matters", ()) and "ARIMA" in finding.consequence


@pytest.mark.parametrize(("confounding", "level"), [(1, "matters"), (0, "clear")])
def test_clustering_is_no_all_clear_for_an_effect_that_only_differs_between_clusters(confounding, level):
    rng, k = np.random.default_rng(0), np.repeat(np.arange(50), 8)
    shared, own = rng.normal(size=(2, 50))[:, k]
    frame = pd.DataFrame({"k": k, "x": shared + rng.normal(size=400)})
    frame["y"] = 2 * confounding * shared + own + rng.normal(size=400)
    finding = found(frame, "y ~ x", cluster="k", focus="x")
    assert finding.level == level
    assert labels(finding) == ["Add an effect for each `k`"] * confounding
    assert finding.doubts == ("x",) * confounding
    # A category whose name merely holds that of the clusters does not stand for them.
    frame["kind"] = np.resize(["p", "q"], 400)
    assert found(frame, "y ~ x + kind", cluster="k", focus="x").level == level


def test_steps_that_grow_with_the_series_are_found_and_become_relative():
    growth = np.random.default_rng(0).normal(0.015, 0.02, 240)
    frame = series(walk, walk).assign(y=np.exp(growth.cumsum()))
    finding = by_check(regress.fit(frame, "diff(y) ~ 1", order="day", purpose="predict"))["variance"]
    assert (finding.level, finding.title, finding.plot) == ("matters", "The spread grows with time", "order")
    after = regress.Fit(frame, finding.remedies[0].spec)
    assert after.spec.formula == "diff(log(y)) ~ 1" and by_check(after)["variance"].level == "clear"


@pytest.mark.parametrize("formula", ["I(k - diff(y)) ~ 1", "I(diff(y) / k) ~ 1", "diff(y) ~ offset(k / 1e6)"])
def test_only_plain_changes_become_relative(formula):
    """Anything else that the formula holds is in the series' own units, and would be lost or misread."""
    growth = np.random.default_rng(0).normal(0.015, 0.02, 240)
    frame = series(walk, walk).assign(y=np.exp(growth.cumsum()), k=np.resize([1, 1.01], 240))
    offered = labels(by_check(regress.fit(frame, formula, order="day"))["variance"])
    assert offered and "Model the relative changes" not in offered


def test_a_season_that_swells_is_no_all_clear_for_forecasts():
    months, noise = np.arange(240), np.random.default_rng(0).normal(0, 0.005, 240)
    swelling = np.exp(0.01 * months + 0.1 * np.cos(months * np.pi / 6) + noise.cumsum())
    frame = series(walk, walk).assign(y=swelling)
    mended = regress.mend(regress.fit(frame, "diff(y) ~ season(12)", order="day", purpose="predict"))
    assert (mended.fit.spec.formula, mended.remaining) == ("diff(log(y)) ~ season(12)", ())


@pytest.mark.parametrize("confounding", [1, 0])
def test_a_logistic_fit_on_small_clusters_is_compared_within_them_too(confounding):
    rng, k = np.random.default_rng(0), np.repeat(np.arange(200), 6)
    shared = rng.normal(size=200)[k]
    frame = pd.DataFrame({"k": k, "x": shared + rng.normal(size=1_200)})
    frame["y"] = (2 * confounding * shared + rng.logistic(size=1_200) > 0) * 1
    finding = found(frame, "y ~ x", family="binomial", cluster="k", focus="x")
    assert (finding.doubts, "conditional" in finding.consequence) == (("x",) * confounding, bool(confounding))
