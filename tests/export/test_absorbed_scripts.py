"""Both scripts and the cross-check, on models with absorbed effects."""

import pytest

import regress
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.inference.crosscheck import dummies
from tests.export.scripts import assert_same_table, in_both_languages, run_all, write_both
from tests.inference.test_absorbed import panel

CASES = {
    "z-scores": ("y ~ x * z + founded | firm + year", {"scaling": "zscore"}),
    "one category": ("log(y) ~ x | firm", {"errors": "HC1"}),
    "HC3": ("y ~ x + kind + offset(z) | year + firm", {"errors": "HC3", "weights": "w"}),
    "cells": ("y ~ x + I(x^2) + I(x^3) | firm + kind:year", {"errors": "HC0"}),
    "CR1": ("y ~ x + z | firm + year", {"errors": "HC1", "cluster": "firm"}),
    "CR2": ("y ~ x + z | firm + year", {"cluster": "firm"}),
    "weighted CR2": ("y ~ x + z | firm + year + kind", {"cluster": "firm", "weights": "w"}),
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    table, cases = regress.read_table(panel().to_csv(index=False).encode(), name="panel.csv"), {}
    for case, (formula, options) in CASES.items():
        analysis = Analysis(table, Spec(formula, **options))
        cases[case] = write_both(analysis, tmp_path_factory.mktemp("script"))
    return cases


@in_both_languages
def test_a_script_gives_our_table(name, written):
    answers = run_all(name, written, drawn=["z-scores"])
    plots = "model-plots.html" if name == "model.py" else "model-plots.png"
    for case, (_, fit) in written.items():
        assert_same_table(answers[case], fit)
    assert (written["z-scores"][0] / plots).exists()


@pytest.mark.parametrize("case", CASES)
def test_the_cross_check_agrees(case, written):
    check = written[case][1].crosscheck()
    assert check.agrees and "agrees to" in check.summary, check.table


def test_a_large_model_is_checked_on_whole_levels(monkeypatch):
    monkeypatch.setattr(dummies, "MOST_CELLS", 5_000)
    check = regress.fit(panel(firms=200), "y ~ x + z | firm + year").crosscheck()
    assert check.agrees and 50 < check.rows < 200
    assert "the same random" in check.summary
