import numpy as np
import pytest

import regress
from regress.diagnosis.exclusion import exclusion
from tests.support import PITFALLS, example_frame, plain_csv, r_answers


def test_duncan_without_minister_and_conductor():
    fit = regress.fit(example_frame("duncan"), "prestige ~ income + education")
    effect, answer = exclusion(fit, fit.refit(excluded=(6, 16))), np.array(r_answers("plots")["without"])
    assert effect.table["after"].to_numpy() == pytest.approx(answer[:, 0])
    assert effect.table["p_after"].to_numpy() == pytest.approx(answer[:, 3])
    assert effect.largest_move == "`income` moves most, from 0.5987 to 0.8674 (2.2 standard errors)"
    assert effect.notes == []


def test_a_level_that_goes_has_no_estimate_after():
    fit = regress.fit(plain_csv(PITFALLS / "leverage_one.csv"), "y ~ x + site")
    table = exclusion(fit, fit.refit(excluded=(7,))).table
    assert np.isnan(table.loc["site[island]", "after"])
    assert table.loc["x", "shift"] == pytest.approx(0, abs=1e-12)


def test_coefficients_measured_from_a_new_reference_level_are_not_compared():
    frame = example_frame("duncan")
    fit = regress.fit(frame, "prestige ~ income + type")
    effect = exclusion(fit, fit.refit(excluded=tuple(frame.index[frame["type"] == "bc"])))
    assert "No row of `bc` is left, so `type` is now measured from `prof`" in effect.notes[0]
    assert effect.table["shift"].isna().all()
    assert effect.largest_move == ""
