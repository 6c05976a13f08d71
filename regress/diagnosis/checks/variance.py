"""Variance: does the spread change, and what does that do to standard errors and prediction intervals?"""

from functools import cached_property, partial

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.diagnosis import needs, policy
from regress.diagnosis.check import Case, Check, Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.doubts import coefficients_behind
from regress.diagnosis.finding import Level, Plot, Statement
from regress.diagnosis.named_tests.auxiliary import breusch_pagan
from regress.diagnosis.predictive import then_intervals
from regress.diagnosis.remedies.errors import for_spread
from regress.diagnosis.remedies.form import robust_errors
from regress.diagnosis.remedies.offers import without_outliers
from regress.diagnosis.search.spread import TIME, WEIGHT, Mask, Spread
from regress.wording import percent, quoted

FEWEST_COUNTED = 200


def measure(case: Case) -> Evidence:
    bulk = case.causes.bulk
    if case.causes.spreads:
        return UnevenSpread(case)
    if bulk.exact:
        return phrases.NO_RESIDUALS
    if bulk.df < policy.VARIANCE_DF:
        return phrases.too_few(bulk.df, "the spread")
    weighted = "weighted " if case.fit.design.weights is not None else ""
    seen = f"The {weighted}residuals' spread changes with no covariate, nor with the fitted value."
    return phrases.nothing_seen(seen, case.causes)


class UnevenSpread(Evidence):
    def __init__(self, case: Case) -> None:
        self.case, bulk = case, case.causes.bulk
        self.sd = np.prod([spread.sd for spread in case.causes.spreads], axis=0)
        residuals, sd = bulk.standardized[bulk.judged], self.sd[bulk.judged]
        self.fifths = residuals[_top_fifth(sd)], residuals[_top_fifth(-sd)]
        self.widest, self.narrowest = (float(np.sqrt(np.mean(fifth**2))) for fifth in self.fifths)
        self.allowed_for = case.fit.uncertainty.robust
        if not self.allowed_for:
            factors = self.factors = self._error_factors(np.where(bulk.judged, bulk.standardized, 1))
            self.slope = phrases.most_changed(factors)
            self.error_factor = factors[self.slope]

    @cached_property
    def share_due_to_spread(self) -> float:
        """How much of the worst standard error's log factor the fitted spread accounts for."""
        expected = self._error_factors(self.sd / np.sqrt(np.mean(self.sd**2)), [self.slope])[0]
        return float(np.log(expected) / np.log(max(self.error_factor, 1e-6)))

    def _error_factors(self, sizes: Array, slopes: list[int] | slice = slice(None)) -> Array:
        """The slopes' standard errors, were the errors of these relative sizes, over the classical ones."""
        loadings, trial = self.case.fit.question.loadings[slopes], self.case.subject.trial
        shares = ((loadings @ trial.basis[:, rows]) ** 2 @ sizes[rows] ** 2 for rows in trial.runs())
        return np.sqrt(sum(shares) / (loadings**2).sum(axis=1))

    def judge(self) -> Level:
        question = self.case.fit.question
        misjudged = self.widest >= policy.WIDE_SPREAD or self.narrowest <= policy.NARROW_SPREAD
        misjudged &= self.case.fit.spec.prediction_intervals == "normal"
        if question.predicts or self.allowed_for:  # robust errors do nothing for prediction intervals
            return "matters" if question.predicts and misjudged else "minor"
        wrong = not 1 / policy.ERROR_FACTOR < self.error_factor < policy.ERROR_FACTOR
        if question.focus:
            return "matters" if wrong else "minor"
        return (
            "matters"
            if misjudged or (wrong and self.share_due_to_spread > policy.SHARE_DUE_TO_SPREAD)
            else "minor"
        )

    def word(self, level: Level) -> Statement:
        causes = self.case.causes
        driver, (verb, where) = causes.spreads[0].driver, _course(causes.spreads[0])
        ratio = phrases.times(self.widest / self.narrowest) if self.narrowest > 1e-6 else "many times"
        lead = "Apart from the curve, residuals" if causes.terms else "Residuals"
        seen = f"{lead} are {ratio} as large {where}."
        if (other := causes.spreads[-1].driver) is not driver:
            seen += f" Their size changes with {phrases.name(other)} too."
        over_time: Plot | None = "order" if driver.label == TIME and not driver.expression else None
        details = driver.label if driver.expression else None, driver.label == WEIGHT
        remedies = partial(without_outliers, causes.outliers, for_spread, self.case.fit, *details)
        return Statement(
            f"The spread {verb} {phrases.name(driver)}",
            seen,
            self._consequence(),
            tuple(dict.fromkeys(one.driver.label for one in causes.spreads if one.driver.expression)),
            plot="covariate" if driver.expression and self.case.subject.fitted else over_time,
            order=self.case.fit.spec.order if over_time else None,
            find_remedies=partial(then_intervals, self.case.fit, remedies),
            doubts=self._doubts() if level == "matters" else (),
            vouches=self._reassurance(),
        )

    def _consequence(self) -> str:
        fit = self.case.fit
        bound = special.stdtrit(self.case.causes.bulk.df, (1 + fit.spec.confidence) / 2)
        wide, narrow = (phrases.share(_coverage(fifth, bound)) for fifth in self.fifths)
        intervals = (
            f"{percent(fit.spec.confidence)} prediction intervals cover {wide} of the rows with the widest "
            f"spread and {narrow} of those with the narrowest."
        )
        if fit.spec.prediction_intervals == "empirical":
            intervals = "The prediction intervals in use follow a fitted spread."
        if fit.question.predicts or self.allowed_for or abs(self.error_factor - 1) < 0.1:
            return intervals
        name = fit.question.names[self.slope]
        errors = f"The standard error of {name} is {phrases.of_shown(self.error_factor)}."
        return errors if fit.question.focus else f"{errors} {intervals}"

    def _reassurance(self) -> str:
        fit = self.case.fit
        if self.allowed_for:
            return "For the coefficients, the robust standard errors in use allow for this."
        if fit.question.predicts or abs(self.error_factor - 1) >= 0.1:
            return ""
        return f"Robust errors {phrases.would_change(fit, robust_errors(fit).spec)}."

    def _doubts(self) -> tuple[str, ...]:
        fit = self.case.fit
        if self.allowed_for:
            return ()
        factors = np.maximum(self.factors, 1 / self.factors.clip(1e-9))
        return coefficients_behind(fit, np.array(fit.question.names)[factors >= policy.ERROR_FACTOR])


