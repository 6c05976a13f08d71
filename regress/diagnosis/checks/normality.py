"""Normality: are the errors lopsided or long-tailed, and what does that do to intervals?"""

from functools import partial

import numpy as np
from scipy import special

from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Finding
from regress.diagnosis.remedies.form import for_shape
from regress.diagnosis.remedies.offers import apart_from
from regress.diagnosis.search import alarms
from regress.diagnosis.search.causes import Causes
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.tails import FEWEST_ROWS, tails
from regress.wording import number, percent, quoted

FEWEST_DF = 15
ROWS_PER_SQUARED_SKEWNESS = 25  # Cochran's rule for when a t interval can be trusted
BEYOND_DOUBT = 1e-3  # on few rows, a skew that was barely seen is overestimated
WRONG_WIDTH = 1.5  # a prediction interval's width over the width that the residuals call for
# Another cause is never taken out perfectly. What it may leave behind is no finding of its own.
LEFTOVER_SKEWNESS = 0.3
LEFTOVER_KURTOSIS = 0.8


def normality(subject: Subject, causes: Causes) -> Finding:
    fit, bulk = subject.fit, causes.bulk
    if subject.two_valued:
        return Finding(
            "normality",
            "matters",
            "The response has two values only",
            f"{quoted(fit.design.response_label)} takes 2 values, so its errors cannot be normal.",
            "Prediction intervals mean nothing here. With robust errors the slopes still estimate changes in "
            "a proportion; logistic regression is the usual model.",
            plot="qq",
            find_remedies=partial(apart_from, causes.strays, for_shape, fit),
        )
    if bulk.exact:
        return phrases.no_residuals("normality", "qq")
    if bulk.df < FEWEST_ROWS:  # the design, not the errors, then shapes the residuals
        return phrases.too_few("normality", bulk.df, "the errors' shape", "qq")
    leftover = causes.leftover
    residuals = leftover[leftover != 0] if causes.bends else leftover[bulk.judged]
    related = subject.clusters is not None or subject.order is not None
    shape = tails(residuals, subject.dependence(leftover * (leftover**2 - 3)) if related else 1.0)
    others = bool(causes.bends or causes.spreads)
    skewed = shape.skewed(0.6 * alarms.NORMALITY) and abs(shape.skewness) > others * LEFTOVER_SKEWNESS
    odd = shape.heavy(0.3 * alarms.NORMALITY) or shape.light(0.1 * alarms.NORMALITY)
    if not skewed and not (odd and abs(shape.kurtosis) > others * LEFTOVER_KURTOSIS):
        if bulk.df < FEWEST_DF:
            return phrases.too_few("normality", bulk.df, "the errors' shape", "qq")
        seen = "The residuals are neither lopsided nor long-tailed."
        return phrases.nothing_seen("normality", seen, causes, "qq")

    tail = (1 - fit.spec.confidence) / 2
    bound = -special.stdtrit(bulk.df, tail)
    low, high = np.quantile(residuals, [tail, 1 - tail])
    # Long tails skew a sample by chance. Real skew shows in the quantiles too.
    skewed = skewed and (shape.kurtosis < 1 + 2 * shape.skewness**2 or abs(high + low) > 0.1 * (high - low))
    if skewed:
        side = "right" if shape.skewness > 0 else "left"
        title = f"The errors are skewed to the {side}"
        seen = f"The residuals have a long tail on the {side} (skewness {number(shape.skewness, 2)})."
    else:
        title = f"The errors have {'long' if shape.kurtosis > 0 else 'short'} tails"
        seen = (
            f"Large residuals are {'commoner' if shape.kurtosis > 0 else 'rarer'} than among normal errors "
            f"(excess kurtosis {number(shape.kurtosis, 2)})."
        )
    above, below = float(np.mean(residuals > bound)), float(np.mean(residuals < -bound))
    consequence = (
        f"{phrases.share(above, 1)} of the rows lie above their {percent(fit.spec.confidence)} prediction "
        f"interval and {phrases.share(below, 1)} below it, where {percent(tail)} should on each side."
    )
    too_wide = 2 * bound > WRONG_WIDTH * (high - low)
    if too_wide and high > low:
        consequence += (
            f" The intervals are {phrases.times(2 * bound / (high - low))} as wide as they need be."
        )
    too_few = (
        skewed
        and shape.skewed(BEYOND_DOUBT)
        and len(residuals) < ROWS_PER_SQUARED_SKEWNESS * shape.skewness**2
    )
    if too_few:
        consequence += f" With {len(residuals):,} rows the coefficients' intervals are only approximate too."
    elif len(residuals) >= ROWS_PER_SQUARED_SKEWNESS * shape.skewness**2 or not skewed:
        consequence += " The coefficients' intervals are hardly affected."
    return Finding(
        "normality",
        "matters" if too_wide or too_few else "minor",
        title,
        seen,
        consequence,
        plot="qq",
        find_remedies=partial(apart_from, causes.strays, for_shape, fit),
    )
