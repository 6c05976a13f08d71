"""Changes of form: a power, a log or a product among the terms, or another scale for the response."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from regress import wording
from regress.design.build import formula_of
from regress.design.expression import columns_of, label_of
from regress.design.response import original_response, response_transform
from regress.design.syntax import Call, Name, Node
from regress.diagnosis.boxcox import ROUND_POWERS, box_cox, power_in_words, power_of
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.curves import FAR_OUT, curves, loggable, long_tailed, products, with_logs
from regress.diagnosis.remedies.offers import Contest, harmless, offer, tried
from regress.diagnosis.remedies.robust import robust_fit
from regress.diagnosis.remedies.validation import Validation
from regress.diagnosis.search.missing_terms import TermSearch
from regress.diagnosis.search.subject import Subject
from regress.errors import RegressError
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.wording import percent, quoted

ROWS_FOR_SEVERAL = 6  # for each coefficient; with fewer, several changes at once fit the noise
MOST_TRIED = 4  # terms, where the finding names no covariate


def for_missing_terms(fit: Fit, terms: Sequence[tuple[str, ...]]) -> tuple[Remedy, ...]:
    """`terms` holds the covariates of each missing term: one, two, or none for the fitted value."""
    first = terms[0]
    if not all(terms):
        subject = Subject(fit, None)
        terms = [*terms, *TermSearch(subject).likeliest(subject.trial, MOST_TRIED)]
    terms = list(dict.fromkeys(_underlying(fit, labels) for labels in terms if labels))
    contest, singles = Contest(fit), {labels: list(_terms_for(fit, labels)) for labels in terms}
    candidates = [*rescalings(fit), *(remedy for remedies in singles.values() for remedy in remedies)]
    # Where the finding is that the focus's effect depends on something, the term that says so comes first.
    asked = contest.winners(singles[terms[0]]) if len(first) == 2 and first[0] == fit.question.focus else ()
    found = contest.winners([*candidates, *_together(contest, singles)])
    return tuple(dict.fromkeys([*asked, *found])) or _log_link(fit, contest.validation)


def _terms_for(fit: Fit, labels: tuple[str, ...]) -> Iterator[Remedy]:
    return curves(fit, labels[0]) if len(labels) == 1 else products(fit, labels)


def _underlying(fit: Fit, labels: tuple[str, ...]) -> tuple[str, ...]:
    """A bend such as `abs(x - 3)` stands for `x`, so that no curve is built on a curve."""
    return tuple(dict.fromkeys(_first_of_its_column(fit, label) for label in labels))


def _first_of_its_column(fit: Fit, label: str) -> str:
    variables = fit.design.layout.variables
    columns = next(
        (
            columns_of(one.expression)
            for one in variables
            if label in (one.label, *columns_of(one.expression))
        ),
        None,
    )
    return next((one.label for one in variables if columns_of(one.expression) == columns), label)


def _together(contest: Contest, singles: dict[tuple[str, ...], list[Remedy]]) -> Iterator[Remedy]:
    """The best remedy for any one term, then for each of the others that still helps on top of it."""
    best = contest.winners(remedy for remedies in singles.values() for remedy in remedies)[:1]
    steps = list(best) if contest.fit.design.n >= ROWS_FOR_SEVERAL * contest.fit.estimates.rank else []
    for labels in [labels for labels, remedies in singles.items() if steps and best[0] not in remedies]:
        fit = Fit(contest.fit.data, steps[-1].spec)
        labels = _underlying(fit, labels)
        if len(labels) == 2 or labels[0] in _numbers(fit):
            steps += Contest(fit, like=contest.validation).winners(_terms_for(fit, labels))[:1]
    if len(steps) > 1:
        first, *others = (step.label for step in steps)
        label = "; ".join([first, *(other[0].lower() + other[1:] for other in others)])
        reason = " ".join(dict.fromkeys(step.reason for step in steps))
        yield replace(steps[-1], label=label, reason=reason, tuned=sum(step.tuned for step in steps))


def for_shape(fit: Fit) -> tuple[Remedy, ...]:
    contest = Contest(fit)
    if found := contest.winners(rescalings(fit)) or _log_link(fit, contest.validation):
        return found
    # The robust fit would ignore the tails, which predictions must allow for.
    far = np.flatnonzero(np.abs(fit.influence.std_residual) > FAR_OUT)
    return harmless(fit, robust_fit(fit, far)) if len(far) and not fit.question.predicts else ()


def _log_link(fit: Fit, validation: Validation) -> tuple[Remedy, ...]:
    """For a response that is never negative, where no transform holds. It has no AIC to compare."""
    transform = response_transform(fit.design)
    if transform is None or isinstance(fit.estimates, Generalized) or original_response(fit.design).min() < 0:
        return ()
    reason = (
        f"Fits the mean of {quoted(transform.column)} as a product of effects, with no transform to undo. It "
        "need not be a count: the errors allow any spread and shape."
    )
    model = replace(fit.design.formula, response=Name(transform.column))
    remedy = offer(fit, "response", "Use Poisson regression", reason, model=model, family="poisson")
    found = (
        one
        for one in tamed(fit, [remedy])
        if (after := tried(fit, one)) and max(validation.error_ratios(after)) < 1
    )
    return tuple(found)


def tamed(fit: Fit, remedies: Sequence[Remedy]) -> tuple[Remedy, ...]:
    """Changes of family that do no harm, if need be with logs of the covariates that vary widely."""
    if found := harmless(fit, remedies):
        return found
    if not (
        skewed := [label for label in _numbers(fit) if long_tailed(fit, label) or loggable(fit, label, 10)]
    ):
        return ()
    logged = [
        replace(
            remedy,
            label=f"{remedy.label}, with logs of {wording.names(skewed, 3)}",
            reason=f"{remedy.reason} The logs keep far values from making wild predictions.",
            spec=replace(
                remedy.spec, formula=with_logs(fit, skewed, formula_of(fit.design.table, remedy.spec)).text
            ),
        )
        for remedy in remedies
    ]
    return harmless(fit, logged)


def robust_errors(fit: Fit, reason: str = "") -> Remedy:
    return offer(fit, "errors", "Use robust errors (HC3)", reason, errors="HC3")


def rescalings(fit: Fit) -> Iterator[Remedy]:
    """The response on another scale, alone and with the covariates logged too."""
    formula = fit.design.formula
    if (
        isinstance(fit.estimates, Generalized)
        or _is_two_valued(fit)
        or formula.response_columns[0] in fit.design.derived
    ):
        return
    try:
        profile = box_cox(fit)
    except RegressError:
        if isinstance(formula.response, Name) and fit.design.response.min() == 0:
            reason = "Like a log, it draws in the large values, but it allows zeros."
            label = f"Take the log of 1 + {quoted(formula.response.name)}"
            if fit.design.response.max() > 1:  # below that it is all but a straight line
                yield _response(fit, label, Call("log1p", (formula.response,)), reason)
            root = power_of(formula.response.name, 0.5)
            yield _response(fit, power_in_words(formula.response.name, 0.5), root, reason)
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
    if logged := [label for label in _numbers(fit) if loggable(fit, label, 1.2)]:
        # Left as it is, a far value would be raised to a power with the rest, and make a wild prediction.
        tailed = [label for label in _numbers(fit) if label not in logged and long_tailed(fit, label)]
        reason = (
            f"Models {quoted(profile.column)} as a product of powers of {wording.names(logged, 4)}. "
            "Each of their slopes is then the percent change for a 1% change in the covariate."
        )
        both = with_logs(fit, logged + tailed, replace(formula, response=power_of(profile.column, 0)))
        yield offer(fit, "term", "Take logs of both sides", reason, model=both)


def _is_two_valued(fit: Fit) -> bool:
    return len(pd.unique(fit.design.response)) == 2


def _response(fit: Fit, label: str, response: Node, reason: str) -> Remedy:
    return offer(fit, "response", label, reason, model=replace(fit.design.formula, response=response))


def _numbers(fit: Fit) -> list[str]:
    return [one.label for one, _ in fit.design.measurements if not one.constant]
