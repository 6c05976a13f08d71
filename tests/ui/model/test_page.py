import re
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regress
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.inference.fit import Fit
from regress.server import turns
from regress.ui.model import resampling
from regress.ui.text import message
from tests.support import PITFALLS, app_test, choose_tab, faultless, spec_of

TABS = [
    "Coefficients",
    "Effects",
    "Statistics",
    "ANOVA",
    "Tests",
    "Levels",
    "Bootstrap",
    "Correlations",
    "Rows",
    "Cross-check",
]


def example(name="duncan", **changes):
    analysis = open_example(name)
    return app_test("model", replace(analysis, spec=replace(analysis.spec, **changes)))


def pitfall(file, formula, **options):
    return app_test("model", Analysis(regress.read_table(PITFALLS / file), Spec(formula, **options)))


def run(page, tab):
    choose_tab(page, "model-tab", tab)
    return faultless(page.run())


def enter(page, kind, key, value, tab="Coefficients"):
    getattr(page, kind)(key=key).set_value(value)
    return run(page, tab)


def table(page, position=0):
    shown = page.dataframe[position].value
    return shown.set_index(shown.columns[0])


def markdown(page):
    return "\n".join(
        element.value
        for kind in ("markdown", "caption", "warning", "info", "error")
        for element in getattr(page, kind)
    )


def says(page, text):
    return message(text) in markdown(page) or text in markdown(page)


def test_the_first_view_needs_no_click():
    page = example()
    np.testing.assert_allclose(table(page)["Estimate"], [-6.0646629, 0.5987328, 0.5458339], rtol=1e-7)
    np.testing.assert_allclose(table(page, 1)["VIF"], 2.1049, rtol=1e-5)
    assert {metric.label: metric.value for metric in page.metric}["R²"] == "0.8282"
    assert says(page, "fitted `prestige` = −6.065 + 0.5987 × `income` + 0.5458 × `education`")
    assert says(page, "With `income` 1 higher, the fitted `prestige` is 0.5987 higher")


def test_a_whole_model_by_clicking():
    page = example(formula="")
    enter(page, "selectbox", "response", "prestige")
    enter(page, "multiselect", "covariates", ["type", "income"])
    enter(page, "selectbox", "form", "log")
    enter(page, "selectbox", "response-form", "square root")
    enter(page, "multiselect", "interactions", ["type:log(income)"])
    enter(page, "selectbox", "reference", "wc")
    enter(page, "selectbox", "weights", "education")
    enter(page, "selectbox", "errors", "HC3")
    enter(page, "selectbox", "confidence", 0.9)
    formula = "sqrt(prestige) ~ type + log(income) + type:log(income)"
    assert page.text_input(key="formula").value == formula
    data = open_example("duncan").table.frame
    fit = regress.fit(
        data, formula, weights="education", errors="HC3", confidence=0.9, references={"type": "wc"}
    )
    assert table(page)["Lower 90%"].to_dict() == fit.coefficients["conf_low"].to_dict()


def test_the_pickers_follow_the_formula_box():
    page = enter(example(), "text_input", "formula", "log(income) ~ 0 + poly(education, 2) * type")
    shown = {key: page.selectbox(key=key).value for key in ("response", "response-form", "form")}
    assert shown == {"response": "income", "response-form": "log", "form": "orthogonal polynomial, degree 2"}
    assert page.multiselect(key="covariates").value == ["education", "type"]
    assert page.multiselect(key="interactions").value == ["poly(education, 2):type"]
    assert not page.toggle(key="intercept").value


def test_a_refused_formula_stays_in_its_box_beside_the_last_good_model():
    page = enter(example(), "text_input", "formula", "prestige ~ incom")
    assert says(page, "did you mean `income`?")
    assert run(page, "Coefficients").text_input(key="formula").value == "prestige ~ incom"
    assert table(page).index.tolist() == ["Intercept", "income", "education"]
    enter(page, "multiselect", "covariates", ["education"])
    assert page.text_input(key="formula").value == "prestige ~ education"
    assert not page.error


def test_a_refused_switch_springs_back():
    page = enter(example(scaling="center"), "toggle", "intercept", False)
    assert says(page, "Without an intercept")
    assert page.toggle(key="intercept").value


