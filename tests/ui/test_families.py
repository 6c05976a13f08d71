"""Yes/no and count responses on the pages."""

import pytest

from regress import read_table
from regress.analysis import Analysis
from regress.design.spec import Spec
from tests.support import DATA, app_test, every_view, faultless, spec_of

MODELS = {
    "bacteria": Spec("y ~ trt + week", family="binomial"),
    "insurance": Spec("Claims ~ District + Age + offset(log(Holders))", family="poisson"),
    "endometrial": Spec("HG ~ NV + PI + EH", family="binomial"),  # separated
}


def analysis(name, spec=None):
    return Analysis(read_table(DATA / "families" / f"{name}.csv"), spec or MODELS[name])


def test_picking_a_yes_or_no_response_starts_the_logistic_model_and_another_ends_it():
    test = app_test("model", analysis("bacteria", Spec("week ~ trt")))
    faultless(test.selectbox(key="response").select("y").run())
    assert (spec_of(test).formula, spec_of(test).family) == ("y ~ trt", "binomial")
    assert any("counts as 1" in text.value for text in test.markdown)
    faultless(test.selectbox(key="response-form").select("least squares").run())
    faultless(test.multiselect(key="covariates").select("week").run())
    assert spec_of(test).family == "gaussian"
    faultless(test.selectbox(key="response-form").select("logistic").run())
    faultless(test.text_input(key="formula").input("week ~ trt").run())
    assert (spec_of(test).formula, spec_of(test).family) == ("week ~ trt", "gaussian")


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    ("page", "key"),
    [("model", "model-tab"), ("diagnostics", "diagnostic-tabs"), ("compare", "compare-tabs")],
)
def test_every_tab_draws_or_says_why_not(name, page, key):
    test = app_test(page, analysis(name))
    for label in every_view(test, key):
        assert not any("nan" in text.value.split() for text in [*test.markdown, *test.caption]), label


def test_predict_gives_a_probability_and_no_prediction_interval():
    labels = [metric.label for metric in app_test("predict", analysis("bacteria")).metric]
    assert len(labels) == 2 and "probability" in labels[0] and "confidence" in labels[1]


def test_the_data_page_plots_numbers_against_a_yes_or_no_response():
    test = app_test("data", analysis("bacteria"))
    test.session_state["data-tab"] = "Against the response"
    assert faultless(test.run()).selectbox(key="explore-response").value == "y"
    assert test.multiselect(key="explore-candidates").value == ["week"]
