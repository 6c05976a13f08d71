"""Linearity: does the model's mean miss a curve or an interaction, and by how much?"""

from functools import partial

import numpy as np

from regress.diagnosis import needs, policy
from regress.diagnosis.check import Case, Check, Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.doubts import coefficients_behind
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.named_tests.auxiliary import reset
from regress.diagnosis.remedies.form import for_missing_terms
from regress.diagnosis.remedies.offers import without_outliers
from regress.diagnosis.search.subject import Covariate
from regress.diagnosis.stakes import Curve
from regress.wording import listed, number, quoted

WORTH_NAMING = 0.05  # a further missing term, as a share of the RSS


def measure(case: Case) -> Evidence:
    causes = case.causes
    if causes.terms:
        return LackOfFit(case)
    if not causes.testable:
        if two_valued := [one for one in case.subject.numbers if one.limits != (0, 1) and one.distinct == 2]:
            seen = f"{phrases.name(two_valued[0])} takes two values only, and any two points lie on a line."
            return Plain("unknown", Statement("Too few distinct values to tell", seen))
        if causes.bulk.exact:
            return phrases.NO_RESIDUALS
    if causes.bulk.df < policy.LINEARITY_DF:
        return phrases.too_few(causes.bulk.df, "the model's form")
    if not causes.testable:
        seen = "The model already gives every group of rows a mean of its own, so nothing could bend."
        return phrases.nothing_seen(seen)
    seen = "The residuals show no curve along a covariate or the fitted value, and no missing interaction."
    return phrases.nothing_seen(seen, causes)


class LackOfFit(Evidence):
    precedence = 3

    def __init__(self, case: Case) -> None:
        self.case, bulk = case, case.causes.bulk
        straight = case.subject.trial.without(bulk.aside)
        self.bias = bulk.errors - straight.errors  # the model's prediction less the curve's
        self.explained = 1 - bulk.rss / straight.rss
        self.widening = straight.sigma / bulk.sigma
        sizes = np.abs(self.bias[bulk.judged] if bulk.scale is not None else self.bias) / bulk.sigma
        self.typical, self.worst = float(np.sqrt(np.mean(sizes**2))), float(np.quantile(sizes, 0.99))
        self.curve = Curve(case.subject, straight, case.causes.terms)

    def judge(self) -> Level:
        question = self.case.fit.question
        harmed = self.typical >= policy.TYPICAL_BIAS or self.worst >= policy.WORST_BIAS
        if question.focus:
            harmed = self.curve.unevenness >= policy.TYPICAL_BIAS or self.widening >= policy.ERROR_FACTOR
        return "matters" if harmed or (not question.predicts and self.curve.move.matters) else "minor"

    def word(self, level: Level) -> Statement:
        causes, question = self.case.causes, self.case.fit.question
        # A slight term counts too where it may be what moves the answer.
        least = 0 if not question.predicts and self.curve.move.matters else WORTH_NAMING * causes.bulk.rss
        further = [term for term in causes.terms[1:] if term.gain > least]
        involved = [term.candidate.covariates for term in [causes.terms[0], *further]]
        covariates, named = involved[0], list(dict.fromkeys(one for term in involved for one in term))
        first, names = covariates[0], " and ".join(map(phrases.name, covariates))
        if len(covariates) == 2:
            title = f"The effects of {names} depend on each other"
            seen = f"The residuals follow the product of {names}, which the model lacks."
            if question.focus == first.label:
                title = f"The effect of {phrases.name(first)} depends on {phrases.name(covariates[1])}"
        else:
            title = f"The relation with {names} is curved" if first.expression else "The residuals are curved"
            seen = f"Along {names} the residuals bend instead of staying level."
        if others := list(dict.fromkeys(one for term in involved[1:] if term != covariates for one in term)):
            seen += f" They also bend along {listed(map(phrases.name, others))}."
        explained = phrases.share(self.explained, 0 if self.explained > 0.02 else 2)
        labels = [tuple(one.label for one in term if one.expression) for term in involved]
        return Statement(
            title,
            f"{seen} That is {explained} of the unexplained variation.",
            self._consequence(level, first),
            tuple(one.label for one in named if one.expression),
            plot="covariate"
            if len(covariates) == 1 and first.expression and self.case.subject.fitted
            else None,
            find_remedies=partial(
                without_outliers, causes.outliers, for_missing_terms, self.case.fit, labels
            ),
            doubts=coefficients_behind(self.case.fit, self.curve.move.grave) if level == "matters" else (),
        )

    def _consequence(self, level: Level, along: Covariate) -> str:
        question, move = self.case.fit.question, self.curve.move
        if not question.focus:
            predictions = self._predictions(along)
            if not question.predicts and move.matters:
                return f"Allowing for it, {move}. {predictions}"
            return predictions + " That is too little to change a conclusion." * (level != "matters")
        said = f"Allowing for it, {move}."
        if self.curve.unevenness >= policy.TYPICAL_BIAS:
            low, high = (number(end, 3) for end in self.curve.effects)
            said = f"The effect of {quoted(question.focus)} runs from {low} to {high} across rows. {said}"
        if self.widening >= policy.ERROR_FACTOR:
            said += f" Its interval is now about {phrases.times(self.widening)} as wide as it need be."
        return said

    def _predictions(self, along: Covariate) -> str:
        design, unit = self.case.fit.design, quoted(self.case.fit.design.response_label)
        raw = self.bias if design.root_weights is None else self.bias / design.root_weights
        off = number(float(np.sqrt(np.average(raw**2, weights=design.weights))), 2)
        if self.typical < policy.TYPICAL_BIAS and self.worst < policy.WORST_BIAS:
            sds = number(self.typical, 2)
            return f"Predictions of {unit} are typically off by {off}, which is {sds} residual SDs."
        row = int(np.argmax(np.abs(self.bias) * self.case.causes.bulk.judged))
        value = float(along.values[row])
        where = f"where {phrases.name(along)} is {f'{value:.0f}' if value.is_integer() else number(value, 3)}"
        if along.levels or (along.label in design.frame and design.frame[along.label].dtype.kind == "M"):
            where = f"at {phrases.rows(self.case.fit, np.array([row]))}"
        return (
            f"Predictions of {unit} are biased, typically by {off}, and are {number(abs(raw[row]), 2)} too "
            f"{'high' if raw[row] > 0 else 'low'} {where}."
        )


CHECK = Check(
    "linearity",
    "Linearity",
    needs.SEARCH,
    policy.ALPHA_LINEARITY,
    measure,
    "fitted",
    "No curve, product or scale that was tried predicts held-out rows better. A covariate may be missing, or "
    "the relation may need a nonlinear model, which Regress does not have.",
    lambda fit, order: [reset(fit)],
)
