"""Outliers, found even where they mask each other."""

import math

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions
from regress.core.trial import NO_ROWS, Trial
from regress.diagnosis import policy
from regress.diagnosis.search import p_values
from regress.diagnosis.search.groups import NO_SUSPECTS, Suspects, high_leverage_rows, tight_group
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.unusual import largest

MOST_STEPS = 4
MOST_ROWS_FOR_ALL_STEPS = 200_000
LENIENT_STEPS = 2
MOST_ROWS_FOR_LENIENT_STEPS = 5_000
LENIENT = 0.75  # times the cut-off
LEAST_SHARE_OF_OFFSET = 0.4  # a member of a group is off the fit by this share of the group's median
MOST_ROWS_FOR_TRIMMING = 2_000
FEWEST_TRIMMED = 6
GROSS = 3.0  # times the cut-off
MOST_ROWS_FOR_DOUBT = 100
MOST_DOUBTFUL = 5
NORMAL_MAD = 0.6745


def bonferroni_cutoff(n: float, df: int) -> float:
    """The studentized residual that one sound data set in twenty exceeds somewhere."""
    return float(-special.stdtrit(max(df, 1), 0.025 / n))


def find_outliers(subject: Subject, trial: Trial) -> Suspects:
    """`trial` has no rows set aside."""
    if trial.exact or trial.df < 3 or subject.two_valued:
        return NO_SUSPECTS
    sizes = np.abs(trial.standardized)
    typical = max(float(np.median(sizes[subject.screen])) / NORMAL_MAD, 0.05)
    start = np.flatnonzero(
        sizes > min(LENIENT * bonferroni_cutoff(trial.n, 1_000) * typical, 0.999 * sizes.max())
    )
    scattered = max(
        _iterate(trial, start, sizes), _gross_errors(trial, sizes), key=lambda found: found.margin
    )
    leveraged = [
        found
        for found in (high_leverage_rows(subject, trial), tight_group(subject, trial))
        if len(found.rows)
    ]
    best = max([scattered, *leveraged], key=lambda found: found.margin)
    for found in leveraged:
        if not np.isin(found.rows, scattered.rows).all():
            # Without these rows, other outliers may show, and some of these may prove to fit.
            settled = _iterate(trial, np.union1d(found.rows, scattered.rows), sizes)
            best = max(best, settled, key=lambda found: found.margin)
    if best.margin <= 0:
        return NO_SUSPECTS
    groups = [found.rows for found in leveraged if found.together]
    together = any(np.isin(best.rows, rows).mean() > 0.7 for rows in groups) and len(best.rows) > 2
    together, rows = together or (best is scattered and best.together), best.rows
    if any(best is found for found in leveraged):
        rows = _with_missed_rows(trial, rows, together)
    return Suspects(np.sort(rows), best.margin, together)


