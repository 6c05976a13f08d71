"""Clustered errors mend an interval, but not an effect that only reflects how the clusters differ."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions
from regress.core.groups import sums_by_group
from regress.diagnosis import policy
from regress.diagnosis.check import Plain
from regress.diagnosis.checks.independence import remedies
from regress.diagnosis.doubts import coefficients_behind
from regress.diagnosis.finding import Statement
from regress.diagnosis.partial import row_shares
from regress.diagnosis.remedies.offers import tried
from regress.diagnosis.stakes import Move
from regress.errors import RegressError
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.wording import quoted


def confounded_by_clusters(fit: Fit) -> Iterator[Plain]:
    for name in fit.spec.groupings if fit.question.focus and not fit.question.predicts else ():
        if fit.design.groups(name).max() + 1 < policy.FEWEST_CLUSTERS:
            continue
        remedy, judged, lead, lacking = next(remedies.effects(fit, name), None), fit, "Comparing", ""
        if remedy is None and isinstance(fit.estimates, Generalized):
            # An effect for each small cluster would bias such a fit, but not a straight line.
            judged, lead = _linear(fit), "In a linear model, and comparing"
            lacking = " That takes a conditional or a mixed model, which Regress does not have."
        if (move := _move_within(judged, name)) and move.matters:
            said = Statement(
                f"The effect of {quoted(fit.question.focus)} changes once {quoted(name)} is allowed for",
                f"The model compares rows across the groups of {quoted(name)} too, so all else that sets "
                "them apart can pass for the effect. Clustered errors do not allow for that.",
                f"{lead} only within them, {move}.{lacking}",
                (name,),
                plot="groups",
                find_remedies=partial(tuple, [remedy] if remedy else []),
                doubts=coefficients_behind(fit, move.grave),
                grouping=name,
            )
            yield Plain("matters", said, precedence=4)


def _linear(fit: Fit) -> Fit:
    """The fit itself where it has an offset, which a straight line cannot stand in for, or is refused."""
    try:
        return fit if fit.design.formula.offsets else fit.refit(family="gaussian", method="ls")
    except RegressError:
        return fit


def _move_within(fit: Fit, name: str) -> Move | None:
    """Hausman's comparison, in a form robust to the clusters. What chance explains counts as no move."""
    remedy, question, groups = next(remedies.effects(fit, name), None), fit.question, fit.design.groups(name)
    if not (remedy and (within := tried(fit, remedy)) and within.question.labels == question.labels):
        return None
    changes, df = within.question.estimates - question.estimates, groups.max()
    errors = np.linalg.norm(_pulls(within, groups) - _pulls(fit, groups), axis=1)
    errors *= (df + 1) / (df - 1)  # residuals run small where the groups are few
    real = np.abs(changes) > -special.stdtrit(df, policy.ALPHA_POOLING / 2 / len(changes)) * errors
    return Move(fit, changes * real)


def _pulls(fit: Fit, groups: Positions) -> Array:
    """Answers × groups: what each group's residuals add to each answer."""
    return sums_by_group(row_shares(fit, fit.question.loadings, fit.estimates.weighted_residuals), groups)
