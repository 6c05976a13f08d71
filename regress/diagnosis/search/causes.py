"""One cause, one finding: which of several explanations of the residuals the data bears out.

Stray rows are set aside first, so that they fake no curve and no uneven spread. Each pattern that the other
rows show may then claim some of them back: a curve its far ends, wide spread or a long tail its extremes.
"""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array, Positions
from regress.diagnosis.search import alarms
from regress.diagnosis.search.bends import Bend, BendSearch
from regress.diagnosis.search.far_ends import at_an_end, through_strays
from regress.diagnosis.search.groups import Suspects
from regress.diagnosis.search.spread import Spread, SpreadSearch
from regress.diagnosis.search.strays import cutoff, find_strays
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.tails import tails
from regress.diagnosis.search.trial import Trial
from regress.diagnosis.unusual import largest

MOST_BENDS = 4
MOST_BENDS_ON_LARGE_DATA = 3
MOST_SPREADS = 2
SLIGHT_BEND = 0.01  # as a share of the RSS: too little to disturb the other searches
SLIGHT_SPREAD = 1.25  # likewise, as the largest relative SD
CLEAR_BEND = 0.8  # the share of the RSS that the bends leave
CLEAR_SPREAD = 1.75  # a relative SD
MOST_ROWS_TO_HIDE = 100  # on more, whatever swells σ that much is seen by itself
SUSPICION = 2  # a row is a suspect at this many times the outlier test's 5%
LEAST_GAIN = 8.0  # in σ²
UNCERTAIN_SD = 1.4  # a stray must stand out even if the local SD is this much larger than estimated
CLEAR_OF_THE_TAIL = 3.0  # times the next residual
DECISIVE_PULL = 2.5  # in standard errors


@dataclass(frozen=True, eq=False)
class Causes:
    bends: list[Bend]
    could_bend: bool
    spreads: list[Spread]
    strays: Positions  # the rows that nothing else explains
    curved: Trial  # all rows, with the bends
    bulk: Trial  # the same without the strays, and without any far end that the bends fail to follow
    leftover: Array  # standardized residuals with every cause taken out; zero for a row that has none


def find_causes(subject: Subject) -> Causes:
    search = BendSearch(subject)
    bends, strays, curved, bulk = _bends_and_strays(subject, search)
    spreads, sd = _spreads(subject, bulk, strays)
    rows = _unexplained(strays, curved, bulk, sd if spreads else None)
    if len(rows) < len(strays.rows):
        bulk = curved.without(rows)
    bent = bool(bends) and bulk.rss < CLEAR_BEND * subject.trial.without(rows).rss
    if bent:
        rows = rows[~at_an_end(bends[0].shape.covariates[0], rows)]
    if spreads and not strays.together:
        rows = rows[~(at_an_end(spreads[0].driver, rows) & (spreads[0].sd[rows] > CLEAR_SPREAD))]
    # On small data the errors of the wide rows leak, through the coefficients, into the narrow rows.
    small = subject.n < 100_000 and subject.n * len(bulk.basis) ** 2 < 2e8
    even = bulk.scaled(1 / sd) if sd.max() > SLIGHT_SPREAD and small else bulk
    leftover = even.standardized * even.judged / (sd if even is bulk else 1)
    if bent and subject.n > 200:
        leftover[at_an_end(bends[0].shape.covariates[0], slice(None))] = 0
    if spreads or bent:
        leftover /= np.sqrt(leftover @ leftover / (np.count_nonzero(leftover) or 1)) or 1.0
    return Causes(bends, search.testable, spreads, rows, curved, bulk, leftover)


def _bends_and_strays(subject: Subject, search: BendSearch) -> tuple[list[Bend], Suspects, Trial, Trial]:
    bends: list[Bend] = []
    curved = subject.trial
    first = strays = find_strays(subject, curved)
    bulk = curved.without(strays.rows)
    while len(bends) < MOST_BENDS and (
        bend := search.best(bulk) or through_strays(search, curved, bulk, bends)
    ):
        bends.append(bend)
        slight = bend.gain < SLIGHT_BEND * bulk.rss
        curved = curved.extended(bend.columns)
        strays = strays if slight else find_strays(subject, curved)
        bulk = curved.without(strays.rows)
        if slight or (len(bends) == MOST_BENDS_ON_LARGE_DATA and subject.n > 200_000):
            break
    if not bends and not len(strays.rows) and (hidden := _hiding_each_other(subject, search)):
        return hidden
    if not np.isin(strays.rows, first.rows).all():
        # The bends have uncovered new strays, and may have been nothing but their pull.
        straight = subject.trial.without(strays.rows)
        if straight.rss - bulk.rss < (LEAST_GAIN + 2 * len(curved.added)) * bulk.sigma**2:
            return [], strays, subject.trial, straight
    return bends, strays, curved, bulk


