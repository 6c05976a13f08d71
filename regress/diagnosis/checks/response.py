"""Response: is this the right kind of model for what is being explained?"""

from functools import partial

import numpy as np

from regress.design.response import response_transform
from regress.diagnosis import policy
from regress.diagnosis.check import Case, Check, Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.families import events
from regress.diagnosis.checks.families.remedies import for_response
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.search.response_kinds import Response, classify
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.wording import number, percent, quoted

PRECEDENCE = 5  # the kind of model comes before any fault within it
CAPPED_DISPERSION = 0.6


def measure(case: Case) -> Evidence:
    fit = case.fit
    found = classify(fit.design)
    if isinstance(fit.estimates, Generalized):
        # A few small counts can look like scores, but scores and capped counts vary far less.
        is_capped = found.kind in ("ceiling", "scores") and fit.estimates.dispersion < CAPPED_DISPERSION
        misfits = fit.estimates.family.ceiling > 1 and (found.kind == "survival" or is_capped)
        return LacksModel(found) if misfits else events.measure(fit, fit.estimates)
    if found.kind in ("survival", "scores", "floor", "ceiling"):
        return LacksModel(found, fit)
    if found.kind != "measurement" and (bounded := Bounded(fit, found)).judge() != "clear":
        return bounded
    seen = f"Nothing in the values of {quoted(found.label)} speaks against least squares"
    return phrases.nothing_seen(f"{seen}: they meet no limit, and are not a few scores or a censored time.")


class Bounded(Evidence):
    """Two values, counts or shares, whose range a straight line with normal errors ignores."""

    precedence = PRECEDENCE

    def __init__(self, fit: Fit, found: Response) -> None:
        self.fit, self.found = fit, found
        limits = {"two values": (found.low, found.high), "shares": (0, found.whole)}.get(
            found.kind, (0, np.inf)
        )
        self.limits = limits
        transform, roots = response_transform(fit.design), fit.design.root_weights
        margin = fit.uncertainty.critical_t(fit.estimates.df_residual) * fit.statistics.sigma
        margin = margin if roots is None else margin / roots
        fitted, low, high = fit.fitted, fit.fitted - margin, fit.fitted + margin
        if transform is not None and transform.steps:
            fitted, (low, high) = transform.inverse(fitted, clamp=True), transform.interval(low, high)
        # On such a scale no bound falls by a whole count below zero.
        self.rescaled = found.kind == "counts" and bool(transform and transform.steps) and low.min() > -1
        slack = 1e-9 * (found.high - found.low)
        self.fitted_outside = float(np.mean((fitted < limits[0] - slack) | (fitted > limits[1] + slack)))
        self.intervals_outside = float(np.mean((low < limits[0] - slack) | (high > limits[1] + slack)))

    def judge(self) -> Level:
        if self.found.kind == "two values":
            # With robust errors, a line that stays in range is a fair summary of average effects.
            fair = self.fit.uncertainty.robust and self.fitted_outside < policy.FITTED_OUT_OF_RANGE
            return "minor" if fair else "matters"
        # The average effect of a focus holds without normal errors, unless the line itself leaves the range.
        spared = self.fit.question.focus and self.fitted_outside < policy.FITTED_OUT_OF_RANGE
        if self.intervals_outside >= policy.INTERVALS_OUT_OF_RANGE and not (spared or self.rescaled):
            return "matters"
        return "minor" if self.intervals_outside >= policy.INTERVALS_NEAR_THE_RANGE else "clear"

    def word(self, level: Level) -> Statement:
        fit, found, name = self.fit, self.found, quoted(self.found.label)
        beyond = "below zero" if found.kind == "counts" else "outside {:g} to {:g}".format(*self.limits)
        fitted = f"{_share(self.fitted_outside)} of the fitted values lie {beyond}. " * (
            self.fitted_outside > 0
        )
        intervals = (
            f"{_share(self.intervals_outside)} of the {percent(fit.spec.confidence)} prediction intervals "
            f"reach {beyond}"
        )
        if found.kind == "two values":
            title, seen = (
                f"{name} has two values only",
                "Least squares fits its 2 values by a straight line, with errors of one spread.",
            )
            consequence = f"{fitted}Prediction intervals mean nothing here" + (
                ", but with these errors the slopes are fair average effects."
                if level == "minor"
                else ". Logistic regression is the usual model."
            )
        elif found.kind == "counts":
            title = f"{name} is a count"
            seen = f"It takes whole numbers from {found.low:g} to {found.high:,.0f}, crowded at the low end."
            consequence = f"{fitted}{intervals}. Poisson regression is the usual model."
        else:
            title = f"{name} is a {'proportion' if found.whole == 1 else 'percentage'}"
            seen = f"It lies between 0 and {found.whole:g}, and many rows come near an end."
            consequence = f"{fitted}{intervals}, and a straight line cannot level off there."
        return Statement(title, seen, consequence, find_remedies=partial(for_response, fit, found))


