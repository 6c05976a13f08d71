"""Ways to let one covariate bend, or two interact. No power goes above three: splines take over."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.design.expression import label_of
from regress.design.factors import Factor
from regress.design.formula import Formula, Term, term_label
from regress.design.layout import typed_powers
from regress.design.syntax import Call, Chain, Name, Number, Power
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.offers import offer
from regress.inference.fit import Fit
from regress.wording import quoted

MOST_LEVELS = 8
FAR_OUT = 3.0  # SDs from the mean
MOST_CODES = 30
HIGHEST_POWER = 3
SPLINE_DF = (4, 6, 9, 12)
ROWS_PER_SPLINE_DF = 5


def curves(fit: Fit, label: str) -> Iterator[Remedy]:
    formula, (index, factor) = fit.design.formula, _variable(fit, label)
    yield from logs(fit, [label])
    distinct = len(pd.unique(fit.design.values[index]))
    powers = [(_power(factor, k),) for k in range(2, min(distinct, HIGHEST_POWER + 1))]
    missing = [term for term in powers if term not in formula.terms] if not factor.degree else []
    for terms in (missing[:size] for size in (1, 2) if size <= len(missing)):
        reason = f"Lets the effect of {quoted(label)} bend. A polynomial cannot be trusted beyond the data."
        yield offer(
            fit,
            "term",
            f"Add {wording.names(map(term_label, terms))}",
            reason,
            model=_with_terms(formula, terms),
        )
    if factor.function == "poly" and factor.degree < HIGHEST_POWER:
        yield _replaced(fit, factor, replace(factor, degree=factor.degree + 1), "bend more freely.")
    if distinct > MOST_LEVELS:
        if len(missing) == len(powers):
            yield _kink(fit, label)
        most = min(distinct - 2, fit.estimates.df_residual // ROWS_PER_SPLINE_DF)
        for df in [df for df in SPLINE_DF if factor.degree < df <= most][:2]:
            how = "follow a smooth curve, which goes on as a straight line beyond the data."
            yield _replaced(fit, factor, Factor(factor.expression, "ns", df), how)
    values = fit.design.values[index]
    # Whole numbers that no smooth curve follows may be codes.
    codes = distinct <= min(MOST_CODES, fit.design.n / 10) and (values == np.rint(values)).all()
    if isinstance(factor.expression, Name) and (distinct <= MOST_LEVELS or codes):
        remedy = _replaced(fit, factor, Factor(factor.expression, "factor"), "")
        reason = f"Gives each of its {distinct} values a mean of its own."
        yield replace(remedy, label=f"Treat {quoted(label)} as a category", reason=reason)


def logs(fit: Fit, labels: Sequence[str]) -> Iterator[Remedy]:
    for label in labels:
        if loggable(fit, label, 2) or long_tailed(fit, label):
            reason = (
                f"Each doubling of {quoted(label)} then has the same effect, and its large values weigh less."
            )
            formula = with_logs(fit, [label], fit.design.formula)
            yield offer(
                fit,
                "term",
                f"Take the log of {'' if loggable(fit, label, 1) else '1 + '}{quoted(label)}",
                reason,
                model=formula,
            )


def products(fit: Fit, labels: Sequence[str]) -> Iterator[Remedy]:
    """A curve may differ between the levels of a category, but two numbers are multiplied as they are."""
    absorbed, variables = fit.design.formula.absorbed, fit.design.layout.variables
    term = tuple(Factor(Name(one), "factor") if one in absorbed else _variable(fit, one)[1] for one in labels)
    if not any(one in absorbed or variables[_variable(fit, one)[0]].levels for one in labels):
        term = tuple(Factor(factor.expression) for factor in term)
    reason = f"Lets the effect of {quoted(labels[0])} change with {quoted(labels[1])}."
    formula = _with_terms(fit.design.formula, [term])
    yield offer(fit, "term", f"Add {quoted(term_label(term))}", reason, model=formula)


def loggable(fit: Fit, label: str, least_ratio: float) -> bool:
    values = _plain_values(fit, label)
    return values is not None and bool(0 < least_ratio * values.min() < values.max())


def long_tailed(fit: Fit, label: str) -> bool:
    """And never negative, so that a log can draw its far values in."""
    if (
        (values := _plain_values(fit, label)) is None
        or values.min() < 0
        or len(pd.unique(values)) <= MOST_LEVELS
    ):
        return False
    return bool(values.max() > values.mean() + FAR_OUT * values.std())


def _plain_values(fit: Fit, label: str) -> Array | None:
    """Of a column of numbers that is in the model as it is, and in no other form."""
    index = _variable(fit, label)[0]
    forms = [one for one in fit.design.formula.factors if label in one.columns]
    if forms != [Factor(Name(label))] or fit.design.layout.variables[index].levels:
        return None
    return None if fit.design.frame[label].dtype.kind == "M" else fit.design.values[index]


def with_logs(fit: Fit, columns: Sequence[str], formula: Formula) -> Formula:
    """A column that has zeros gets the log of 1 more."""
    has_zeros = {name: fit.design.values[_variable(fit, name)[0]].min() == 0 for name in columns}
    swaps = {
        Factor(Name(name)): Factor(Call("log1p" if has_zeros[name] else "log", (Name(name),)))
        for name in columns
    }
    return replace(formula, terms=tuple(tuple(swaps.get(one, one) for one in term) for term in formula.terms))


def _replaced(fit: Fit, old: Factor, new: Factor, how: str) -> Remedy:
    """The new curve replaces the covariate's powers and bends. Products of numbers stay as they are."""
    formula = fit.design.formula
    bends = {one for one, (base, _) in typed_powers(formula).items() if base == old}
    bends |= {
        one for one in formula.factors if one.text.startswith("abs(") and one.columns == old.columns
    } - {old}
    layout = fit.design.layout
    terms = []
    for term in layout.terms:
        crossed = any(
            part.factor != old and not layout.variables[part.variable].levels for part in term.parts
        )
        if not bends.intersection(term.term):
            keep = crossed and new.function != "factor"
            terms.append(term.term if keep else tuple(new if one == old else one for one in term.term))
    reason = f"Lets the effect of {quoted(label_of(old.expression))} {how}"
    return offer(fit, "term", f"Use {quoted(new.text)}", reason, model=replace(formula, terms=tuple(terms)))


def _kink(fit: Fit, label: str) -> Remedy:
    """Two straight lines that meet, at the round number where the residuals turn most."""
    index, factor = _variable(fit, label)
    sample = sample_positions(fit.design.n, 20_000, fit.residuals)
    x, residuals = fit.design.values[index][sample], fit.estimates.weighted_residuals[sample]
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


def _power(factor: Factor, exponent: int) -> Factor:
    return Factor(Call("I", (Power(factor.expression, Number(float(exponent))),)))


def _variable(fit: Fit, label: str) -> tuple[int, Factor]:
    """Its position, and the factor as which it first appears."""
    layout = fit.design.layout
    parts = (part for term in layout.terms for part in term.parts)
    return next(
        (part.variable, part.factor) for part in parts if layout.variables[part.variable].label == label
    )


def _with_terms(formula: Formula, terms: Sequence[Term]) -> Formula:
    return replace(formula, terms=(*formula.terms, *terms))
