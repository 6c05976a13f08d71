"""Remedies for rows that stand apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regress.core.blocks import Positions
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.curves import FAR_OUT, MOST_LEVELS, curves, logs
from regress.diagnosis.remedies.form import rescalings
from regress.diagnosis.remedies.offers import improving, offer, tried
from regress.diagnosis.remedies.robust import robust_fit
from regress.diagnosis.remedies.validation import curve_runs_away
from regress.diagnosis.search.outliers import bonferroni_cutoff
from regress.inference.fit import Fit
from regress.wording import count

COOKS_LEFT = 0.25  # the share of their Cook's distance that another scale may leave the rows


def for_rows(fit: Fit, rows: Positions) -> tuple[Remedy, ...]:
    """A scale on which they are ordinary, or the robust fit. Leaving them out is only a comparison."""
    design = fit.design
    skewed = [
        variable.label
        for variable, values in design.measurements
        if variable.scalable and values[rows].max() > values.mean() + FAR_OUT * values.std()
    ]

    def makes_ordinary(after: Fit) -> bool:
        residuals = np.abs(after.influence.student_residual)
        others = np.nanmax(residuals, initial=0) < bonferroni_cutoff(
            design.n, after.estimates.df_residual - 1
        )
        return bool(others and (after.influence.cooks_distance[rows] < COOKS_LEFT * worst).all())

    worst = min(np.nan_to_num(fit.influence.cooks_distance[rows], nan=np.inf).max(), 4.0)
    scales = improving(fit, [*rescalings(fit), *logs(fit, skewed[:2])], makes_ordinary)
    scales += improving(fit, _through(fit, rows))
    named = phrases.rows(fit, rows) if len(rows) <= 2 else f"these {count(len(rows), 'row')}"
    reason = (
        "A sensitivity check, not a cure. Look the values up first: unless they are mistakes, keep them and "
        "report both fits."
    )
    return scales + robust_fit(fit, rows) + _without(fit, rows, f"Compare without {named}", reason)


def _through(fit: Fit, rows: Positions) -> Iterator[Remedy]:
    """Where the rows are all those at one setting of an experiment, it is the line that misses them."""
    for variable, values in fit.design.measurements:
        whole = len(rows) > 2 and np.isin(values, values[rows]).sum() == len(rows)
        if whole and len(pd.unique(values)) <= MOST_LEVELS:
            yield from curves(fit, variable.label)


def for_overlap(fit: Fit, rows: Positions) -> tuple[Remedy, ...]:
    reason = (
        "Compares like with like. The rows are chosen by their covariates alone, and the estimate then holds "
        "for such rows only."
    )
    return _without(fit, rows, f"Keep the {count(fit.design.n - len(rows), 'row')} that overlap", reason)


def _without(fit: Fit, rows: Positions, label: str, reason: str) -> tuple[Remedy, ...]:
    excluded = (*fit.spec.excluded, *fit.design.index[rows].tolist())
    if all(isinstance(row, int) for row in excluded):
        excluded = tuple(sorted(excluded))
    after = tried(fit, remedy := offer(fit, "rows", label, reason, excluded=excluded))
    return (remedy,) if after and not curve_runs_away(fit, after, rows) else ()
