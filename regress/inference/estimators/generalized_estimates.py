"""A logistic or Poisson fit, seen as the weighted least-squares fit of its last Newton step.

So its scores, leverage and covariance are those of any Estimates, and its weighted residuals are Pearson's.
"""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from regress.core import newton
from regress.core.blocks import RUN_ROWS, Array, runs
from regress.core.influence import Influence
from regress.core.newton import Maximum
from regress.core.overdispersion import CountSpread, count_spread
from regress.core.solver import Solution
from regress.design.design import Design
from regress.design.spec import ErrorType
from regress.inference.estimators.estimator import Estimates

QUANTILE_SEED = 1996  # not 0: data simulated from the same seed would share its random numbers
ALPHA_DISPERSION = 0.05
MOST_MAGNIFICATION = 1e3  # of a column whose uncentred squares still give its SD to ten digits


class Words(NamedTuple):
    name: str
    mean: str  # what a fitted value is
    linear: str  # what η is
    ratio: str  # what e^β is
    needs: str  # of the response, as the end of a refusal


class Generalized(Estimates):
    unsupported: ClassVar = {
        "bootstrap": "There is no bootstrap for logistic and Poisson regression. Robust or clustered errors "
        "rest on the same assumptions.",
        "search": "The search over terms is for least squares. Pin the models that you have in mind, and "
        "compare them.",
        "residual_checks": "This is for the residuals of least squares.",
    }

    def __init__(
        self, design: Design, solution: Solution, maximum: Maximum, roots: Array, words: Words
    ) -> None:
        super().__init__(design, solution)
        self.family, self.words, self.penalized = (
            maximum.likelihood.family,
            words,
            design.spec.method == "firth",
        )
        self._maximum, self._root_weights = maximum, roots
        self.working = maximum.likelihood
        # Rows that some direction of the coefficients fits ever better, without end.
        self.separated = np.zeros(design.n, bool) if self.working.pinned is None else self.working.pinned
        self.exact = False  # even without residuals, the family says how far a row could have strayed
        self.default_errors = self._default_errors()

    @property
    def root_weights(self) -> Array:
        return self._root_weights

    @cached_property
    def linear(self) -> Array:
        """η, with any offset."""
        return self._maximum.linear

    def column_moments(self, position: int) -> tuple[float, float] | None:
        """In one quick pass, since the cross-products have the working weights and not the user's."""
        design, ((index, _),) = self.design, self.design.layout.columns[position]
        values, basis = design.values[index], design.layout.variables[index]
        if design.weights is not None or basis.magnification > MOST_MAGNIFICATION:
            return None
        ones = np.ones(RUN_ROWS)
        sums = [
            (values[rows] @ ones[: len(values[rows])], values[rows] @ values[rows]) for rows in runs(design.n)
        ]
        mean, square = (np.sum(sums, axis=0) / design.n).tolist()
        return mean - basis.centre, square - basis.centre * (2 * mean - basis.centre)

    @cached_property
    def fitted(self) -> Array:
        return np.where(self.separated, self.design.response, self.family.mean(self.linear))

    @cached_property
    def residuals(self) -> Array:
        return self.design.response - self.fitted

    @cached_property
    def binary(self) -> bool:
        response = self.design.response
        return self.family.ceiling == 1 and bool(((response == 0) | (response == 1)).all())

    @cached_property
    def sizes(self) -> Array | float | None:
        """The trials or exposure that make each response a count. None if it is no count of anything."""
        response, weights = self.design.response, self.design.weights
        if self.binary or _whole(response):
            return 1.0
        # A share may have been saved with only three decimals.
        if weights is None or not _whole(response * weights, np.minimum(5e-4 * weights, 0.5)):
            return None
        return weights if self.family.ceiling > 1 or _whole(weights) else None

    @property
    def exposures(self) -> Array | float:
        """`sizes`, or 1 where there are none."""
        return 1.0 if self.sizes is None else self.sizes

    @cached_property
    def counts(self) -> Array:
        return np.rint(self.design.response * self.exposures)

    @property
    def dispersion(self) -> float:
        """Pearson's χ² over its df: the variance of the rows over the one that the family gives them."""
        df = self.df_residual - int(self.separated.sum()) + self.divergent.shape[1]
        return self.rss / df if df > 0 else 1.0

    @property
    def variance(self) -> float:
        return 1.0 if self.binary and self.design.weights is None else self.dispersion or 1.0

    def _default_errors(self) -> ErrorType:
        """The family's own variance is trusted where it cannot be wrong, or is tested and seems right."""
        if self.design.spec.has_sampling_weights:
            return "HC3"
        if self.binary and self.design.weights is None:
            return "likelihood"
        if self.family.ceiling > 1 and not self.penalized:
            return "HC3"
        plausible = special.chdtrc(self.df_residual, self.rss) > ALPHA_DISPERSION
        if self.penalized:  # a level with no events has no residuals, so a sandwich would give it no error
            return "likelihood" if plausible and self.sizes is not None else "classical"
        of_trials = not self.binary and self.sizes is not None
        return "likelihood" if of_trials and plausible else "HC3"

    @cached_property
    def spread(self) -> CountSpread:
        """Of the counts of a Poisson fit."""
        rows = ~self.separated
        lost = self.rank - self.divergent.shape[1]
        return count_spread(self.counts[rows], (self.fitted * self.exposures)[rows], lost)

    @cached_property
    def divergent(self) -> Array:
        """rank × k: the directions of the effects of which only the separated rows know anything."""
        if not self.separated.any():
            return np.empty((self.rank, 0))
        own = (block[:, self.separated[rows]] for rows, block in self.orthonormal_blocks())
        shares, directions = np.linalg.eigh(sum(block @ block.T for block in own))
        return directions[:, shares > 0.5]

    def unbounded(self, loadings: Array) -> NDArray[np.bool_]:
        return np.square(loadings @ self.divergent).sum(axis=1) > 1e-6 * np.square(loadings).sum(axis=1)

    @cached_property
    def deviances(self) -> Array:
        deviances = np.where(self.separated, 0, self.family.deviances(self.design.response, self.linear))
        return deviances if self.design.weights is None else deviances * self.design.weights

    @cached_property
    def deviance(self) -> float:
        return float(self.deviances.sum())

    def deviance_without(self, lost: Array) -> float:
        """Of the best fit whose effects are zero along these orthonormal loadings."""
        if not len(lost):
            return self.deviance
        rest = np.linalg.qr(lost.T, mode="complete")[0][:, len(lost) :]
        return newton.maximize(self.plain.combined(self.solution.whitener @ rest)).deviance

    @property
    def plain(self) -> newton.Likelihood:
        """The user's own rows, with none pinned and no penalty."""
        design = self.design
        return newton.Likelihood(
            self.family, self.working.columns, design.response, design.weights, design.offset
        )

    @cached_property
    def log_likelihood(self) -> float:
        """As R's, where a weight repeats its row unless it is the row's size. NaN without counts."""
        if self.sizes is None:
            return np.nan
        each = self.family.log_probabilities(self.counts, self.sizes, self.linear)
        each[self.separated] = 0
        repeats = None if self.sizes is self.design.weights else self.design.weights
        return float(each.sum() if repeats is None else each @ repeats)

    @property
    def working_residuals(self) -> Array:
        return self.weighted_residuals / self.root_weights

    @property
    def plotted_residuals(self) -> Array:
        return self.quantile_residuals

    @cached_property
    def shrinkage(self) -> float:
        """The share of a quantile residual that the fit can take out. The rest is its random number.

        That is its squared correlation with Pearson's: exact for a 0/1 row, and near enough for a count.
        """
        if self.sizes is None:
            return 1.0
        variance = np.maximum(self.family.variance(self.linear) * self.sizes, 1e-12)
        chance = 0.5 - np.sqrt(np.maximum(0.25 - variance, 0))  # of a 0/1 row with this variance
        sparse = np.exp(-(special.ndtri(chance) ** 2)) / (2 * np.pi * variance)
        shares = np.where(variance < 0.25, sparse, variance / (variance + 0.14))
        return float(np.average(shares, weights=self.leverage))

    @cached_property
    def quantile_residuals(self) -> Array:
        """Randomized, as by Dunn and Smyth (1996). Without counts, scaled deviance residuals."""
        if self.sizes is None:
            return np.copysign(np.sqrt(self.deviances / self.variance), self.residuals)
        chance = self._chances
        below, above = self.family.tails(self.counts, self.sizes, self.linear)
        own = np.exp(self.family.log_probabilities(self.counts, self.sizes, self.linear))
        lower, upper = below + chance * own, above + (1 - chance) * own
        far = np.minimum(lower, upper) < 1e-300  # the deviance residual is the limit there
        sizes = np.where(far, np.sqrt(self.deviances), -special.ndtri(np.minimum(lower, upper)))
        return np.copysign(sizes, lower - upper)

    @cached_property
    def overdispersed_residuals(self) -> Array:
        """Quantile residuals of a Poisson fit under its negative binomial spread, so that none is huge."""
        means = np.maximum(self.fitted * self.exposures, 1e-12)
        at_most, at_least = self.spread.tails(self.counts, means)
        return special.ndtri(
            (self._chances * at_most + (1 - self._chances) * (1 - at_least)).clip(1e-5, 1 - 1e-5)
        )

    @property
    def _chances(self) -> Array:
        """A random number for each row, which it keeps when others are left out."""
        chances = np.random.default_rng(QUANTILE_SEED).random(len(self.design.frame))
        return chances if self.design.positions is None else chances[self.design.positions]

    def influence(self, rss_without: Callable[[int], float | None], out: Array | None = None) -> Influence:
        """The standardized residual is the quantile residual. The others take one Newton step, as R's do."""
        table = np.empty((4, self.design.n)) if out is None else out
        rest = np.where((self.leverage < 1) & ~self.separated, self.one_minus_leverage(), np.nan)
        odds, pearson = self.leverage / rest, self.weighted_residuals / np.sqrt(self.variance)
        table[0] = self.quantile_residuals / np.sqrt(
            np.where(self.leverage < 1, 1 - self.shrinkage * self.leverage, np.nan)
        )
        table[1] = np.copysign(np.sqrt(self.deviances / self.variance + odds * pearson**2), pearson)
        table[3] = pearson * np.sqrt(odds / rest)
        table[2] = table[3] ** 2 / self.rank
        return Influence(*table)


def _whole(values: Array, slack: Array | float = 0.0) -> bool:
    return bool((np.abs(values - np.rint(values)) <= slack).all())
