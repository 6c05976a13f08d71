from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from regress import Table
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.ui.diagnostics.plots import TABS
from tests.export.samples import AWKWARD_FITS, large, marked_up, pitfall
from tests.support import app_test, faultless

VIEWS = {
    "Each covariate": ("covariates-view", ["In the model", "Not in the model", "Groups and time"]),
    "Partial plots": ("partial-view", ["Added variable", "Component plus residual"]),
    "Influence": ("influence-view", ["On each coefficient", "On the whole fit"]),
    "Collinearity": ("collinearity-view", ["About the means", "With the intercept"]),
}


def opened(analysis, tab):
    return run_on(app_test("diagnostics", analysis), tab)


def run_on(test, tab):
    test.session_state[TABS] = tab  # AppTest does not keep a tab open by itself
    return faultless(test.run())


def mixed():
    random, n = np.random.default_rng(0), 60
    frame = pd.DataFrame(random.normal(size=(n, 4)), columns=list("yabc")).assign(
        day=pd.date_range("2020-01-01", periods=n),
        moment=pd.date_range("2020-01-01", periods=n, freq="min"),
        empty=np.nan,
        one=1.0,
        g=np.resize(["p", "q", None, "r"], n),
        w=random.uniform(1, 2, n),
    )
    spec = Spec("y ~ a * b + poly(c, 2) + one + g", weights="w", errors="HAC", order="day")
    return Analysis(Table(frame.set_axis(frame.index + 1)), spec)


@pytest.mark.parametrize(
    "make",
    [
        mixed,
        lambda: marked_up()[0],
        lambda: large(12_000)[0],
        *(lambda f=f: pitfall(*f)[0] for f in AWKWARD_FITS),
    ],
)
def test_every_view_draws_or_says_why_not(make):
    test = app_test("diagnostics", make())
    for tab, (key, views) in VIEWS.items():
        for view in views:
            test.session_state["deeper-choices"] = {key: view}
            (panel,) = (panel for panel in run_on(test, tab).tabs if panel.label == tab)
            assert any(panel.get(kind) for kind in ("bidi_component", "info", "warning")), view
    for kind in ("fitted", "scale", "qq"):
        test.switch_page("pages/lineup.py").query_params.update(kind=kind, seed="1")
        assert faultless(test.run()).get("bidi_component") or test.warning, kind


def test_the_collinear_covariates_are_named():
    test = opened(open_example("cement"), "Collinearity")
    assert any("`disilicate`" in text.value and "nearly determine" in text.value for text in test.markdown)


def test_a_findings_link_turns_to_its_covariate():
    cars = open_example("mtcars")
    test = app_test("diagnostics", replace(cars, spec=Spec("mpg ~ wt + hp + drat + qsec + am + log(disp)")))
    test.session_state["visit"].picks["covariates-wanted"] = "disp"
    assert run_on(test, "Each covariate").selectbox(key="covariates-used").value == "am"
