"""Robust errors, ANOVA, hypotheses, effects and the bootstrap, each with its fit, beside statsmodels and R.

statsmodels gets a ready array, and its Wald tests in place of the slower `anova_lm`. R gets data already in
memory, and `.lm.fit` inside `boot`. R, by far the slower peer at sandwiches, is left out of the largest.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm

import regress
from benchmarks.data import r_frame, shape, table
from benchmarks.harness import Result, best_time, r_peer

LAGS = 10
ROWS_PER_CLUSTER = 100


@dataclass(frozen=True)
class Task:
    name: str
    ours: Callable[[], object]
    statsmodels: Callable[[], object]
    r: str


def tasks(frame: pd.DataFrame, replicates: int) -> dict[str, Task]:
    names = list(frame.columns.drop(["y", "firm", "time"]))
    formula = f"y ~ {' + '.join(names)}"
    dummies = pd.get_dummies(frame[names], drop_first=True)
    matrix, response = np.column_stack([np.ones(len(frame)), dummies.to_numpy(float)]), frame["y"].to_numpy()
    axes, numbers = np.eye(matrix.shape[1]), len(names) - ("g" in names)
    terms = [axes[[j + 1]] for j in range(numbers)] + [axes[numbers + 1 :]] * ("g" in names)
    lm = f"fit <- lm({formula}, d)"

    def fitted(rows: object = slice(None), **options: object) -> sm.regression.linear_model.RegressionResults:
        return sm.OLS(response[rows], matrix[rows], hasconst=True).fit(use_t=True, **options)

    def errors(name: str, ours: dict, theirs: dict, r: str) -> Task:
        return Task(
            f"Fit with {name} errors",
            lambda: regress.fit(frame, formula, **ours).coefficients,
            lambda: (result := fitted(**theirs), result.pvalues, result.conf_int()),
            f"{lm}; coeftest(fit, {r})",
        )

    def their_pairs() -> object:
        levels = np.vstack([np.zeros(len(axes)), terms[-1]])
        first, second = np.triu_indices(len(levels), 1)
        tests = fitted().t_test(levels[second] - levels[first])
        return tests.conf_int(), sm.stats.multipletests(tests.pvalue, method="holm")

    def their_effect() -> object:
        fit, grid = fitted(), np.tile(matrix.mean(axis=0), (100, 1))
        grid[:, 1] = np.linspace(matrix[:, 1].min(), matrix[:, 1].max(), 100)
        return fit.get_prediction(grid).conf_int(), fit.resid + fit.params[1] * matrix[:, 1]

    rng = np.random.default_rng(0)
    return {
        "HC1": errors("HC1", {"errors": "HC1"}, {"cov_type": "HC1"}, "vcovHC(fit, 'HC1')"),
        "HC3": errors("HC3", {"errors": "HC3"}, {"cov_type": "HC3"}, "vcovHC(fit, 'HC3')"),
        "cluster": errors(
            "clustered (CR1)",
            {"cluster": "firm", "errors": "HC1"},
            {"cov_type": "cluster", "cov_kwds": {"groups": frame["firm"].to_numpy()}},
            "vcovCL(fit, d$firm, type = 'HC1')",
        ),
        "HAC": errors(
            f"Newey–West ({LAGS} lags)",
            {"errors": "HAC", "order": "time", "lags": LAGS},
            {"cov_type": "HAC", "cov_kwds": {"maxlags": LAGS}},
            f"NeweyWest(fit, {LAGS}, prewhite = FALSE)",
        ),
        "anova": Task(
            "Fit with type II ANOVA",
            lambda: regress.fit(frame, formula).anova(2),
            lambda: list(map(fitted().f_test, terms)),
            f"{lm}; Anova(fit)",
        ),
        "test": Task(
            "Fit with a joint hypothesis",
            lambda: regress.fit(frame, formula).test("x0 = x1", "x2 = 0"),
            lambda: fitted().f_test([axes[1] - axes[2], axes[3]]),
            f"{lm}; linearHypothesis(fit, c('x0 = x1', 'x2 = 0'))",
        ),
        "pairs": Task(
            "Fit with every pair of levels",
            lambda: regress.fit(frame, formula).pairwise("g"),
            their_pairs,
            "",
        ),
        "effect": Task(
            "Fit with an effect curve",
            lambda: regress.fit(frame, formula).effect("x0"),
            their_effect,
            f"{lm}; predict(fit, type = 'terms', terms = 'x0', se.fit = TRUE)",
        ),
        "bootstrap": Task(
            f"Fit with {replicates:,} bootstrap resamples",
            lambda: regress.fit(frame, formula).bootstrap(replicates),
            lambda: [fitted(rng.integers(len(frame), size=len(frame))).params for _ in range(replicates)],
            f"X <- model.matrix({formula}, d); boot::boot(d$y, function(y, i) .lm.fit(X[i, ], y[i])$coef, "
            f"{replicates})",
        ),
    }


def measure(
    rows: int, covariates: int, chosen: str, levels: int = 0, replicates: int = 20, without_r: str = ""
) -> Iterator[Result]:
    frame = table(rows, covariates, levels=levels)
    frame["firm"] = np.random.default_rng(1).integers(rows // ROWS_PER_CLUSTER, size=rows)
    frame["time"] = np.arange(rows)
    known = tasks(frame, replicates)
    with tempfile.TemporaryDirectory() as folder:
        setup = "library(car); library(sandwich); library(lmtest)\n" + r_frame(frame, Path(folder, "data"))
        for key in chosen.split():
            task = known[key]
            peers = {"statsmodels": best_time(task.statsmodels, budget=1)}
            peers |= {} if key in without_r.split() else r_peer(setup, task.r)
            remarks = [f"a category of {levels} levels"] if levels else []
            yield Result(
                task.name,
                shape(rows, covariates, *remarks),
                best_time(task.ours, budget=0.7),
                peers,
                speedup=2,
            )


def run() -> Iterator[Result]:
    yield from measure(1_000_000, 20, "HC3 cluster HAC anova test", without_r="HC3 HAC")
    yield from measure(1_000_000, 4, "HC1 cluster HAC anova effect bootstrap")
    yield from measure(150_000, 5, "cluster anova pairs", levels=60, without_r="pairs")
    yield from measure(20_000, 300, "HC1 anova", without_r="HC1")
    yield from measure(10_000, 10, "bootstrap", replicates=500)
