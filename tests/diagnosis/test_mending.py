"""Mend it, and the record that the data chose the model."""

import re
from dataclasses import replace

import pytest

import regress
from regress import export
from regress.examples import open_example
from tests.diagnosis.cases import example, remarks, sound


def test_a_sound_model_is_left_alone():
    mending = regress.mend(fit := regress.fit(sound(), "y ~ a + b"))
    assert (mending.steps, mending.remaining, mending.fit.spec) == ((), (), fit.spec)


def test_two_faults_take_two_steps_and_the_focus_is_followed():
    frame = sound(800).eval("y = b + (a - 5) ** 2 + e * exp(abs(b) / 1.5)")
    mending = regress.mend(regress.fit(frame, "y ~ a + b", focus="b"))
    assert len(mending.steps) == 2 and not mending.remaining
    assert "matters" not in dict(remarks(mending.fit)).values()
    row = mending.fit.coefficients.loc["b"]
    assert f"{row.estimate:.3g}" in mending.steps[-1].estimates[0] and f"{row.conf_high:.3g}" in str(mending)


def test_one_remedy_that_cures_everything_is_preferred():
    mending = regress.mend(example("mammals"))
    assert [step.remedy.spec.formula for step in mending.steps] == ["log(brain) ~ log(body)"]


def test_stray_rows_are_kept():
    fit = example("duncan")
    mended = regress.mend(fit).fit
    assert (mended.spec.method, mended.design.n, type(mended)) == ("robust", 45, type(fit))


def test_a_control_that_overlaps_with_the_focus_is_kept_and_what_remains_is_said():
    fit = regress.fit(sound().eval("c = b + t / 5000"), "y ~ a + b + c", focus="b")
    mending = regress.mend(fit)
    assert mending.fit.spec == fit.spec and "without `c`" in mending.remaining[0].why
    assert "Check the rows" in str(regress.mend(example("anscombe", "y4 ~ x4")))


def test_anything_but_a_fit_is_refused():
    with pytest.raises(regress.RegressError, match="fitted model"):
        regress.mend(sound())


def test_a_change_of_form_is_recorded_and_other_errors_are_not():
    fit = regress.fit(sound(600).eval("y = b + e * a"), "y ~ a + b")
    robust, weights, *_ = regress.diagnose(fit)[0].remedies
    assert (robust.spec.chosen_by, weights.spec.chosen_by) == (None, "remedy")
    assert regress.mend(example("trees").refit(chosen_by="search")).fit.spec.chosen_by == "search"


@pytest.mark.parametrize("chooser", ["search", "remedy"])
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("report", "r.html"),
        ("script", "s.py"),
        ("script", "s.R"),
        ("table", "t.md"),
        ("table", "t.tex"),
        ("table", "t.csv"),
        ("paper", "p.md"),
    ],
)
def test_every_export_says_what_chose_the_model(tmp_path, chooser, kind, name):
    trees = open_example("trees")
    analysis = replace(trees, spec=replace(trees.spec, chosen_by=chooser))
    files = export.write(analysis, regress.Fit(trees.table.frame, analysis.spec), kind, tmp_path / name)
    text = " ".join(file.read_text("utf-8") for file in files)
    assert re.search({"search": "by (a )?search", "remedy": "[aA] remedy (changed|to suit)"}[chooser], text)
