"""A model of changes predicts levels. A random walk with drift has them in closed form."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regress
from regress.errors import RegressError

N = 60
WALK = pd.DataFrame({"t": range(N), "y": 50 + np.random.default_rng(0).normal(0.3, 1, N).cumsum()})


def walk_with_drift(y, ahead):
    """The forecast and its 95% limits, from Hyndman and Athanasopoulos, section 5.5."""
    changes = np.diff(y)
    n, centre = len(changes), y[-1] + ahead * changes.mean()
    margin = stats.t.ppf(0.975, n - 1) * changes.std(ddof=1) * np.sqrt(ahead * (1 + ahead / n))
    return np.column_stack([centre, centre - margin, centre + margin])


def levels(fit, new):
    return fit.predict(new, scale="original")[["fitted", "pred_low", "pred_high"]].to_numpy()


@pytest.mark.parametrize(
    ("response", "forth", "back"), [("y", np.array, np.array), ("log(y)", np.log, np.exp)]
)
def test_levels_are_those_of_a_walk_with_drift_in_any_order(response, forth, back):
    ahead = np.array([3, 1, 4, 2])
    fit = regress.fit(WALK, f"diff({response}) ~ 1", order="t")
    expected = back(walk_with_drift(forth(WALK["y"].to_numpy()), ahead))
    assert levels(fit, pd.DataFrame({"t": N - 1 + ahead})) == pytest.approx(expected)


def test_the_tables_own_blank_rows_are_forecast():
    fit = regress.fit(WALK.assign(y=WALK["y"].where(WALK["t"] < N - 3)), "diff(y) ~ 1", order="t")
    assert levels(fit, None) == pytest.approx(walk_with_drift(WALK["y"].to_numpy()[:-3], np.arange(1, 4)))


def test_a_known_level_starts_afresh_and_a_skipped_period_ends_the_forecast():
    fit = regress.fit(WALK, "diff(y) ~ 1", order="t")
    table = fit.predict(pd.DataFrame({"t": [N, N + 1, N + 3], "y": [100, None, None]}), scale="original")
    assert table["fitted"][1] == pytest.approx(100 + WALK["y"].diff().mean())
    assert np.isnan(table["fitted"][2]) and "no level" in table.attrs["notes"][0]
    with pytest.raises(RegressError, match="every period"):
        fit.predict(pd.DataFrame({"t": [N + 5]}), scale="original")


def test_each_unit_and_season_goes_on_from_its_own_level():
    panel = pd.concat([WALK.assign(unit="a"), WALK.assign(unit="b", y=WALK["y"] + 100)], ignore_index=True)
    fit = regress.fit(panel, "diff(y, 2) ~ 1", order="t", unit="unit")
    new = pd.DataFrame({"t": [N, N, N + 1, N + 2], "unit": list("abbb")})
    y, change = WALK["y"].to_numpy(), WALK["y"].diff(2).mean()
    expected = np.array([y[-2], y[-2] + 100, y[-1] + 100, y[-2] + 100 + change]) + change
    assert levels(fit, new)[:, 0] == pytest.approx(expected)
