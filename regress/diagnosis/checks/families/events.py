"""Whether a logistic or Poisson fit has events enough: in all, and at each level."""

from functools import partial

import numpy as np

from regress import wording
from regress.design.response import outcome
from regress.diagnosis import policy
from regress.diagnosis.check import Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.families.penalty import signs_from_penalty
from regress.diagnosis.checks.families.remedies import firth
from regress.diagnosis.finding import Level, Statement
from regress.inference.describing import separation
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.predicting.averages import is_indicator
from regress.wording import count, number, quoted


def measure(fit: Fit, estimates: Generalized) -> Evidence:
    if estimates.separated.any():
        seen, names = separation.cause(fit, estimates)
        title = f"{wording.names(names, 3)} separate{'s' * (len(names) == 1)} the outcomes"
        said = Statement(title, seen, separation.consequence(fit), names, find_remedies=partial(firth, fit))
        return Plain("matters", said, precedence=5)
    if signs := signs_from_penalty(fit, estimates):
        return signs
    if estimates.sizes is not None and (events := FewEvents(fit, estimates)).judge() != "clear":
        return events
    name = quoted(fit.design.response_label)
    return phrases.nothing_seen(f"{name} suits {estimates.words.name}, with no separation and events enough.")


class FewEvents(Evidence):
    """An event is one of the rarer outcome, or one of a count. It is these that the estimates rest on."""

    precedence = 5

    def __init__(self, fit: Fit, estimates: Generalized) -> None:
        self.fit, self.estimates, design = fit, estimates, fit.design
        self.sides = [estimates.counts]
        if estimates.family.ceiling == 1:
            self.sides.append(estimates.exposures - estimates.counts)
        totals = [int(side.sum()) for side in self.sides]
        self.events, self.of_zeros = min(totals), min(totals) < totals[0]
        self.slopes = max(estimates.rank - design.formula.intercept, 1)
        self.thinnest, self.where, self.variable = min(self._levels(), default=(self.events, "", ""))

    def _levels(self) -> list[tuple[int, str, str]]:
        """For each category or 0/1 covariate: the fewest events at a level, that level, and the covariate."""
        found, design = [], self.fit.design
        for basis, values in zip(design.layout.variables, design.values, strict=True):
            if not basis.constant and (basis.levels or is_indicator(values)):
                events = np.min([np.bincount(values.astype(np.intp), side) for side in self.sides], axis=0)
                level = quoted(basis.levels[events.argmin()]) if basis.levels else events.argmin()
                found.append((int(events.min()), f"{quoted(basis.label)} is {level}", basis.label))
        return found

    def judge(self) -> Level:
        each = self.events / self.slopes
        if self.events / max(self.slopes, 3) < policy.FEW_EVENTS and not self.estimates.penalized:
            return "matters"
        return "minor" if each < policy.SOME_EVENTS or self.thinnest < policy.EVENTS_AT_A_LEVEL else "clear"

    def word(self, level: Level) -> Statement:
        fit, firths = self.fit, self.estimates.penalized
        remedies = tuple if firths else partial(firth, fit)
        harm = (
            "Firth's fit removes most of the bias, but the intervals are approximate."
            if firths
            else "So few make ratios too far from 1, and their intervals only approximate."
        )
        if self.events / self.slopes >= policy.SOME_EVENTS:
            noun = "event" if len(self.sides) == 1 else "case"
            seen = (
                f"Where {self.where}, there {'is' if self.thinnest == 1 else 'are'} "
                f"{count(self.thinnest, noun)}"
            )
            seen += " of the rarer outcome." if len(self.sides) > 1 else "."
            title = f"Few events where {self.where}"
            consequence = f"{harm} The other covariates are not affected."
            return Statement(title, seen, consequence, (self.variable,), find_remedies=remedies)
        seen = f"The counts add up to {self.events:,}"
        if self.estimates.binary:
            seen = f"{outcome(fit.design, not self.of_zeros)} in only {count(self.events, 'row')}"
        elif len(self.sides) > 1:
            seen = f"The rarer outcome happens {count(self.events, 'time')}"
        seen += f": {number(self.events / self.slopes, 2)} for each of {count(self.slopes, 'slope')}."
        return Statement("Too few events for this model", seen, harm, find_remedies=remedies)
