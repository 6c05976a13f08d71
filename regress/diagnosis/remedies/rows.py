"""Remedies for rows that stand apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regress.core.blocks import Positions
from regress.design.formula import Term
from regress.design.syntax import Power, walk
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.curves import FAR_OUT, MOST_LEVELS, curves, logs
from regress.diagnosis.remedies.form import rescalings
from regress.diagnosis.remedies.offers import improving, offer, tried
from regress.diagnosis.remedies.robust import robust_fit
from regress.diagnosis.remedies.shared_trait import own_levels
from regress.diagnosis.remedies.validation import spoils_predictions
from regress.diagnosis.search.outliers import bonferroni_cutoff
from regress.inference.fit import Fit
from regress.wording import count

COOKS_LEFT = 0.25  # the share of their Cook's distance that another scale may leave the rows


def for_rows(fit: Fit, rows: Positions) -> tuple[Remedy, ...]:
    """A scale on which they are ordinary, the robust fit or a level of their own. Deleting only compares."""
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
    rescaled = [*rescalings(fit), *logs(fit, skewed[:2])]
    scales = improving(fit, rescaled, makes_ordinary)
    scales += improving(fit, _through(fit, rows))
    named = phrases.rows(fit, rows) if len(rows) <= 2 else f"these {count(len(rows), 'row')}"
    reason = (
        "A sensitivity check, not a cure. Look the values up first: unless they are mistakes, keep them and "
        "report both fits."
    )
    levels = improving(fit, own_levels(fit, rows))[:1]
    robust, without = robust_fit(fit, rows), _without(fit, rows, f"Compare without {named}", reason)
    # What would spoil the predictions for all such rows never comes first, unless one effect is the question.
    aside = {} if fit.question.focus else robust | without
    spoiling = [one for one, after in aside.items() if spoils_predictions(fit, after)]
    if spoiling and not scales:
        scales = improving(fit, rescaled)
    sound = [one for one in (*scales, *robust, *levels, *without) if one not in spoiling]
    return (*sound, *spoiling) if sound or _look_mistyped(fit, rows) else ()


def _look_mistyped(fit: Fit, rows: Positions) -> bool:
    """Far beyond the others in some covariate. Like errors predict each other too, yet they must go."""
    if fit.spec.chosen_by and any(map(_is_curved, fit.design.formula.terms)):
        return False  # they may be all that holds a remedy's curve down
    spans = ((values[rows], np.delete(values, rows)) for _, values in fit.design.measurements)
    return any(np.abs(own - np.median(rest)).min() > 1.5 * np.ptp(rest) for own, rest in spans)


def _is_curved(term: Term) -> bool:
    powers = (isinstance(node, Power) for node in walk(term[0].expression))
    return len(term) > 1 or term[0].degree > 1 or any(powers)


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
    label = f"Keep the {count(fit.design.n - len(rows), 'row')} that overlap"
    return tuple(_without(fit, rows, label, reason))


def _without(fit: Fit, rows: Positions, label: str, reason: str) -> dict[Remedy, Fit]:
    excluded = (*fit.spec.excluded, *fit.design.index[rows].tolist())
    if all(isinstance(row, int) for row in excluded):
        excluded = tuple(sorted(excluded))
    after = tried(fit, remedy := offer(fit, "rows", label, reason, excluded=excluded))
    return {remedy: after} if after else {}
