import numpy as np
import pandas as pd
import pytest

import regress
from regress.diagnosis.lineup import PANELS, lineup, rank_by_votes
from tests.support import example_frame


def sound(n, seed):
    random = np.random.default_rng(seed)
    x = random.exponential(size=n)
    return pd.DataFrame({"x": x, "y": x + random.normal(size=n)})


def test_one_panel_is_the_data_and_the_others_are_residuals_of_the_same_design():
    fit = regress.fit(example_frame("duncan"), "prestige ~ income + education")
    panels = lineup(fit, seed=4)
    assert [np.array_equal(panel.y, fit.residuals) for panel in panels.panels] == [
        place == panels.real for place in range(PANELS)
    ]
    for panel in panels.panels:
        assert panel.y @ panel.y == pytest.approx(fit.statistics.rss)
        np.testing.assert_allclose(panel.y @ fit.design.matrix({}), 0, atol=1e-8)


@pytest.mark.parametrize(("kind", "n"), [("fitted", 30), ("scale", 400), ("qq", 400)])
def test_sound_data_stands_out_no_more_than_a_decoy(kind, n):
    ranks, places = [], set()
    for seed in range(120):
        panels = lineup(regress.fit(sound(n, seed + 1000), "y ~ x"), kind, seed)
        oddness = np.array([np.abs(panel.y).max() + np.ptp(panel.trend.y) for panel in panels.panels])
        ranks.append(np.mean(oddness < oddness[panels.real]))
        places.add(panels.real)
    assert np.mean(ranks) == pytest.approx(0.475, abs=0.08)  # three standard errors
    assert len(places) >= PANELS - 1


def test_thinning_keeps_an_outlier():
    frame = sound(20_000, 0)
    frame.loc[123, "y"] += 12
    panels = lineup(regress.fit(frame, "y ~ x"))
    assert panels.thinned and max(len(panel.y) for panel in panels.panels) < 300
    assert np.argmax([panel.y.max() for panel in panels.panels]) == panels.real


def test_too_few_rows_are_refused():
    with pytest.raises(regress.RegressError, match="more rows"):
        lineup(regress.fit(sound(4, 0), "y ~ x"))


def test_the_rank_by_votes_is_a_valid_p_value_however_the_class_votes():
    """If the model holds, the real panel is equally likely to be any, whatever the votes are."""
    herd, spread = [60] + [0] * 19, np.random.default_rng(0).poisson(3, PANELS).tolist()
    for votes in (herd, spread, [3] * PANELS):
        ranks = np.array([rank_by_votes(votes, real) for real in range(PANELS)])
        assert all((ranks <= level).sum() <= level for level in range(1, PANELS + 1))
    assert [rank_by_votes(range(PANELS), real) for real in (19, 18, 0)] == [1, 2, 20]
