import numpy as np
import pandas as pd
import pytest

import regress
from regress.core import resampling
from tests.inference.r_grid import frame
from tests.support import PITFALLS, plain_csv

DUNCAN = frame("duncan")
UNITS = {
    "rows": ({}, np.arange(45)),
    "clusters": ({"cluster": "group"}, pd.factorize(DUNCAN["group"])[0]),
    "runs": ({"errors": "HAC", "order": "time", "lags": 3}, (DUNCAN["time"].rank().to_numpy(int) - 1) // 4),
}


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("memory", [resampling.BATCH_BYTES, 600])
def test_each_draw_is_a_real_refit_of_its_resample(units, weights, memory, monkeypatch):
    monkeypatch.setattr(resampling, "BATCH_BYTES", memory)
    monkeypatch.setattr(resampling, "PRODUCTS_AT_ONCE", 6)
    options, unit_of_row = UNITS[units]
    result = regress.fit(DUNCAN, "prestige ~ income * education", weights=weights, **options).bootstrap(
        39, seed=7
    )
    x = np.column_stack(
        [np.ones(45), DUNCAN["income"], DUNCAN["education"], DUNCAN["income"] * DUNCAN["education"]]
    )
    roots = np.sqrt(DUNCAN["w"].to_numpy()) if weights else np.ones(45)
    rng, size, refits = np.random.default_rng(7), unit_of_row.max() + 1, []
    for _ in range(39):
        rows = np.concatenate([np.flatnonzero(unit_of_row == unit) for unit in rng.integers(size, size=size)])
        refits.append(
            np.linalg.lstsq((x * roots[:, None])[rows], (DUNCAN["prestige"].to_numpy() * roots)[rows])[0]
        )
    np.testing.assert_allclose(result.draws, refits, rtol=1e-7)
    # Of 39 draws, the 2.5% and 97.5% points are the least and the greatest (Davison and Hinkley's (R + 1)α).
    np.testing.assert_allclose(
        result.table[["conf_low", "conf_high"]].T, [np.min(refits, 0), np.max(refits, 0)], rtol=1e-7
    )


@pytest.mark.parametrize("options", [{"errors": "HC2"}, {"cluster": "group", "errors": "HC1"}])
def test_wild_draws_have_the_sandwich_variance(options):
    fit = regress.fit(DUNCAN, "prestige ~ income + type", weights="w", **options)
    table = fit.bootstrap(40_000, method="wild").table
    np.testing.assert_allclose(table["std_error"], fit.coefficients["std_error"], rtol=0.015)
    assert (table["bias"].abs() < 4 * table["std_error"] / 200).all()


@pytest.mark.parametrize("method", ["cases", "wild"])
def test_many_rows_approach_the_robust_errors(method):
    rng = np.random.default_rng(0)
    x = rng.normal(size=9_001)
    fit = regress.fit(pd.DataFrame({"x": x, "y": x * rng.normal(size=len(x))}), "y ~ x", errors="HC0")
    np.testing.assert_allclose(
        fit.bootstrap(1_000, method=method).table["std_error"], fit.coefficients["std_error"], rtol=0.08
    )


@pytest.mark.parametrize("method", ["cases", "wild"])
def test_the_seed_decides(method):
    fit = regress.fit(DUNCAN, "prestige ~ income")
    first, again, other = (fit.bootstrap(100, seed, method).table for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_resample_without_a_rare_level_still_counts_for_the_rest():
    data = plain_csv(PITFALLS / "leverage_one.csv")
    fit = regress.fit(data, "y ~ x + site")
    result, rng = fit.bootstrap(200), np.random.default_rng(0)
    x = fit.design.matrix({})
    for draw in result.draws.to_numpy():
        rows = rng.integers(12, size=12)
        estimable = np.isclose(np.diag(np.linalg.pinv(x[rows]) @ x[rows]), 1)
        expected = np.linalg.lstsq(x[rows], data["y"].to_numpy()[rows])[0]
        np.testing.assert_allclose(draw, np.where(estimable, expected, np.nan), rtol=1e-6)
    assert result.table.loc["site[island]", "replicates"] < 150
    assert "`site[island]`" in result.notes[1]


def test_an_aliased_column_keeps_an_empty_row():
    table = regress.fit(frame("cars"), "mpg ~ wt + drat + both").bootstrap(200).table
    assert table["conf_low"].isna().tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"replicates": 5}, "from 20"),
        ({"replicates": 1e9}, "whole"),
        ({"seed": -1}, "seed"),
        ({"method": "wilde"}, "`wild`"),
    ],
)
def test_refusals(options, said):
    with pytest.raises(regress.RegressError, match=said):
        regress.fit(DUNCAN, "prestige ~ income").bootstrap(**options)
