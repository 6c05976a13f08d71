"""How long `diagnose` takes, and the named tests beside statsmodels and R."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from statsmodels.stats import diagnostic

import regress
from benchmarks.data import r_frame, shape, table
from benchmarks.harness import WORTH_RACING, Result, best_time, r_peer
from regress.diagnosis.named_tests.auxiliary import breusch_godfrey, breusch_pagan, reset
from regress.diagnosis.named_tests.durbin_watson import durbin_watson
from regress.diagnosis.named_tests.residuals import outlier_test


def troubled(frame):
    """A curve, changing spread, skewed and correlated errors and stray rows, all at once."""
    rng, n = np.random.default_rng(1), len(frame)
    a, b = ((frame[name] - frame[name].mean()) / frame[name].std() for name in ("x0", "x1"))
    noise = np.convolve(rng.exponential(size=n + 1) - 1, [1, 1], "valid")
    noise[:: n // 4] += 60
    return frame.assign(y=frame["y"] + a**2 + np.exp(0.5 * b) * noise)


def diagnosis(frame, at_most, *remarks) -> Result:
    formula = "y ~ " + " + ".join(frame.columns[1:])
    fit = regress.fit(frame.assign(time=np.arange(len(frame))), formula, order="time")
    data = shape(len(frame), sum(name.startswith("x") for name in frame.columns), *remarks)
    return Result(
        "`diagnose`, with an order", data, best_time(lambda: regress.diagnose(fit)), at_most=at_most
    )


def races(rows, covariates) -> Iterator[Result]:
    """Each side starts from its own fitted model."""
    frame, order = table(rows, covariates), np.arange(rows)
    fit = regress.fit(frame, "y ~ .")
    theirs = sm.OLS(frame["y"].to_numpy(), sm.add_constant(frame.to_numpy()[:, 1:])).fit()
    tests = {
        "RESET": (
            lambda: reset(fit),
            lambda: diagnostic.linear_reset(theirs, use_f=True),
            "resettest(fit)",
        ),
        "Breusch–Pagan": (
            lambda: breusch_pagan(fit),
            lambda: diagnostic.het_breuschpagan(theirs.resid, theirs.model.exog),
            "bptest(fit)",
        ),
        "Breusch–Godfrey": (
            lambda: breusch_godfrey(fit, order),
            lambda: diagnostic.acorr_breusch_godfrey(theirs, 1, result_object=True),
            "bgtest(fit)",
        ),
        # statsmodels gives no p-value for the first of these, and refits for every row in the second.
        "Durbin–Watson": (lambda: durbin_watson(fit, order), None, "dwtest(fit)"),
        "Bonferroni outlier test": (
            lambda: (vars(fit).pop("influence", None), outlier_test(fit)),
            None,
            "outlierTest(fit)",
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        setup = f"library(lmtest); library(car); {r_frame(frame, Path(folder, 'data'))}; fit <- lm(y ~ ., d)"
        for name, (ours, in_python, in_r) in tests.items():
            peers = ({"statsmodels": best_time(in_python, 0.5)} if in_python else {}) | r_peer(setup, in_r)
            speedup = 2 if min(peers.values(), default=0) > WORTH_RACING else None
            yield Result(name, shape(rows, covariates), best_time(ours, 0.5), peers, speedup=speedup)


def diagnoses() -> Iterator[Result]:
    for rows, at_most in ((200, 0.05), (5_000, 0.3), (100_000, None), (1_000_000, 2)):
        frame = table(rows, 20)
        yield diagnosis(frame, at_most, "sound")
        yield diagnosis(troubled(frame), at_most, "five faults")
    for frame, remarks in ((table(20_000, 300), []), (table(50_000, 5, levels=300), ["300 levels"])):
        yield diagnosis(frame, None, *remarks, "sound")
        yield diagnosis(troubled(frame), None, *remarks, "five faults")


def run() -> Iterator[Result]:
    yield from diagnoses()
    yield from races(200_000, 20)
