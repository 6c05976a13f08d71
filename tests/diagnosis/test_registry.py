import numpy as np

import regress
from regress.diagnosis import findings
from regress.diagnosis.check import Check, Plain
from regress.diagnosis.finding import Statement
from regress.inference.estimators import Estimates
from tests.diagnosis.cases import by_check, sound
from tooling.simulated import autoregressive


def test_a_check_in_the_registry_runs_once_its_needs_are_met(monkeypatch):
    def measure(case):
        return Plain("matters", Statement("Too short", f"It has {case.fit.design.n} rows."))

    def an_order(case):
        return None if case.order else Statement("No order is named", "Name one.")

    monkeypatch.setitem(findings.CHECKS, "size", Check("size", "Size", (an_order,), 0, measure, "order", ""))
    fit = regress.fit(sound(), "y ~ a + b")
    unmet, first = by_check(fit)["size"], regress.diagnose(fit, order="t")[0]
    assert (unmet.level, unmet.title, unmet.ran) == ("unknown", "No order is named", False)
    assert str(first) == "[matters] size: Too short. It has 200 rows."
    assert (first.plot, first.tests, first.remedies) == ("order", (), ())


def test_a_check_that_the_estimator_does_not_support_says_why_and_vouches_for_nothing(monkeypatch):
    monkeypatch.setattr(Estimates, "unsupported", {"residual_checks": "These residuals are counts."})
    found = regress.diagnose(regress.fit(sound(), "y ~ a + b"))
    assert [(one.level, one.seen) for one in found[3:]] == [("unknown", "These residuals are counts.")] * 4
    assert findings.verdict(found) == "No fault seen, but not all could be checked"


def test_autocorrelation_is_worded_where_some_rows_have_no_place_in_the_order():
    frame = sound(400).assign(e=autoregressive(np.random.default_rng(0), 400, 0.3), t=[np.nan, *range(399)])
    finding = by_check(regress.fit(frame.eval("y = b + e"), "y ~ b"), order="t")["independence"]
    assert finding.level == "minor" and "Newey" not in finding.consequence
