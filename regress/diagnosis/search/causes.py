"""One cause, one finding: which of several explanations of the residuals the data bears out.

Outliers are set aside first, so that they fake no curve and no uneven spread. A row stops being an outlier
if a pattern in the other rows explains it: as the far end of a curve, or by a wide spread or a long tail.
"""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.trial import Trial
from regress.diagnosis.search import p_values
from regress.diagnosis.search.far_ends import at_an_end, through_outliers
from regress.diagnosis.search.groups import Suspects
from regress.diagnosis.search.missing_terms import MissingTerm, TermSearch
from regress.diagnosis.search.outliers import bonferroni_cutoff, find_outliers
from regress.diagnosis.search.spread import Spread, SpreadSearch
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.tails import tails
from regress.diagnosis.unusual import largest

MOST_TERMS = 4
MOST_TERMS_ON_LARGE_DATA = 3
MOST_SPREADS = 2
SLIGHT_TERM = 0.01  # as a share of the RSS: too little to disturb the other searches
SLIGHT_SPREAD = 1.25  # likewise, as the largest relative SD
CLEAR_CURVE = 0.8  # a curve that leaves less than this share of the RSS explains the outliers at its ends
CLEAR_SPREAD = 1.75  # so does a spread whose relative SD is above this there
MOST_ROWS_TO_MASK = 100  # on more rows, a fault that inflates σ enough to mask another is found alone
SUSPICION = 2  # a row is a suspect at this many times the outlier test's 5%
LEAST_GAIN = 8.0  # in σ²: what the terms must still explain once all outliers are set aside
UNCERTAIN_SD = 1.4  # an outlier must stand out even if the local SD is this much larger than estimated
CLEAR_OF_THE_TAIL = 3.0  # an outlier in a long tail is this many times the next residual
DECISIVE_SHIFT = 2.5  # in standard errors


@dataclass(frozen=True, eq=False)
class Causes:
    terms: list[MissingTerm]
    testable: bool  # whether there was any term to try that the model does not hold
    spreads: list[Spread]
    outliers: Positions  # the rows that nothing else explains
    curved: Trial  # all rows, with the terms
    bulk: Trial  # the same without the outliers, and without any far end that the terms fail to follow
    adjusted: Array  # standardized residuals with every cause taken out; zero for a row that has none


def find_causes(subject: Subject) -> Causes:
    search = TermSearch(subject)
    terms, outliers, curved, bulk = _terms_and_outliers(subject, search)
    spreads, sd = _spreads(subject, bulk, outliers)
    rows = _unexplained(outliers, curved, bulk, sd if spreads else None)
    if len(rows) < len(outliers.rows):
        bulk = curved.without(rows)
    bent = bool(terms) and bulk.rss < CLEAR_CURVE * subject.trial.without(rows).rss
    if bent:
        rows = rows[~at_an_end(terms[0].candidate.covariates[0], rows)]
    if spreads and not outliers.together:
        rows = rows[~(at_an_end(spreads[0].driver, rows) & (spreads[0].sd[rows] > CLEAR_SPREAD))]
    # On small data, noisy rows disturb the coefficients and so the quiet rows' residuals. Refit with weights.
    small = subject.n < 100_000 and subject.n * len(bulk.basis) ** 2 < 2e8
    reweighted = bulk.scaled(1 / sd) if sd.max() > SLIGHT_SPREAD and small else bulk
    adjusted = reweighted.standardized * reweighted.judged / (sd if reweighted is bulk else 1)
    if bent and subject.n > 200:
        adjusted[at_an_end(terms[0].candidate.covariates[0], slice(None))] = 0
    if spreads or bent:
        adjusted /= np.sqrt(adjusted @ adjusted / (np.count_nonzero(adjusted) or 1)) or 1.0
    return Causes(terms, search.testable, spreads, rows, curved, bulk, adjusted)


def _terms_and_outliers(
    subject: Subject, search: TermSearch
) -> tuple[list[MissingTerm], Suspects, Trial, Trial]:
    terms: list[MissingTerm] = []
    curved = subject.trial
    first = outliers = find_outliers(subject, curved)
    bulk = curved.without(outliers.rows)
    while len(terms) < MOST_TERMS and (
        term := search.best(bulk) or through_outliers(search, curved, bulk, terms)
    ):
        terms.append(term)
        slight = term.gain < SLIGHT_TERM * bulk.rss
        curved = curved.extended(term.columns)
        outliers = outliers if slight else find_outliers(subject, curved)
        bulk = curved.without(outliers.rows)
        if slight or (len(terms) == MOST_TERMS_ON_LARGE_DATA and subject.n > 200_000):
            break
    if not terms and not len(outliers.rows) and (hidden := _masking_each_other(subject, search)):
        return hidden
    if not np.isin(outliers.rows, first.rows).all():
        # The terms have uncovered new outliers, which may be all that the terms were fitting.
        straight = subject.trial.without(outliers.rows)
        if straight.rss - bulk.rss < (LEAST_GAIN + 2 * len(curved.added)) * bulk.sigma**2:
            return [], outliers, subject.trial, straight
    return terms, outliers, curved, bulk


