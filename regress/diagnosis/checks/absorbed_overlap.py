"""Collinearity with absorbed effects: a covariate that hardly varies within their levels."""

from regress import wording
from regress.diagnosis import policy
from regress.diagnosis.check import Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Statement
from regress.inference.fit import Fit
from regress.wording import number, quoted


def absorbed_overlap(fit: Fit) -> Evidence | None:
    design, estimates = fit.design, fit.estimates
    if estimates.absorbed is None:
        return None
    within, factors = estimates.solution.factorization.cross_products.diagonal(), {}
    for position in fit.question.positions.tolist():
        mean, square = estimates.column_moments(position) or (0, 0)
        factors[design.names[position]] = (
            (square - mean**2) * estimates.absorbed.total_weight / within[position]
        )
    name = max(factors, key=factors.__getitem__)
    # By chance alone, the effects explain their share of the df.
    if (vif := factors[name]) < policy.HIGH_VIF * design.n / (design.n - estimates.absorbed.rank):
        return None
    matters = design.n / vif < policy.EFFECTIVE_ROWS
    effects, share = (
        wording.names(design.formula.absorbed),
        "over 99.9%" if vif > 1_000 else phrases.share(1 - 1 / vif, 1),
    )
    outcome = (
        ". Its coefficient rests on the little that is left."
        if matters
        else f", but {design.n:,} rows make up for that."
    )
    said = Statement(
        f"{quoted(name)} hardly varies within {effects}",
        f"The effects of {effects} explain {share} of {quoted(name)} (VIF {number(vif, 3)}).",
        f"That makes its standard error {phrases.times(vif**0.5)} as large{outcome}",
        (name,),
    )
    return Plain("matters" if matters else "minor", said)
