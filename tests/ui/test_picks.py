"""What a user picks to look at is still picked after a change of tab or page."""

from dataclasses import replace

import pytest

from regress.examples import open_example
from tests.support import app_test, choose_tab, faultless

TABS = {"model": "model-tab", "predict": "predict-tabs", "data": "data-tab"}


def cars():
    example = open_example("mtcars")
    return replace(example, spec=replace(example.spec, formula="mpg ~ wt + hp + factor(cyl) + factor(am)"))


def show(test, page, tab):
    choose_tab(test, TABS[page], tab)
    return faultless(test.switch_page(f"pages/{page}.py").run())


@pytest.mark.parametrize(
    ("page", "tab", "kind", "key", "choice"),
    [
        ("model", "Tests", "multiselect", "tested", ["wt", "hp"]),
        ("model", "Tests", "button_group", "question", "Are equal"),
        ("model", "Levels", "selectbox", "pairwise-of", "am"),
        ("model", "Levels", "selectbox", "pairwise-by", "am"),
        ("model", "Effects", "selectbox", "effect-of", "hp"),
        ("predict", "Type values", "selectbox", "vary", "hp"),
        ("data", "Against the response", "selectbox", "explore-response", "qsec"),
        ("data", "Against the response", "multiselect", "explore-candidates", ["drat"]),
        ("data", "Scatterplot matrix", "multiselect", "explore-pairs", ["drat", "qsec"]),
        ("data", "Correlations", "multiselect", "explore-correlated", ["drat", "qsec"]),
    ],
)
def test_a_pick_outlasts_its_tab(page, tab, kind, key, choice):
    test = show(app_test(page, cars()), page, tab)
    getattr(test, kind)(key).set_value(choice)
    show(test, page, tab)
    faultless(test.switch_page("pages/share.py").run())
    assert getattr(show(test, page, tab), kind)(key).value == choice


def test_a_pick_that_leaves_the_model_gives_way_to_the_rest():
    test = show(app_test("model", cars()), "model", "Tests")
    test.multiselect("tested").set_value(["wt", "hp"])
    show(test, "model", "Tests").text_input("formula").set_value("mpg ~ wt + qsec")
    assert show(test, "model", "Tests").multiselect("tested").value == ["wt"]
