"""Cells so wild, such as a code for "missing", that the fit keeps too few digits of the other rows.

The other searches work from the fit's own columns and residuals, and would then judge rounding errors.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from regress.core.blocks import Positions
from regress.core.trial import NO_ROWS
from regress.diagnosis.search.p_values import log_p
from regress.diagnosis.search.subject import Covariate, Subject
from regress.inference.fit import Fit

WILD = 1e6  # times the usual distance from the median
GAP = 1e3  # times the distance of any other value: a long tail has no such gap
ALPHA = 1e-3  # for the F test of whether the wild rows disagree with the others


@dataclass(frozen=True)
class WildValues:
    by_column: dict[Covariate, Positions]
    covariates: tuple[str, ...]  # those columns, less the response
    rows: Positions
    rest: Fit  # a real refit without the rows


def find_wild_values(subject: Subject) -> WildValues | None:
    """None where they do no harm, as when a wild covariate's row agrees with the others."""
    fit, design = subject.fit, subject.fit.design
    response = subject.covariate(design.response_label, design.response, design.formula.response)
    wild = {column: rows for column in (response, *subject.numbers) if len(rows := _wild_rows(column))}
    if not wild or (rest := fit.without_rows(rows := reduce(np.union1d, wild.values()))) is None:
        return None
    covariates = tuple(column.label for column in wild if column is not response)
    whole, left, df = fit.estimates.rss, rest.estimates.rss, rest.estimates.df_residual
    rounding, freed = subject.trial.rounding**2, fit.estimates.df_residual - df
    if not 0 < left <= 2 * rounding:  # the other rows' residuals are not lost in the fit's rounding
        if not covariates or freed < 1 or whole <= left:
            return None
        if log_p((whole - left) / freed / (max(left, rounding) / df), freed, df) > np.log(ALPHA):
            return None
    return WildValues(wild, covariates, rows, rest)


def _wild_rows(column: Covariate) -> Positions:
    middle, (low, high) = float(column.quantiles(0.5)), column.limits
    usual = np.abs(column.sample[column.sample != middle] - middle)
    if not len(usual) or max(high - middle, middle - low) <= (limit := WILD * np.median(usual)):
        return NO_ROWS
    distances = np.abs(column.values - middle)
    wild = distances > limit
    return np.flatnonzero(wild) if distances[wild].min() > GAP * distances[~wild].max() else NO_ROWS
