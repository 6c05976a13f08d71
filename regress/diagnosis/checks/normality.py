"""Normality: are the errors lopsided or long-tailed, and what does that do to intervals?"""

from functools import cached_property, partial

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.diagnosis import needs, policy
from regress.diagnosis.check import Case, Check, Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.named_tests.residuals import jarque_bera, shapiro_wilk
from regress.diagnosis.predictive import then_intervals
from regress.diagnosis.remedies.form import for_shape
from regress.diagnosis.remedies.offers import without_outliers
from regress.diagnosis.search.tails import FEWEST_ROWS, Tails, tails
from regress.wording import number, percent, quoted


def measure(case: Case) -> Evidence:
    subject, causes, bulk = case.subject, case.causes, case.causes.bulk
    if bulk.exact:
        return phrases.NO_RESIDUALS
    if bulk.df >= FEWEST_ROWS:  # with fewer, the design shapes the residuals more than the errors do
        adjusted, others = causes.adjusted, bool(causes.terms or causes.spreads)
        residuals = adjusted[adjusted != 0] if causes.terms else adjusted[bulk.judged]
        related = subject.clusters is not None or subject.order is not None
        shape = tails(residuals, subject.dependence(adjusted * (adjusted**2 - 3)) if related else 1.0)
        if any(seen := departures(shape, others)):
            return OddShape(case, residuals, shape, skewed=seen[0])
    if bulk.df < policy.NORMALITY_DF:
        return phrases.too_few(bulk.df, "the errors' shape")
    return phrases.nothing_seen("The residuals are neither lopsided nor long-tailed.", causes)


def departures(shape: Tails, other_causes: bool) -> tuple[bool, bool]:
    """Whether the skewness is real, and whether the kurtosis is."""
    kurtosis = shape.heavy(policy.ALPHA_LONG_TAILS) or shape.light(policy.ALPHA_SHORT_TAILS)
    return (
        shape.skewed(policy.ALPHA_SKEWNESS) and abs(shape.skewness) > other_causes * policy.LEFTOVER_SKEWNESS,
        kurtosis and abs(shape.kurtosis) > other_causes * policy.LEFTOVER_KURTOSIS,
    )


class OddShape(Evidence):
    def __init__(self, case: Case, residuals: Array, shape: Tails, skewed: bool) -> None:
        self.case, self.shape, self.n = case, shape, len(residuals)
        self.tail = (1 - case.fit.spec.confidence) / 2
        bound = -special.stdtrit(case.causes.bulk.df, self.tail)
        self.above, self.below = float(np.mean(residuals > bound)), float(np.mean(residuals < -bound))
        low, high = np.quantile(residuals, [self.tail, 1 - self.tail])
        self.width_factor = 2 * bound / (high - low) if high > low else np.inf
        # Long tails skew a sample by chance. Real skew shows in the quantiles too.
        lopsided = abs(high + low) > 0.1 * (high - low)
        self.skewed = skewed and (shape.kurtosis < 1 + 2 * shape.skewness**2 or lopsided)

    @property
    def too_wide(self) -> bool:
        return self.width_factor > policy.WIDTH_FACTOR and self.case.fit.spec.prediction_intervals == "normal"

    @cached_property
    def too_few_rows(self) -> bool:
        """By Cochran's rule. An estimate is as skewed as the mean of 1 / (Σa³)² rows, for unit weights a."""
        rows, question = float(self.n), self.case.fit.question
        if question.focus:
            shares = question.loadings @ self.case.subject.trial.basis
            rows = float(np.min(np.square(shares).sum(axis=1) ** 3 / ((shares**3).sum(axis=1) ** 2 + 1e-300)))
        return self.skewed and rows < policy.ROWS_PER_SQUARED_SKEWNESS * self.shape.skewness**2

    @property
    def approximate(self) -> bool:
        return self.too_few_rows and self.shape.skewed(policy.ALPHA_CERTAIN_SKEWNESS)

    def judge(self) -> Level:
        question = self.case.fit.question
        harmed = (self.too_wide and not question.focus) or (self.approximate and not question.predicts)
        return "matters" if harmed else "minor"

    def word(self, level: Level) -> Statement:
        fit, shape = self.case.fit, self.shape
        if self.skewed:
            side = "right" if shape.skewness > 0 else "left"
            title = f"The errors are skewed to the {side}"
            seen = f"The residuals have a long tail on the {side} (skewness {number(shape.skewness, 2)})."
        else:
            title = f"The errors have {'long' if shape.kurtosis > 0 else 'short'} tails"
            seen = (
                f"Large residuals are {'commoner' if shape.kurtosis > 0 else 'rarer'} than among normal "
                f"errors (excess kurtosis {number(shape.kurtosis, 2)})."
            )
        consequence = (
            f"{phrases.share(self.above, 1)} of the rows lie above their {percent(fit.spec.confidence)} "
            f"prediction interval and {phrases.share(self.below, 1)} below it, where {percent(self.tail)} "
            "should on each side."
        )
        if self.too_wide and np.isfinite(self.width_factor):
            consequence += f" The intervals are {phrases.times(self.width_factor)} as wide as they need be."
        if fit.spec.prediction_intervals == "empirical":
            consequence = "The prediction intervals in use follow this shape."
        focus = fit.question.focus
        intervals = f"the interval for {quoted(focus)} is" if focus else "the coefficients' intervals are"
        if self.too_few_rows and focus:
            consequence = f"So few rows carry the estimate that {intervals} only approximate. {consequence}"
        elif self.approximate:
            consequence += f" With {self.n:,} rows {intervals} only approximate too."
        vouches = "" if self.too_few_rows else f"{phrases.capital(intervals)} hardly affected."
        remedies = partial(without_outliers, self.case.causes.outliers, for_shape, fit)
        if level != "matters" or self.too_wide:  # otherwise it is the coefficients that suffer
            remedies = partial(then_intervals, fit, remedies)
        return Statement(title, seen, consequence, find_remedies=remedies, vouches=vouches)


CHECK = Check(
    "normality",
    "Normality",
    needs.SEARCH,
    policy.ALPHA_SKEWNESS + policy.ALPHA_LONG_TAILS + policy.ALPHA_SHORT_TAILS,
    measure,
    "qq",
    "No power of the response fits clearly better. The coefficients stand; for intervals that do not assume "
    "normal errors, use the bootstrap on the Model page.",
    lambda fit, order: [shapiro_wilk(fit) or jarque_bera(fit)],
)
