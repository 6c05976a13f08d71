from dataclasses import replace

import pytest

from regress import Fit, read_table
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.ui.robustness import variants
from tests.export.samples import AWKWARD_FITS, pitfall
from tests.support import DATA, app_test, every_view, faultless

OTHER_FITS = {
    "absorbed": ("families/epil", Spec("y ~ period | subject", cluster="subject")),
    "logistic": ("families/bacteria", Spec("y ~ trt + week", family="binomial", cluster="ID")),
    "separated": ("families/endometrial", Spec("HG ~ NV + PI + EH", family="binomial")),
    "Poisson": (
        "families/insurance",
        Spec("Claims ~ Age + District + offset(log(Holders))", family="poisson"),
    ),
    "robust": ("robust/education", Spec("Y ~ X2 + X3 + factor(Region)", method="robust")),
    "curved": ("robust/education", Spec("Y ~ ns(X2, 3) + X3 * X1")),
}


def other(name):
    file, spec = OTHER_FITS[name]
    return Analysis(read_table(DATA / f"{file}.csv"), spec)


def has_verdict(test):
    return any("variant" in text.value and "from" in text.value for text in test.markdown)


@pytest.mark.parametrize("name", OTHER_FITS)
def test_each_kind_of_fit_gets_a_verdict(name):
    test = app_test("robustness", other(name))
    assert has_verdict(test) and not test.warning


@pytest.mark.parametrize("case", AWKWARD_FITS)
def test_an_awkward_fit_gets_a_verdict_or_a_reason(case):
    test = app_test("robustness", pitfall(*case)[0])
    assert test.warning or any("variant" in text.value for text in test.markdown)


def test_the_chosen_effect_becomes_the_focus_and_a_category_offers_its_levels():
    duncan = open_example("duncan")
    test = app_test("robustness", replace(duncan, spec=Spec("prestige ~ income + type")))
    faultless(test.selectbox(key="robustness-focus").select("type").run())
    assert test.session_state["visit"].analysis.spec.focus == "type"
    faultless(test.selectbox(key="robustness-level").select("type[wc]").run())
    assert any("`type[wc]`" in text.value for text in test.markdown)


def test_a_page_that_fills_in_ends_as_one_drawn_at_once(monkeypatch):
    cement = open_example("cement")
    at_once = [text.value for text in app_test("robustness", cement).markdown]
    monkeypatch.setattr(variants, "QUIET_SECONDS", 0)
    monkeypatch.setattr(variants, "SLICE_SECONDS", 0)
    test = app_test("robustness", replace(cement, spec=replace(cement.spec, lags=1)))  # not the cached one
    assert [text.value for text in test.markdown][1:] == at_once[1:]
    assert "Stop" not in [button.label for button in test.button]


def test_fragile_rows_can_be_selected_and_do_flip_the_result():
    duncan = open_example("duncan")
    test = app_test("robustness", duncan)
    rows = test.button(key="select-significance").click().run().session_state["linked"].rows
    assert f"{len(rows)} rows" in [metric.value for metric in test.metric]
    without = Fit(duncan.table.frame, replace(duncan.spec, excluded=tuple(rows.tolist())))
    assert without.coefficients.p_value["income"] > 0.05


@pytest.mark.parametrize(
    ("page", "key"), [("model", "model-tab"), ("diagnostics", "diagnostic-tabs"), ("compare", "compare-tabs")]
)
def test_every_tab_draws_a_robust_fit_or_says_why_not(page, key):
    robust = other("robust")
    test = app_test(page, replace(robust, pinned=(Spec("Y ~ X2"), Spec("Y ~ X2", method="robust"))))
    for label in every_view(test, key):
        assert not any("nan" in text.value.split() for text in [*test.markdown, *test.caption]), label


def test_the_robust_fit_has_its_switch():
    test = faultless(app_test("model", open_example("duncan")).toggle(key="robust").set_value(True).run())
    assert test.session_state["visit"].analysis.spec.method == "robust"
