from dataclasses import replace

import numpy as np
import pytest

import regress
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.diagnosis.findings import CHECKS
from regress.examples import open_example
from tests.diagnosis.cases import sound
from tests.support import PITFALLS, app_test, faultless


def analysis_of(frame, formula, **options):
    table = regress.read_table(frame.to_csv(index=False).encode(), name="made.csv")
    return Analysis(table, Spec(formula, **options))


def troubled(check):
    frame = sound().eval("c = b + t / 5000")
    responses = {
        "response": (frame["e"] > 0).astype(float),
        "linearity": frame["y"] + 3 * np.log(frame["a"]),
        "variance": frame["y"] + 5 * frame["e"] * (frame["g"] == "q"),
        "normality": np.exp(frame["e"]),
        "influence": frame["y"] + 30 * (frame["t"] == 9),
        "collinearity": frame["y"],
        "independence": frame["y"] + np.sin(frame["t"] / 5),
    }
    if check == "data":
        return analysis_of(frame.assign(a=frame["a"].mask(frame["t"] < 4, -999)), "y ~ a + b + g")
    if check == "missing":  # for predictions, since imputation has no Apply
        return analysis_of(frame.assign(a=frame["a"].where(frame["e"] < 0)), "y ~ a + b", purpose="predict")
    if check == "overfit":
        noise = {f"z{k}": column for k, column in enumerate(np.random.default_rng(0).normal(size=(25, 40)))}
        return analysis_of(frame[["y", "a", "b"]][:40].assign(**noise), "y ~ .", purpose="predict")
    formula = "y ~ a + b + g" + " + c" * (check == "collinearity")
    return analysis_of(frame.assign(y=responses[check]), formula, order="t")


@pytest.mark.parametrize("check", CHECKS)
def test_each_kind_of_finding_is_previewed_and_applied(check):
    analysis = troubled(check)
    test = app_test("diagnostics", analysis)
    faultless(test.button(key=f"remedies-{check}").click().run())
    assert test.session_state["visit"].analysis == analysis
    faultless(test.button(key="apply-remedy").click().run())
    (finding,) = (
        one
        for one in regress.diagnose(regress.Fit(analysis.table.frame, analysis.spec))
        if one.check == check
    )
    assert test.session_state["visit"].analysis.spec == finding.remedies[0].spec
    assert test.session_state["visit"].past == [analysis]


def test_a_finding_without_a_remedy_says_what_to_do():
    anscombe = open_example("anscombe")
    test = app_test("diagnostics", replace(anscombe, spec=Spec("y4 ~ x4")))
    faultless(test.button(key="remedies-influence").click().run())
    assert "Check the rows" in test.info[0].value


def test_clearing_the_order_takes_newey_west_errors_with_it():
    test = app_test("diagnostics", analysis_of(sound(), "y ~ a", order="t", errors="HAC"))
    faultless(test.selectbox(key="findings-order").set_value(None).run())
    assert test.session_state["visit"].analysis.spec == Spec("y ~ a")


def test_an_exact_fit_offers_nothing():
    table = regress.read_table(PITFALLS / "perfect_fit.csv")
    test = app_test("diagnostics", Analysis(table, Spec("fahrenheit ~ celsius")))
    assert not [button for button in test.button if button.label == "Remedies"]
