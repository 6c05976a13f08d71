from dataclasses import replace

import numpy as np
import pandas as pd
import patsy
import pytest

import regress
from regress.design import build, expression, rows
from regress.design.bases import polynomial
from regress.design.bases.category import Category
from regress.design.levels import encode_levels
from regress.design.rows import select_rows
from regress.design.scaling import scales
from regress.design.spec import Spec
from regress.examples import EXAMPLES, open_example
from regress.inference.estimation import parameters
from regress.tables import Filter, Preparation
from tests.support import DATA, PITFALLS, example_frame, plain_csv


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_agree_closely(name):
    analysis = open_example(name)
    check = regress.Fit(analysis.table.frame, analysis.spec).crosscheck()
    assert check.agrees and len(check.table) == (6 if analysis.spec.family == "gaussian" else 4)
    assert check.table.difference.max() < 1e-8 and check.table.tolerance.max() < 1e-5


def nudged(values):
    return values * (1 + 1e-6 * (np.arange(len(values)) == np.argmax(np.abs(values))))


def changed(part, **values):
    vars(part).update(values)
    return part


PLANTED = {
    "Coefficients": lambda fit: (
        "parameters",
        replace(fit.parameters, estimates=nudged(fit.parameters.estimates)),
    ),
    "Standard errors": lambda fit: (
        "uncertainty",
        changed(fit.uncertainty, matrix=fit.uncertainty.matrix * 1.000001),
    ),
    "Fit statistics": lambda fit: ("statistics", replace(fit.statistics, aic=fit.statistics.aic - 2)),
    "Leverage": lambda fit: ("estimates", changed(fit.estimates, leverage=nudged(fit.estimates.leverage))),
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


def swapped_labels(column):
    codes, labels = encode_levels(column)
    return codes, labels[::-1]


def one_row_fewer(*arguments):
    positions, left_out = select_rows(*arguments)
    return positions[1:], left_out


def first_level_always(factor, read, sample):
    return learn_category(factor, read, replace(sample, references={}))


def sd_over_n(*arguments):
    return {
        piece: replace(scale, divisor=scale.divisor * 0.99) for piece, scale in scales(*arguments).items()
    }


learn_category = Category.learn
BUGS = {
    "log computes sqrt": lambda patch: patch.setitem(expression.FUNCTIONS, "log", np.sqrt),
    "/ multiplies": lambda patch: patch.setitem(expression._OPERATORS, "/", np.multiply),
    "levels are mislabelled": lambda patch: patch.setattr(rows, "encode_levels", swapped_labels),
    "the reference is ignored": lambda patch: patch.setattr(Category, "learn", first_level_always),
    "a level has no dummy": lambda patch: patch.setattr(Category, "pieces", lambda self, factor: (1, 2)),
    "the SD is off": lambda patch: patch.setattr(parameters, "scales", sd_over_n),
    "a polynomial is not orthonormal": lambda patch: patch.setattr(
        polynomial.math, "sqrt", lambda x: x**0.501
    ),
    "a row is lost": lambda patch: patch.setattr(build, "select_rows", one_row_fewer),
    "a filter keeps all": lambda patch: patch.setattr(Filter, "keeps", lambda self, cells: cells.notna()),
}


@pytest.mark.parametrize("bug", [None, *BUGS])
def test_a_bug_in_building_the_columns_is_caught(bug, monkeypatch):
    spec = Spec(
        "prestige ~ log(income) * type + poly(education, 2)",
        "zscore",
        weights="1 / education",
        references=(("type", "wc"),),
        excluded=(6,),
        preparation=Preparation(filters=(Filter("income", ">", (8.0,)),)),
    )
    with monkeypatch.context() as patch:
        if bug:
            BUGS[bug](patch)
        fit = regress.Fit(example_frame("duncan"), spec)
    assert fit.crosscheck().agrees == (bug is None)


def test_no_user_text_reaches_the_formula(monkeypatch):
    frame = pd.DataFrame(
        {"__import__('os')": [1.0, 3, 2, 5, 4, 7], "exit()": list("ab") * 3, "y": [2, 1, 4, 3, 7, 5]}
    )
    frame["exit()"] += "', quit(), '"
    formulas, dmatrices = [], patsy.dmatrices
    monkeypatch.setattr(
        patsy, "dmatrices", lambda text, *rest: formulas.append(text) or dmatrices(text, *rest)
    )
    assert regress.fit(frame, "y ~ log(`__import__('os')`) + `exit()`").crosscheck().agrees
    assert formulas and not any(word in text for text in formulas for word in ("import", "exit", "quit"))


def test_a_model_of_many_terms_is_checked():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(700, 600))).add_prefix("x")
    assert regress.fit(frame, "x0 ~ .").crosscheck().agrees
