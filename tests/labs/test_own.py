from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

import regress
from regress.design.spec import Spec
from regress.figures.labs.influence import drag as draw
from regress.labs.influence import drag
from regress.labs.latex import num
from regress.labs.own import own_model
from regress.labs.worlds import Scatter
from tests.labs.lessons import assert_mean, lesson
from tests.support import PITFALLS, example_frame, plain_csv

# R: summary(lm(prestige ~ income + education, Duncan))
DUNCAN_SLOPES, DUNCAN_ERRORS = (0.59873, 0.54583), (0.11967, 0.09825)


@pytest.fixture(scope="module")
def duncan():
    return own_model(regress.fit(example_frame("duncan"), "prestige ~ income + education"), 500)


@pytest.mark.parametrize("column", [1, 2])
def test_one_covariate_keeps_the_whole_models_slope_and_error(duncan, column):
    own = replace(duncan, column=column)
    assert Scatter.of(own).line[1] == approx(DUNCAN_SLOPES[column - 1], abs=1e-5)
    result = lesson("sampling/estimates", own).result
    assert result.std_error == approx(DUNCAN_ERRORS[column - 1], abs=1e-5)
    assert_mean(result.values, DUNCAN_SLOPES[column - 1])


def test_variation_and_inflation_are_the_models_own(duncan):
    assert lesson("variation/r-squared", duncan).result.fit.statistics.r_squared == approx(0.8282, abs=1e-4)
    assert lesson("collinearity/variances", duncan).result.vif == approx([2.1049] * 2, abs=1e-4)


def test_what_the_lab_changes_is_said():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((1_000, 3)), columns=["y", "x", "w"]).assign(
        double=lambda f: 2 * f["x"]
    )
    own = own_model(regress.fit(frame, "y ~ 0 + x + double", weights="w"), 60)
    assert (own.matrix.shape, own.names) == ((60, 2), ("x",))
    assert frame.set_index("x").loc[own.matrix[:, 1], "y"].tolist() == own.response.tolist()
    for words in ("adds an intercept", "weights aside", "60 of your 1,000 rows", "leaves out 1 column"):
        assert words in " ".join(own.notes)


@pytest.mark.parametrize(
    ("name", "formula", "reason"),
    [
        ("perfect_fit", "fahrenheit ~ celsius", "exactly"),
        ("too_few_rows", "y ~ x1 + x2 + x3 + x4 + x5 + x6", "three more rows"),
        ("leverage_one", "y ~ x | site", "absorbed effects"),
        ("constant_covariate", "y ~ dose", "a covariate that varies"),
    ],
)
def test_a_model_that_no_lab_can_use_is_refused(name, formula, reason):
    with pytest.raises(regress.RegressError, match=reason):
        own_model(regress.fit(plain_csv(PITFALLS / f"{name}.csv"), formula), 500)


def test_the_influence_lab_calls_rows_by_their_names():
    """R: Duncan's sixth row is the minister, and the sixteenth the conductor."""
    frame = example_frame("duncan")
    spec = Spec("prestige ~ income + education", label="occupation", excluded=tuple(frame.index[:2]))
    own = own_model(regress.Fit(frame, spec), 60)
    start = drag("none", (), 4, own)
    assert start.notice.startswith("Row `minister` ") and "minister" not in "".join(start.formulas)
    assert draw(start.result).figures[0].layout["title"]["text"].startswith("Row minister: ")

    deleted = start.actions["Delete this point"]
    points, origins = [*deleted["points"], (0.9, 0.1)], (*deleted["origins"], 0)
    points[3] = points[12] = (0.5, 0.5)  # the first is the deleted minister's neighbour
    notices = [drag("none", tuple(points), row, own, origins).notice for row in (4, 13, 43)]
    assert [notice.partition(" is ")[0].partition(" has ")[0] for notice in notices] == [
        "Row `professor`",
        "Row `conductor`",
        "Your point",
    ]


@pytest.mark.parametrize("copies", [1, 4])
@pytest.mark.parametrize(
    ("formula", "weights"),
    [
        ("prestige ~ income + education", None),
        ("prestige ~ income + type", "education"),
        ("prestige ~ 0 + income + type", None),
    ],
)
def test_a_named_row_has_the_whole_models_leverage_and_cooks_distance(formula, weights, copies):
    frame = pd.concat([example_frame("duncan")] * copies, ignore_index=True)
    fitted = regress.fit(frame, formula, weights=weights)
    model = smf.wls(formula, frame, weights=frame[weights] if weights else 1.0)
    peer = sm.OLS(model.wendog, model.wexog).fit()
    leverage, cooks = peer.get_influence().hat_matrix_diag, peer.get_influence().cooks_distance[0]
    own, income = own_model(fitted, 1_000, as_fitted=True), model.exog_names.index("income")
    for handle in (0, 1, 30):
        shown = drag("none", (), handle, own)
        row = int(shown.result.name.removeprefix("Row "))
        assert handle or cooks[row] == approx(cooks.max())
        assert shown.formulas[0].endswith(rf"\mathbf{{{num(leverage[row], 2)}}}")
        assert shown.formulas[3].endswith(rf"\mathbf{{{num(cooks[row], 2)}}}")
        without = sm.OLS(np.delete(model.wendog, row), np.delete(model.wexog, row, axis=0)).fit()
        slopes = [shown.result.line[1], shown.result.without[1]]
        assert slopes == approx([peer.params[income], without.params[income]])


def test_an_offset_is_taken_off_the_response():
    frame = example_frame("duncan")
    own = own_model(regress.fit(frame, "prestige ~ income + offset(education)"), 60)
    peer = smf.ols("I(prestige - education) ~ income", frame).fit()
    assert Scatter.of(own).line == approx(peer.params.to_numpy())


def test_dragging_a_row_up_raises_its_response_and_nothing_else(duncan):
    start = drag("none", (), 6, duncan)
    points = np.array(start.handles.places)
    points[5, 1] += 0.1
    moved = drag("none", tuple(map(tuple, points)), 6, duncan, start.handles.origins)
    expected = example_frame("duncan")[["prestige", "income", "education"]].to_numpy(dtype=float)
    expected[5, 0] += 0.1 * np.ptp(start.result.window.y)
    assert moved.data.frame.to_numpy() == approx(expected)


def test_rows_of_a_sample_go_unnamed_since_their_numbers_are_not_the_models():
    frame = pd.DataFrame({"x": np.arange(1.0, 501), "y": np.sin(np.arange(500))})
    assert drag("none", (), 30, own_model(regress.fit(frame, "y ~ x"), 60)).notice.startswith("Point 30 ")
