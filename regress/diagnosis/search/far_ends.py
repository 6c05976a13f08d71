"""Outliers, or the far end of a curve? Both explanations are fitted, and their penalized RSS compared."""

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Positions
from regress.core.trial import Rows, Trial
from regress.diagnosis.search.missing_terms import MissingTerm, TermSearch
from regress.diagnosis.search.subject import Covariate, Subject

# Penalties on the RSS, in σ².
OUTLIER_PENALTY = 4.0  # for each outlier past the first, where each has an offset of its own
COLUMN_PENALTY = 4.0  # each column of a curve past the first
CLUMP_PENALTY = 1.5  # for each row, up to five, of a clump that a curve is to pass through
ISOLATION_PENALTY = 3.0  # where no other row comes near that clump
ISOLATED = 1.8  # times as far out as any other row
CLUMP_RADIUS = 0.25  # the outliers' median distance from their middle, in SDs of a covariate
END = 0.025  # of the rows on either side, or about three on small data


def through_outliers(
    search: TermSearch, curved: Trial, bulk: Trial, terms: list[MissingTerm]
) -> MissingTerm | None:
    """A curve that takes the outliers in, and suits all the rows better than setting them aside does."""
    if not len(rows := bulk.aside) or bulk.exact:
        return None
    aside = np.bincount(rows, minlength=curved.n)
    offset = curved.unexplained(search.subject.weighted(aside.astype(float)))
    rss_with_dummy = curved.rss - (offset @ curved.residuals) ** 2 / (offset @ offset)
    rss_as_outliers = min(float(rss_with_dummy), bulk.rss + OUTLIER_PENALTY * (len(rows) - 1) * bulk.sigma**2)
    clumped = _clumped(search.subject, rows)
    # A curve that is there anyway may well need another turn at its far end.
    for along in [term.candidate.covariates[0] for term in terms[:1]] + [None]:
        for term in search.through_all_rows(curved, along, simple=clumped):
            # One curve seldom passes through several scattered rows by chance, so it gets a bonus.
            penalty = -OUTLIER_PENALTY
            if clumped and along is None:
                distances = np.abs(term.candidate.covariates[0].standardized(slice(None)))
                isolated = distances[rows].min() > ISOLATED * distances[aside == 0].max()
                penalty = CLUMP_PENALTY * min(len(rows), 5) + COLUMN_PENALTY * (term.df - 1)
                penalty += ISOLATION_PENALTY * isolated
            if rss_as_outliers - (curved.rss - term.gain) > penalty * bulk.sigma**2:
                return term
    return None


def _clumped(subject: Subject, rows: Positions) -> bool:
    """One row, or rows of which most lie together, far out along some covariate."""
    for number in subject.numbers if len(rows) > 1 else ():
        places = number.standardized(rows)
        middle = np.median(places)
        if number.distinct > 2 and abs(middle) > 1.5 and np.median(np.abs(places - middle)) < CLUMP_RADIUS:
            return True
    return len(rows) == 1


def at_an_end(along: Covariate, rows: Rows) -> NDArray[np.bool_]:
    """Whether each row is among the outermost, where the few shapes tried may miss the true one."""
    end = np.clip(3 / len(along.values), END, 0.15)
    low, high = along.quantiles(np.array([end, 1 - end]))
    return ((along.values[rows] < low) | (along.values[rows] > high)) & (not along.levels)
