"""Rows that lie far out among the covariates and pull together, so that none looks odd on its own.

Which rows are candidates, and what share of the false alarms each gets, depends on the covariates alone.
Each candidate then takes an exact t test.
"""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.trial import NO_ROWS, Trial
from regress.diagnosis import policy
from regress.diagnosis.search import p_values
from regress.diagnosis.search.subject import Subject

PAIRED_ROWS = 24
SEED_ROWS = 160
LEAST_GAP = 0.4  # between a group and the other rows, in SDs of the direction in which it lies
RUN_SIZES = np.unique(np.geomspace(4, 1_000, 30).round().astype(int))
WIDEST_RUN = 0.5  # in SDs of the covariate
NEAREST_RUN = 1.5  # to its median, likewise
LEAST_OFFSET = 2.5  # of a group from the other rows' fit, in residual SDs


@dataclass(frozen=True, eq=False)
class Suspects:
    rows: Positions
    margin: float = -np.inf  # see p_values.margin
    together: bool = False  # whether they are off the fit as one group


NO_SUSPECTS = Suspects(NO_ROWS)


def high_leverage_rows(subject: Subject, trial: Trial) -> Suspects:
    """One or two rows of high leverage. The higher their leverage, the larger their share of the alarms."""
    rows = subject.far[trial.judged[subject.far]][: PAIRED_ROWS + 1]
    if len(rows) > PAIRED_ROWS:  # rows tied at the cut, as in a balanced design, are all left out
        leverage = subject.leverage[rows]
        rows = rows[leverage > leverage[-1] * (1 + 1e-9)]
    if len(rows) < 2 or trial.df < 4:
        return NO_SUSPECTS
    hat, residuals = trial.explained(np.eye(len(rows)), rows), trial.residuals[rows]
    own = np.diag(hat)
    first, second = np.triu_indices(len(rows), 1)
    # The leading eigenvector of a pair's block of the hat matrix is the way in which it moves the fit most.
    angle = np.arctan2(2 * hat[first, second], own[first] - own[second]) / 2
    a, b = np.cos(angle), np.sin(angle)
    joint = a * a * own[first] + 2 * a * b * hat[first, second] + b * b * own[second]
    contrasts = np.concatenate([residuals, a * residuals[first] + b * residuals[second]])
    variances = 1 - np.concatenate([own, joint])
    # A pair's share grows with the leverage that it adds to its stronger row's: that is how rows mask.
    priorities = own**3, ((joint - np.maximum(own[first], own[second])) * joint).clip(0) ** 2
    shares = np.concatenate(
        [
            part * priority / (priority.sum() or 1)
            for part, priority in zip((0.3, 0.7), priorities, strict=True)
        ]
    )
    testable = np.flatnonzero((variances > 1e-9) & (shares > 1e-9))
    best, margin = _strongest(
        trial, contrasts[testable] ** 2 / variances[testable], shares[testable] * policy.ALPHA_HIGH_LEVERAGE
    )
    if margin <= 0:
        return NO_SUSPECTS
    pair = testable[best] - len(rows)
    return Suspects(rows[[testable[best]] if pair < 0 else [first[pair], second[pair]]], margin)


def tight_group(subject: Subject, trial: Trial) -> Suspects:
    """Far rows that lie close together, and off the fit by a common amount."""
    pool = subject.far
    most = min(subject.n // 4, trial.df // 2, len(pool) - 1)
    if most < 2:
        return NO_SUSPECTS
    columns = trial.orthonormal(pool)
    along = np.reshape([number.standardized(pool) for number in subject.numbers], (-1, len(pool)))
    along = np.vstack([along, -along])
    separate = _beyond_gaps(subject, columns, along, most)
    runs, runs_tried = _strongest_runs(along, trial.residuals[pool], most)
    members = np.vstack([separate, runs])
    alphas = policy.ALPHA_TIGHT_GROUP / 2 / np.repeat([len(separate), runs_tried], [len(separate), len(runs)])
    members = subject.weighted(members, pool)
    sizes, contrasts = np.einsum("ij,ij->i", members, members), members @ trial.residuals[pool]
    variances = sizes - trial.explained(members, pool).diagonal()
    testable = variances > 1e-9 * sizes
    members, sizes, contrasts, variances = (
        members[testable],
        sizes[testable],
        contrasts[testable],
        variances[testable],
    )
    gains = contrasts**2 / variances
    offsets = contrasts**2 / variances**2 * sizes / np.count_nonzero(members, axis=1)
    gains[offsets < LEAST_OFFSET**2 * (trial.rss - gains) / (trial.df - 1)] = 0
    best, margin = _strongest(trial, gains, alphas[testable])
    return Suspects(pool[members[best] > 0], margin, together=True) if margin > 0 else NO_SUSPECTS


def _strongest_runs(along: Array, residuals: Array, most: int) -> tuple[Array, int]:
    """Of the tight runs of rows near either end of a covariate: the likeliest, and how many there are."""
    order = np.argsort(-along, axis=1, kind="stable")[:, :most]
    places = np.take_along_axis(along, order, axis=1)
    sums = np.cumsum(np.pad(residuals[order], [(0, 0), (1, 0)]), axis=1)
    runs, tried = [], 0
    for size in RUN_SIZES[most >= RUN_SIZES] if len(along) else ():
        nearest = places[:, size - 1 :]
        tight = (places[:, : most - size + 1] - nearest <= WIDEST_RUN) & (nearest >= NEAREST_RUN)
        if tight.any():
            tried += int(tight.sum())
            strength = np.abs(sums[:, size:] - sums[:, :-size]) * tight
            direction, first = np.unravel_index(np.argmax(strength), strength.shape)
            runs.append(np.bincount(order[direction, first : first + size], minlength=along.shape[1]))
    return np.reshape(runs, (-1, along.shape[1])), tried


def _beyond_gaps(subject: Subject, columns: Array, along: Array, most: int) -> Array:
    """Each distinct group beyond a gap, along a covariate or towards a far row, as zeros and ones."""
    seeds = columns[:, :SEED_ROWS]
    lengths = np.linalg.norm(seeds, axis=0)
    towards = (seeds * (subject.n**0.5 / np.where(lengths > 0, lengths, 1))).T @ columns
    places = np.vstack([towards, along])
    ordered = np.sort(places, axis=1)[:, : -most - 2 : -1]
    gaps = ordered[:, 1:-1] - ordered[:, 2:]  # after the second row, the third and so on
    direction, last = np.nonzero(gaps >= np.maximum(LEAST_GAP, 0.5 * gaps.max(axis=1, keepdims=True)))
    members = places[direction] >= ordered[direction, last + 1, None]
    distinct = {row.tobytes(): position for position, row in enumerate(members)}
    return members[list(distinct.values())].astype(float)


def _strongest(trial: Trial, gains: Array, alphas: Array) -> tuple[int, float]:
    """Of several one-column additions that lower the RSS by `gains`: the best, and its margin."""
    if not len(gains):
        return 0, -np.inf
    f = gains / np.maximum(trial.rss - gains, 1e-15 * trial.rss) * (trial.df - 1)
    best = int(np.argmax((trial.df - 1.5) / 2 * np.log1p(f / (trial.df - 1)) + np.log(alphas)))
    return best, p_values.margin(p_values.log_p(f[best], 1, trial.df - 1), alphas[best])