def _hiding_each_other(
    subject: Subject, search: BendSearch
) -> tuple[list[Bend], Suspects, Trial, Trial] | None:
    """On few rows, a curve and an outlier can each swell σ until the other passes.

    Each must meet its usual bar once the other is allowed for.
    """
    straight = subject.trial
    if straight.df < 6 or straight.n > MOST_ROWS_TO_HIDE:
        return None
    sizes = np.abs(subject.fit.influence.student_residual)
    row = largest(np.nan_to_num(sizes), 1)
    if not sizes[row[0]] > cutoff(straight.n / SUSPICION, straight.df - 1):
        return None
    if (bend := search.best(straight.without(row))) is None:
        return None
    curved = straight.extended(bend.columns)
    strays = find_strays(subject, curved)
    return ([bend], strays, curved, curved.without(row)) if np.array_equal(strays.rows, row) else None


def _spreads(subject: Subject, bulk: Trial, strays: Suspects) -> tuple[list[Spread], Array]:
    """What the spread changes with, and each row's relative SD."""
    search, sd = SpreadSearch(subject), np.ones(subject.n)
    spreads: list[Spread] = []
    # Wide spread throws rows far out, but not all to one spot.
    residuals = bulk.standardized * (bulk.judged if strays.together and len(strays.rows) > 3 else 1)
    while len(spreads) < MOST_SPREADS and (spread := search.best(bulk, residuals / sd)):
        spreads.append(spread)
        sd = sd * spread.sd
        if spread.sd.max() <= SLIGHT_SPREAD:
            break
    return spreads, sd


def _unexplained(strays: Suspects, curved: Trial, bulk: Trial, sd: Array | None) -> Positions:
    """The strays that neither a wide local spread nor a long tail accounts for."""
    rows, residuals = strays.rows, bulk.standardized
    if not len(rows) or bulk.exact:
        return rows
    if sd is not None:
        residuals = residuals / sd
        residuals /= np.sqrt(np.mean(residuals[bulk.judged] ** 2))
        beyond = np.abs(residuals[rows]) > UNCERTAIN_SD * cutoff(bulk.n, bulk.df)
        rows = rows if strays.together and beyond.mean() > 0.5 else rows[beyond]
    return _beyond_the_tail(rows, residuals, curved, bulk) if len(rows) and not strays.together else rows


def _beyond_the_tail(rows: Positions, residuals: Array, curved: Trial, bulk: Trial) -> Positions:
    """Where the errors have a long tail anyway, a stray lies far past it or has a decisive pull."""
    others = residuals[bulk.judged]
    shape, edge = tails(others), cutoff(bulk.n, bulk.df)
    rows = rows[np.argsort(-np.abs(residuals[rows]))]
    sizes = np.abs(residuals[rows])
    leaning = shape.skewed(2 * alarms.CONFIRMATION) and shape.skewness * residuals[rows].sum() > 0
    both_sides = residuals[rows].min() < 0 < residuals[rows].max()
    unbroken = len(rows) > 3 and sizes[-1] < 1.2 * edge and both_sides
    if not (leaning or unbroken or shape.heavy(alarms.CONFIRMATION)):
        return rows
    gaps = np.flatnonzero(sizes >= CLEAR_OF_THE_TAIL * np.append(sizes[1:], np.abs(others).max()))
    kept = np.arange(len(rows)) <= (gaps[-1] if len(gaps) else -1)
    leverage = curved.leverage[rows]
    pulls = np.abs(curved.standardized[rows]) * np.sqrt(leverage / (1 - leverage))
    rank = len(curved.basis)
    kept |= pulls > min(
        DECISIVE_PULL * max(1, rank / 6) ** 0.25, max(rank**0.5, 2)
    )  # or Cook's distance is 1
    return np.sort(rows[sizes >= sizes[kept].min(initial=np.inf)] if len(rows) <= 3 else rows[kept])
