"""False alarms of `fit.check`, the coverage of empirical intervals, and ridge's speed.

The constants behind the first two were set on the TUNING packages' tables, and are judged on the others.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import regress
from benchmarks._prediction_tables import HELD_OUT, split, tables
from benchmarks.harness import Result, best_time

SPLITS, FEW_ROWS = 2, 15
ROWS, COLUMNS = 200_000, 100


def run() -> Iterator[Result]:
    yield from real_tables()
    yield from ridge()


def _outcome(frame: pd.DataFrame, formula: str, seed: int) -> dict[str, float]:
    fitted, new = split(frame, seed)
    fit = regress.fit(fitted, formula)
    normal, empirical = fit.check(new), fit.refit(prediction_intervals="empirical").check(new)
    widths = [one.table["pred_high"] - one.table["pred_low"] for one in (normal, empirical)]
    widest = widths[1].rank(method="first", pct=True) > 0.8
    found = {"width": widths[1].mean() / widths[0].mean()}
    for name, checked in (("all", normal), ("few", fit.check(new.head(FEW_ROWS)))):
        found[name] = any(finding.is_remark for finding in checked.findings)
    for name, checked in (("normal", normal), ("empirical", empirical)):
        found |= {f"{name} short": checked.coverage < 0.85, f"{name} mean": checked.coverage}
        found[f"{name} widest"] = 1 - checked.table["missed"][widest].mean()
    return found


def real_tables(packages: tuple[str, ...] = HELD_OUT) -> Iterator[Result]:
    outcomes = pd.DataFrame(
        _outcome(frame, formula, seed) for _, frame, formula in tables(packages) for seed in range(SPLITS)
    )
    shares, shape = 100 * outcomes.mean(), f"{len(outcomes) // SPLITS} real tables, {SPLITS} splits"
    yield Result("Any finding on the held-out 30%", shape, shares["all"], unit="%", at_most=5)
    yield Result(f"Any finding on {FEW_ROWS} of those rows", shape, shares["few"], unit="%", at_most=5)
    for task, key, target in (
        ("Empirical 95% intervals cover under 85%", "short", {"at_most": 2}),
        ("Their mean coverage", "mean", {"at_least": 94}),
        ("That of the fifth with the widest spread", "widest", {"at_least": 90}),
    ):
        yield Result(
            task, shape, shares[f"empirical {key}"], {"normal": shares[f"normal {key}"]}, "%", **target
        )
    yield Result("Their width over the normal ones', median", shape, outcomes["width"].median(), unit="x")


def ridge() -> Iterator[Result]:
    from sklearn.linear_model import RidgeCV

    random = np.random.default_rng(0)
    x = random.normal(size=(ROWS, COLUMNS)) + random.normal(size=(ROWS, 1))
    x, shape = (x - x.mean(axis=0)) / x.std(axis=0), f"{ROWS:,} × {COLUMNS}"
    y = x @ random.normal(size=COLUMNS) + 30 * random.normal(size=ROWS)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    fit = regress.fit(frame, "y ~ .", method="ridge")
    peer = RidgeCV(fit.trace.index.to_numpy())
    ours = best_time(lambda: regress.fit(frame, "y ~ .", method="ridge").coefficients)
    peers = {"RidgeCV": best_time(lambda: peer.fit(x, y))}
    yield Result(f"Ridge, tuned over {len(fit.trace)} penalties", shape, ours, peers, speedup=2)
    peers = {"RidgeCV": best_time(lambda: RidgeCV().fit(x, y))}
    yield Result("The same, against RidgeCV's default 3 penalties", shape, ours, peers)
    gap = np.abs(fit.parameters.estimates[1:] - peer.coef_).max() / np.abs(peer.coef_).max()
    yield Result("Largest difference from RidgeCV's slopes", shape, gap, unit="", at_most=1e-8)
