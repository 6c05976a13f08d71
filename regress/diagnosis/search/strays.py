"""Rows that do not follow the others, found even where they hide each other."""

import math

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions
from regress.diagnosis.search import alarms
from regress.diagnosis.search.groups import NOBODY, Suspects, far_rows, tight_group
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.trial import NO_ROWS, Trial
from regress.diagnosis.unusual import largest

MOST_STEPS = 4
MOST_ROWS_FOR_ALL_STEPS = 200_000
WIDE_STEPS = 2
MOST_ROWS_FOR_WIDE_STEPS = 5_000
WIDE = 0.75  # times the cut-off
LEAST_SHARE_OF_OFFSET = 0.4
MOST_ROWS_FOR_CROWDS = 2_000
FEWEST_IN_A_CROWD = 6
GROSS = 3.0  # times the cut-off
MOST_ROWS_FOR_DOUBT = 100
MOST_DOUBTFUL = 5
NORMAL_MAD = 0.6745


def cutoff(n: float, df: int) -> float:
    """The studentized residual that one sound data set in twenty exceeds somewhere."""
    return float(-special.stdtrit(max(df, 1), 0.025 / n))


def find_strays(subject: Subject, trial: Trial) -> Suspects:
    """`trial` has no rows set aside."""
    if trial.exact or trial.df < 3 or subject.two_valued:
        return NOBODY
    sizes = np.abs(trial.standardized)
    typical = max(float(np.median(sizes[subject.screen])) / NORMAL_MAD, 0.05)
    start = np.flatnonzero(sizes > min(WIDE * cutoff(trial.n, 1_000) * typical, 0.999 * sizes.max()))
    scattered = max(_settle(trial, start, sizes), _crowd(trial, sizes), key=lambda found: found.margin)
    pulling = [found for found in (far_rows(subject, trial), tight_group(subject, trial)) if len(found.rows)]
    best = max([scattered, *pulling], key=lambda found: found.margin)
    for found in pulling:
        if not np.isin(found.rows, scattered.rows).all():
            # With these out of the way, others may show, and some of these may prove sound.
            settled = _settle(trial, np.union1d(found.rows, scattered.rows), sizes)
            best = max(best, settled, key=lambda found: found.margin)
    if best.margin <= 0:
        return NOBODY
    groups = [found.rows for found in pulling if found.together]
    together = any(np.isin(best.rows, rows).mean() > 0.7 for rows in groups) and len(best.rows) > 2
    together, rows = together or (best is scattered and best.together), best.rows
    if any(best is found for found in pulling):
        rows = _completed(trial, rows, together)
    return Suspects(np.sort(rows), best.margin, together)


