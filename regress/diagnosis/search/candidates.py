"""The curves and interactions that are tried, each with its share of the false alarms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from regress.core.blocks import Array
from regress.core.trial import Rows
from regress.diagnosis import policy
from regress.diagnosis.search.subject import Covariate, Subject
from regress.diagnosis.unusual import largest

MOST_CURVED = 24
MOST_CROSSED = 6
MOST_CROSSED_COLUMNS = 8
SPLINE_KNOTS = np.array([0.03, 0.2, 0.4, 0.6, 0.8, 0.97])


@dataclass(frozen=True, eq=False)
class Candidate:
    covariates: tuple[Covariate, ...]  # one for a curve, two for an interaction
    shape: Callable[..., Array]  # its columns, from the values of those covariates
    share: float  # of the false alarms
    asked: bool = False  # it bears on the user's question, so it comes first if it is significant

    def columns(self, rows: Rows) -> Array:
        return self.shape(*(covariate.values[rows] for covariate in self.covariates))


def candidates(subject: Subject) -> list[Candidate]:
    curved = [number for number in subject.numbers if number.distinct > 2]
    found = [
        candidate
        for number in _promising(subject, curved)
        for candidate in _curves(number, 0.5 / len(curved))
    ]
    pairs = [pair for pair in combinations(_leading(subject), 2) if _width(pair) <= MOST_CROSSED_COLUMNS]
    # Single curves get half of the false alarms, curves in the fitted value 0.3 and interactions 0.2. With
    # few pairs, a curve in the fitted value nearly repeats their tests, so some of its share moves to them.
    moved = 0.15 / len(pairs) if pairs and subject.fitted else 0.0
    pooled, crossed = 0.3 - moved, 0.2 + moved
    if fitted := subject.fitted:
        found.append(Candidate((fitted,), partial(_powers, fitted, 2), pooled * 5 / 6))
        found.append(Candidate((fitted,), partial(_powers, fitted, 3), pooled / 6))
    found += [Candidate(pair, partial(_products, pair), crossed / len(pairs)) for pair in pairs]
    total = 0.5 * bool(curved) + pooled * bool(fitted) + crossed * bool(pairs)
    slopes = _unequal_slopes(subject)
    taken = [set(candidate.covariates) for candidate in slopes]
    return slopes + [
        replace(one, share=one.share / total) for one in found if set(one.covariates) not in taken
    ]


def _unequal_slopes(subject: Subject) -> list[Candidate]:
    """A focus that is a category, times each other covariate. These have false alarms of their own."""
    focus = _focus(subject)
    if focus is None or not (focus.levels or focus.distinct == 2):
        return []
    pairs = [(focus, other) for other in subject.covariates if other is not focus]
    pairs = [pair for pair in pairs if _width(pair) <= MOST_CROSSED_COLUMNS][:MOST_CURVED]
    share = policy.ALPHA_EQUAL_SLOPES / policy.ALPHA_LINEARITY
    return [Candidate(pair, partial(_products, pair), share / len(pairs), True) for pair in pairs]


def _focus(subject: Subject) -> Covariate | None:
    question, variables = subject.fit.question, subject.fit.design.layout.variables
    if not question.focus or len(parts := question.terms[0].parts) > 1:
        return None
    return next((one for one in subject.covariates if one.label == variables[parts[0].variable].label), None)


def _curves(number: Covariate, share: float) -> Iterator[Candidate]:
    yield Candidate((number,), partial(_powers, number, 2), 0.55 * share)
    if number.distinct > 3:
        yield Candidate((number,), partial(_powers, number, 3), 0.15 * share)
    if len(knots := np.unique(number.quantiles(SPLINE_KNOTS))) > 3:
        yield Candidate((number,), partial(_spline, number, number.standardize(knots)), 0.15 * share)
    if 0 < 3 * number.limits[0] < number.limits[1]:
        yield Candidate((number,), lambda values: np.log(values)[None], 0.15 * share)


def _powers(number: Covariate, degree: int, values: Array) -> Array:
    x = number.standardize(values)
    return (x * x)[None] if degree == 2 else np.array([x * x, x * x * x])


def _spline(number: Covariate, knots: Array, values: Array) -> Array:
    """The curved part of a natural cubic spline (Hastie, Tibshirani and Friedman, 2009, section 5.2.1)."""
    beyond = np.maximum(number.standardize(values) - knots[:, None], 0)
    for row in beyond:
        row *= row * row
    steps = (beyond[:-1] - beyond[-1]) / (knots[-1] - knots[:-1, None])
    return steps[:-1] - steps[-1]


def _products(pair: tuple[Covariate, Covariate], *values: Array) -> Array:
    a, b = (
        own == np.arange(1, len(one.levels))[:, None] if one.levels else one.standardize(own)[None]
        for one, own in zip(pair, values, strict=True)
    )
    return (a[:, None] * b).reshape(len(a) * len(b), -1).astype(float, copy=False)


def _width(pair: tuple[Covariate, Covariate]) -> int:
    return max(len(pair[0].levels) - 1, 1) * max(len(pair[1].levels) - 1, 1)


def _promising(subject: Subject, numbers: list[Covariate]) -> list[Covariate]:
    """In a wide model, those along which the residuals bend most."""
    if len(numbers) <= MOST_CURVED:
        return numbers
    residuals, promise = subject.trial.residuals[subject.screen], []
    for number in numbers:
        x = number.standardized(subject.screen)
        bends = np.array([x * x, np.abs(x), x * (x * x - 3)])
        promise.append(np.max(np.abs(bends @ residuals) / np.maximum(bends.std(axis=1), 1e-9)))
    return [numbers[position] for position in np.sort(largest(np.array(promise), MOST_CURVED))]


def _leading(subject: Subject) -> list[Covariate]:
    """The focus and those with the strongest main effects, among which interactions are likeliest."""
    if len(subject.covariates) <= MOST_CROSSED:
        return subject.covariates
    layout, parameters = subject.fit.design.layout, subject.fit.parameters
    t = np.abs(parameters.estimates) / np.maximum(np.linalg.norm(parameters.basis, axis=1), 1e-300)
    strength = {
        layout.variables[term.parts[0].variable].label: t[term.columns].max()
        for term in reversed(layout.terms)
    }
    if focus := _focus(subject):
        strength[focus.label] = np.inf
    strengths = np.array([strength.get(covariate.label, 0.0) for covariate in subject.covariates])
    return [subject.covariates[position] for position in np.sort(largest(strengths, MOST_CROSSED))]
