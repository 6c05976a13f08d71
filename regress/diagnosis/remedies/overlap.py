"""Remedies for covariates that overlap."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from regress import wording
from regress.design.factors import Factor
from regress.design.formula import Formula, Term
from regress.design.layout import shared_powers
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.offers import fitting, offer, tried
from regress.inference.fit import Fit
from regress.wording import quoted

MOST_DROPS = 3


def for_aliased(fit: Fit) -> tuple[Remedy, ...]:
    idle = [term for term in fit.design.layout.terms if not fit.parameters.kept[term.columns].any()]
    if not idle:
        return ()
    label = f"Leave out {wording.names((term.label for term in idle), 3)}"
    reason = "The other covariates already hold all of it, so no fitted value changes."
    return fitting(
        fit, [offer(fit, "drop", label, reason, model=_without(fit, [term.term for term in idle]))]
    )


def for_dependency(fit: Fit, members: Sequence[str]) -> tuple[Remedy, ...]:
    """The members whose loss costs the fit least. None that another term is built on."""
    terms, costs = fit.design.layout.terms, {}
    for term in [term for term in terms if term.label in members][: 2 * MOST_DROPS]:
        columns = {name for factor in term.term for name in factor.columns}
        if any(
            columns.intersection(factor.columns)
            for other in terms
            if other is not term
            for factor in other.term
        ):
            continue
        reason = (
            "Only if the others measure the same thing: their coefficients take over its effect, and so "
            f"change their meaning. Keep {quoted(term.label)} if you must control for it, or if you only "
            "want predictions."
        )
        remedy = offer(
            fit, "drop", f"Compare without {quoted(term.label)}", reason, model=_without(fit, [term.term])
        )
        if after := tried(fit, remedy):
            costs[remedy] = after.estimates.rss
    return tuple(sorted(costs, key=costs.__getitem__)[:MOST_DROPS])


def for_products(fit: Fit) -> tuple[Remedy, ...]:
    """Centring comes after `I()`, so written-out powers must become one `poly` to gain from it."""
    formula, degrees = fit.design.formula, dict[Factor, int]()
    powers = shared_powers(formula)
    crossed = {powers.get(factor, (factor,))[0] for term in formula.terms if len(term) > 1 for factor in term}
    powers = {factor: (base, power) for factor, (base, power) in powers.items() if base not in crossed}
    for base, power in powers.values():
        degrees[base] = max(degrees.get(base, 1), power)
    terms = tuple(
        (Factor(term[0].expression, "poly", degrees[term[0]], raw=True),) if term[0] in degrees else term
        for term in formula.terms
        if term[0] not in powers
    )
    reason = "Changes no fitted value. The lower terms then describe an average row instead of one at zero."
    scaling = "center" if fit.spec.scaling == "none" else fit.spec.scaling
    written = replace(formula, terms=terms).text if powers else fit.spec.formula
    remedy = offer(fit, "centring", "Centre the covariates", reason, scaling=scaling, formula=written)
    after = tried(fit, remedy)
    return (
        (remedy,) if after and after.vif["se_inflation"].max() < 0.9 * fit.vif["se_inflation"].max() else ()
    )


def _without(fit: Fit, terms: Collection[Term]) -> Formula:
    formula = fit.design.formula
    return replace(formula, terms=tuple(term for term in formula.terms if term not in terms))
