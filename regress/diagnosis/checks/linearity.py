"""Linearity: does the model's mean miss a curve or an interaction, and by how much?"""

from functools import partial

import numpy as np

from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Finding
from regress.diagnosis.remedies.form import for_bends
from regress.diagnosis.remedies.offers import apart_from
from regress.diagnosis.search.causes import Causes
from regress.diagnosis.search.subject import Covariate, Subject
from regress.wording import number, quoted

FEWEST_DF = 8
# Bias of the predictions, in residual SDs: its root mean square, and what the worst 1% of rows reach.
TYPICAL_BIAS = 0.25
WORST_BIAS = 1.5
WORTH_NAMING = 0.05  # a further bend, as a share of the RSS


def linearity(subject: Subject, causes: Causes) -> Finding:
    if not causes.bends:
        return _no_bend(subject, causes)
    fit, bulk = subject.fit, causes.bulk
    straight = subject.trial.without(bulk.aside)
    bias = bulk.errors - straight.errors  # the model's prediction less the curve's
    sizes = np.abs(bias[bulk.judged] if bulk.scale is not None else bias) / bulk.sigma
    typical, worst = float(np.sqrt(np.mean(sizes**2))), float(np.quantile(sizes, 0.99))
    matters = typical >= TYPICAL_BIAS or worst >= WORST_BIAS

    covariates = causes.bends[0].shape.covariates
    first, names = covariates[0], " and ".join(map(phrases.name, covariates))
    if len(covariates) == 2:
        title = f"The effects of {names} depend on each other"
        seen = f"The residuals follow the product of {names}, which the model lacks."
    else:
        title = f"The relation with {names} is curved" if first.expression else "The residuals are curved"
        seen = f"Along {names} the residuals bend instead of staying level."
    further = [bend for bend in causes.bends[1:] if bend.gain > WORTH_NAMING * bulk.rss]
    others = [one for bend in further for one in bend.shape.covariates if one not in covariates]
    if others := list(dict.fromkeys(others)):
        seen += f" They also bend along {' and '.join(map(phrases.name, others))}."
    explained = phrases.share(1 - bulk.rss / straight.rss, 0 if matters else 2)
    seen += f" Allowing for it would remove {explained} of the unexplained variation."

    raw = bias if fit.design.root_weights is None else bias / fit.design.root_weights
    row = int(np.argmax(np.abs(bias) * bulk.judged))
    off = number(float(np.sqrt(np.average(raw**2, weights=fit.design.weights))), 2)
    unit, direction = quoted(fit.design.response_label), "high" if raw[row] > 0 else "low"
    if matters:
        consequence = (
            f"Predictions of {unit} are biased, typically by {off}, and are "
            f"{number(abs(raw[row]), 2)} too {direction} {_where(subject, first, row)}."
        )
    else:
        consequence = (
            f"Predictions of {unit} are typically off by {off}, which is {number(typical, 2)} residual SDs: "
            "too little to change a conclusion."
        )
    named = [one for one in [*covariates, *others] if one.expression is not None]
    pairs = [bend.shape.covariates for bend in [causes.bends[0], *further]]
    involved = [tuple(one.label for one in pair if one.expression is not None) for pair in pairs]
    return Finding(
        "linearity",
        "matters" if matters else "minor",
        title,
        seen,
        consequence,
        tuple(one.label for one in named),
        plot="covariate" if len(covariates) == 1 and first.expression and subject.fitted else "fitted",
        find_remedies=partial(apart_from, causes.strays, for_bends, fit, involved),
    )


def _where(subject: Subject, covariate: Covariate, row: int) -> str:
    frame, value = subject.fit.design.frame, float(covariate.values[row])
    if covariate.levels or (covariate.label in frame and frame[covariate.label].dtype.kind == "M"):
        return f"at {phrases.rows(subject.fit, np.array([row]))}"
    return f"where {phrases.name(covariate)} is {f'{value:.0f}' if value.is_integer() else number(value, 3)}"


def _no_bend(subject: Subject, causes: Causes) -> Finding:
    if not causes.could_bend:
        if two_valued := [one for one in subject.numbers if one.limits != (0, 1) and one.distinct == 2]:
            seen = f"{phrases.name(two_valued[0])} takes two values only, and any two points lie on a line."
            return Finding("linearity", "unknown", "Too few distinct values to tell", seen)
        if causes.bulk.exact:
            return phrases.no_residuals("linearity", "fitted")
        if causes.bulk.df >= FEWEST_DF:
            seen = "The model already gives every group of rows a mean of its own, so nothing could bend."
            return Finding("linearity", "clear", phrases.NOTHING_SEEN, seen)
    if causes.bulk.df < FEWEST_DF:
        return phrases.too_few("linearity", causes.bulk.df, "the model's form", "fitted")
    seen = "The residuals show no curve along a covariate or the fitted value, and no missing interaction."
    return phrases.nothing_seen("linearity", seen, causes, "fitted")
