"""Paths and loaders that the tests share."""

import json
import os
import shutil

import pandas as pd
import pytest

from tooling import ROOT

DATA = ROOT / "tests" / "data"
PITFALLS = DATA / "pitfalls"
EXAMPLES = ROOT / "regress" / "examples"


def plain_csv(path):
    """A clean CSV through pandas alone, with rows numbered from 1 as in R."""
    frame = pd.read_csv(path)
    frame.index += 1
    return frame


def example_frame(name):
    return plain_csv(EXAMPLES / f"{name}.csv")


def r_answers(name):
    """What tests/data/r/NAME.R wrote."""
    return json.loads((DATA / "r" / f"{name}.json").read_text(encoding="utf-8"))


def needs(program):
    """Marks a test that runs `program`. Where that is missing the test is skipped, but never in CI."""
    missing = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")


def app_test(page="data", analysis=None):
    """The app without a browser, on one page. `faultless(test)` checks later runs in the same way."""
    from streamlit.runtime.pages_manager import PagesManager
    from streamlit.testing.v1 import AppTest

    from regress.ui.session import Visit

    # Or else AppTest runs a file in pages/ by itself, without app.py and its shell.
    PagesManager.is_pages_directory_enabled = False
    test = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    test.session_state["visit"] = Visit(analysis)
    test.run()
    return faultless(test if page == "data" else test.switch_page(f"pages/{page}.py").run())


def faultless(test):
    if "fault" in test.session_state:
        raise test.session_state["fault"]
    assert not test.exception
    return test


def analysis_on(test):
    return test.session_state["visit"].analysis


def spec_of(test):
    return analysis_on(test).spec


def click(test, label):
    return faultless(next(button for button in test.button if button.label == label).click().run())


_TAB_OF_VIEW = {
    "Levels": "Effects",
    "ANOVA": "Tests",
    "Bootstrap": "Tests",
    "Statistics": "Fit",
    "Correlations": "Fit",
}


def choose_tab(test, key, name):
    """For the next run, since AppTest keeps no tab open. `name` may be a view inside one of Model's tabs."""
    tab = test.session_state[key] = _TAB_OF_VIEW.get(name, name) if key == "model-tab" else name
    test.session_state["visit"].picks[f"{key}-{tab}"] = name


def every_view(test, key):
    """Draws each tab, and each view inside it, and yields its name."""
    for label in [tab.label for tab in test.tabs]:
        test.session_state[key] = label
        groups = [each for each in faultless(test.run()).get("button_group") if each.key == f"{key}-{label}"]
        yield label
        for view in [option.content for each in groups for option in each.proto.options][1:]:
            test.session_state[key], test.session_state["visit"].picks[f"{key}-{label}"] = label, view
            faultless(test.run())
            yield view


def validated(plot):
    """As a plotly Figure, which checks every property. Pages send a plot without that check."""
    return plot.to_plotly()
