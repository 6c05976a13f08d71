"""What is said about scaling is true of the numbers."""

import numpy as np
import pandas as pd
import pytest

import regress
from regress.design.formula import parse_formula
from regress.export import tables
from regress.figures.coefficients import units_hide_intervals
from regress.ui.model import edits
from tests.support import example_frame

TREES = example_frame("trees")


def test_the_pickers_square_is_centred_before_it_is_squared():
    formula = edits.with_form(parse_formula("volume ~ diameter"), "diameter", "x and x²").text
    centred = TREES.diameter - TREES.diameter.mean()
    fit = regress.fit(TREES, formula, "center")
    assert fit.coefficients.estimate.to_numpy() == pytest.approx(np.polyfit(centred, TREES.volume, 2)[::-1])
    assert any("before products and raw polynomials" in note for note in fit.notes)


def test_a_typed_square_is_said_to_be_centred_afterwards():
    fit = regress.fit(TREES, "volume ~ diameter + I(diameter^2)", "center")
    assert fit.coefficients.estimate["diameter"] == pytest.approx(
        np.polyfit(TREES.diameter, TREES.volume, 2)[1]
    )
    said = " ".join(fit.notes)
    assert "before" not in said and "write `poly(diameter, 2, raw=TRUE)`" in said


def test_the_plot_never_switches_to_a_scale_with_other_signs():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(5, 1, 200), "b": random.normal(5_000, 1_000, 200)})
    frame["y"] = -3 * frame.a + frame.a * frame.b / 1_000 + random.normal(0, 0.1, 200)
    fit = regress.fit(frame, "y ~ a * b")
    assert fit.coefficients.estimate["a"] < 0 < fit.coefficients.std_estimate["a"]
    assert not units_hide_intervals(fit)
    assert units_hide_intervals(fit.refit(scaling="center"))


def test_the_intercept_has_no_standardized_value_in_any_table():
    fit = regress.fit(TREES, "volume ~ height")
    assert tables.coefficients(fit).std_estimate.isna().tolist() == [True, False]
