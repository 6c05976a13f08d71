"""Seeded intervals for the coefficients, resampling whatever the chosen errors take as independent."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from regress import wording
from regress.core.resampling import BATCH_BYTES, Units, resampled, wild
from regress.core.what_if import needs_refits, refitted
from regress.errors import RegressError
from regress.inference.model import Model
from regress.wording import no_such

Method = Literal["cases", "wild"]
METHODS = {"cases": resampled, "wild": wild}
FEWEST_REPLICATES, MOST_REPLICATES = 20, 100_000
MOST_DRAWS = 20_000_000  # replicates × coefficients
MOST_WORK = 5e12  # multiplications: several minutes
REFIT_WORK, REFIT_WORK_A_CELL = 3e7, 200  # the same time as sweeping absorbed effects again


@dataclass(frozen=True)
class Bootstrap:
    table: pd.DataFrame  # a row per coefficient: estimate bias std_error conf_low conf_high replicates
    draws: pd.DataFrame  # a row per replicate; NaN where it cannot estimate a coefficient
    notes: tuple[str, ...]


def bootstrap(
    fit: Model,
    replicates: int = 2_000,
    seed: int = 0,
    method: Method = "cases",
    progress: Callable[[float], object] | None = None,
) -> Bootstrap:
    """Rows keep their weights, and any scaling stays that of the whole sample."""
    fit.estimates.require("bootstrap")
    units, what = fit.uncertainty.units()
    _check(fit, replicates, seed, method, units)
    parameters, names = fit.parameters, fit.design.names
    batches, done = [], 0
    draw = refitted if method == "cases" and needs_refits(fit.estimates.solution, units) else METHODS[method]
    for batch in draw(
        fit.estimates.solution, units, replicates, np.random.default_rng(seed), parameters.basis
    ):
        batches.append(batch)
        done += len(batch)
        if progress:
            progress(done / replicates)
    shifts = np.vstack(batches)
    shifts[:, ~parameters.kept] = np.nan
    estimates = np.where(parameters.kept, parameters.estimates, np.nan)
    usable, tail = np.isfinite(shifts).sum(axis=0), (1 - fit.spec.confidence) / 2
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a column may be all NaN
        low, high = np.nanquantile(shifts, [tail, 1 - tail], axis=0, method="weibull")
        summary = {"bias": np.nanmean(shifts, axis=0), "std_error": np.nanstd(shifts, axis=0, ddof=1)}
    summary |= {"conf_low": estimates + low, "conf_high": estimates + high}
    table = pd.DataFrame({"estimate": estimates, **summary, "replicates": usable}, index=names)

    how = f"resamples of {what}" if method == "cases" else f"draws of a random sign for each of {what}"
    notes = [f"Percentile intervals from {replicates:,} {how}, with seed {seed}."]
    if len(short := np.flatnonzero(parameters.kept & (usable < 0.99 * replicates))):
        notes.append(
            f"Some resamples cannot estimate {wording.names((names[j] for j in short), 4)}, and are not "
            "counted there. Those intervals rest on few rows and may be too narrow; the wild bootstrap "
            "keeps every row."
        )
    if carried := fit.uncertainty.carried(parameters.basis):
        notes.append(
            f"A few clusters carry {wording.names((names[j] for j in carried), 4)}, so these intervals "
            "are too narrow there."
        )
    if (replicates + 1) * tail < 5:
        notes.append(f"These are too few for a {wording.percent(fit.spec.confidence)} interval. Draw more.")
    return Bootstrap(table, pd.DataFrame(estimates + shifts, columns=names), tuple(notes))


def work(fit: Model, replicates: int, method: Method) -> float:
    """Roughly how many multiplications it takes; drawing a unit costs as much as some hundreds."""
    rank, n, codes = fit.estimates.rank, fit.design.n, fit.uncertainty.units()[0]
    units = n if codes is None else int(codes.max()) + 1
    if method == "wild":
        return replicates * units * (rank + 20.0)
    if needs_refits(fit.estimates.solution, codes):
        return replicates * (n * (rank + 10.0) * REFIT_WORK_A_CELL + REFIT_WORK)
    cells = rank * (rank + 3) / 2
    summed_once = 8 * units * cells <= BATCH_BYTES
    return replicates * ((units if summed_once else n) * cells + 200 * units + 10.0 * rank**3)


def check_draws(fit: Model, replicates: int, seed: int, most: int = MOST_REPLICATES) -> None:
    if not isinstance(replicates, int | np.integer) or not FEWEST_REPLICATES <= replicates <= most:
        raise RegressError(f"Choose a whole number of resamples from {FEWEST_REPLICATES} to {most:,}.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise RegressError("The seed must be a whole number, zero or more.")
    if fit.estimates.exact:
        raise RegressError("The fit is exact, so every resample gives the same coefficients.")


def _check(fit: Model, replicates: int, seed: int, method: Method, units: Units) -> None:
    if method not in METHODS:
        raise RegressError(no_such("bootstrap method", str(method), METHODS))
    check_draws(fit, replicates, seed, min(MOST_REPLICATES, MOST_DRAWS // fit.design.layout.width))
    if units is not None and not units.any():
        raise RegressError("The lags span all the rows, which leaves nothing to resample. Use fewer lags.")
    if work(fit, replicates, method) > MOST_WORK:
        raise RegressError(
            f"{replicates:,} resamples of a model this large would take many minutes. Draw fewer"
            + (", or use the wild bootstrap, which is far quicker." if method == "cases" else ".")
        )
