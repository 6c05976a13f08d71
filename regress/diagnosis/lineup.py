"""The real residual plot among simulated sound ones (Buja and others, 2009).

If the model holds, the panels are exchangeable, so the real one is picked by luck one time in PANELS. To keep
that true, every panel goes through the same steps, whichever it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.diagnosis.envelopes import (
    FEWEST_DF,
    normal_quantiles,
    sound_residuals,
    spread_ranks,
    standardized,
)
from regress.diagnosis.smoother import Curve, Smoother
from regress.diagnosis.unusual import largest
from regress.errors import RegressError
from regress.inference.fit import Fit

Kind = Literal["fitted", "scale", "qq"]
PANELS = 20
MOST_POINTS = 250
EXTREMES = 15
BATCH_CELLS = 20_000_000


@dataclass(frozen=True)
class Panel:
    x: Array
    y: Array
    trend: Curve  # from every row


@dataclass(frozen=True)
class Lineup:
    kind: Kind
    panels: tuple[Panel, ...]
    real: int  # the real panel's place, from 0
    thinned: bool


def lineup(fit: Fit, kind: Kind = "fitted", seed: int = 0) -> Lineup:
    """On many rows each panel shows the same sample and the rows of most leverage, with its own extremes."""
    if fit.estimates.exact or fit.estimates.df_residual < FEWEST_DF:
        raise RegressError("The fit leaves too little in its residuals for a lineup. It needs more rows.")
    random, leverage = np.random.default_rng(seed), fit.estimates.leverage
    defined = np.flatnonzero(leverage < 1)
    n, real = len(defined), int(random.integers(PANELS))
    rows = slice(None) if n == fit.design.n else defined
    thinned = n > MOST_POINTS + 2 * EXTREMES
    if kind == "qq":
        ranks = spread_ranks(n, MOST_POINTS) if thinned else np.arange(n)
        x = normal_quantiles(ranks.astype(float), n)
        diagonal = Curve(x[[0, -1]], x[[0, -1]])
    else:
        x = fit.estimates.linear[rows]
        smoother = Smoother(x)
        # Without a key: a sample chosen by the real residuals would set the real panel apart.
        shared = sample_positions(n, MOST_POINTS if thinned else n)
        shared = np.append(shared, largest(leverage[rows], EXTREMES))
    per_error = 1.0 if kind == "fitted" else standardized(fit, np.ones(fit.design.n))[rows]

    def panel(residuals: Array) -> Panel:
        y = residuals[rows] * per_error
        if kind == "qq":
            return Panel(x, np.sort(y)[ranks], diagonal)
        size = np.abs(y)
        drawn = np.union1d(shared, largest(size, EXTREMES))
        y = y if kind == "fitted" else np.sqrt(size)
        return Panel(x[drawn], y[drawn], Curve(smoother.grid, smoother(y)))

    panels = [panel(residuals) for residuals in _decoys(fit, random)]
    panels.insert(real, panel(fit.estimates.plotted_residuals))
    return Lineup(kind, tuple(panels), real, thinned)


def rank_by_votes(votes: Sequence[int], real: int) -> int:
    """Ties count against the real panel. Over PANELS this is a p-value, however the voters sway each other.

    A binomial test would not be: all vote on the same panels, so one odd panel draws them all.
    """
    return sum(count >= votes[real] for count in votes)


def _decoys(fit: Fit, random: np.random.Generator) -> Iterator[Array]:
    batch = max(1, BATCH_CELLS // fit.design.n)
    for start in range(0, PANELS - 1, batch):
        yield from sound_residuals(fit, min(batch, PANELS - 1 - start), int(random.integers(2**32)))
