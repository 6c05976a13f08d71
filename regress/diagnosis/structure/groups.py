"""Do the rows of one group move together, and what does that do to each standard error?

A direction's scores are summed within each group. Among independent rows, the squares of those sums add up
to the scores' own squares, less what fitting takes from each group.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import fft, special

from regress.core.blocks import Array, Positions
from regress.core.groups import group_sums
from regress.core.sampling import sample_positions
from regress.design.design import cells_of
from regress.diagnosis.search import p_values
from regress.diagnosis.structure.columns import Column
from regress.diagnosis.structure.scores import LEVEL, Dependence, Scores
from regress.inference.estimators import Generalized

EXACT_WORK = 6e6  # rows × coefficients × directions, up to which the fit's share of each group is exact
MANY_GROUPS = 10  # for each coefficient
MEASURED_CELLS = 100_000  # rows × directions; past that, only the directions that look worst are measured
FEWEST_MEASURED = 3
LEVEL_SHARE = 0.6  # of the false alarms
MODEL_DF = 15  # how many clusters' worth of weight a model of the correlation gets beside the sandwich
PANEL_CELLS = 200_000
MOST_COUNTS = 20_000  # rows; with more, the test of the scores has power enough


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouped(Dependence):
    column: Column
    evidence: float  # −log p of the residuals' own correlation
    correlation: float  # between two residuals of one group
    panel: "Panel | None"  # where neighbours within a group are more alike than its other rows


class Glance(NamedTuple):
    """A quick look, which ignores what fitting takes from each group and so errs towards nothing."""

    ratios: Array  # of each direction's clustered variance to its independent one
    z: float  # of the most striking one


def glance(scores: Scores, column: Column) -> Glance:
    sums = group_sums(column.codes, scores.directions, scores.residuals)
    ratios = np.einsum("ij,ij->j", sums, sums) / scores.independent
    sizes = column.sizes.astype(float)
    df = scores.n**2 / max(sizes @ (sizes - 1), 1)
    z = (np.cbrt(ratios) - 1 + 2 / (9 * df)) * np.sqrt(4.5 * df)  # Wilson and Hilferty's normal score of χ²
    return Glance(ratios, max(z[LEVEL], z[scores.answers].max() - 1))


class Sums:
    """Totals by group, as groups × directions."""

    def __init__(self, scores: Scores, codes: Positions, directions: Array, scored: Array) -> None:
        self.scores = group_sums(codes, scored)
        self.squares = group_sums(codes, directions**2)
        self.weights = group_sums(codes, directions, scores.roots)
        estimates, squares = scores.fit.estimates, np.maximum(self.squares, 1e-30)
        # Among many groups the fit takes little from each, unless they have dummies of their own.
        few = len(squares) < MANY_GROUPS * estimates.rank
        if few and scores.basis.size * directions.shape[1] <= EXACT_WORK:
            columns = np.ascontiguousarray(scores.basis.T)
            fitted = np.column_stack([(group_sums(codes, columns, a) ** 2).sum(axis=1) for a in directions.T])
            left = 1 - fitted / squares
        else:
            left = (1 - squares / scores.n) * (1 - estimates.rank / scores.n)
        if estimates.absorbed is not None:
            left *= estimates.df_clustered(codes) / (scores.n - estimates.rank)
        self.left = np.where(left > 1e-5, left, 0)  # the share of a sum's variance that fitting leaves


def measure(
    scores: Scores, column: Column, quick: Array, alpha: float, panel: "Panel | None" = None
) -> Grouped:
    """`quick` holds a glance's ratios. Under clustered errors, only pairs from different clusters count."""
    ranked = np.argsort(
        -np.abs(np.log(quick[1:] + 1e-9)) - 1e3 * (np.arange(len(quick) - 1) < len(scores.answers))
    )
    chosen = np.append(LEVEL, 1 + ranked[: max(MEASURED_CELLS // scores.n, FEWEST_MEASURED)])
    directions = scores.directions.take(chosen, axis=1)
    scored = directions * scores.residuals.astype(np.float32)[:, None]
    whole = Sums(scores, column.codes, directions, scored)
    parts = _parts(scores, column, whole, directions, scored)

    observed, expected = (whole.scores**2).sum(axis=0), (whole.left * parts.variances).sum(axis=0)
    spreads = np.sqrt(np.maximum(parts.variances**2 - parts.fourths, 0))
    log_p = _log_tail(observed - expected, whole.left, spreads)
    asked = np.isin(chosen, scores.answers)
    shares = np.where(asked, (1 - LEVEL_SHARE) / len(scores.answers), 1e-300)
    shares[0] = LEVEL_SHARE
    margins = np.log(alpha * shares / (1 + (panel is not None))) - log_p

    # The sandwich is noisy where few groups bear on an estimate. One correlation for all groups is steadier.
    pairs = whole.weights**2 - parts.weights
    shared = max(observed[0] - expected[0], 0) / max(float(whole.left[:, 0] @ pairs[:, 0]), 1e-9)
    shared = min(shared, scores.variance)
    base = np.maximum(parts.variances.sum(axis=0), 1e-12)
    modelled = 1 + shared * pairs.sum(axis=0) / (
        base if scores.fit.spec.groupings else scores.n * scores.variance
    )
    margin, serial = margins.max(), panel is not None and panel.log_p < np.log(alpha / 2)
    if whole.left[:, 0].mean() > 0.5:  # else the groups have effects of their own
        margin = max(margin, np.log(alpha / 2) - _counts_log_p(scores, column))
    if panel and serial:
        margin = max(margin, np.log(alpha / 2) - panel.log_p)
        modelled = np.maximum(modelled, panel.inflation(directions))
    sandwich = np.where(expected > 1e-6 * base, observed / np.maximum(expected, 1e-12), modelled)
    df = (whole.left * whole.squares).sum(axis=0) ** 2 / np.maximum(
        (whole.left * whole.squares**2).sum(axis=0), 1e-30
    )
    blend = (df * sandwich + MODEL_DF * modelled) / (df + MODEL_DF)
    inflation = np.ones(len(quick)) if scores.fit.spec.groupings else quick.copy()
    inflation[chosen] = np.where(margins > 0, np.maximum(blend, sandwich), blend)
    factors = scores.factors(inflation)
    if scores.fit.spec.groupings:
        inflation[chosen] = 1 + (inflation[chosen] - 1) * base / np.nan_to_num(
            scores.shown[chosen], nan=np.inf
        )
        factors = np.sqrt(inflation.clip(1e-4))
    return Grouped(
        scores=scores,
        margin=float(margin),
        inflation=inflation,
        factors=factors,
        column=column,
        evidence=float(-log_p[0]),
        correlation=shared / scores.variance,
        panel=panel if serial else None,
    )


def _counts_log_p(scores: Scores, column: Column) -> float:
    """An F test on quantile residuals. A few huge counts swamp the scores, and leave their test no power."""
    estimates = scores.fit.estimates
    if not isinstance(estimates, Generalized) or scores.fit.spec.groupings or scores.n > MOST_COUNTS:
        return 0.0
    if estimates.family.ceiling == 1 or estimates.sizes is None:
        return 0.0
    residuals = estimates.overdispersed_residuals - estimates.overdispersed_residuals.mean()
    between = float(np.sum(np.bincount(column.codes, residuals) ** 2 / np.maximum(column.sizes, 1)))
    df, within = len(column.sizes) - 1, max(residuals @ residuals - between, 1e-12)
    return p_values.log_p(between / max(df, 1) / within * (scores.n - df - 1), df, scores.n - df - 1)


class Parts(NamedTuple):
    """Totals over the independent parts of each group: its rows, or its cells with the clusters in use."""

    variances: Array
    fourths: Array  # the squares of the parts' variances
    weights: Array  # the squares of the parts' weights


def _parts(scores: Scores, column: Column, whole: Sums, directions: Array, scored: Array) -> Parts:
    if not (names := scores.fit.spec.groupings):
        variances = scored**2 / scores.one_minus_leverage.astype(np.float32)[:, None]
        weighted = scores.fit.estimates.root_weights is not None
        weights = group_sums(column.codes, directions**2, scores.roots**2) if weighted else whole.squares
        return Parts(group_sums(column.codes, variances), group_sums(column.codes, variances**2), weights)
    cells = min((cells_of(column.codes, scores.fit.design.groups(name)) for name in names), key=np.max)
    sums, owners = Sums(scores, cells, directions, scored), np.empty(cells.max() + 1, np.intp)
    owners[cells] = column.codes
    variances = sums.scores**2 / np.where(sums.left > 0, sums.left, np.inf)
    return Parts(*(group_sums(owners, each) for each in (variances, variances**2, sums.weights**2)))


def _log_tail(excess: Array, left: Array, spreads: Array) -> Array:
    """The log p-value of a sum of scaled χ² variables, from the gamma law with the same three cumulants."""
    second = np.maximum(2 * (left * spreads**2).sum(axis=0), 1e-30)
    third = np.maximum(8 * (left * spreads**3).sum(axis=0), 1e-45)
    shape, scale = 4 * second**3 / third**2, third / second / 2
    point = np.maximum(shape + excess / scale, 0)
    p = special.gammaincc(shape, point)
    logs = np.where(p > 1e-300, np.log(np.maximum(p, 1e-300)), -690 - excess / np.sqrt(second))
    return np.where(second > 1e-6, logs, 0)


class Panel:
    """The rows of each unit, along a time column or else down the file."""

    def __init__(self, scores: Scores, unit: Column, time: Column | None) -> None:
        self.scores, self.unit, self.time = scores, unit, time
        units = sample_positions(len(unit.sizes), max(len(unit.sizes) * PANEL_CELLS // scores.n, 10))
        rows = np.flatnonzero(np.isin(unit.codes, units))
        keys = rows if time is None else time.codes[rows]
        self.rows = rows[np.argsort(unit.codes[rows] * scores.n + keys, kind="stable")]
        self.units, self.sizes = np.searchsorted(units, unit.codes[self.rows]), unit.sizes[units]
        self.same = np.diff(self.units) == 0

    @cached_property
    def correlation(self) -> float:
        """Between neighbours within a unit."""
        series = self.scores.residuals[self.rows]
        before, after = series[:-1][self.same], series[1:][self.same]
        return float(before @ after / (np.sqrt((before @ before) * (after @ after)) or 1))

    @cached_property
    def log_p(self) -> float:
        """Whether neighbours are more alike than if each unit's residuals were shuffled."""
        series, sizes = self.scores.residuals[self.rows].clip(-4, 4), self.sizes
        series = series - (np.bincount(self.units, series) / sizes)[self.units]
        squares = np.bincount(self.units, series**2)
        excess = (series[1:] * series[:-1]) @ self.same + (squares / sizes).sum()
        variance = squares**2 @ ((sizes - 2) ** 2 / (sizes**2 * np.maximum(sizes - 1.0, 1)))
        return float(special.log_ndtr(-excess / np.sqrt(variance))) if variance > 1e-9 else 0.0

    def inflation(self, directions: Array) -> Array:
        """Of each direction's variance, if all units share one autocovariance at each lag."""
        places = np.arange(len(self.rows)) - (np.cumsum(self.sizes) - self.sizes)[self.units]
        length = min(int(self.sizes.max()), max(4 * PANEL_CELLS // len(self.sizes), 2))
        inside, size = places < length, fft.next_fast_len(2 * length, real=True)

        def lagged_products(values: Array) -> Array:
            grid = np.zeros((len(self.sizes), length))
            grid[self.units[inside], places[inside]] = values[self.rows[inside]]
            return fft.irfft((np.abs(fft.rfft(grid, size)) ** 2).sum(axis=0), size)[:length]

        pairs = lagged_products(np.ones(self.scores.n))
        covariances = lagged_products(self.scores.residuals) / pairs.clip(1) / self.scores.variance
        covariances[1:] *= 2  # each lag counts forwards and backwards
        products = np.array([lagged_products(direction) for direction in directions.T])
        return np.asarray(products @ covariances / products[:, 0].clip(1e-12))
