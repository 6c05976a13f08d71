"""Probes for test_policy.py: new rows with a planted change of a known size."""

from unittest import mock

import numpy as np
import pandas as pd
from scipy import stats

import regress
from regress.diagnosis.check import Case
from regress.diagnosis.checks import overfit
from regress.inference.selection.search_error import SearchError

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


def flattered_fit(ratio):
    """With r groups in n rows, the leave-one-out error is at least about σ̂ √(n / (n − r))."""
    n = 600
    groups = np.arange(n) % round(n * (1 - ratio**-2))
    fit = regress.fit(pd.DataFrame({"y": ERRORS[:n], "g": groups.astype(str)}), "y ~ g", purpose="predict")
    return overfit.measure(Case(fit, None)).judge()


def flattered_search(ratio):
    frame = OLD.head(100).assign(z=ERRORS[-100:])
    fit = regress.fit(frame, "y ~ x", chosen_from="y ~ .")
    shown = np.mean((fit.residuals / (1 - fit.observations["leverage"])) ** 2) ** 0.5
    with mock.patch.object(
        overfit, "search_error", return_value=SearchError(np.array([ratio * shown]), {}, "")
    ):
        return overfit.measure(Case(fit, None)).judge()


PROBES = [
    ("FLATTERED_FIT", 1.2, flattered_fit, ("clear", "matters")),
    ("FLATTERED_SEARCH", 1.1, flattered_search, ("clear", "minor")),
    ("ALPHA_NEW_ROWS", 0.007, shift_p, ("minor", "clear")),
    ("ERROR_GROWTH", 1.25, lambda size: level("error", OLD.assign(y=size * ERRORS)), ("minor", "matters")),
    ("COVERAGE_SHORTFALL", 0.05, shortfall, ("minor", "matters")),
    ("DRIFT_SIZE", 0.25, drift, ("clear", "minor")),
    ("UNPREDICTED_SHARE", 0.1, unpredicted, ("minor", "matters")),
]
