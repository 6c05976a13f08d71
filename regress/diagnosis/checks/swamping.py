"""Cells so wild, such as a code for "missing", that the fit keeps too few digits of the other rows.

The searches work from the fit's own columns and residuals, and would judge rounding errors.
"""

from functools import partial, reduce

import numpy as np

from regress.core.blocks import Positions
from regress.diagnosis.checks import phrases
from regress.diagnosis.exclusion import exclusion
from regress.diagnosis.finding import Finding
from regress.diagnosis.remedies.rows import for_rows
from regress.diagnosis.search import alarms
from regress.diagnosis.search.subject import Covariate, Subject
from regress.diagnosis.search.trial import NO_ROWS
from regress.inference.estimation.refits import without_rows
from regress.wording import count, number

WILD = 1e6  # times the usual distance from the median
GAP = 1e3  # times the distance of any other value: a long tail has no such gap
LOG_P = np.log(1e-3)


def swamping(subject: Subject) -> Finding | None:
    """Measured by a real refit. A wild covariate whose row agrees with the others does no harm."""
    fit, design = subject.fit, subject.fit.design
    response = Covariate(design.response_label, design.response, subject.screen, design.formula.response)
    wild = {column: rows for column in (response, *subject.numbers) if len(rows := _wild_rows(column))}
    if not wild:
        return None
    rows = reduce(np.union1d, wild.values())
    if (rest := without_rows(fit, rows)) is None:
        return None
    whole, left, df = fit.solution.rss, rest.solution.rss, rest.solution.df_residual
    noise, freed = subject.trial.noise**2, fit.solution.df_residual - df
    if not 0 < left <= 2 * noise:
        if list(wild) == [response] or freed < 1 or whole <= left:
            return None
        if alarms.log_p((whole - left) / freed / (max(left, noise) / df), freed, df) > LOG_P:
            return None

    column, own = next(iter(wild.items()))
    others, one = np.delete(column.values, own), len(rows) == 1
    who = phrases.capital(phrases.rows(fit, rows)) if len(rows) <= 2 else count(len(rows), "row")
    seen = (
        f"In {phrases.rows(fit, own)}, {phrases.name(column)} {'is' if len(own) == 1 else 'reaches'} "
        f"{number(max(column.values[own], key=abs))}; in the others it lies between {number(others.min())} "
        f"and {number(others.max())}. Look for a typing error, or a code that stands for a missing value."
    )
    move = exclusion(fit, rest).largest_move
    consequence = (
        f"Without {'it' if one else phrases.rows(fit, rows)}, the residual SD goes from "
        f"{number(fit.statistics.sigma)} to {number(rest.statistics.sigma)}{', and ' if move else ''}{move}."
    )
    return Finding(
        "influence",
        "matters",
        f"{who} swamp{'s' if one else ''} the fit",
        seen,
        consequence,
        tuple(column.label for column in wild if column is not response),
        tuple(design.index[rows].tolist()),
        "leverage",
        find_remedies=partial(for_rows, fit, rows),
    )


def _wild_rows(column: Covariate) -> Positions:
    middle, (low, high) = float(column.quantiles(0.5)), column.limits
    usual = np.abs(column.sample[column.sample != middle] - middle)
    if not len(usual) or max(high - middle, middle - low) <= (limit := WILD * np.median(usual)):
        return NO_ROWS
    distances = np.abs(column.values - middle)
    wild = distances > limit
    return np.flatnonzero(wild) if distances[wild].min() > GAP * distances[~wild].max() else NO_ROWS
