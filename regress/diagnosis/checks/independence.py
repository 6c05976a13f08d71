"""Independence: do neighbours in time share their errors, and what does that do to standard errors?"""

from functools import partial

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Finding
from regress.diagnosis.remedies.errors import for_autocorrelation
from regress.diagnosis.search import alarms
from regress.diagnosis.search.causes import Causes
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.trial import Trial
from regress.wording import number, quoted

FEWEST_DF = 15
MOST_LAGS = 12  # far enough for a monthly season
FIRST_LAG_SHARE = 0.8
WRONG_ERROR = 1.3  # a slope's true standard error over the one shown, or the reverse
WRONG_ROBUST_ERROR = 2.0  # Newey–West errors run small, and no number of lags cures that
WRONG_MEAN_ERROR = 2.5
MOST_CORRELATION = 0.99

NO_ORDER = Finding(
    "independence",
    "unknown",
    "No order is named",
    "If the rows follow each other in time, name the column that orders them, and this is checked too.",
    plot="order",
)


def independence(subject: Subject, causes: Causes) -> Finding:
    fit, order, bulk = subject.fit, subject.order, causes.bulk
    if order is None:
        return NO_ORDER
    name, variables = quoted(subject.order_name), (str(subject.order_name),)
    if len(order) < 4 or fit.design.column(variables[0]).iloc[order[[0, -1]]].nunique() < 2:
        seen = f"{name} has too few values to put the rows in order."
        return Finding("independence", "unknown", "The order column orders nothing", seen, plot="order")
    if bulk.exact:
        return phrases.no_residuals("independence", "order")
    series = causes.leftover[order].clip(-4, 4)
    lag, correlation = _strongest_lag(series, bulk, order)
    if not lag:
        if (df := min(bulk.df, len(order) - 1)) < FEWEST_DF:
            return phrases.too_few("independence", df, "the errors' independence", "order")
        seen = f"Residuals that are neighbours along {name} are no more alike than chance allows."
        return phrases.nothing_seen("independence", seen, causes, "order", variables)

    # Were the errors and a coefficient's loadings both AR(1), its variance would grow by (1 + ρr) / (1 − ρr).
    slopes = phrases.slopes(fit)
    loadings = fit.parameters.basis[slopes]
    lengths = np.linalg.norm(loadings, axis=1)
    likeness = np.einsum("ij,ij->i", loadings @ _lagged(subject.trial, order, lag), loadings) / lengths**2
    true_errors = fit.statistics.sigma * lengths * _inflation(correlation * likeness)
    allowed_for = fit.uncertainty.lags is not None or fit.uncertainty.clusters is not None
    shown = fit.uncertainty.std_errors(loadings) if allowed_for else fit.statistics.sigma * lengths
    ratios = true_errors / np.where(shown > 0, shown, true_errors)
    worst = int(np.argmax(ratios)) if allowed_for else phrases.most_changed(ratios)
    of_mean = float(_inflation(np.array(correlation)))
    coefficient = (
        f"standard error of {phrases.coefficient(fit, slopes[worst])} is {phrases.of_shown(ratios[worst])}"
    )
    if allowed_for:
        matters = ratios[worst] >= WRONG_ROBUST_ERROR
        consequence = f"The errors in use, {fit.uncertainty.label}, allow for this"
        consequence += f" only in part: the {coefficient}." if ratios[worst] >= WRONG_ERROR else "."
    else:
        wrong = not 1 / WRONG_ERROR < ratios[worst] < WRONG_ERROR
        matters = wrong or of_mean >= WRONG_MEAN_ERROR
        consequence = (
            f"The {coefficient}."
            if abs(ratios[worst] - 1) >= 0.1
            else "The slopes' standard errors are right to within 10%."
        )
        if abs(of_mean - 1) >= 0.1 and subject.covariates:
            consequence += f" That of the mean prediction is {phrases.of_shown(of_mean)}."
    apart = "that are neighbours" if lag == 1 else f"{lag} steps apart"
    return Finding(
        "independence",
        "matters" if matters else "minor",
        f"The errors {'are correlated' if correlation > 0 else 'alternate'} along {name}",
        f"Residuals {apart} along {name} have a correlation of {number(correlation, 2)}.",
        consequence,
        variables,
        plot="order",
        find_remedies=partial(for_autocorrelation, fit, variables[0], lag, correlation),
    )


def _strongest_lag(series: Array, bulk: Trial, order: Positions) -> tuple[int, float]:
    """The lag with the strongest evidence and its correlation; lag 0 where there is none."""
    n, total = len(series), series @ series
    lags = np.arange(1, max(min(MOST_LAGS, n // 10), 1) + 1)
    correlations = np.array([series[lag:] @ series[:-lag] for lag in lags]) / (total or 1)
    rank = bulk.whitener.shape[1]
    if n < 100 * rank**2 and n * rank < 2_000_000:  # fitting leaves residuals correlated by up to rank / n
        columns = bulk.orthonormal(order)
        correlations += [np.einsum("ij,ij->", columns[:, lag:], columns[:, :-lag]) / bulk.df for lag in lags]
    shares = np.where(lags == 1, FIRST_LAG_SHARE, (1 - FIRST_LAG_SHARE) / max(len(lags) - 1, 1))
    z = np.abs(correlations) * np.sqrt(n + 2)
    margins = np.log(alarms.INDEPENDENCE * shares / 2) - special.log_ndtr(-z)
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
