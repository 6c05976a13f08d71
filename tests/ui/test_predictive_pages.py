"""Ridge, empirical intervals and checked uploads on the pages."""

import pytest

from regress import read_table
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.tables import Table
from tests.support import DATA, EXAMPLES, app_test, every_view, faultless, spec_of

CARS = read_table(EXAMPLES / "mtcars.csv")
WIDE = Table(read_table(DATA / "tecator.csv").frame.iloc[:25, 70:], "spectra")
RIDGE = {
    "long": Analysis(
        CARS, Spec("log(mpg) ~ wt * hp + factor(cyl)", method="ridge", prediction_intervals="empirical")
    ),
    "wide": Analysis(WIDE, Spec("fat ~ .", method="ridge")),
}


@pytest.mark.parametrize("name", RIDGE)
@pytest.mark.parametrize(
    ("page", "key"),
    [
        ("model", "model-tab"),
        ("diagnostics", "diagnostic-tabs"),
        ("compare", "compare-tabs"),
        ("predict", "predict-tabs"),
        ("robustness", None),
        ("share", None),
    ],
)
def test_every_tab_of_a_ridge_fit_draws_or_says_why_not(name, page, key):
    test = app_test(page, RIDGE[name])
    assert key is None or len(list(every_view(test, key))) > 1


def test_the_controls_wait_until_predictions_are_asked_for():
    assert "ridge" not in [one.key for one in app_test("model", Analysis(CARS, Spec("mpg ~ wt"))).toggle]
    test = app_test("model", Analysis(CARS, Spec("mpg ~ wt + hp", errors="HC3", purpose="predict")))
    faultless(test.toggle(key="ridge").set_value(True).run())
    faultless(test.toggle(key="empirical").set_value(True).run())
    assert (spec_of(test).method, spec_of(test).prediction_intervals) == ("ridge", "empirical")
    assert "Penalty" in [metric.label for metric in test.metric]


def test_an_upload_with_responses_is_checked():
    test = app_test("predict", Analysis(CARS, Spec("mpg ~ wt")))
    shifted = Table(CARS.frame.assign(mpg=CARS.frame["mpg"] + 10), "new.csv")
    test.session_state["new-rows-for"], test.session_state["new-rows"] = CARS.digest, shifted
    test.session_state["predict-tabs"] = "Upload new rows"
    faultless(test.run())
    assert {metric.label: metric.value for metric in test.metric}["Bias"] == "10.00"
    assert any("predictions are too low" in text.value for text in test.markdown)
