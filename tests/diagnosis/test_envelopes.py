import numpy as np
import pandas as pd
import pytest

import regress
from regress.diagnosis.envelopes import Envelopes, normal_quantiles, sound_residuals, standardized
from tests.support import PITFALLS, example_frame, plain_csv


def design(n, random):
    return pd.DataFrame(
        {
            "a": random.normal(size=n),
            "b": random.lognormal(size=n),
            "g": np.resize(list("aaaabbbccd"), n),
            "w": random.lognormal(size=n),
        }
    )


def inside(fit, seed=0):
    """Whether each of the four curves stays wholly inside its band. Every point of the Q-Q plot counts."""
    envelopes = Envelopes(fit, seed=seed)
    trends = {
        "fitted": envelopes.residual_trend(),
        "covariate": envelopes.residual_trend(fit.data["b"].to_numpy()),
        "scale": envelopes.spread_trend(),
    }
    band, ordered = envelopes.quantile_band(), np.sort(fit.influence.std_residual)
    x = normal_quantiles(np.arange(len(ordered), dtype=float), len(ordered))
    low, high = np.interp(x, band.x, band.low), np.interp(x, band.x, band.high)
    held = {name: bool(np.all((c.low <= c.y) & (c.y <= c.high))) for name, c in trends.items()}
    return held | {"qq": bool(np.all((low <= ordered) & (ordered <= high)))}


@pytest.mark.parametrize(
    ("n", "formula", "weights", "sets"),
    [
        (30, "y ~ a + b + g", "w", 600),
        (1_100, "y ~ a + b + g", None, 200),
        (1_100, "y ~ 0 + a + b", "w", 200),
    ],
)
def test_sound_data_stays_wholly_inside_95_percent_of_the_time(n, formula, weights, sets):
    """Beyond 1,000 rows the bands come from the large-sample law, so these are its hardest cases."""
    random = np.random.default_rng(n)
    frame = design(n, random)
    spread = 1 / np.sqrt(frame["w"]) if weights else 1
    responses = (frame["a"] + frame["b"] + spread * random.normal(size=n) for _ in range(sets))
    fits = (regress.fit(frame.assign(y=y), formula, weights=weights) for y in responses)
    coverage = pd.DataFrame(inside(fit, seed) for seed, fit in enumerate(fits)).mean()
    binomial_error = np.sqrt(0.95 * 0.05 / sets)
    assert coverage.to_dict() == pytest.approx(dict.fromkeys(coverage.index, 0.95), abs=3 * binomial_error)
    assert coverage.mean() == pytest.approx(0.95, abs=2 * binomial_error)


@pytest.mark.parametrize("n", [200, 5_000])
@pytest.mark.parametrize("plot", ["fitted", "scale", "qq"])
def test_each_fault_leaves_its_band(n, plot):
    random = np.random.default_rng(3)
    frame, noise = design(n, random), random.normal(size=n)
    errors = {"fitted": frame["a"] ** 2 + noise, "scale": np.exp(frame["a"] / 2) * noise, "qq": np.exp(noise)}
    assert not inside(regress.fit(frame.assign(y=3 * frame["a"] + errors[plot]), "y ~ a"))[plot]


def test_sound_residuals_are_residuals_of_this_design():
    frame = example_frame("duncan")
    fit = regress.fit(frame, "prestige ~ income + type", weights="education")
    sound = sound_residuals(fit, 4_000)
    columns = np.column_stack([frame["income"], pd.get_dummies(frame["type"])]).astype(float)
    assert sound @ (columns * np.sqrt(frame[["education"]].to_numpy())) == pytest.approx(0, abs=1e-6)
    assert (sound**2).sum(axis=1) == pytest.approx(fit.statistics.rss)
    # Var(e) = σ²(1 − h), so standardizing gives every row a variance of 1, whatever its leverage.
    assert standardized(fit, sound).var(axis=0) == pytest.approx(1, abs=0.08)


def test_a_row_of_leverage_one_spoils_no_band():
    envelopes = Envelopes(regress.fit(plain_csv(PITFALLS / "leverage_one.csv"), "y ~ x + site"))
    curves = [envelopes.residual_trend(), envelopes.spread_trend(), envelopes.quantile_band()]
    assert all(np.all(curve.low < curve.high) for curve in curves)
    assert len(curves[-1].x) == 11


def test_the_same_on_every_run():
    first, second = (Envelopes(regress.fit(example_frame("trees"), "volume ~ diameter")) for _ in range(2))
    assert np.array_equal(first.quantile_band().high, second.quantile_band().high)


def test_no_band_with_one_degree_of_freedom():
    fit = regress.fit(plain_csv(PITFALLS / "too_few_rows.csv"), "y ~ x1 + x2 + x3 + x4 + x5 + x6")
    assert Envelopes(fit).quantile_band().low is None
