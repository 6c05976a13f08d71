"""Logistic and Poisson estimates that rest on less than they seem to."""

import numpy as np
import pandas as pd
import pytest

import regress


def finding(fit, check):
    return next(each for each in regress.diagnose(fit) if each.check == check)


def test_heavy_clusters_put_in_doubt_only_what_compares_clusters():
    random, brood = np.random.default_rng(0), np.repeat(np.arange(60), 6)
    y = random.poisson(np.where(brood < 4, 100, 2))
    frame = pd.DataFrame({"y": y, "treated": brood % 2, "x": random.normal(size=360), "brood": brood})
    found = finding(regress.fit(frame, "y ~ treated + x", family="poisson", cluster="brood"), "independence")
    assert (found.level, found.doubts) == ("matters", ("treated",))
    assert "in 3 of the 60 clusters" in found.seen
    within = regress.fit(frame, "y ~ treated + x", family="poisson", cluster="brood", focus="x")
    assert "hold most" not in finding(within, "independence").title


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("reference", ["common", "rare"])
@pytest.mark.parametrize(("rows", "from_penalty"), [(8, True), (10, False)])
def test_a_sign_that_firths_penalty_gives_is_named(rows, from_penalty, reference, flipped):
    """With half an event added to each cell, the odds are 0.5 / (rows + 0.5) against 20.5 / 380.5."""
    y = np.append(np.arange(400) % 20 == 0, np.zeros(rows, bool)) ^ flipped
    frame = pd.DataFrame({"y": y, "g": ["common"] * 400 + ["rare"] * rows})
    fit = regress.fit(
        frame, "y ~ g", family="binomial", method="firth", references={"g": reference}, focus="g"
    )
    found = finding(fit, "response")
    assert ("sign from the penalty" in found.title) == from_penalty
    assert (found.level == "matters") == bool(found.doubts) == from_penalty
