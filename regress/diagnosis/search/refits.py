"""Missing terms and outliers in a logistic or Poisson fit. One Newton step proposes, and a refit decides.

One step is exact for least squares. Here it can be far off for the very rows and terms that matter.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from regress.core import newton
from regress.core.blocks import Array, Positions, RowSource
from regress.core.families import FARTHEST
from regress.core.newton import Likelihood, Mask, Maximum
from regress.core.overdispersion import CountSpread, count_spread
from regress.core.trial import NO_ROWS
from regress.diagnosis import policy
from regress.diagnosis.search import p_values
from regress.diagnosis.search.missing_terms import MissingTerm, TermSearch
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.unusual import largest
from regress.errors import RegressError
from regress.inference.estimators import Generalized

SUSPECTS = 20  # of each kind
SUSPICION = 25  # a row is a suspect at this many times the level of the test
FAR_OUT = 12.0  # interquartile ranges from a covariate's median
TAIL_DF = 5  # of the t that stands in where the response is no count
_NODES = np.linspace(-8, 8, 65)
_CHANCES = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


@dataclass(frozen=True, eq=False)
class Bend:
    term: MissingTerm
    gain: float  # in deviance
    curved: Array  # η with the term


@dataclass(frozen=True, eq=False)
class Refits:
    outliers: Positions  # the most surprising first
    chances: Array  # of a response as far out as theirs
    rest: Maximum  # the model without them
    bend: Bend | None


def find_refits(subject: Subject, estimates: Generalized) -> Refits:
    whole = Maximum(estimates.working, estimates.solution.coefficients, estimates.rank)
    try:
        rows, chances = _outliers(subject, estimates)
        rest = newton.maximize(_without(estimates.plain, rows), _start(estimates)) if len(rows) else whole
        bend = _bend(subject, estimates, rows, rest)
    except RegressError:  # a refit that does not converge shows nothing
        return Refits(NO_ROWS, np.empty(0), whole, None)
    if bend and len(rows):  # the curve may be all that made them stand out
        chances = _chances(estimates, rows, bend.curved[rows], np.zeros(len(rows)), bend.curved)
        kept = _surprising(estimates, chances, bend.curved)
        rows, chances = rows[kept], chances[kept]
    return Refits(rows, chances, rest, bend)


def _start(estimates: Generalized) -> Array | None:
    """On few rows the fit may be far from the one without its outliers, and a cold start costs nothing."""
    is_large = (
        estimates.design.n > 20_000 and not estimates.separated.any() and estimates.leverage.max() < 0.1
    )
    return estimates.solution.coefficients if is_large else None


def _without(likelihood: Likelihood, rows: Positions) -> Likelihood:
    weights = np.ones(likelihood.columns.n) if likelihood.weights is None else likelihood.weights.copy()
    weights[rows] = 0
    return replace(likelihood, weights=weights)


def _outliers(subject: Subject, estimates: Generalized) -> tuple[Positions, Array]:
    """Rows whose response the other rows make most unlikely, allowing for their doubt about its mean."""
    rows = _suspects(subject, estimates)
    if not 0 < len(rows) < estimates.df_residual / 2:
        return NO_ROWS, np.empty(0)
    design, rest = estimates.design, newton.maximize(_without(estimates.plain, rows), _start(estimates))
    columns = np.empty((design.layout.width, len(rows)))
    design.layout.fill(design.values, rows, columns)
    linear, factors = rest.likelihood.step(rest.coefficients)
    own = rest.coefficients @ columns + (0 if design.offset is None else design.offset[rows])
    variances = np.square(factors.whiten(columns)).sum(axis=0)
    chances = _chances(estimates, rows, own, variances, linear)
    # A row that the others cannot predict at all, as the last of its level, is not surprising.
    unknown = rest.likelihood.undetermined(factors, estimates.solution.factorization)[rows]
    found = np.flatnonzero(_surprising(estimates, chances, linear) & ~unknown)
    found = found[np.argsort(chances[found], kind="stable")]
    return rows[found], chances[found]


def _suspects(subject: Subject, estimates: Generalized) -> Positions:
    """Rows that one step calls surprising; and rows far out in a covariate, which can mask each other."""
    influence, leverage = subject.fit.influence, estimates.leverage
    sizes = np.abs(influence.student_residual), influence.cooks_distance
    rows = np.union1d(*(largest(np.nan_to_num(size), min(SUSPECTS, subject.n // 10 + 1)) for size in sizes))
    rows = rows[(leverage[rows] < 1) & ~estimates.separated[rows]]
    odds, roots = leverage[rows] / estimates.one_minus_leverage()[rows], estimates.root_weights[rows]
    left_out = estimates.linear[rows] - odds * estimates.weighted_residuals[rows] / roots
    chances = _chances(estimates, rows, left_out, odds / roots**2, estimates.linear)
    rows = rows[_surprising(estimates, chances / SUSPICION, estimates.linear) | (sizes[1][rows] > 1)]
    for number in subject.numbers:
        low, middle, high = number.quantiles(np.array([0.25, 0.5, 0.75]))
        reach = FAR_OUT * (high - low)
        if reach and max(number.limits[1] - middle, middle - number.limits[0]) > reach:
            far = np.flatnonzero(np.abs(number.values - middle) > reach)
            rows = np.union1d(rows, far) if len(far) < 0.1 * subject.n else rows
    return rows


def _chances(estimates: Generalized, rows: Positions, own: Array, variances: Array, linear: Array) -> Array:
    """Of a response at least as far out on its side, where these rows' η is normal about `own`.

    The other rows, whose η is in `linear`, say how overdispersed the response is.
    """
    family, others = estimates.family, np.delete(np.arange(len(linear)), rows)
    sizes = np.broadcast_to(estimates.exposures, len(linear))
    roots, pearson = estimates.plain.working(linear)
    dispersion = 1.0 if estimates.binary else max(float(np.mean(pearson[others] ** 2)), 1e-12)
    if estimates.sizes is None:  # no distribution is known, so the deviance residual stands in for it
        nodes = np.clip(own + np.sqrt(dispersion * variances) * _NODES[:, None], -FARTHEST, FARTHEST)
        response = np.broadcast_to(estimates.design.response[rows], nodes.shape)
        weights = 1 if estimates.design.weights is None else estimates.design.weights[rows]
        scores = np.sqrt(family.deviances(response, nodes) * weights / dispersion)
        below = special.stdtr(TAIL_DF, np.copysign(scores, response - family.mean(nodes)))
        return np.minimum(_CHANCES @ below, _CHANCES @ (1 - below))
    variances = variances * max(dispersion, 1)
    if family.ceiling == 1:  # overdispersed trials are as if each row's η strayed
        variances = variances + max(dispersion - 1, 0) / roots[rows] ** 2
    nodes = np.clip(own + np.sqrt(variances) * _NODES[:, None], -30, 30)
    counts = np.broadcast_to(estimates.counts[rows], nodes.shape)
    if family.ceiling == 1:
        below, above = family.tails(counts, sizes[rows], nodes)
        return np.minimum(1 - _CHANCES @ above, 1 - _CHANCES @ below).clip(1e-16)
    at_most, at_least = _spread(estimates, others, linear).tails(counts, family.mean(nodes) * sizes[rows])
    return np.minimum(_CHANCES @ at_most, _CHANCES @ at_least)


def _spread(estimates: Generalized, rows: Positions, linear: Array) -> CountSpread:
    means = estimates.family.mean(linear) * estimates.exposures
    spread = count_spread(estimates.counts[rows], means[rows], estimates.rank)
    # It is estimated, and without the rows that lie farthest out. So take it three standard errors higher.
    return replace(spread, amount=spread.amount * (1 + 3 * np.sqrt(4 / len(rows))))


def _surprising(estimates: Generalized, chances: Array, linear: Array) -> Mask:
    """Bonferroni's rule. Of 0/1 rows it counts only those that could surprise as much (Tarone, 1990)."""
    if not estimates.binary:
        return 2 * len(linear) * chances < policy.ALPHA_OUTLIERS
    rarer = special.expit(-np.abs(linear))
    rarer = np.sort(rarer[rarer < policy.ALPHA_OUTLIERS])
    expected = np.append(0, np.cumsum(rarer))[np.searchsorted(rarer, chances, "right")]
    return expected + chances < policy.ALPHA_OUTLIERS


