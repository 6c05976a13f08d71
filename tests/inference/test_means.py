"""Adjusted means and simultaneous comparisons, against emmeans."""

import json

import numpy as np
import pytest

import regress
from regress.inference.testing.pairwise import means, pairwise
from tests.support import DATA, example_frame

ANSWERS = json.loads((DATA / "r/means.json").read_text())  # estimate, error, df, limits, t, p
FIT = regress.fit(example_frame("mtcars"), "mpg ~ factor(cyl) * factor(am) + wt")
BY = {"overall": None, "within": "am"}


@pytest.mark.parametrize("case", BY)
def test_means(case):
    expected = np.array(ANSWERS[case]["means"])[:, [0, 1, 3, 4]]
    assert means(FIT, "cyl", BY[case]).to_numpy() == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("case", BY)
@pytest.mark.parametrize(("adjust", "tolerance"), [("tukey", 1e-5), ("dunnett", 5e-3)])  # R's own is random
def test_comparisons(case, adjust, tolerance):
    table = pairwise(FIT, "cyl", BY[case], adjust)[["estimate", "conf_low", "conf_high", f"p_{adjust}"]]
    assert table.to_numpy() == pytest.approx(np.array(ANSWERS[case][adjust])[:, [0, 3, 4, 6]], abs=tolerance)


def test_dunnetts_control_is_the_reference_level():
    assert pairwise(FIT.refit(references={"cyl": 6}), "cyl", adjust="dunnett").index.tolist() == [
        "4 − 6",
        "8 − 6",
    ]
