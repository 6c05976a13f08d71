from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regress
from regress.examples import EXAMPLES, open_example
from tests.support import DATA, PITFALLS, example_frame, plain_csv


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_agree_closely(name):
    analysis = open_example(name)
    check = regress.Fit(analysis.table.frame, analysis.spec).crosscheck()
    assert check.agrees and len(check.table) == 6
    assert check.table.difference.max() < 1e-8 and check.table.tolerance.max() < 1e-5


def nudged(values):
    return values * (1 + 1e-6 * (np.arange(len(values)) == np.argmax(np.abs(values))))


PLANTED = {
    "Coefficients": lambda fit: (
        "parameters",
        replace(fit.parameters, estimates=nudged(fit.parameters.estimates)),
    ),
    "Standard errors": lambda fit: (
        "uncertainty",
        replace(fit.uncertainty, covariance=fit.uncertainty.covariance * 1.000001),
    ),
    "Fit statistics": lambda fit: ("statistics", replace(fit.statistics, aic=fit.statistics.aic - 2)),
    "Leverage": lambda fit: ("solution", replace(fit.solution, leverage=nudged(fit.solution.leverage))),
    "Cook's distance": lambda fit: (
        "influence",
        replace(fit.influence, cooks_distance=nudged(fit.influence.cooks_distance)),
    ),
    "VIF": lambda fit: ("vif", fit.vif.assign(vif=nudged(fit.vif.vif))),
}


@pytest.mark.parametrize("quantity", PLANTED)
@pytest.mark.parametrize("options", [{}, {"weights": "education", "errors": "HC3", "scaling": "zscore"}])
def test_a_planted_error_is_caught(quantity, options):
    fit = regress.fit(example_frame("duncan"), "prestige ~ income + type", **options)
    setattr(fit, *PLANTED[quantity](fit))
    check = fit.crosscheck()
    assert not check.agrees and not check.table.agrees[quantity]
    assert quantity in check.summary


def test_ill_conditioning_is_checked_on_z_scores():
    for path, formula in [
        (DATA / "nist/Filip.csv", "y ~ poly(x, 10, raw=TRUE)"),
        (PITFALLS / "huge_offset.csv", "temp ~ stamp"),
    ]:
        check = regress.fit(plain_csv(path), formula).crosscheck()
        assert check.agrees and "z-scores" in check.summary and check.table.tolerance.max() < 1e-5


def test_it_admits_when_statsmodels_cannot_tell():
    check = regress.fit(
        plain_csv(PITFALLS / "huge_offset.csv"), "temp ~ stamp + I(stamp^2)", scaling="center"
    ).crosscheck()
    assert "too few digits" in check.summary


def test_large_data_is_checked_on_a_stated_subsample():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80_000, 2)), columns=["y", "x"]).assign(
        g=rng.choice(["a", "b"], 80_000)
    )
    frame.loc[0, "g"] = "rare"
    check = regress.fit(frame, "y ~ .", exclude=[5]).crosscheck()
    assert check.agrees and "50,000 of the 79,999 rows" in check.summary
