"""Absorbed effects with CR1 errors, against fixest and pyfixest; and a category with many levels.

pyfixest takes minutes on workers and firms.
FIXEST_RSCRIPT names the Rscript that has fixest, if the usual one lacks it.
"""

import importlib.util
import os
import subprocess
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import regress
from benchmarks.harness import Result, best_time, r_peer

ROWS, YEARS, FIRMS, COVARIATES = 1_000_000, 10, 10_000, [f"x{j}" for j in range(8)]
RSCRIPT = os.environ.get("FIXEST_RSCRIPT", "Rscript")


def careers() -> pd.DataFrame:
    """Each year 3% of the workers move to a random firm. Covariates go with both kinds of effect."""
    random = np.random.default_rng(0)
    worker, year = np.divmod(np.arange(ROWS), YEARS)
    starts = np.maximum.accumulate(np.arange(ROWS) * ((year == 0) | (random.random(ROWS) < 0.03)))
    firm = random.integers(FIRMS, size=ROWS)[starts]
    effects = random.normal(size=ROWS // YEARS)[worker] + random.normal(size=FIRMS)[firm] + year / YEARS
    frame = pd.DataFrame({name: effects / 2 + random.normal(size=ROWS) for name in COVARIATES})
    return frame.assign(
        y=frame.sum(axis=1) + effects + random.normal(size=ROWS), worker=worker, firm=firm, year=year
    )


def fixest(frame: pd.DataFrame, formula: str) -> dict[str, float]:
    """On all cores, which is not its default."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_numpy(float).T.tofile(path := Path(folder, "data"))
        setup = f"""library(fixest); setFixest_nthreads(0); setFixest_notes(FALSE)
            d <- as.data.frame(matrix(readBin("{path.as_posix()}", "double", {frame.size}), {len(frame)}))
            names(d) <- strsplit("{" ".join(frame.columns)}", " ")[[1]]
            for (name in c("worker", "firm", "year")) d[[name]] <- as.integer(d[[name]])"""
        try:
            found = r_peer(setup, f"coeftable(feols({formula}, d, cluster = ~worker))", RSCRIPT)
        except subprocess.CalledProcessError:  # it is not installed
            return {}
    return {"fixest": found["R"]} if found else {}


def pyfixest(frame: pd.DataFrame, formula: str) -> dict[str, float]:
    if not importlib.util.find_spec("pyfixest"):
        return {}
    from pyfixest import feols

    feols(formula, frame.head(1_000))  # compiles
    return {"pyfixest": best_time(lambda: feols(formula, frame, vcov={"CRV1": "worker"}).tidy())}


def many_levels() -> Iterator[Result]:
    random, n, stores = np.random.default_rng(0), 200_000, 1_990
    store, x = random.integers(stores, size=n), random.normal(size=n)
    y = x + random.normal(size=stores)[store] + random.normal(size=n)
    frame = pd.DataFrame({"y": y, "x": x, "store": [f"store {code}" for code in store]})
    frame["area"] = random.normal(size=stores)[store]

    def work(formula: str, options: dict[str, str]) -> object:
        fit = regress.fit(frame, formula, **options)
        return fit.coefficients, regress.diagnose(fit)

    for formula, options, remark in [
        ("y ~ x + store", {}, ""),
        ("y ~ x + area + store", {}, ", aliased"),
        ("y ~ x + store", {"cluster": "store", "errors": "HC1"}, ", CR1 errors"),
        ("y ~ x + store", {"cluster": "store"}, ", CR2 errors"),
    ]:
        task, shape = f"`{formula}`{remark}: table and findings", f"{n:,} rows, {stores:,} levels"
        yield Result(task, shape, best_time(partial(work, formula, options)), at_most=2)
        tracemalloc.start()
        work(formula, options)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Result(f"{task}, peak memory", shape, peak / 1e6, unit="MB", at_most=800)


def run() -> Iterator[Result]:
    frame = careers()
    for task, effects, speedup in [
        ("Units and years", "worker + year", 2),
        ("Workers and firms", "worker + firm", 5),
    ]:
        formula = f"y ~ {' + '.join(COVARIATES)} | {effects}"
        ours = best_time(lambda f=formula: regress.fit(frame, f, errors="HC1", cluster="worker").coefficients)
        peers = fixest(frame, formula) | pyfixest(frame, formula)
        yield Result(f"{task}, CR1 errors", f"{ROWS:,} × {len(COVARIATES)}", ours, peers, speedup=speedup)
    yield from many_levels()
