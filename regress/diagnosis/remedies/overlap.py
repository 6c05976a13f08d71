"""Remedies for covariates that overlap."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from regress import wording
from regress.design.factors import Factor
from regress.design.formula import Formula, Term
from regress.design.layout import TermColumns, shared_powers
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.netting import netted
from regress.diagnosis.remedies.offers import fitting, offer, tried
from regress.diagnosis.remedies.validation import Validation
from regress.inference.fit import Fit
from regress.inference.question import is_calendar
from regress.wording import quoted

MOST_DROPS = 3
MOST_HARM = 1.08  # either held-out error without the covariates, over that with them


def for_aliased(fit: Fit) -> tuple[Remedy, ...]:
    idle = [term for term in fit.design.layout.terms if not fit.parameters.kept[term.columns].any()]
    if not idle:
        return ()
    label = f"Leave out {wording.names((term.label for term in idle), 3)}"
    reason = "The other covariates already hold all of it, so no fitted value changes."
    return fitting(
        fit, [offer(fit, "drop", label, reason, model=_without(fit, [term.term for term in idle]))]
    )


def for_dependency(
    fit: Fit, members: Sequence[str], vague_terms: Callable[[Fit], list[TermColumns]]
) -> tuple[Remedy, ...]:
    """First what loses nothing. Then the members whose loss costs least, if unseen rows do not suffer."""
    validation, costs = Validation(fit), {}
    for term in [term for term in fit.design.layout.terms if term.label in members][: 2 * MOST_DROPS]:
        if after := _affordable(validation, [term]):
            costs[_leaving_out(fit, [term])] = after.estimates.rss
    singles = sorted(costs, key=costs.__getitem__)[:MOST_DROPS]
    return tuple(
        dict.fromkeys([*netted(fit, vague_terms), *_thinned(fit, validation, vague_terms), *singles])
    )


def for_unsupported(fit: Fit, label: str) -> tuple[Remedy, ...]:
    """For a covariate that varies in one row only, and is not all that the model has."""
    terms = [term for term in fit.design.layout.terms if term.label == label]
    if not terms or len(fit.design.formula.covariate_columns) < 2:
        return ()
    reason = "One row cannot show what it does, so little is lost."
    return fitting(fit, [replace(_leaving_out(fit, terms), reason=reason)])


def _thinned(
    fit: Fit, validation: Validation, vague_terms: Callable[[Fit], list[TermColumns]]
) -> list[Remedy]:
    """The weakest of the vague terms goes, again and again."""
    gone: list[TermColumns] = []
    current = fit
    while not fit.question.focus and (vague := vague_terms(current)):
        t = current.coefficients["t"].abs().fillna(0).to_numpy()
        for term in sorted(vague, key=lambda term: t[term.columns].max())[:MOST_DROPS]:
            if after := _affordable(validation, [*gone, term]):
                gone, current = [*gone, term], after
                break
        else:
            break
    return [_leaving_out(fit, gone)] if gone else []


def _affordable(validation: Validation, terms: Sequence[TermColumns]) -> Fit | None:
    """The fit without these terms, if it predicts about as well."""
    if is_calendar(terms[-1]):
        return None
    after = tried(validation.fit, _leaving_out(validation.fit, terms))
    same_rows = after is not None and after.design.n == validation.fit.design.n
    return after if after and same_rows and max(validation.error_ratios(after)) < MOST_HARM else None


def _leaving_out(fit: Fit, terms: Sequence[TermColumns]) -> Remedy:
    """With every term that is built on their columns."""
    columns = {name for term in terms for factor in term.term for name in factor.columns}
    built = [
        term for term in fit.design.formula.terms if any(columns.intersection(one.columns) for one in term)
    ]
    labels = [term.label for term in terms]
    reason = (
        "Only if the others measure the same thing: their coefficients take over what is left out, and so "
        f"change their meaning. Keep {quoted(labels[0]) if len(labels) == 1 else 'a covariate'} if you must "
        "control for it."
    )
    return offer(
        fit, "drop", f"Compare without {wording.names(labels, 4)}", reason, model=_without(fit, built)
    )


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
