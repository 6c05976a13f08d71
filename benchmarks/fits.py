"""From a DataFrame to coefficients, row diagnostics and VIFs, beside statsmodels and R.

statsmodels gets its best: a ready array, closed-form deletion diagnostics, and VIFs from the inverse
correlation matrix. R gets `lm`, its influence measures and `car::vif`, on data already in memory.
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import regress
from benchmarks.data import r_frame, shape, table
from benchmarks.harness import Result, best_time, r_peer

TASK = "Fit with diagnostics and VIFs"
R_WORK = """fit <- lm(y ~ . - w, d, weights = if (weighted) w); summary(fit)
    i <- lm.influence(fit, do.coef = FALSE)
    rstandard(fit, i); rstudent(fit, i); cooks.distance(fit, i); dffits(fit, i); vif(fit)"""


def ours(frame: pd.DataFrame, formula: str = "y ~ .", weights: str | None = None) -> object:
    fit = regress.fit(frame, formula, weights=weights)
    return fit.coefficients, fit.statistics, fit.observations, fit.vif


def diagnostics(model: sm.OLS) -> object:
    fit = model.fit()
    influence = (fit if type(model) is sm.OLS else sm.OLS(model.wendog, model.wexog).fit()).get_influence()
    leverage, standardized = influence.hat_matrix_diag, influence.resid_studentized_internal
    studentized = standardized * np.sqrt((fit.df_resid - 1) / (fit.df_resid - standardized**2))
    cooks = standardized**2 * leverage / ((1 - leverage) * len(fit.params))
    dffits = studentized * np.sqrt(leverage / (1 - leverage))
    vif = np.diag(np.linalg.inv(np.corrcoef(model.exog[:, 1:], rowvar=False)))
    return fit.params, fit.bse, fit.pvalues, fit.conf_int(), fit.rsquared, fit.aic, cooks, dffits, vif


def peers(frame: pd.DataFrame, with_r: bool = True) -> dict[str, float]:
    covariates = pd.get_dummies(frame.drop(columns=["y", "w"], errors="ignore"), drop_first=True)
    matrix, response = (
        np.column_stack([np.ones(len(frame)), covariates.to_numpy(float)]),
        frame["y"].to_numpy(),
    )
    options = {"weights": frame["w"].to_numpy()} if "w" in frame else {}
    options |= {"missing": "drop"} if covariates.isna().any(axis=None) else {}
    model = sm.WLS if "w" in frame else sm.OLS
    times = {"statsmodels": best_time(lambda: diagnostics(model(response, matrix, hasconst=True, **options)))}
    if not with_r:
        return times
    with tempfile.TemporaryDirectory() as folder:
        load = r_frame(frame.assign(w=frame.get("w", 1.0)), Path(folder, "data"))
        setup = f"library(car); weighted <- {str('w' in frame).upper()}; {load}"
        return times | r_peer(setup, R_WORK)


def beside_peers(frame: pd.DataFrame, speedup: float, *remarks: str, with_r: bool = True) -> Result:
    covariates = sum(name.startswith("x") for name in frame.columns)
    seconds = best_time(lambda: ours(frame, weights="w" if "w" in frame else None))
    return Result(
        TASK, shape(len(frame), covariates, *remarks), seconds, peers(frame, with_r), speedup=speedup
    )


def peak_bytes(frame: pd.DataFrame) -> int:
    tracemalloc.start()
    ours(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def first_coefficient_seconds(path: Path) -> float:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "regress", "fit", path, "y ~ ."], stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout and any(line.startswith("Intercept") for line in process.stdout)
        seconds = time.perf_counter() - start
        process.stdout.read()
    return seconds


def run() -> Iterator[Result]:
    small, formula = table(300, 5, seed=1), "y ~ x0 + x1 + x2 + x3 + x4"
    peer = {"statsmodels' formulas": best_time(lambda: diagnostics(smf.ols(formula, small)), most=200)}
    yield Result(TASK, shape(300, 5), best_time(lambda: ours(small, formula), most=200), peer, speedup=2)
    for covariates in (4, 12, 20):
        yield beside_peers(table(10_000, covariates, seed=2), 2)
    for frame, speedup in [
        (table(1_000_000, 20), 10),
        (table(20_000, 300), 3),
        (table(3_000_000, 4, seed=3), 3),
    ]:
        yield (result := beside_peers(frame, speedup))
        twice = best_time(lambda: [cells.to_numpy().sum() for _, cells in [*frame.items()] * 2])  # noqa: B023
        yield Result(
            "Its time, over that to read the data twice", result.shape, result.ours / twice, unit="x"
        )
        share = peak_bytes(frame) / frame.memory_usage().sum()
        yield Result("Its extra memory, over the data's size", result.shape, share, unit="x", at_most=2)
    frame = table(1_000_000, 20, seed=9)
    by_row = pd.DataFrame(np.ascontiguousarray(frame), columns=frame.columns, copy=False)
    yield beside_peers(by_row, 2, "stored row by row", with_r=False)
    yield beside_peers(table(150_000, 5, levels=60, seed=4), 4, "and a 60-level category")
    yield beside_peers(table(30_000, 3, levels=500, seed=5), 2, "and a 500-level category", with_r=False)
    yield beside_peers(table(500_000, 12, correlation=1 - 1e-10, seed=6), 2, "VIFs of 1e10", with_r=False)
    rng, frame = np.random.default_rng(7), table(700_000, 8, seed=7)
    yield beside_peers(frame.assign(w=rng.uniform(0.1, 4, len(frame))), 2, "weighted")
    yield beside_peers(frame.mask(rng.random(frame.shape) < 0.01), 2, "1% of cells missing")
    huge = table(10_000_000, 10, seed=8)
    yield (result := beside_peers(huge, 5, with_r=False))
    tenth = huge.iloc[:1_000_000].copy()
    growth = "1,000,000 to 10,000,000 × 10"
    yield Result("Growth in time", growth, result.ours / best_time(lambda: ours(tenth)), unit="x", at_most=12)
    yield Result("Growth in memory", growth, peak_bytes(huge) / peak_bytes(tenth), unit="x", at_most=12)
    with tempfile.TemporaryDirectory() as folder:
        small.to_csv(path := Path(folder, "small.csv"), index=False)
        seconds = min(first_coefficient_seconds(path) for _ in range(5))
    yield Result("`regress fit` to its coefficients", shape(300, 5), seconds, at_most=1)
