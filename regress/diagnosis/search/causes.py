"""One cause, one finding: which of several explanations of the residuals the data bears out.

Stray rows are set aside first, so that they fake no curve and no uneven spread. Each pattern that the other
rows show may then claim some of them back: a curve its far ends, wide spread or a long tail its extremes.
"""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.diagnosis.search import alarms
from regress.diagnosis.search.bends import Bend, BendSearch
from regress.diagnosis.search.groups import NOBODY, Suspects
from regress.diagnosis.search.spread import Spread, SpreadSearch
from regress.diagnosis.search.strays import cutoff, find_strays
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.tails import tails
from regress.diagnosis.search.trial import Positions, Trial

MOST_BENDS = 4
MOST_SPREADS = 2
SLIGHT_BEND = 0.01  # as a share of the RSS: too little to disturb the other searches
CURVE_ADVANTAGE = 1.5  # in σ²: by how much a curve through all rows must beat a line without the strays
UNCERTAIN_SD = 1.4  # a stray must stand out even if the local SD is this much larger than estimated
CLEAR_OF_THE_TAIL = 3.0  # times the next residual
DECISIVE_PULL = 2.5  # in standard errors


@dataclass(frozen=True, eq=False)
class Causes:
    bends: list[Bend]
    could_bend: bool
    spreads: list[Spread]
    could_spread: bool
    strays: Suspects
    curved: Trial  # all rows, with the bends
    bulk: Trial  # the same without the strays
    leftover: Array  # standardized residuals with every cause taken out; zero for a row that has none


def find_causes(subject: Subject) -> Causes:
    search = BendSearch(subject)
    bends: list[Bend] = []
    curved = subject.trial
    strays = find_strays(subject, curved)
    bulk = curved.without(strays.rows)
    while len(bends) < MOST_BENDS and (bend := search.best(bulk) or _through_strays(search, curved, bulk)):
        bends.append(bend)
        slight = bend.gain < SLIGHT_BEND * bulk.rss
        curved = curved.extended(bend.columns)
        strays = strays if slight else find_strays(subject, curved)
        bulk = curved.without(strays.rows)
        if slight:
            break

    spread_search = SpreadSearch(subject)
    spreads: list[Spread] = []
    sd = np.ones(subject.n)
    while len(spreads) < MOST_SPREADS and (spread := spread_search.best(bulk, bulk.standardized / sd)):
        spreads.append(spread)
        sd = sd * spread.sd
        if spread.sd.max() < 1.25:
            break

    rows = strays.rows
    if len(rows):
        residuals = bulk.standardized / sd
        residuals /= np.sqrt(np.mean(residuals[bulk.judged] ** 2)) or 1.0
        if spreads:
            beyond = np.abs(residuals[rows]) > UNCERTAIN_SD * cutoff(bulk.n, bulk.df)
            rows = rows if strays.together and beyond.mean() > 0.5 else rows[beyond]
        if len(rows) and not strays.together and not bulk.exact:
            rows = _beyond_the_tail(rows, residuals, curved, bulk)
        if len(rows) < len(strays.rows):
            strays = Suspects(rows, strays.margin) if len(rows) else NOBODY
            bulk = curved.without(rows)
    even = bulk.scaled(1 / sd) if sd.max() > 1.25 else bulk
    leftover = np.where(even.judged, even.standardized / (sd if even is bulk else 1), 0)
    return Causes(
        bends, search.testable, spreads, bool(spread_search.drivers), strays, curved, bulk, leftover
    )


def _through_strays(search: BendSearch, curved: Trial, bulk: Trial) -> Bend | None:
    """A simple curve that takes the strays in, and suits the other rows better than a line does."""
    if bulk is curved or bulk.exact or not (bend := search.best(curved, most_columns=1, robust=False)):
        return None
    advantage = (bulk.rss - (curved.rss - bend.gain)) / bulk.sigma**2 + (curved.n - bulk.n - bend.df)
    return bend if advantage > CURVE_ADVANTAGE else None


def _beyond_the_tail(rows: Positions, residuals: Array, curved: Trial, bulk: Trial) -> Positions:
    """Where the errors have a long tail anyway, only rows far past it, or with a decisive pull, are strays."""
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
    return np.sort(rows[kept | (pulls > DECISIVE_PULL * max(1, len(curved.basis) / 6) ** 0.25)])
