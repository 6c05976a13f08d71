"""Probes of the thresholds for groups and for the kinds of dependence in time; see test_policy.py."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy import stats

import regress
from regress.diagnosis.structure.series import Serial
from tests.diagnosis.cases import by_check


def independence(frame, formula):
    return by_check(regress.fit(frame.sample(frac=1, random_state=0), formula))["independence"].level


def groups_at(p, groups=500, size=20):
    """A one-way layout whose F test has this p-value. The mean's test gets 60% of the false alarms."""
    within = stats.zscore(np.resize([1.0, -1], (groups, size)), axis=1, ddof=1)
    f = stats.f.isf(0.6 * p, groups - 1, groups * (size - 1))
    means = stats.zscore(np.resize([1.0, -1], groups), ddof=1) * np.sqrt(f / size)
    labels = np.repeat([f"g{each}" for each in range(groups)], size)
    return independence(pd.DataFrame({"y": (within + means[:, None]).ravel(), "g": labels}), "y ~ 1")


def so_many_groups(levels):
    rng, codes = np.random.default_rng(0), np.arange(800) % int(levels)
    x, y = (np.cos(turn * codes) + 0.5 * rng.normal(size=800) for turn in (1, 2.2))
    return independence(pd.DataFrame({"x": x, "y": y, "g": [f"g{code}" for code in codes]}), "y ~ x")


def pattern(correlation=0.3, factor=1.0, trend=(0.0, 0.9), season=0.0):
    series = SimpleNamespace(
        n=400,
        correlations=[correlation],
        has_slow_covariate=True,
        covariate_correlation=0.99,
        trend=trend,
        season=(12, season),
    )
    inflation, scores = np.array([factor**2]), SimpleNamespace(answers=[0])
    return Serial(
        scores=scores, margin=1, inflation=inflation, factors=inflation, series=series, lag=1
    ).pattern


PROBES = [
    ("ALPHA_GROUPS", 0.004, groups_at, ("minor", "clear")),
    ("FEWEST_CLUSTERS", 8, so_many_groups, ("minor", "matters")),
    ("DRIFT_ROWS", 25, lambda rows: pattern((400 - rows) / (400 + rows)), ("drift", "persistence")),
    ("DRIFT_FACTOR", 1.3, lambda factor: pattern(factor=factor), ("persistence", "drift")),
    ("TREND_SHARE", 0.3, lambda share: pattern(trend=(share, 0)), ("persistence", "trend")),
    ("AFTER_TREND", 0.5, lambda left: pattern(0.95, trend=(0.9, left)), ("trend", "drift")),
    ("SEASON_SHARE", 0.3, lambda share: pattern(season=share), ("persistence", "season")),
]