def _bend(subject: Subject, estimates: Generalized, outliers: Positions, rest: Maximum) -> Bend | None:
    """The score test allows for uneven spread and for clusters. The refit must find the term as well."""
    term = TermSearch(subject).best(subject.trial.without(outliers))
    if term is None:
        return None
    plain = _without(estimates.plain, outliers)
    added = term.candidate.columns(slice(None))
    start = _start(estimates)
    curved = newton.maximize(
        _extended(plain, added), None if start is None else np.append(start, np.zeros(len(added)))
    )
    straight = newton.maximize(plain) if estimates.penalized else rest
    gain = straight.deviance - curved.deviance
    return Bend(term, gain, curved.linear) if _confirms(estimates, term, gain, curved) else None


def _confirms(estimates: Generalized, term: MissingTerm, gain: float, curved: Maximum) -> bool:
    df, pearson = estimates.df_residual - term.df, curved.likelihood.working(curved.linear)[1]
    weights = estimates.design.weights
    dispersion = float(pearson @ pearson) / df
    if estimates.binary:
        dispersion = 1.0 if weights is None else float(weights @ weights / weights.sum())
    log_p = p_values.log_p(gain / term.df / max(dispersion, 1e-12), term.df, df)
    return replace(term, log_p=log_p).margin > 0


def _extended(likelihood: Likelihood, added: Array) -> Likelihood:
    columns = likelihood.columns

    def fill(rows: slice, out: Array) -> None:
        columns.fill(rows, out[: columns.width])
        out[columns.width :] = added[:, rows]

    return replace(likelihood, columns=RowSource(columns.n, columns.width + len(added), fill))
