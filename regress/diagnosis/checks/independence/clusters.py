"""Where the clustered errors in use fall short: an estimate rests on a few clusters, or CR1 is too small."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from regress.core.groups import group_sums
from regress.diagnosis import policy
from regress.diagnosis.check import Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.independence import remedies
from regress.diagnosis.doubts import coefficients_behind
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.structure.scores import Scores
from regress.errors import RegressError
from regress.wording import count

AMPLE_CLUSTERS = 60  # where so many bear equally on an estimate, every clustered error is as good


def shortfalls(scores: Scores) -> Iterator[Plain]:
    fit, errors = scores.fit, scores.fit.uncertainty
    if not errors.clusters:
        return
    squares = scores.directions[:, scores.answers] ** 2
    totals = [group_sums(fit.design.groups(name), squares) for name in fit.spec.groupings]
    bearing = np.min([scores.n**2 / (total**2).sum(axis=0).clip(1) for total in totals], axis=0)
    # The dummies of the clusters themselves rest on their own clusters, as anyone would expect.
    own = tuple(
        f"`{start}{name}{end}[" for name in errors.columns for start, end in (("", ""), ("factor(", ")"))
    )
    read = [bool(fit.question.focus) or not scores.names[j].startswith(own) for j in scores.answers]
    suspects = scores.answers[(bearing < AMPLE_CLUSTERS) & np.array(read)]
    if len(suspects):
        yield from _carried(scores, suspects)
        if not errors.permutes:
            yield from _too_narrow(scores, suspects, bearing[suspects - 1])


def _carried(scores: Scores, suspects: np.ndarray) -> Iterator[Plain]:
    fit, errors = scores.fit, scores.fit.uncertainty
    if not (found := errors.carried(scores.loadings[suspects - 1])):
        return
    position, carried = min(found.items(), key=lambda item: (item[1].test is not None, not item[1].unseen))
    name, untested = scores.names[suspects[position]], carried.unseen and carried.test is None
    matters = not fit.question.predicts and (untested or not errors.permutes)
    said = Statement(
        f"{name} rests on {count(len(carried.labels), 'cluster')}",
        f"The estimate of {name} {carried.reason}. It cannot be told from whatever else sets "
        f"{'that cluster' if len(carried.labels) == 1 else 'those clusters'} apart from the other "
        f"{fit.design.groups(carried.grouping).max() + 1 - len(carried.labels):,}.",
        carried.outcome(errors.permutes),
        tuple(errors.columns),
        plot="groups",
        find_remedies=partial(remedies.for_few_clusters, fit),
        doubts=() if errors.permutes else _coefficients(scores, suspects[list(found)]),
        grouping=carried.grouping,
    )
    yield Plain("matters" if matters else "minor", said, precedence=4)


def _too_narrow(scores: Scores, suspects: np.ndarray, bearing: np.ndarray) -> Iterator[Plain]:
    fit, loadings = scores.fit, scores.loadings[suspects - 1]
    try:
        better = fit.uncertainty_under(replace(fit.spec, errors="classical"))
    except RegressError:
        return
    shown, right = (
        errors.std_errors(loadings) * errors.critical_t(errors.degrees_of_freedom(loadings))
        for errors in (fit.uncertainty, better)
    )
    ratios = np.nan_to_num(right / np.where(shown > 0, shown, np.nan), nan=1.0)
    if ratios[worst := int(np.argmax(ratios))] < policy.DEPENDENCE_FACTOR:
        return
    name, level = scores.names[suspects[worst]], _level(scores)
    said = Statement(
        "The clusters are too few for CR1 errors",
        f"The errors are {fit.uncertainty.label}, but only about {max(bearing[worst], 1):.0f} clusters' "
        f"worth of the data bears on {name}.",
        f"Its interval should be {phrases.times(ratios[worst])} as wide, and its p-value is too small.",
        tuple(fit.uncertainty.columns),
        plot="groups",
        find_remedies=partial(remedies.for_few_clusters, fit),
        doubts=_coefficients(scores, suspects[ratios >= policy.DEPENDENCE_FACTOR]),
        grouping=fit.spec.groupings[0],
    )
    yield Plain(level, said, precedence=4)


def _level(scores: Scores) -> Level:
    return "minor" if scores.fit.question.predicts else "matters"


def _coefficients(scores: Scores, directions: np.ndarray) -> tuple[str, ...]:
    return coefficients_behind(scores.fit, (scores.names[j] for j in directions))