def _coverage(residuals: Array, bound: float) -> float:
    """Counted where the rows are enough, and otherwise read off a normal curve of their width."""
    if len(residuals) >= FEWEST_COUNTED:
        return float(np.mean(np.abs(residuals) < bound))
    return float(special.erf(bound / np.sqrt(2 * np.mean(residuals**2) + 1e-12)))


def _top_fifth(sd: Array) -> Mask:
    """Rows tied at the edge are included, unless that would take in most rows."""
    edge = np.quantile(sd, 0.8)
    rows = sd >= edge
    return sd > edge if rows.mean() > 0.7 and sd.max() > edge else rows


def _course(spread: Spread) -> tuple[str, str]:
    """A verb for the title, and the words that say where the spread is widest and narrowest."""
    driver, name = spread.driver, phrases.name(spread.driver)
    widest, narrowest = driver.values[spread.sd.argmax()], driver.values[spread.sd.argmin()]
    if driver.levels:
        a, b = quoted(driver.levels[widest]), quoted(driver.levels[narrowest])
        return (
            "differs with",
            f"in the widest levels of {name}, such as {a}, as in the narrowest, such as {b}",
        )
    low, middle, high = (
        spread.sd[np.abs(driver.values - value).argmin()]
        for value in driver.quantiles(np.array([0.05, 0.5, 0.95]))
    )
    if min(low, high) > 1.2 * middle:
        return "changes with", f"at the ends of {name} as in its middle"
    if middle > 1.2 * max(low, high):
        return "changes with", f"in the middle of {name} as at its ends"
    ends = [f"where {name} is high as where it is low", f"where {name} is low as where it is high"]
    if driver.label == TIME and not driver.expression:
        ends = ["late in the series as early on", "early in the series as late"]
    return ("grows with", ends[0]) if high >= low else ("shrinks with", ends[1])


CHECK = Check(
    "variance",
    "Variance",
    needs.SEARCH,
    policy.ALPHA_VARIANCE,
    measure,
    "scale",
    "No weights or transform that was tried fits clearly better. Robust errors keep the coefficients' "
    "intervals right; treat prediction intervals with care.",
    lambda fit, order: [breusch_pagan(fit)],
)
