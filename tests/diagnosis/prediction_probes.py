"""Probes for test_policy.py: new rows with a planted change of a known size."""

import numpy as np
import pandas as pd
from scipy import stats

import regress

N = 4_000
ERRORS = np.random.default_rng(0).permutation(stats.norm.ppf((np.arange(N) + 0.5) / N))
OLD = pd.DataFrame({"x": np.linspace(0, 1, N), "y": ERRORS})


def level(check, new, old=OLD):
    findings = regress.fit(old, "y ~ x").check(new).findings
    return next(finding.level for finding in findings if finding.check == check)


def shift_p(p):
    return level("bias", OLD.assign(y=ERRORS + stats.norm.isf(p / 2) * (2 / N) ** 0.5))


def shortfall(size):
    return level("coverage", OLD.assign(y=np.where(np.arange(N) < N * (0.05 + size), 9, 0)))


def drift(size):
    """A column of two values is its own ranks. With half of the rows at each, its SD is a half."""
    old, new = (OLD.assign(x=1.0 * (np.arange(N) < N * share)) for share in (0.5, 0.5 + size / 2))
    return level("drift", new, old)


def unpredicted(share):
    return level("unpredicted", OLD.assign(x=OLD["x"].mask(np.arange(N) < N * share)))


PROBES = [
    ("ALPHA_NEW_ROWS", 0.007, shift_p, ("minor", "clear")),
    ("ERROR_GROWTH", 1.25, lambda size: level("error", OLD.assign(y=size * ERRORS)), ("minor", "matters")),
    ("COVERAGE_SHORTFALL", 0.05, shortfall, ("minor", "matters")),
    ("DRIFT_SIZE", 0.25, drift, ("clear", "minor")),
    ("UNPREDICTED_SHARE", 0.1, unpredicted, ("minor", "matters")),
]