def test_clusters_and_time_order_wait_for_their_column():
    page = enter(example(errors="HC3"), "selectbox", "errors", "cluster")
    assert (spec_of(page).errors, spec_of(page).cluster) == ("HC3", None)
    enter(page, "selectbox", "cluster", "type")
    assert says(page, "`type` has only 3 clusters")
    enter(page, "selectbox", "errors", "HAC")
    enter(page, "selectbox", "order", "education")
    enter(page, "number_input", "lags", 2)
    assert (spec_of(page).errors, spec_of(page).order, spec_of(page).lags, spec_of(page).cluster) == (
        "HAC",
        "education",
        2,
        None,
    )


def test_two_groupings_cr1_har_and_the_type_of_weights():
    page = enter(example(cluster="type"), "selectbox", "second-cluster", "education")
    enter(page, "selectbox", "errors", "CR1")
    assert (spec_of(page).errors, spec_of(page).cluster) == ("HC1", ("type", "education"))
    enter(page, "selectbox", "errors", "HAR")
    enter(page, "selectbox", "series-order", "income")
    assert (spec_of(page).errors, spec_of(page).order, spec_of(page).cluster) == ("HAR", "income", None)
    page = example(weights="income", weight_type="sampling")
    assert page.selectbox(key="errors").value == "HC3"


def test_a_model_that_does_not_fit_can_be_mended_in_the_pickers():
    page = example(formula="prestige ~ income + gone")
    assert says(page, "no column `gone`")
    assert table(enter(page, "multiselect", "covariates", ["income"])).index.tolist() == [
        "Intercept",
        "income",
    ]


def test_codes_are_offered_as_a_category_and_an_identifier_is_named():
    assert says(pitfall("numeric_codes.csv", "y ~ x + id"), "`id` looks like an identifier")
    page = pitfall("numeric_codes.csv", "y ~ x + machine")
    next(button for button in page.button if "category" in button.label).click()
    np.testing.assert_allclose(
        table(run(page, "Coefficients")).loc["machine[2]", "Estimate"], 6.079299, rtol=1e-6
    )


def test_rows_left_out_keep_their_numbers():
    page = run(pitfall("missing_row_identity.csv", "y ~ x"), "Rows")
    assert sorted(table(page).index) == [2, 4, 6]


def test_both_decompositions_and_the_uncentred_label():
    page = run(example(), "Statistics")
    assert says(page, "TSS = ESS + RSS: 43,687.6 = 36,180.9 + 7,506.70")
    assert says(page, "y'y = ŷ'ŷ + ê'ê: 146,028 = 138,521 + 7,506.70")
    page = pitfall("no_intercept.csv", "y ~ 0 + x")
    assert (page.metric[0].label, page.metric[0].value) == ("R² (uncentred)", "0.9897")


def test_hypotheses_by_clicking_and_typing():
    page = run(example(formula="prestige ~ income + education + type"), "Tests")
    enter(page, "multiselect", "tested", ["type[prof]", "type[wc]"], "Tests")
    assert says(page, "F(2, 40) = 19.53, p < 0.0001")
    enter(page, "text_area", "hypotheses", "income = educaton", "Tests")
    assert says(page, "did you mean `education`?")
    assert page.text_area(key="hypotheses").value == "income = educaton"


def test_a_slow_bootstrap_waits_to_be_asked_and_belongs_to_its_model(monkeypatch):
    monkeypatch.setattr(resampling, "QUICK_WORK", 0)
    page = run(example(), "Bootstrap")
    assert not page.dataframe
    next(button for button in page.button if "bootstrap" in button.label).click()
    assert len(table(run(page, "Bootstrap"))) == len(table(run(page, "Bootstrap"))) == 3
    assert not enter(page, "text_input", "formula", "prestige ~ income", "Bootstrap").dataframe


def test_the_verdict_holds_nothing_up_and_never_belongs_to_an_earlier_model(monkeypatch):
    page = run(run(example(), "Cross-check"), "Coefficients")
    page.session_state["crosscheck"][1].result()
    assert says(run(page, "Coefficients"), "statsmodels agrees")
    release, real = threading.Event(), Fit.crosscheck

    def slow_and_unhappy(fit):
        release.wait(60)
        return replace(real(fit), agrees=False, summary="statsmodels disagrees.")

    monkeypatch.setattr(Fit, "crosscheck", slow_and_unhappy)
    enter(page, "text_input", "formula", "prestige ~ income")
    assert len(table(page)) == 2
    assert says(page, "Cross-checking") and not says(page, "statsmodels agrees")
    release.set()
    page.session_state["crosscheck"][1].result()
    assert says(run(page, "Coefficients"), "statsmodels disagrees.")


