"""What the search for structure works on: residuals, and each row's weight in each estimate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress.core.blocks import Array, Positions, runs
from regress.diagnosis import policy
from regress.inference.fit import Fit
from regress.inference.question import is_nuisance
from regress.wording import quoted

LEVEL = 0  # the direction of the residuals' own mean
MOST_CELLS = 24_000_000  # rows × directions
FEWEST_DIRECTIONS, MOST_DIRECTIONS = 8, 200


class Scores:
    """An estimate errs by Σ aᵢεᵢ, where a is its *direction*. Its scores are the aᵢeᵢ.

    The directions are the level, then the answers to the user's question, then the other coefficients.
    """

    def __init__(self, fit: Fit, basis: Array, residuals: Array) -> None:
        """`basis` is Q, transposed. The residuals are weighted, and may have other faults taken out."""
        self.fit, self.basis, self.n = fit, basis, len(residuals)
        self.residuals = residuals / np.sqrt(np.mean(residuals**2))
        roots = fit.estimates.root_weights
        self.roots = np.ones(self.n) if roots is None else roots / np.sqrt(np.mean(roots**2))
        self.one_minus_leverage = np.maximum(1 - fit.estimates.leverage, 1e-8)
        self.variance = self.n / fit.estimates.df_residual  # σ̂², in the units of `residuals`

        question, names = fit.question, fit.design.names
        finite = ~fit.estimates.unbounded(question.loadings)
        asked = set(question.names)
        others = [j for j in read_coefficients(fit) if quoted(names[j]) not in asked]
        most = int(np.clip(MOST_CELLS // self.n, FEWEST_DIRECTIONS, MOST_DIRECTIONS))
        self.names = ["the mean", *np.array(question.names)[finite].tolist()]
        self.answers = np.arange(1, min(len(self.names), most + 1))
        self.names = [*self.names, *(quoted(names[j]) for j in others)][: most + 1]
        self.loadings = np.vstack([question.loadings[finite], fit.parameters.basis[others]])[:most]

    @cached_property
    def directions(self) -> np.ndarray:
        """Rows × directions, each with a mean square of 1. Single precision halves the memory and time."""
        lengths = np.linalg.norm(self.loadings, axis=1)
        unit = self.loadings.T * (self.n**0.5 / np.where(lengths > 0, lengths, 1))
        whole = np.empty((self.n, len(self.names)), np.float32)
        whole[:, LEVEL] = self.roots
        for rows in runs(self.n):
            whole[rows, 1:] = self.basis[:, rows].T @ unit
        return whole

    @cached_property
    def independent(self) -> Array:
        """Each direction's variance if rows are independent, however unequal their spread (HC2)."""
        sizes = self.residuals**2 / self.one_minus_leverage
        return np.maximum(sum(sizes[rows] @ self.directions[rows] ** 2 for rows in runs(self.n)), 1e-12)

    @cached_property
    def shown(self) -> Array:
        """Each direction's variance under the errors in use. The level is given that of independent rows."""
        classical = np.linalg.norm(self.loadings, axis=1) ** 2 * self.fit.estimates.rss / self.n**2
        variances = self.fit.uncertainty.std_errors(self.loadings) ** 2 / np.maximum(classical, 1e-300)
        return np.append(self.independent[LEVEL], np.where(variances > 0, variances, np.nan))

    def factors(self, inflation: Array) -> Array:
        """True standard errors over those shown, if dependence multiplies the variances by `inflation`.

        Unequal spread is another check's business, so it never makes a factor more extreme.
        """
        due = np.sqrt(np.maximum(inflation, 1e-4))
        factors = np.nan_to_num(due * np.sqrt(self.independent / self.shown), nan=1.0)
        if self.fit.uncertainty.dependence:
            return np.minimum(factors, np.maximum(due, 1))
        return np.clip(factors, np.minimum(due, 1), np.maximum(due, 1))


def read_coefficients(fit: Fit) -> list[int]:
    """The finite coefficients, less the dummies of categories with many levels."""
    read = fit.parameters.kept & ~fit.estimates.unbounded(fit.parameters.basis)
    for term in fit.design.layout.terms:
        if is_nuisance(fit.design, term):
            read[term.columns] = False
    return np.flatnonzero(read).tolist()


@dataclass(frozen=True, eq=False, kw_only=True)
class Dependence:
    """One way in which the rows may hang together."""

    scores: Scores
    margin: float  # see `p_values.margin`: above zero where it is there
    inflation: Array  # of each direction's variance, over that of independent rows
    factors: Array  # each direction's true standard error over the one shown

    @cached_property
    def excess(self) -> Array:
        """For each direction, its factor over the one from which it matters."""
        if self.scores.fit.uncertainty.dependence:  # such errors are noisy, and no fault if they run large
            return self.factors / policy.ROBUST_ERROR_FACTOR
        return np.maximum(self.factors / policy.DEPENDENCE_FACTOR, 1 / (self.factors * policy.ERROR_FACTOR))

    @property
    def worst(self) -> int:
        """The answer that suffers most. An error that is too small is worse than any that is too large."""
        answers = self.scores.answers
        understated = answers[(self.factors[answers] > 1) & (self.excess[answers] >= 1)]
        among = understated if len(understated) else answers
        return int(among[np.argmax(self.excess[among])])

    @property
    def factor(self) -> float:
        return float(self.factors[self.worst])

    @property
    def wrong(self) -> bool:
        return bool(self.excess[self.worst] >= 1)


def without_curve(values: Array, weights: Array | Positions, along: Array) -> Array:
    """What a weighted least-squares fit on the columns of `along` leaves of `values`, times √weights."""
    roots = np.sqrt(weights)
    columns = along * roots[:, None]
    return values * roots - columns @ np.linalg.lstsq(columns, values * roots, rcond=1e-8)[0]


def powers(values: Array | Positions, degree: int) -> Array:
    """A well-conditioned basis of the polynomials in these values."""
    return np.polynomial.legendre.legvander(2 * (values - values.min()) / (np.ptp(values) or 1) - 1, degree)
