"""Stray rows, or the far end of a curve? Each explanation is fitted, and pays for what it assumes."""

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Positions
from regress.diagnosis.search.bends import Bend, BendSearch
from regress.diagnosis.search.subject import Covariate, Subject
from regress.diagnosis.search.trial import Rows, Trial

# Prices, in σ² of the RSS.
PRICE_OF_A_STRAY = 4.0  # past the first, where each is off by an amount of its own
PRICE_OF_A_TURN = 4.0  # each column of a curve past the first
PRICE_OF_ONE_SPOT = 1.5  # for each row, up to five, of a spot that a curve is to pass through
PRICE_OF_A_LEAP = 3.0  # where no other row comes near that spot
LEAP = 1.8  # times as far out as any other row
SPOT = 0.25  # the strays' median distance from their middle, in SDs of a covariate
END = 0.025  # of the rows on either side, or about three on small data


def through_strays(search: BendSearch, curved: Trial, bulk: Trial, bends: list[Bend]) -> Bend | None:
    """A curve that takes the strays in, and suits all the rows better than setting them aside does."""
    if not len(rows := bulk.aside) or bulk.exact:
        return None
    aside = np.bincount(rows, minlength=curved.n)
    offset = curved.unexplained(search.subject.weighted(aside.astype(float)))
    as_one = curved.rss - (offset @ curved.residuals) ** 2 / (offset @ offset)
    rival = min(float(as_one), bulk.rss + PRICE_OF_A_STRAY * (len(rows) - 1) * bulk.sigma**2)
    one_spot = _in_one_spot(search.subject, rows)
    # A curve that is there anyway may well need another turn at its far end.
    for along in [bend.shape.covariates[0] for bend in bends[:1]] + [None]:
        for bend in search.through_all_rows(curved, along, simple=one_spot):
            # That one curve should meet several scattered rows by chance is unlikely in itself.
            price = -PRICE_OF_A_STRAY
            if one_spot and along is None:
                distances = np.abs(bend.shape.covariates[0].standardized(slice(None)))
                leap = distances[rows].min() > LEAP * distances[aside == 0].max()
                price = PRICE_OF_ONE_SPOT * min(len(rows), 5) + PRICE_OF_A_TURN * (bend.df - 1)
                price += PRICE_OF_A_LEAP * leap
            if rival - (curved.rss - bend.gain) > price * bulk.sigma**2:
                return bend
    return None


def _in_one_spot(subject: Subject, rows: Positions) -> bool:
    """One row, or rows of which most lie together, far out along some covariate."""
    for number in subject.numbers if len(rows) > 1 else ():
        places = number.standardized(rows)
        middle = np.median(places)
        if number.distinct > 2 and abs(middle) > 1.5 and np.median(np.abs(places - middle)) < SPOT:
            return True
    return len(rows) == 1


def at_an_end(along: Covariate, rows: Rows) -> NDArray[np.bool_]:
    """There a curve or a growing spread can do anything, and the few shapes tried prove no row wrong."""
    end = np.clip(3 / len(along.values), END, 0.15)
    low, high = along.quantiles(np.array([end, 1 - end]))
    return ((along.values[rows] < low) | (along.values[rows] > high)) & (not along.levels)
