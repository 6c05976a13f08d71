"""The curves and interactions that are tried, each with its share of the false alarms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from regress.core.blocks import Array
from regress.core.trial import Rows
from regress.diagnosis.search.subject import Covariate, Subject
from regress.diagnosis.unusual import largest

MOST_CURVED = 24
MOST_CROSSED = 6
MOST_CROSSED_COLUMNS = 8
SPLINE_KNOTS = np.array([0.03, 0.2, 0.4, 0.6, 0.8, 0.97])


@dataclass(frozen=True, eq=False)
class Candidate:
    covariates: tuple[Covariate, ...]  # one for a curve, two for an interaction
    columns: Callable[[Rows], Array]
    share: float  # of the false alarms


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
    found += [Candidate(pair, partial(_products, *pair), crossed / len(pairs)) for pair in pairs]
    total = 0.5 * bool(curved) + pooled * bool(fitted) + crossed * bool(pairs)
    return [
        Candidate(candidate.covariates, candidate.columns, candidate.share / total) for candidate in found
    ]


def _curves(number: Covariate, share: float) -> Iterator[Candidate]:
    yield Candidate((number,), partial(_powers, number, 2), 0.55 * share)
    if number.distinct > 3:
        yield Candidate((number,), partial(_powers, number, 3), 0.15 * share)
    if len(knots := np.unique(number.quantiles(SPLINE_KNOTS))) > 3:
        yield Candidate((number,), partial(_spline, number, number.standardize(knots)), 0.15 * share)
    if 0 < 3 * number.limits[0] < number.limits[1]:
        yield Candidate((number,), lambda rows: np.log(number.values[rows])[None], 0.15 * share)


def _powers(number: Covariate, degree: int, rows: Rows) -> Array:
    x = number.standardized(rows)
    return (x * x)[None] if degree == 2 else np.array([x * x, x * x * x])


def _spline(number: Covariate, knots: Array, rows: Rows) -> Array:
    """The curved part of a natural cubic spline (Hastie, Tibshirani and Friedman, 2009, section 5.2.1)."""
    beyond = np.maximum(number.standardized(rows) - knots[:, None], 0)
    for row in beyond:
        row *= row * row
    steps = (beyond[:-1] - beyond[-1]) / (knots[-1] - knots[:-1, None])
    return steps[:-1] - steps[-1]


def _products(first: Covariate, second: Covariate, rows: Rows) -> Array:
    a, b = (
        one.values[rows] == np.arange(1, len(one.levels))[:, None]
        if one.levels
        else one.standardized(rows)[None]
        for one in (first, second)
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
    """Those with the strongest main effects, among which interactions are likeliest."""
    if len(subject.covariates) <= MOST_CROSSED:
        return subject.covariates
    layout, parameters = subject.fit.design.layout, subject.fit.parameters
    t = np.abs(parameters.estimates) / np.maximum(np.linalg.norm(parameters.basis, axis=1), 1e-300)
    strength = {
        layout.variables[term.parts[0].variable].label: t[term.columns].max()
        for term in reversed(layout.terms)
    }
    strengths = np.array([strength.get(covariate.label, 0.0) for covariate in subject.covariates])
    return [subject.covariates[position] for position in np.sort(largest(strengths, MOST_CROSSED))]
