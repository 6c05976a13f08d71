"""What a script may hand to `fit`."""

import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import regress
from tests.support import PITFALLS

FRAME = pd.DataFrame({"y": [1.0, 3, 2, 6, 4, 9, 7, 7], "x": range(8), "g": [*"abababab"]})


@pytest.mark.parametrize(
    "convert",
    [
        lambda dates: dates.dt.date,
        lambda dates: dates.astype(object),
        lambda dates: dates.dt.date.astype("date32[pyarrow]"),
        lambda dates: dates.dt.to_period("D"),
    ],
)
def test_any_date_type_counts_days(convert):
    frame = pd.read_csv(PITFALLS / "dates.csv", parse_dates=["date"])
    frame["date"] = convert(frame.date)
    model = regress.fit(frame, "level ~ date")
    assert_allclose(model.coefficients.estimate, [-2569.900, 0.1320640], rtol=6e-7)  # R's
    new = pd.DataFrame({"date": [datetime.date(1970, 1, 1), None, datetime.date(9999, 12, 31)]})
    assert_allclose(model.predict(new).fitted[:2], [-2569.900, np.nan], rtol=6e-7)


def test_arrow_decimals_are_numbers():
    x = pd.Series(map(Decimal, range(8)), dtype=pd.ArrowDtype(pa.decimal128(5, 2)))
    estimates = regress.fit(FRAME.assign(x=x), "y ~ x").coefficients.estimate
    assert_allclose(estimates, np.polyfit(FRAME.x, FRAME.y, 1)[::-1])


def test_more_columns_than_rows_but_empty_cells():
    frame = FRAME.assign(g=[*"aabbccaa"], h=[*"ppqqrrqq"])
    model = regress.fit(frame, "y ~ g * h")
    assert (len(model.coefficients), model.statistics.df_residual) == (9, 4)
    assert_allclose(model.fitted, frame.groupby(["g", "h"]).y.transform("mean"))
    with pytest.raises(regress.RegressError, match="4 rows for 9 coefficients"):
        regress.fit(frame[::2], "y ~ g * h")


def test_a_dot_leaves_out_the_row_names_that_r_wrote():
    model = regress.fit(regress.read_table(PITFALLS / "r_write_table.txt").frame, "mass ~ .")
    assert_allclose(model.coefficients.estimate, [3.127883, 1.019282, 2.659641], rtol=6e-7)
    assert "`row` names the rows" in model.notes[0]


@pytest.mark.parametrize(("code", "check"), [(999_999_999, "data"), (1e12, "influence")])
def test_a_missing_value_code_in_a_covariate_is_the_first_finding(code, check):
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    frame = pd.DataFrame({"x": x, "y": x + noise / 4})
    frame.loc[1, "x"] = code
    first = regress.diagnose(regress.fit(frame, "y ~ x"))[0]
    assert (first.check, first.level, first.rows) == (check, "matters", (1,))


def test_a_fit_can_be_pickled():
    copy = pickle.loads(pickle.dumps(regress.fit(FRAME, "y ~ x")))
    assert_allclose(copy.predict(FRAME).fitted, np.polyval(np.polyfit(FRAME.x, FRAME.y, 1), FRAME.x))


def test_refit_takes_the_forms_that_fit_takes():
    model = regress.fit(FRAME, "y ~ g", exclude=3).refit(excluded=np.array([1, 2]), references={"g": "b"})
    assert (model.statistics.n, model.coefficients.index[1]) == (6, "g[a]")
    assert len(model.anova(np.int64(3))) == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.refit(confidence="0.9"),
        lambda model: model.refit(errors="HAC", order="x", lags=2.5),
        lambda model: model.refit(errors=np.array([1, 2])),
        lambda model: model.refit(references="g"),
        lambda model: model.refit(excluded=FRAME.x > 3),
        lambda model: model.refit(exclude=[1]),
        lambda model: regress.diagnose(model.data),
        lambda model: model.pairwise(["g"]),
        lambda model: regress.diagnose(model, order=FRAME.x),
        lambda model: regress.fit(FRAME.assign(g=[[1]] * 8), "y ~ g"),
        lambda model: regress.read_table(b"a,b\n1,2\n", separator=3),
    ],
)
def test_a_wrong_type_is_refused(call):
    with pytest.raises(regress.RegressError):
        call(regress.fit(FRAME, "y ~ x + g"))
