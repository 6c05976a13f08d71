"""Changes of form: a power, a log or a product among the terms, or another scale for the response."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from regress import wording
from regress.core.sampling import sample_positions
from regress.design.expression import label_of
from regress.design.factors import Factor
from regress.design.formula import Formula, Term, term_label
from regress.design.syntax import Call, Chain, Name, Node, Number, Power
from regress.diagnosis.boxcox import ROUND_POWERS, box_cox, power_in_words, power_of
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.offers import fitting, improving, offer
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.wording import percent, quoted

MOST_TRIED = 2  # covariates, where the finding names none
MOST_LEVELS = 8
WAVY_DEGREE = 5


def for_missing_terms(fit: Fit, terms: Sequence[tuple[str, ...]]) -> tuple[Remedy, ...]:
    """`terms` holds the covariates of each missing term: one, two, or none for the fitted value."""
    if not terms[0]:
        strongest = _strongest(fit)
        terms = [*terms, *((label,) for label in strongest), *combinations(strongest, 2)]
    candidates = [*rescalings(fit)]
    for labels in dict.fromkeys(filter(None, terms)):
        candidates += _curves(fit, labels[0]) if len(labels) == 1 else [_product(fit, labels)]
    return improving(fit, candidates)


def for_shape(fit: Fit) -> tuple[Remedy, ...]:
    if len(pd.unique(fit.design.response)) == 2:
        reason = (
            "The variance of a two-valued response changes with its mean, and these errors allow for that."
        )
        return () if fit.uncertainty.robust else fitting(fit, [robust_errors(fit, reason)])
    return improving(fit, rescalings(fit))


def robust_errors(fit: Fit, reason: str = "") -> Remedy:
    return offer(fit, "errors", "Use robust errors (HC3)", reason, errors="HC3")


def rescalings(fit: Fit) -> Iterator[Remedy]:
    """The response on another scale, alone and with the covariates logged too."""
    formula = fit.design.formula
    try:
        profile = box_cox(fit)
    except RegressError:
        if isinstance(formula.response, Name) and fit.design.response.min() == 0:
            reason = "Like a log, it draws in the large values, but it allows zeros."
            label = f"Take the log of 1 + {quoted(formula.response.name)}"
            yield _response(fit, label, Call("log1p", (formula.response,)), reason)
        return
    # A power such as −0.2 fits best, but few could explain it, so the log is offered beside it.
    for power in [profile.rounded] + [profile.nearest_round] * (profile.rounded not in ROUND_POWERS):
        response = power_of(profile.column, power)
        reason = (
            f"Box–Cox puts the best power of {quoted(profile.column)} at {profile.best:.2f} "
            f"({percent(profile.confidence)} interval {profile.low:.2f} to {profile.high:.2f}). "
            + "This is the nearest that is easy to explain. " * (power != profile.rounded)
            + f"The coefficients then describe {quoted(label_of(response))}"
            + (", whose minus sign keeps the slopes' directions." if power < 0 else ".")
        )
        yield _response(fit, power_in_words(profile.column, power), response, reason)
    if logged := [label for label in _numbers(fit) if _loggable(fit, label, 1.2)]:
        reason = (
            f"Models {quoted(profile.column)} as a product of powers of {wording.names(logged, 4)}. "
            "Each of their slopes is then the percent change for a 1% change in the covariate."
        )
        both = replace(_with_logs(formula, logged), response=power_of(profile.column, 0))
        yield offer(fit, "term", "Take logs of both sides", reason, model=both)


def logs(fit: Fit, labels: Sequence[str]) -> Iterator[Remedy]:
    for label in labels:
        if _loggable(fit, label, 2):
            reason = (
                f"Each doubling of {quoted(label)} then has the same effect, and its large values weigh less."
            )
            formula = _with_logs(fit.design.formula, [label])
            yield offer(fit, "term", f"Take the log of {quoted(label)}", reason, model=formula)


def _response(fit: Fit, label: str, response: Node, reason: str) -> Remedy:
    return offer(fit, "response", label, reason, model=replace(fit.design.formula, response=response))


def _curves(fit: Fit, label: str) -> Iterator[Remedy]:
    formula, (index, factor) = fit.design.formula, _variable(fit, label)
    yield from logs(fit, [label])
    distinct = len(pd.unique(fit.design.values[index]))
    if factor.degree:
        for degree in (factor.degree + 1, factor.degree + 2):
            higher = replace(factor, degree=degree)
            reason = f"Lets the effect of {quoted(label)} bend more freely."
            yield offer(
                fit, "term", f"Use {quoted(higher.text)}", reason, model=_swapped(formula, {factor: higher})
            )
        return
    powers = [
        (Factor(Call("I", (Power(factor.expression, Number(float(k))),))),)
        for k in range(2, min(distinct, 7))
    ]
    missing = [term for term in powers if term not in formula.terms]
    for terms in (missing[:size] for size in (1, 2) if size <= len(missing)):
        reason = f"Lets the effect of {quoted(label)} bend. A polynomial cannot be trusted beyond the data."
        names = wording.names(map(term_label, terms))
        yield offer(fit, "term", f"Add {names}", reason, model=_with_terms(formula, terms))
    if distinct > MOST_LEVELS and len(missing) == len(powers):
        yield _kink(fit, label)
        wavy = replace(factor, function="poly", degree=WAVY_DEGREE)
        reason = (
            f"Lets the effect of {quoted(label)} turn several times. It cannot be trusted beyond the data."
        )
        yield offer(fit, "term", f"Use {quoted(wavy.text)}", reason, model=_swapped(formula, {factor: wavy}))
    if distinct <= MOST_LEVELS and isinstance(factor.expression, Name) and len(missing) == len(powers):
        reason = f"Gives each of its {distinct} values a mean of its own."
        as_category = _swapped(formula, {factor: replace(factor, function="factor")})
        yield offer(fit, "term", f"Treat {quoted(label)} as a category", reason, model=as_category)


def _kink(fit: Fit, label: str) -> Remedy:
    """Two straight lines that meet, at the round number where the residuals turn most."""
    index, factor = _variable(fit, label)
    sample = sample_positions(fit.design.n, 20_000, fit.residuals)
    x, residuals = fit.design.values[index][sample], fit.residuals[sample]
    digits = 1 - math.floor(math.log10(x.std() or 1))
    knots = np.unique(np.quantile(x, np.linspace(0.1, 0.9, 17)).round(digits))
    kinks, line = np.abs(x - knots[:, None]), np.linalg.qr(np.vander(x - x.mean(), 2))[0]
    kinks -= kinks @ line @ line.T
    knot = float(knots[np.argmax(np.abs(kinks @ residuals) / (np.linalg.norm(kinks, axis=1) + 1e-300))])
    shifted = Chain(factor.expression, (("-" if knot > 0 else "+", Number(abs(knot))),))
    term = (Factor(Call("abs", (shifted if knot else factor.expression,))),)
    reason = (
        f"Adds {quoted(term_label(term))}: two straight lines that meet. The data chose the point, so its "
        "p-value is too small."
    )
    formula = _with_terms(fit.design.formula, [term])
    label = f"Let the slope of {quoted(label)} change at {knot:.12g}"
    return replace(offer(fit, "term", label, reason, model=formula), tuned=1)


def _product(fit: Fit, labels: Sequence[str]) -> Remedy:
    absorbed = fit.design.formula.absorbed
    term = tuple(
        Factor(Name(label), "factor") if label in absorbed else _variable(fit, label)[1] for label in labels
    )
    reason = f"Lets the effect of {quoted(labels[0])} change with {quoted(labels[1])}."
    formula = _with_terms(fit.design.formula, [term])
    return offer(fit, "term", f"Add {quoted(term_label(term))}", reason, model=formula)


def _variable(fit: Fit, label: str) -> tuple[int, Factor]:
    """Its position, and the factor as which it first appears."""
    layout = fit.design.layout
    parts = (part for term in layout.terms for part in term.parts)
    return next(
        (part.variable, part.factor) for part in parts if layout.variables[part.variable].label == label
    )


def _numbers(fit: Fit) -> list[str]:
    return [one.label for one, _ in fit.design.measurements if not one.constant]


def _strongest(fit: Fit) -> list[str]:
    t, layout = fit.coefficients["t"].abs().fillna(0).to_numpy(), fit.design.layout
    terms = sorted(layout.terms, key=lambda term: -t[term.columns].max())
    labels = dict.fromkeys(layout.variables[term.parts[0].variable].label for term in terms)
    return [label for label in labels if label in _numbers(fit)][:MOST_TRIED]


def _loggable(fit: Fit, label: str, least_ratio: float) -> bool:
    index, factor = _variable(fit, label)
    values, variable = fit.design.values[index], fit.design.layout.variables[index]
    plain = factor.function is None and isinstance(factor.expression, Name) and not variable.separate_powers
    is_date = plain and fit.design.frame[label].dtype.kind == "M"
    return plain and not is_date and bool(0 < least_ratio * values.min() < values.max())


def _with_logs(formula: Formula, columns: Sequence[str]) -> Formula:
    return _swapped(formula, {Factor(Name(name)): Factor(Call("log", (Name(name),))) for name in columns})


def _swapped(formula: Formula, swaps: dict[Factor, Factor]) -> Formula:
    terms = tuple(tuple(swaps.get(factor, factor) for factor in term) for term in formula.terms)
    return replace(formula, terms=terms)


def _with_terms(formula: Formula, terms: Sequence[Term]) -> Formula:
    return replace(formula, terms=(*formula.terms, *terms))
