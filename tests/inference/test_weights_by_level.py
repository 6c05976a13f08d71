"""`by(column, level=number, …)` in the weights."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import regress
from regress import RegressError
from regress.design.notation import parse_expression, write
from regress.design.syntax import ByLevel
from regress.inference.predicting.scenario import inputs

NUMBERS = {"north": 2.0, "south east": 0.5, "7": 1.25}
BY_SITE = "by(site, north=2, `south east`=0.5, 7=1.25)"


@pytest.fixture
def frame():
    x, noise = np.random.default_rng(0).uniform(1, 2, (2, 31))
    return pd.DataFrame({"x": x, "y": x + noise, "site": np.resize(list(NUMBERS), 31)})


def test_the_fit_and_its_prediction_intervals_are_those_of_statsmodels(frame):
    weights = frame["site"].map(NUMBERS) / frame["x"]
    fit, peer = (
        regress.fit(frame, "y ~ x", weights=f"{BY_SITE} / x"),
        smf.wls("y ~ x", frame, weights=weights).fit(),
    )
    np.testing.assert_allclose(fit.coefficients[["estimate", "std_error"]], np.c_[peer.params, peer.bse])
    limits = peer.get_prediction(frame, weights=weights).conf_int(obs=True)
    np.testing.assert_allclose(fit.predict(frame)[["pred_low", "pred_high"]], limits)


def test_a_level_without_a_weight_is_refused_unless_its_rows_are_left_out(frame):
    frame.loc[4, "site"], frame.loc[5, "site"] = "island", None
    with pytest.raises(RegressError, match="but not `island`, which `site` has in row 4"):
        regress.fit(frame, "y ~ x", weights=BY_SITE)
    fit = regress.fit(frame, "y ~ x", weights=BY_SITE, exclude=[4])
    assert fit.design.n == 29 and "`site` is missing" in " ".join(fit.notes)


def test_a_new_row_of_another_level_has_no_prediction_interval(frame):
    new = pd.DataFrame({"x": 1.5, "site": ["north", " North ", "island", None]})
    fit = regress.fit(frame, "y ~ x", weights=BY_SITE)
    predicted = fit.predict(new, details=True)
    assert predicted["pred_low"].notna().tolist() == [True, True, False, False]
    assert predicted["conf_low"].notna().all()
    assert "but not `island`" in predicted["note"][2] and "is missing" in predicted["note"][3]
    assert fit.predict(new[["x"]])["pred_low"].isna().all()


def test_leaving_out_every_row_is_not_suggested(frame):
    with pytest.raises(RegressError, match=r"names `NORTH` but not .* That is every row") as refusal:
        regress.fit(frame, "y ~ x", weights="by(site, NORTH=1)")
    assert refusal.value.rows == ()


def test_a_typed_row_is_asked_for_the_level_that_weighs_it(frame):
    _, site = inputs(regress.fit(frame, "y ~ x", weights=BY_SITE))
    assert (site.kind, site.typical, site.weight_only) == ("category", "north", True)
    assert set(site.levels) == set(NUMBERS)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("by()", "a column and one number"),
        ("by(site)", "a column and one number"),
        ("by(site, north)", "a column and one number"),
        ("by(site, north=-1)", "give `north` a plain number"),
        ("by(site, north=1/2)", "give `north` a plain number"),
        ("by(site, south east=1)", "backticks"),
        ("by(site, north=1,", "a column and one number"),
        ("by(log(x), 1=1)", "a column and one number"),
        ("by(site, north=1, north=2)", "`north` twice"),
        ("by(sight, north=1)", "did you mean `site`"),
    ],
)
def test_a_mistake_is_named(frame, weights, message):
    with pytest.raises(RegressError, match=message):
        regress.fit(frame, "y ~ x", weights=weights)


def test_a_formula_has_no_such_function(frame):
    with pytest.raises(RegressError, match="no function `by`"):
        regress.fit(frame, "y ~ by(site, north=1)")


@given(st.text(), st.dictionaries(st.text(), st.floats(0.0, 1e300).map(abs), min_size=1))
def test_any_levels_are_written_so_that_they_parse_back(column, numbers):
    node = ByLevel(column, tuple(numbers.items()))
    assert parse_expression(write(node), allow_by=True) == node