class LacksModel(Evidence):
    """A response whose usual model Regress does not have."""

    precedence = PRECEDENCE

    def __init__(self, found: Response, least_squares: Fit | None = None) -> None:
        self.found, self.fit = found, least_squares

    def judge(self) -> Level:
        found = self.found
        if found.kind == "scores":
            return "matters" if found.distinct <= policy.FEW_SCORES else "minor"
        if found.kind == "floor" and found.low == 0 and self.fit and self.fit.question.focus:
            return "minor"  # real zeros leave an average effect as it is
        piled = found.at_low if found.kind == "floor" else found.at_high
        return "matters" if found.kind == "survival" or piled >= policy.LARGE_PILE else "minor"

    def word(self, level: Level) -> Statement:
        found, name = self.found, quoted(self.found.label)
        if found.kind == "survival":
            return Statement(
                f"{name} looks like a survival time",
                f"{quoted(found.status)} seems to say whether each {name} ended in the event, or was cut "
                "short.",
                "This fit takes a time that was cut short as complete, so its times are too short and its "
                "slopes are biased. Use a Cox or Weibull survival model, which Regress does not have.",
            )
        if found.kind == "scores":
            return Statement(
                f"{name} takes only {found.distinct} ordered values",
                f"It runs from {found.low:g} to {found.high:g} in steps, as a rating does.",
                "This fit takes every step as equally large and ignores the ends, so only the direction of "
                "an effect is safe. Use ordinal logistic regression, which Regress does not have.",
            )
        is_floor = found.kind == "floor"
        share, value = (found.at_low, found.low) if is_floor else (found.at_high, found.high)
        advice = "Use a censored (Tobit) model, which Regress does not have."
        if is_floor and value == 0:
            advice = (
                "If the zeros are real, Poisson regression fits the mean. If they stand for values too low "
                "to be seen, use a censored (Tobit) model, which Regress does not have."
            )
        return Statement(
            f"{name} piles up at {number(value) if value % 1 else f'{value:,.0f}'}",
            f"{_share(share)} of the rows have exactly its {'lowest' if is_floor else 'highest'} value.",
            f"Those rows cannot move {'lower' if is_floor else 'higher'}, which flattens the slopes and "
            f"spoils prediction intervals. {advice}",
            find_remedies=partial(for_response, self.fit, found) if self.fit else tuple,
        )


def _share(fraction: float) -> str:
    return phrases.share(fraction, 0 if fraction >= 0.01 else 1 if fraction >= 0.001 else 3)


CHECK = Check(
    "response",
    "Response",
    (),
    0.0,
    measure,
    "fitted",
    "If the finding names a model, Regress lacks it or could not fit it here: it cannot absorb effects in a "
    "logistic or Poisson fit, and offers none that predicts unseen rows worse.",
)