def _crowd(trial: Trial, sizes: Array) -> Suspects:
    """So many gross errors that no residual stands out: found by refitting to the best two thirds."""
    third = min(trial.n // 3, trial.df // 2)
    if third < FEWEST_IN_A_CROWD or trial.n > MOST_ROWS_FOR_CROWDS or trial.n < 4 * len(trial.basis):
        return NOBODY
    for _ in range(MOST_STEPS):
        rows = _removable(trial, largest(sizes, third))
        sizes, _ = _judged_without(trial, rows)
    gross = GROSS * cutoff(trial.n, trial.df - third)
    if np.median(sizes[rows]) < gross:
        return NOBODY
    found = _settle(trial, np.flatnonzero(sizes > gross), sizes)
    return Suspects(found.rows, found.margin, together=True)


def _completed(trial: Trial, rows: Positions, together: bool) -> Positions:
    """Rows chosen by their covariates may miss one of their kind, and a group may hold a sound one."""
    rest = trial.without(rows)
    if together and (middle := np.median(rest.errors[rows])):
        rows = rows[rest.errors[rows] / middle > LEAST_SHARE_OF_OFFSET]
    sizes = np.abs(rest.standardized)
    missed = np.flatnonzero((sizes > cutoff(5 * trial.n, rest.df)) & rest.judged)
    both = np.concatenate([rows, missed[np.argsort(-sizes[missed])]])
    return _removable(trial, both[: max(trial.df // 2, len(rows))])


def _settle(trial: Trial, rows: Positions, sizes: Array) -> Suspects:
    """Refit without the suspects, let back those that fit, take out those that do not, and repeat."""
    most = max(min(trial.n // 3, trial.df // 2), 1)
    # Half a cluster left in would hide the other half, so the net is cast wide at first.
    wide_steps = WIDE_STEPS if trial.n <= MOST_ROWS_FOR_WIDE_STEPS and len(rows) > 1 else 0
    steps = MOST_STEPS if trial.n <= MOST_ROWS_FOR_ALL_STEPS else 2
    for step in range(-wide_steps, steps):
        rows = _removable(trial, rows[largest(sizes[rows], most)])
        if not len(rows):
            return NOBODY
        sizes, rss = _judged_without(trial, rows)
        # A doubtful row is not named for keeping company with a far worse one.
        usual, strict = (cutoff(times * trial.n, trial.df - len(rows)) for times in (1, 20))
        beyond = np.flatnonzero(
            sizes > (WIDE * usual if step < 0 else np.clip(sizes.max() / 2, usual, strict))
        )
        settled = len(np.setxor1d(beyond, rows, assume_unique=True)) <= len(rows) // 20
        if (settled and step >= 0) or step == steps - 1:
            break
        # Where none stands out from all the rest, the worst may still do so alone.
        rows = beyond if len(beyond) else rows[[np.argmax(sizes[rows])]]
    if rss <= trial.noise**2 and len(rows) > max(2, trial.n // 50):
        return NOBODY  # most responses are tied, as with many zeros: that is a shape, not a few rows
    k = len(rows)  # each size has a share of the alarms
    return Suspects(rows, alarms.margin(_log_p_of_set(trial, k, rss), alarms.SCATTERED_ROWS / (k * (k + 1))))


def _log_p_of_set(trial: Trial, k: int, rss: float) -> float:
    """That leaving out k rows brings the RSS down to `rss`: Bonferroni over every set of that size."""
    df = trial.df - k
    sets = math.lgamma(trial.n + 1) - math.lgamma(k + 1) - math.lgamma(trial.n - k + 1)
    f = (trial.rss - rss) / k / (max(rss, trial.noise**2) / df)
    return alarms.log_p(f, k, df) + sets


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
        sizes, rss = _judged_without(trial, rows)
        if rss <= trial.noise**2:
            break
        each = sizes[rows].min() > cutoff(trial.n, trial.df - k)
        if k > 1 and each and _log_p_of_set(trial, k, rss) < math.log(0.05):
            found = rows
    return found


def _removable(trial: Trial, rows: Positions) -> Positions:
    """Less those that some coefficient cannot do without, such as the last of a category. Worst first."""
    while len(rows) > 1 and trial.leverage[rows].sum() > 1 - 1e-10:
        columns = trial.orthonormal(rows)
        taken, directions = np.linalg.eigh(columns @ columns.T)
        lost = np.abs(directions[:, taken > 1 - 1e-10].T @ columns) > 1e-4
        if not lost.any():
            break
        rows = np.delete(rows, len(rows) - 1 - lost[:, ::-1].argmax(axis=1))
    return rows


def _judged_without(trial: Trial, rows: Positions) -> tuple[Array, float]:
    """The size of every row's studentized residual in the fit without `rows`, and that fit's RSS."""
    columns = trial.orthonormal(rows)
    pulled = np.linalg.solve(np.eye(len(columns)) - columns @ columns.T, columns)
    errors = trial.residuals + trial.predict(trial.whitener @ (pulled @ trial.residuals[rows]))
    missed = errors[rows] / np.sqrt(1 + np.abs(np.einsum("ij,ij->j", columns, pulled)))
    errors[rows] = 0
    rss = float(errors @ errors)
    errors /= np.sqrt(np.where(trial.judged, 1 - trial.leverage, np.inf))
    errors[rows] = missed
    return np.abs(errors) / math.sqrt(max(rss, trial.noise**2) / (trial.df - len(rows))), rss
