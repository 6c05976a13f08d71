"""A Spec is resolved into parts, and the rest of the code asks them."""

import dataclasses
import re

import pytest

import regress
from regress.design.bases import BASES
from regress.design.expression import TERM_FUNCTIONS
from regress.design.spec import ERROR_TYPES, Spec
from regress.inference import estimators
from regress.inference.covariances import CHOICES
from regress.inference.estimators import Estimates
from regress.inference.estimators.least_squares import LeastSquares, solve_design
from regress.inference.options import BY_FIELD, settings
from tests.support import ROOT, example_frame

DUNCAN = example_frame("duncan")


def test_the_registries_cover_the_spec():
    assert set(BY_FIELD) == {field.name for field in dataclasses.fields(Spec)}
    assert set(ERROR_TYPES) <= set(CHOICES)
    assert set(BASES) == set(TERM_FUNCTIONS)


def test_a_new_estimator_is_one_class_and_says_what_it_lacks(monkeypatch):
    class Limited(Estimates):
        unsupported = dict.fromkeys(["anova", "bootstrap"], "Not for this estimator.")

    class Toy(LeastSquares):
        def estimate(self, design):
            return Limited(design, solve_design(design))

    monkeypatch.setattr(estimators, "ESTIMATORS", (Toy,))
    fit = regress.fit(DUNCAN, "prestige ~ income")
    assert fit.crosscheck().agrees
    for analysis in (fit.anova, fit.bootstrap):
        with pytest.raises(regress.RegressError, match="Not for this estimator"):
            analysis()


def test_a_model_is_described_by_what_sets_it_apart():
    plain, other = Spec("y ~ x"), Spec("y ~ x", "center", "w", "HC3", excluded=(4,))
    assert settings(plain) == {}
    assert list(settings(other).values()) == [
        "weights `w`",
        "errors: HC3",
        "centred covariates",
        "without row 4",
    ]
    assert settings(plain, [other])["weights"] == "no weights"


def test_an_unknown_option_is_refused_with_the_nearest():
    with pytest.raises(regress.RegressError, match="confidence"):
        regress.fit(DUNCAN, "prestige ~ income", confidense=0.9)


def test_pages_figures_and_exports_never_reach_into_the_solver():
    folders = ["pages", *(f"regress/{name}" for name in ("ui", "figures", "export", "cli"))]
    files = [
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".jinja")
    ]
    assert [
        path for path in files if re.search(r"(estimates|fit)\.solution|\.factorization", path.read_text())
    ] == []