@pytest.mark.parametrize(
    ("file", "formula", "options"),
    [
        ("names_markup.csv", "y ~ .", {"scaling": "zscore"}),
        ("names_awkward.csv", "`crop yield` ~ .", {"errors": "HC3"}),
        ("collinear_sum.csv", "y ~ a + b + total + h", {}),
        ("constant_covariate.csv", "y ~ dose + x", {"scaling": "unit"}),
        ("perfect_fit.csv", "fahrenheit ~ celsius", {}),
        ("leverage_one.csv", "y ~ x * site", {"cluster": "site"}),
        ("level_vanishes.csv", "log(height) ~ 0 + tree + age", {"weights": "age"}),
        ("dates.csv", "level ~ poly(date, 2)", {"errors": "HAC", "order": "date"}),
        ("huge_offset.csv", "temp ~ 1", {}),
    ],
)
def test_every_tab_copes(file, formula, options):
    page = pitfall(file, formula, **options)
    names = [
        name for name in page.session_state["visit"].analysis.table.frame if re.search(r"[*<\[$|]", name)
    ]
    for tab in TABS:
        outside_code = re.sub(r"(`+).+?\1", "", markdown(run(page, tab)))
        assert not [name for name in names if name in outside_code]
        assert not page.error


def test_each_coefficient_stands_beside_the_vif_of_its_term():
    page = example(formula="prestige ~ type + income + education + I(2 * income)")
    # car::vif(lm(prestige ~ type + income + education, Duncan))
    expected = [np.nan, 5.098592, 5.098592, 2.209178, 5.297584, np.nan]
    np.testing.assert_allclose(table(page)["VIF"], expected, rtol=1e-6)


def test_the_plot_is_standardized_where_units_hide_an_interval_until_the_user_chooses():
    page = example(formula="prestige ~ income + education")
    assert not page.toggle(key="standardized").value
    enter(page, "text_input", "formula", "prestige ~ I(1000 * income) + education")
    assert page.toggle(key="standardized").value
    enter(page, "toggle", "standardized", False)
    enter(page, "text_input", "formula", "prestige ~ income + I(1000 * education)")
    assert not page.toggle(key="standardized").value


def test_a_crowded_server_shows_the_same_figures_and_cross_checks_on_request(monkeypatch):
    monkeypatch.setattr(turns, "_crowded_until", np.inf)
    page = example()
    assert not page.dataframe and any(">0.5987<" in part.proto.body for part in page.get("html"))
    assert any("The server is busy" in text.value for text in page.markdown)
    run(page, "Cross-check")
    assert any("statsmodels agrees" in text.value for text in page.markdown)


def test_a_rushed_page_says_that_it_is_unchecked_and_keeps_everything_one_click_away(monkeypatch):
    monkeypatch.setattr(turns, "_crowded_until", np.inf)
    monkeypatch.setattr(turns, "RUSH", 0)
    page = example()
    page.text_input(key="formula").set_value("prestige ~ education + I(income + 0.125)").run()
    said = " ".join(text.value for text in page.markdown)
    assert "has not been checked" in said and "pull the fit" not in said and "In words" not in said
    assert "intercept" not in [toggle.key for toggle in page.toggle]
    next(button for button in page.button if button.label == "Check it now").click().run()
    assert any("pull the fit" in text.value for text in page.markdown)
    page.toggle(key="more-options").set_value(True).run()
    assert page.toggle(key="intercept").value


def test_every_test_of_a_doubted_coefficient_has_the_mark():
    random = np.random.default_rng(0)
    school = np.repeat(np.arange(40), 15)
    frame = pd.DataFrame({"school": [f"s{each}" for each in school], "x": random.normal(size=600)})
    frame["arm"] = np.where(school % 2, "new", "old")
    frame["y"] = frame["x"] + random.normal(size=40)[school] + random.normal(size=600)
    schools = regress.read_table(frame.to_csv(index=False).encode(), name="schools.csv")
    page = app_test("model", Analysis(schools, Spec("y ~ x + arm")))
    page.session_state["hypotheses"] = "x = 1\nx + arm[old] = 0"
    for view, marks in {"ANOVA": ["", "†", ""], "Tests": ["", "†"], "Levels": ["†"]}.items():
        assert table(run(page, view), -1)["†"].tolist() == marks
