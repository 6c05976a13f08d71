"""Linearity of a logistic or Poisson fit, on the scale of its link."""

from functools import partial

import numpy as np

from regress.diagnosis import policy
from regress.diagnosis.check import Case, Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.remedies.form import for_missing_terms
from regress.diagnosis.remedies.offers import without_outliers
from regress.diagnosis.search.refits import Bend
from regress.diagnosis.stakes import Curve
from regress.inference.predicting.averages import generalized
from regress.wording import number, quoted


def measure(case: Case) -> Evidence:
    if bend := case.refits.bend:
        return LackOfFit(case, bend)
    if case.fit.estimates.df_residual < policy.LINEARITY_DF:
        return phrases.too_few(case.fit.estimates.df_residual, "the model's form")
    linear = generalized(case.fit).words.linear
    return phrases.nothing_seen(
        f"The {linear} show{'s' * (linear[-1] != 's')} no curve and no missing interaction."
    )


class LackOfFit(Evidence):
    precedence = 3

    def __init__(self, case: Case, bend: Bend) -> None:
        self.case, self.bend, self.estimates = case, bend, generalized(case.fit)
        family, rest = self.estimates.family, case.refits.rest
        self.bias = family.mean(rest.linear) - family.mean(bend.curved)
        self.bias[case.refits.outliers] = 0
        # The deviance that the term gains, for each row's worth of information, is a mean squared error in η.
        information = float(np.square(rest.likelihood.working(rest.linear)[0]).sum())
        self.typical = float(np.sqrt(bend.gain / information))
        self.move = Curve(case.subject, case.subject.trial.without(case.refits.outliers), [bend.term]).move

    def judge(self) -> Level:
        question = self.case.fit.question
        harmed = self.typical >= policy.TYPICAL_LINK_BIAS
        if question.focus:  # a curve in another covariate harms the answer only by moving it
            own = {part.factor.expression for term in question.terms for part in term.parts}
            harmed &= any(one.expression in own for one in self.bend.term.candidate.covariates)
        return "matters" if harmed or (self.move.matters and not question.predicts) else "minor"

    def word(self, level: Level) -> Statement:
        fit, covariates = self.case.fit, self.bend.term.candidate.covariates
        first, names = covariates[0], " and ".join(map(phrases.name, covariates))
        if len(covariates) == 2:
            title = f"The effects of {names} depend on each other"
            seen = (
                f"The {self.estimates.words.ratio} of one changes with the other, and the model holds it "
                "fixed."
            )
        else:
            title = (
                f"The relation with {names} is curved"
                if first.expression
                else "The fitted values miss a curve"
            )
            seen = f"Along {names} the residuals bend instead of staying level."
        labels = tuple(one.label for one in covariates if one.expression)
        outliers = self.case.refits.outliers
        return Statement(
            title,
            f"{seen} Allowing for it would lower the deviance by {number(self.bend.gain, 3)}.",
            self._consequence(level),
            labels,
            plot="covariate" if len(labels) == len(covariates) == 1 and self.case.subject.fitted else None,
            find_remedies=partial(without_outliers, outliers, for_missing_terms, fit, [labels]),
        )

    def _consequence(self, level: Level) -> str:
        of_odds, sizes = self.estimates.family.ceiling == 1, np.abs(self.bias)
        typical, worst = np.average(sizes, weights=self.case.fit.design.weights), np.quantile(sizes, 0.99)
        typical, worst = (number(size * (100 if of_odds else 1), 2) for size in (typical, worst))
        subject = (
            "Probabilities" if of_odds else f"Predictions of {quoted(self.case.fit.design.response_label)}"
        )
        said = f"{subject} are off by {typical}{' percentage points' * of_odds} on average"
        if level != "matters":
            focus = self.case.fit.question.focus
            return f"{said}, but {self.move}." if focus else f"{said}: too little to change a conclusion."
        moved = f" With the term, {self.move}." if self.move.matters else ""
        return f"{said}, and by {worst} or more in the worst 1% of the rows.{moved}"