def _gross_errors(trial: Trial, sizes: Array) -> Suspects:
    """So many gross errors that no residual stands out: found by refitting to the best two thirds."""
    third = min(trial.n // 3, trial.df // 2)
    if third < FEWEST_TRIMMED or trial.n > MOST_ROWS_FOR_TRIMMING or trial.n < 4 * trial.rank:
        return NO_SUSPECTS
    for _ in range(MOST_STEPS):
        rows = _removable(trial, largest(sizes, third))
        sizes, _ = _studentized_without(trial, rows)
    gross = GROSS * bonferroni_cutoff(trial.n, trial.df - third)
    if np.median(sizes[rows]) < gross:
        return NO_SUSPECTS
    found = _iterate(trial, np.flatnonzero(sizes > gross), sizes)
    return Suspects(found.rows, found.margin, together=True)


def _with_missed_rows(trial: Trial, rows: Positions, together: bool) -> Positions:
    """Adds the outliers that show once `rows` are out, and drops members of a group that lack its offset."""
    rest = trial.without(rows)
    if together and (middle := np.median(rest.errors[rows])):
        rows = rows[rest.errors[rows] / middle > LEAST_SHARE_OF_OFFSET]
    sizes = np.abs(rest.standardized)
    missed = np.flatnonzero((sizes > bonferroni_cutoff(5 * trial.n, rest.df)) & rest.judged)
    both = np.concatenate([rows, missed[np.argsort(-sizes[missed])]])
    return _removable(trial, both[: max(trial.df // 2, len(rows))])


def _iterate(trial: Trial, rows: Positions, sizes: Array) -> Suspects:
    """Refit without the suspects, let back those that fit, take out those that do not, and repeat."""
    most = max(min(trial.n // 3, trial.df // 2), 1)
    # The first steps use a lower cut-off, since half a cluster left in would mask the other half.
    lenient_steps = LENIENT_STEPS if trial.n <= MOST_ROWS_FOR_LENIENT_STEPS and len(rows) > 1 else 0
    steps = MOST_STEPS if trial.n <= MOST_ROWS_FOR_ALL_STEPS else 2
    for step in range(-lenient_steps, steps):
        rows = _removable(trial, rows[largest(sizes[rows], most)])
        if not len(rows):
            return NO_SUSPECTS
        sizes, rss = _studentized_without(trial, rows)
        # Raise the cut-off when a much larger outlier exists.
        usual, strict = (bonferroni_cutoff(times * trial.n, trial.df - len(rows)) for times in (1, 20))
        beyond = np.flatnonzero(
            sizes > (LENIENT * usual if step < 0 else np.clip(sizes.max() / 2, usual, strict))
        )
        settled = len(np.setxor1d(beyond, rows, assume_unique=True)) <= len(rows) // 20
        if (settled and step >= 0) or step == steps - 1:
            break
        # If no row passes the cut-off with all suspects out, try the worst one by itself.
        rows = beyond if len(beyond) else rows[[np.argmax(sizes[rows])]]
    if rss <= trial.rounding**2 and len(rows) > max(2, trial.n // 50):
        return NO_SUSPECTS  # most responses are tied, as with many zeros, so the rest are no outliers
    k = len(rows)  # the shares 1 / (k(k + 1)) of the false alarms add up to 1 over all sizes
    return Suspects(
        rows, p_values.margin(_log_p_of_set(trial, k, rss), policy.ALPHA_OUTLIERS / (k * (k + 1)))
    )


def _log_p_of_set(trial: Trial, k: int, rss: float) -> float:
    """The F test of leaving out k rows, which gives this RSS, with Bonferroni over all sets of k rows."""
    df = trial.df - k
    sets = math.lgamma(trial.n + 1) - math.lgamma(k + 1) - math.lgamma(trial.n - k + 1)
    f = (trial.rss - rss) / k / (max(rss, trial.rounding**2) / df)
    return p_values.log_p(f, k, df) + sets


def doubtful_group(trial: Trial) -> Positions:
    """The worst rows, peeled off one by one: the largest set of which each, and the whole, is out at 5%."""
    rows = found = NO_ROWS
    if trial.n > MOST_ROWS_FOR_DOUBT:
        return found
    sizes = np.abs(trial.standardized)
    for k in range(1, min(MOST_DOUBTFUL, trial.df // 3) + 1):
        sizes[rows] = 0
        if len(rows := _removable(trial, np.append(rows, np.argmax(sizes)))) < k:
            break
        sizes, rss = _studentized_without(trial, rows)
        if rss <= trial.rounding**2:
            break
        each = sizes[rows].min() > bonferroni_cutoff(trial.n, trial.df - k)
        if k > 1 and each and _log_p_of_set(trial, k, rss) < math.log(0.05):
            found = rows
    return found


def _removable(trial: Trial, rows: Positions) -> Positions:
    """`rows`, worst first, less those that a coefficient needs, such as the last of a category."""
    while len(rows) > 1 and trial.leverage[rows].sum() > 0.99:
        if not len(needed := trial.without(rows).needed(rows)):
            break
        rows = np.delete(rows, needed)
    return rows


def _studentized_without(trial: Trial, rows: Positions) -> tuple[Array, float]:
    """The size of every row's studentized residual in the fit without `rows`, and that fit's RSS.

    The other rows keep the leverage that they have in `trial`, which spares a pass over the columns.
    """
    rest = trial.without(rows)
    errors = rest.response - rest.predict(rest.coefficients)
    variances = 1 + rest.prediction_variance_of(rows)
    prediction_errors, errors[rows] = errors[rows] / np.sqrt(variances), 0
    rss = float(errors @ errors)
    errors /= trial.residual_sds
    errors[rows] = prediction_errors
    return np.abs(errors) / math.sqrt(max(rss, trial.rounding**2) / rest.df), rss
