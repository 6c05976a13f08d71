"""Both scripts and the cross-check, on models with absorbed effects."""

import sys

import pytest

import regress
from regress import export
from regress.analysis import Analysis
from regress.inference.crosscheck import dummies
from tests.export.test_script import RUN_PYTHON, RUN_R, assert_same_table, run_all
from tests.inference.test_absorbed import panel
from tests.support import needs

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
        fit, folder = regress.fit(table.frame, formula, **options), tmp_path_factory.mktemp("script")
        for name in ("model.py", "model.R"):
            export.write(Analysis(table, fit.spec), fit, "script", folder / name)
        cases[case] = folder, fit
    return cases


@pytest.mark.parametrize(
    ("command", "name", "plots"),
    [
        ([sys.executable, "-c", RUN_PYTHON], "model.py", "model-plots.html"),
        pytest.param(["Rscript", "-e", RUN_R], "model.R", "model-plots.png", marks=needs("Rscript")),
    ],
    ids=["python", "r"],
)
def test_a_script_gives_our_table(command, name, plots, written, tmp_path):
    answers = run_all(command, name, written, tmp_path / "out")
    for case, (_, fit) in written.items():
        print(case)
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
