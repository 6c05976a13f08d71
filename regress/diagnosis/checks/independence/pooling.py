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
from regress.diagnosis.remedies.offers import tried
from regress.diagnosis.stakes import Move
from regress.inference.fit import Fit
from regress.wording import quoted


def confounded_by_clusters(fit: Fit) -> Iterator[Plain]:
    """Hausman's comparison of the focus with its estimate within clusters, in a form robust to them."""
    question = fit.question
    for name in fit.spec.groupings if question.focus and not question.predicts else ():
        groups = fit.design.groups(name)
        if groups.max() + 1 < policy.FEWEST_CLUSTERS:
            continue
        remedy = next(remedies.effects(fit, name), None)
        if not (remedy and (within := tried(fit, remedy)) and within.question.labels == question.labels):
            continue
        changes, df = within.question.estimates - question.estimates, groups.max()
        errors = np.linalg.norm(_pulls(within, groups) - _pulls(fit, groups), axis=1)
        errors *= (df + 1) / (df - 1)  # residuals run small where the groups are few
        real = np.abs(changes) > -special.stdtrit(df, policy.ALPHA_POOLING / 2 / len(changes)) * errors
        if (move := Move(fit, changes * real)).matters:
            said = Statement(
                f"The effect of {quoted(question.focus)} differs within each {quoted(name)}",
                f"The model compares rows across the groups of {quoted(name)} too, so all else that sets "
                "them apart can pass for the effect. Clustered errors do not allow for that.",
                f"Comparing only within them, {move}.",
                (name,),
                plot="groups",
                find_remedies=partial(tuple, [remedy]),
                doubts=coefficients_behind(fit, move.grave),
                grouping=name,
            )
            yield Plain("matters", said, precedence=4)


def _pulls(fit: Fit, groups: Positions) -> Array:
    """Answers × groups: what each group's residuals add to each answer."""
    estimates = fit.estimates
    shares = np.hstack([fit.question.loadings @ block for _, block in estimates.orthonormal_blocks()])
    return sums_by_group(shares * estimates.weighted_residuals, groups)
