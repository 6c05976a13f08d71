"""`regress fit` as a whole process, from the file to its last line, beside a script in each peer.

Regress also runs its six checks. The scripts print the summary, the VIFs and three of the usual tests.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from benchmarks.data import shape, table
from benchmarks.harness import Result, best_time

PYTHON = """import sys, numpy as np, pandas as pd, statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
frame = pd.read_csv(sys.argv[1])
x = frame.drop(columns="y").to_numpy()
fit = sm.OLS(frame["y"].to_numpy(), sm.add_constant(x)).fit()
print(fit.summary(), np.diag(np.linalg.inv(np.corrcoef(x, rowvar=False))))
print(linear_reset(fit), het_breuschpagan(fit.resid, fit.model.exog))
print(fit.get_influence().cooks_distance[0].max())
"""
R = """fit <- lm(y ~ ., read.csv(commandArgs(TRUE), colClasses = "numeric"))
summary(fit); car::vif(fit); lmtest::resettest(fit); lmtest::bptest(fit); car::outlierTest(fit)"""
EXPORTS = {"--report": "report.html", "--script": "fit.py", "--csv": "tables"}


def seconds(*command: object) -> float:
    return best_time(
        lambda: subprocess.run(list(map(str, command)), capture_output=True, check=True), budget=3
    )


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        fit = (sys.executable, "-m", "regress", "fit", path, "y ~ .")
        for rows, covariates in ((300, 5), (10_000, 12), (1_000_000, 20)):
            pyarrow.csv.write_csv(pa.Table.from_pandas(table(rows, covariates, seed=9).round(4)), path)
            peers = {"statsmodels": seconds(sys.executable, "-c", PYTHON, path)}
            peers |= (
                {"R": seconds("Rscript", "-e", R.replace("\n", "; "), path)}
                if shutil.which("Rscript")
                else {}
            )
            size = shape(rows, covariates)
            # On a small file every process spends its time starting, and `fits` holds that to a second.
            yield Result("`regress fit`", size, seconds(*fit), peers, speedup=2 if rows > 100_000 else None)
            if rows == 10_000:
                yield Result("with `--json --crosscheck`", size, seconds(*fit, "--json", "--crosscheck"))
                for flag, name in EXPORTS.items():
                    yield Result(f"with `{flag}`", size, seconds(*fit, flag, Path(folder, name)))
