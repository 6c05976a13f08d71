"""Variance of counts: more spread, or more zeros, than the family allows."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions
from regress.core.overdispersion import excess_zeros
from regress.diagnosis import policy
from regress.diagnosis.check import Case, Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.families.remedies import any_at_all, for_dispersion
from regress.diagnosis.finding import Level, NamedTest, Statement
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.predicting.averages import generalized
from regress.wording import number


def measure(case: Case) -> Evidence:
    fit, estimates = case.fit, generalized(case.fit)
    if estimates.sizes is None and fit.uncertainty.robust:
        return phrases.nothing_seen("The errors in use assume nothing of the spread.")
    refits = case.refits
    rows = np.setdiff1d(np.flatnonzero(~estimates.separated), refits.outliers, assume_unique=True)
    linear = refits.bend.curved if refits.bend else refits.rest.linear
    spread = Dispersion(fit, estimates, linear, rows)
    if estimates.family.ceiling > 1 and estimates.sizes is not None:
        zeros = Zeros(fit, estimates, linear, rows, spread)
        if zeros.judge() != "clear":
            return zeros
    if spread.judge() != "clear":
        return spread
    if estimates.df_residual < policy.VARIANCE_DF:
        return phrases.too_few(estimates.df_residual, "the spread")
    return phrases.nothing_seen(
        f"The counts vary about as much as the family allows (dispersion {number(spread.dispersion, 3)})."
    )


class Dispersion(Evidence):
    def __init__(self, fit: Fit, estimates: Generalized, linear: Array, rows: Positions) -> None:
        self.fit, self.estimates = fit, estimates
        sizes = np.broadcast_to(estimates.exposures, len(linear))
        roots, pearson = (each[rows] for each in replace(estimates.plain, weights=sizes).working(linear))
        df = max(len(rows) - estimates.rank, 1)
        self.dispersion = float(pearson @ pearson) / df
        # Dean and Lawless's (1989) score: the wild residual of a row with a tiny mean counts little.
        information = roots**2 / (1 + roots**2)
        skew = 1 - 2 * estimates.family.mean(linear[rows]) * (estimates.family.ceiling == 1)
        excess = pearson**2 * len(rows) / df - 1 - skew * pearson / roots
        score = float(excess @ information) / np.sqrt(2 * information @ information * len(rows) / df)
        # Matched to a χ², since a sum of squares is skewed.
        freedom = float(information.sum() ** 2 / (information @ information)) * df / len(rows)
        tail = special.chdtrc(freedom, max(freedom + score * np.sqrt(2 * freedom), 0))
        self.seen = min(tail, 1 - tail) < policy.ALPHA_DISPERSION / 2
        self.ratios = self._error_ratios() if self.seen and not fit.uncertainty.robust else np.ones(1)

    def _error_ratios(self) -> Array:
        """What robust errors make of the slopes' standard errors."""
        fit = self.fit
        loadings = fit.parameters.basis[phrases.slopes(fit)]
        robust = fit.uncertainty_under(replace(fit.spec, errors="HC2")).std_errors(loadings)
        return robust / fit.uncertainty.std_errors(loadings)

    def judge(self) -> Level:
        if not self.seen:
            return "clear"
        wrong = (
            not 1 / policy.ERROR_FACTOR < self.ratios[phrases.most_changed(self.ratios)] < policy.ERROR_FACTOR
        )
        return "matters" if wrong and not self.fit.question.predicts else "minor"

    @property
    def consequence(self) -> str:
        fit, worst = self.fit, phrases.most_changed(self.ratios)
        if fit.uncertainty.robust:
            return (
                "The robust standard errors in use allow for this. AIC and the bands of the plots do not, so "
                "compare models by their tests."
            )
        name = phrases.coefficient(fit, phrases.slopes(fit)[worst])
        return f"The standard error of {name} is {phrases.of_shown(self.ratios[worst])}."

    def word(self, level: Level) -> Statement:
        law = "binomial" if self.estimates.family.ceiling == 1 else "Poisson"
        return Statement(
            f"The counts are {'over' if self.dispersion > 1 else 'under'}dispersed",
            f"Their variance is {phrases.times(self.dispersion)} what the {law} law gives them.",
            self.consequence,
            plot="qq",
            find_remedies=partial(for_dispersion, self.fit),
        )


class Zeros(Evidence):
    """Against the negative binomial, because overdispersion alone brings many zeros."""

    def __init__(
        self, fit: Fit, estimates: Generalized, linear: Array, rows: Positions, spread: Dispersion
    ) -> None:
        self.fit, self.spread = fit, spread
        counts, means = estimates.counts[rows], (estimates.family.mean(linear) * estimates.exposures)[rows]
        self.observed, self.expected, self.score = excess_zeros(counts, means, estimates.rank)

    def judge(self) -> Level:
        if (
            self.observed - self.expected < policy.SOME_EXCESS_ZEROS
            or special.ndtr(-self.score) >= policy.ALPHA_ZEROS
        ):
            return "clear"
        spoils_predictions = (
            self.fit.question.predicts and self.observed - self.expected >= policy.EXCESS_ZEROS
        )
        return "matters" if spoils_predictions or self.spread.judge() == "matters" else "minor"

    def word(self, level: Level) -> Statement:
        fit, robust = self.fit, self.fit.uncertainty.robust
        stands = "The rate ratios still describe the mean, and the robust errors hold."
        return Statement(
            "There are more zeros than a count model expects",
            f"{phrases.share(self.observed)} of the rows are zero, where even overdispersed counts would "
            f"give {phrases.share(self.expected)}. The variance is {phrases.times(self.spread.dispersion)} "
            "the mean.",
            f"{stands if robust else self.spread.consequence} But two processes may be at work, whether "
            "any and how many, and prediction intervals do not allow for that. A hurdle model fits both.",
            plot="calibration",
            find_remedies=lambda: (*for_dispersion(fit), *(() if fit.question.predicts else any_at_all(fit))),
        )


def pearson_test(fit: Fit) -> NamedTest | None:
    estimates = generalized(fit)
    if estimates.sizes is None:
        return None
    df, asks = (
        estimates.df_residual,
        "Do the counts vary more than the family allows? It needs means above 5.",
    )
    return NamedTest(
        "Pearson's χ²", "χ²", estimates.rss, (df,), float(special.chdtrc(df, estimates.rss)), asks
    )