def _masking_each_other(
    subject: Subject, search: TermSearch
) -> tuple[list[MissingTerm], Suspects, Trial, Trial] | None:
    """On few rows, a curve and an outlier can each inflate σ until the other is not significant.

    Each must be significant as usual once the other is allowed for.
    """
    straight = subject.trial
    if straight.df < 6 or straight.n > MOST_ROWS_TO_MASK:
        return None
    sizes = np.abs(subject.fit.influence.student_residual)
    row = largest(np.nan_to_num(sizes), 1)
    if not sizes[row[0]] > bonferroni_cutoff(straight.n / SUSPICION, straight.df - 1):
        return None
    if (term := search.best(straight.without(row))) is None:
        return None
    curved = straight.extended(term.columns)
    outliers = find_outliers(subject, curved)
    return ([term], outliers, curved, curved.without(row)) if np.array_equal(outliers.rows, row) else None


def _spreads(subject: Subject, bulk: Trial, outliers: Suspects) -> tuple[list[Spread], Array]:
    """What the spread changes with, and each row's relative SD."""
    search, sd = SpreadSearch(subject), np.ones(subject.n)
    spreads: list[Spread] = []
    # Scattered outliers count as evidence of wide spread. A tight group of them does not.
    residuals = bulk.standardized * (bulk.judged if outliers.together and len(outliers.rows) > 3 else 1)
    while len(spreads) < MOST_SPREADS and (spread := search.best(bulk, residuals / sd)):
        spreads.append(spread)
        sd = sd * spread.sd
        if spread.sd.max() <= SLIGHT_SPREAD:
            break
    return spreads, sd


def _unexplained(outliers: Suspects, curved: Trial, bulk: Trial, sd: Array | None) -> Positions:
    """The outliers that neither a wide local spread nor a long tail accounts for."""
    rows, residuals = outliers.rows, bulk.standardized
    if not len(rows) or bulk.exact:
        return rows
    if sd is not None:
        residuals = residuals / sd
        residuals /= np.sqrt(np.mean(residuals[bulk.judged] ** 2))
        beyond = np.abs(residuals[rows]) > UNCERTAIN_SD * bonferroni_cutoff(bulk.n, bulk.df)
        rows = rows if outliers.together and beyond.mean() > 0.5 else rows[beyond]
    return _beyond_the_tail(rows, residuals, curved, bulk) if len(rows) and not outliers.together else rows


def _beyond_the_tail(rows: Positions, residuals: Array, curved: Trial, bulk: Trial) -> Positions:
    """Where the errors have a long tail anyway, an outlier lies far past it or shifts the fit decisively."""
    others = residuals[bulk.judged]
    shape, edge = tails(others), bonferroni_cutoff(bulk.n, bulk.df)
    rows = rows[np.argsort(-np.abs(residuals[rows]))]
    sizes = np.abs(residuals[rows])
    leaning = shape.skewed(2 * p_values.CONFIRMATION) and shape.skewness * residuals[rows].sum() > 0
    both_sides = residuals[rows].min() < 0 < residuals[rows].max()
    unbroken = len(rows) > 3 and sizes[-1] < 1.2 * edge and both_sides
    if not (leaning or unbroken or shape.heavy(p_values.CONFIRMATION)):
        return rows
    gaps = np.flatnonzero(sizes >= CLEAR_OF_THE_TAIL * np.append(sizes[1:], np.abs(others).max()))
    kept = np.arange(len(rows)) <= (gaps[-1] if len(gaps) else -1)
    leverage = curved.leverage[rows]
    shifts = np.abs(curved.standardized[rows]) * np.sqrt(leverage / (1 - leverage))
    rank = curved.rank - len(curved.added)
    # A shift of √rank standard errors is a Cook's distance of 1.
    kept |= shifts > min(DECISIVE_SHIFT * max(1, rank / 6) ** 0.25, max(rank**0.5, 2))
    return np.sort(rows[sizes >= sizes[kept].min(initial=np.inf)] if len(rows) <= 3 else rows[kept])
