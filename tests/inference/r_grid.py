"""The models of tests/data/r/inference.R, fitted here."""

from functools import cache

import numpy as np
import pytest

import regress
from tests.support import example_frame, r_answers

ANSWERS = r_answers("inference")
ERRORS = {
    "cluster": {"cluster": "group", "errors": "HC1"},
    "HAC": {"errors": "HAC", "order": "time", "lags": 3},
}


@cache
def frame(name):
    data = example_frame("mtcars" if name == "cars" else name)
    if name == "cars":
        data.loc[[3, 17], "hp"] = np.nan
        data.loc[9, "mpg"] = np.nan
        data = data.assign(
            cyls="c" + data["cyl"].astype(str),
            gears="g" + data["gear"].astype(str),
            shift=np.where(data["am"] == 1, "manual", "auto"),
            engine=np.where(data["vs"] == 1, "line", "vee"),
            both=data["wt"] + 2 * data["drat"],
        )
    weights = {"cars": "qsec / 10", "duncan": "education / 50", "savings": "1 / pop75"}[name]
    return data.assign(w=data.eval(weights), group=data.index % 13, time=data.index * 7 % 53)


def fit_of(case, errors="classical"):
    options = ERRORS.get(errors, {"errors": errors})
    return regress.fit(
        frame(case["data"]), case["formula"], weights="w" if case["weighted"] else None, **options
    )


def over_cases(needs=None):
    cases = [case for case in ANSWERS["cases"] if needs is None or case.get(needs)]
    return pytest.mark.parametrize("case", cases, ids=lambda c: c["formula"] + " weighted" * c["weighted"])


def agree(ours, theirs):
    np.testing.assert_allclose(
        np.asarray(ours, dtype=float), np.array(theirs, dtype=float), rtol=1e-8, atol=0
    )
