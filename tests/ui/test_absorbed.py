"""Absorbed effects on every page, and in every export."""

import pytest

import regress
from regress import export
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.ui.diagnostics.plots import TABS
from tests.inference.test_absorbed import panel
from tests.support import app_test, every_view, faultless


def analysis(formula="y ~ x * kind + z + founded | firm + year", **options):
    table = regress.read_table(panel().to_csv(index=False).encode(), name="panel.csv")
    return Analysis(table, Spec(formula, **options))


def formula(page):
    return page.session_state["visit"].analysis.spec.formula


def click(page, label):
    next(button for button in page.button if button.label.startswith(label)).click()
    return faultless(page.run())


def test_the_picker_waits_behind_a_switch():
    page = app_test("model", analysis("y ~ x + firm"))
    assert "absorbed" not in [box.key for box in page.multiselect]
    page.toggle(key="absorbing").set_value(True).run()
    page.multiselect(key="absorbed").set_value(["firm", "year"]).run()
    assert formula(page) == "y ~ x | firm + year"
    page.multiselect(key="covariates").set_value(["x", "year"]).run()
    assert formula(page) == "y ~ x + year | firm"
    page.toggle(key="absorbing").set_value(False).run()
    assert formula(faultless(page)) == "y ~ x + year"


@pytest.mark.parametrize("most_columns", ["2000", "20"], ids=["offered", "refused"])
def test_many_levels_are_absorbed_in_one_click(most_columns, monkeypatch):
    monkeypatch.setenv("REGRESS_MAX_MODEL_COLUMNS", most_columns)
    page = app_test("model", analysis(f"y ~ x + firm{' + z' * (most_columns == '20')}"))
    assert formula(click(page, "Absorb")).endswith("| firm")


@pytest.mark.parametrize(
    ("name", "key"), [("model", "model-tab"), ("diagnostics", TABS), ("compare", "compare-tabs")]
)
def test_every_tab_draws_without_a_refusal(name, key):
    page = app_test(name, analysis("y ~ x * kind + z | firm + year", weights="w"))
    for label in every_view(page, key):
        assert not page.error and not page.warning, label


@pytest.mark.parametrize("kind", export.KINDS)
def test_every_export_is_written(kind):
    shown = analysis(cluster="firm")
    fit = regress.Fit(shown.table.frame, shown.spec)
    name = "model" + next(iter(export.files.SUFFIXES[kind]), "")
    assert all(export.files.build(shown, fit, kind, name).values())


def test_a_long_formula_does_not_hide_the_effects_in_the_status_line():
    long = "y ~ x * kind + z + I(x^2) + I(x^3) + I(z^2) + I(z^3) + I(x * z) + I(x^4) + I(z^4) | firm + year"
    assert "absorbs `firm` and `year`" in app_test("predict", analysis(long)).markdown[0].value


def test_the_typical_values_are_no_extrapolation():
    frame = panel()
    frame["x"] += 50 * frame["firm"].astype("category").cat.codes
    table = regress.read_table(frame.to_csv(index=False).encode(), name="panel.csv")
    assert not app_test("predict", Analysis(table, Spec("y ~ x + z | firm"))).warning
