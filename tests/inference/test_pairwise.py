import numpy as np
import pandas as pd
import pytest

import regress
from regress.inference.testing.pairwise import holm
from tests.inference.r_grid import ANSWERS, agree, fit_of, frame, over_cases


@over_cases("category")
def test_agreement_with_r(case):
    for errors, found in case["errors"].items():
        table = fit_of(case, errors).pairwise(case["category"])
        agree(table.drop(columns="p_holm"), found["pairwise"])
        agree(table["p_holm"], found["holm"])


def test_holm_with_ties_and_gaps():
    agree(holm(np.array(ANSWERS["holm"]["p"], dtype=float)), ANSWERS["holm"]["adjusted"])


def test_an_empty_cell_spoils_only_its_own_differences():
    cars = frame("cars")
    fit = regress.fit(cars, "mpg ~ cyls * gears")
    means = cars.groupby(["gears", "cyls"])["mpg"].mean().unstack()
    expected = [
        row[b] - row[a] for _, row in means.iterrows() for a, b in [("c4", "c6"), ("c4", "c8"), ("c6", "c8")]
    ]
    table = fit.pairwise("cyls", by="gears")
    agree(table["estimate"], expected)
    assert table.index[0] == "c6 − c4 (gears: g3)"
    assert fit.pairwise("cyls")["estimate"].isna().tolist() == [False, True, True]


def test_refusals():
    fit = regress.fit(frame("cars"), "mpg ~ cyls + wt")
    with pytest.raises(regress.RegressError, match="no levels to compare"):
        fit.pairwise("wt")
    with pytest.raises(regress.RegressError, match="did you mean `cyls`"):
        fit.pairwise("cyl")
    many = pd.DataFrame({"y": np.sin(np.arange(400)), "g": np.arange(400) % 120})
    with pytest.raises(regress.RegressError, match="7,140 comparisons"):
        regress.fit(many, "y ~ factor(g)").pairwise("g")
