"""Independence: do neighbours in time share their errors, and what does that do to standard errors?"""

from functools import partial

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions
from regress.core.trial import Trial
from regress.diagnosis import needs, policy
from regress.diagnosis.check import Case, Check, Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Level, NamedTest, Statement
from regress.diagnosis.named_tests.auxiliary import breusch_godfrey
from regress.diagnosis.named_tests.durbin_watson import durbin_watson
from regress.diagnosis.remedies.errors import for_autocorrelation, newey_west
from regress.inference.fit import Fit
from regress.wording import number, quoted

MOST_LAGS = 12  # far enough for a monthly season
FIRST_LAG_SHARE = 0.8  # of the false alarms
MOST_CORRELATION = 0.99


def measure(case: Case) -> Evidence:
    order, bulk, name = case.subject.order, case.causes.bulk, str(case.order)
    if order is None or len(order) < 4 or case.fit.design.column(name).iloc[order[[0, -1]]].nunique() < 2:
        seen = f"{quoted(name)} has too few values to put the rows in order."
        return Plain("unknown", Statement("The order column orders nothing", seen))
    if bulk.exact:
        return phrases.NO_RESIDUALS
    lag, correlation = _strongest_lag(case.causes.adjusted[order].clip(-4, 4), bulk, order)
    if lag:
        return Autocorrelation(case, order, lag, correlation)
    if (df := min(bulk.df, len(order) - 1)) < policy.INDEPENDENCE_DF:
        return phrases.too_few(df, "the errors' independence")
    seen = f"Residuals that are neighbours along {quoted(name)} are no more alike than chance allows."
    return phrases.nothing_seen(seen, case.causes, (name,))


class Autocorrelation(Evidence):
    def __init__(self, case: Case, order: Positions, lag: int, correlation: float) -> None:
        self.case, self.lag, self.correlation, fit = case, lag, correlation, case.fit
        self.all_ordered = len(order) == fit.design.n  # Newey–West errors need that
        # Correlated errors put outliers in runs, and the outlier tests assume that they do not.
        self.precedence = 2 * case.subject.in_runs(case.causes.outliers)
        # If the errors are AR(1) with ρ, and the rows' shares in a slope with r, then the slope's variance
        # grows by (1 + ρr) / (1 − ρr).
        slopes = phrases.slopes(fit)
        loadings = fit.parameters.basis[slopes]
        lengths = np.linalg.norm(loadings, axis=1)
        r = np.einsum("ij,ij->i", loadings @ _lagged(case.subject.trial, order, lag), loadings) / lengths**2
        true_errors = fit.statistics.sigma * lengths * _inflation(correlation * r)
        self.allowed_for = fit.uncertainty.dependence > 0
        shown = fit.uncertainty.std_errors(loadings) if self.allowed_for else fit.statistics.sigma * lengths
        factors = true_errors / np.where(shown > 0, shown, true_errors)
        worst = int(np.argmax(factors)) if self.allowed_for else phrases.most_changed(factors)
        self.slope, self.error_factor = slopes[worst], factors[worst]
        self.mean_factor = float(_inflation(np.array(correlation)))

    def judge(self) -> Level:
        if self.allowed_for:
            return "matters" if self.error_factor >= policy.ROBUST_ERROR_FACTOR else "minor"
        wrong = not 1 / policy.ERROR_FACTOR < self.error_factor < policy.ERROR_FACTOR
        return "matters" if wrong or self.mean_factor >= policy.MEAN_ERROR_FACTOR else "minor"

    def word(self, level: Level) -> Statement:
        fit, name, factor = self.case.fit, str(self.case.order), self.error_factor
        details = fit, name, self.lag, self.correlation
        error = f"standard error of {phrases.coefficient(fit, self.slope)} is {phrases.of_shown(factor)}"
        if self.allowed_for:
            consequence = f"The errors in use, {fit.uncertainty.label}, allow for this"
            consequence += f" only in part: the {error}." if factor >= policy.ERROR_FACTOR else "."
        else:
            consequence = f"The {error}."
            if abs(factor - 1) < 0.1 and self.all_ordered:
                consequence = f"Newey–West errors {phrases.would_change(fit, newey_west(*details).spec)}."
            if abs(self.mean_factor - 1) >= 0.1 and self.case.subject.covariates:
                consequence += (
                    f" The mean prediction's standard error is {phrases.of_shown(self.mean_factor)}."
                )
        apart = "that are neighbours" if self.lag == 1 else f"{self.lag} steps apart"
        return Statement(
            f"The errors {'are correlated' if self.correlation > 0 else 'alternate'} along {quoted(name)}",
            f"Residuals {apart} along {quoted(name)} have a correlation of {number(self.correlation, 2)}.",
            consequence,
            (name,),
            find_remedies=partial(for_autocorrelation, *details),
        )


def _strongest_lag(series: Array, bulk: Trial, order: Positions) -> tuple[int, float]:
    """The lag with the strongest evidence and its correlation; lag 0 where there is none."""
    n, total = len(series), series @ series
    lags = np.arange(1, max(min(MOST_LAGS, n // 10), 1) + 1)
    correlations = np.array([series[lag:] @ series[:-lag] for lag in lags]) / (total or 1)
    rank = bulk.remainder.rank
    if n < 100 * rank**2 and n * rank < 2_000_000:  # fitting leaves residuals correlated by up to rank / n
        columns = bulk.orthonormal(order)
        correlations += [np.einsum("ij,ij->", columns[:, lag:], columns[:, :-lag]) / bulk.df for lag in lags]
    shares = np.where(lags == 1, FIRST_LAG_SHARE, (1 - FIRST_LAG_SHARE) / max(len(lags) - 1, 1))
    z = np.abs(correlations) * np.sqrt(n + 2)
    margins = np.log(policy.ALPHA_INDEPENDENCE * shares / 2) - special.log_ndtr(-z)
    best = int(np.argmax(margins))
    correlation = float(np.clip(correlations[best], -MOST_CORRELATION, MOST_CORRELATION))
    return (int(lags[best]), correlation) if margins[best] > 0 else (0, 0.0)


def _lagged(trial: Trial, order: Positions, lag: int) -> Array:
    """Σ qₜ qₜ₊ₗ', over the orthonormal rows in order."""
    in_file_order = len(order) == trial.n and bool((order[1:] > order[:-1]).all())
    total = np.zeros((len(trial.basis),) * 2)
    for run in trial.runs():
        rows = slice(run.start, run.stop + lag)
        block = trial.basis[:, rows] if in_file_order else trial.basis.take(order[rows], axis=1)
        total += block[:, lag:] @ block[:, :-lag].T
    return total


def _inflation(correlation: Array) -> Array:
    return np.sqrt((1 + correlation) / (1 - correlation))


def _tests(fit: Fit, order: str | None) -> list[NamedTest | None]:
    if order is None:
        return []
    rows = fit.design.row_order(order)
    return [durbin_watson(fit, rows), breusch_godfrey(fit, rows)]


CHECK = Check(
    "independence",
    "Independence",
    (*needs.SEARCH, needs.order),
    policy.ALPHA_INDEPENDENCE,
    measure,
    "order",
    "The errors in use already allow for it as far as they can. A trend or a season may be missing from the "
    "model.",
    _tests,
)
