"""Where samples come from: a known truth, and errors that keep or break the assumptions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress.core.blocks import Array
from regress.core.replicates import Projector, Replicates
from regress.core.solver import least_squares
from regress.labs.lab import Dataset
from regress.labs.own import OwnModel

MOST_REPLICATES = 10_000
MOST_DRAWS = 1_500_000  # larger samples get fewer replicates, so that a redraw takes the same time
LINE = np.array([2.0, 0.5])


@dataclass(frozen=True)
class World:
    """y = Xβ + σe. The first column of X is the intercept."""

    matrix: Array
    beta: Array
    sigma: float

    @classmethod
    def line(cls, n: int, sigma: float) -> "World":
        return cls(with_intercept(np.linspace(0, 10, n)), LINE, sigma)

    @classmethod
    def like(cls, own: OwnModel) -> "World":
        """The user's design, with their estimates taken as the truth."""
        solution = least_squares(own.matrix, own.response)
        return cls(own.matrix, solution.coefficients, float(np.sqrt(solution.rss / solution.df_residual)))

    @property
    def n(self) -> int:
        return len(self.matrix)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows by replicates: the shape of the simulated errors."""
        return self.n, min(MOST_REPLICATES, MOST_DRAWS // self.n // 100 * 100)

    @cached_property
    def projector(self) -> Projector:
        return Projector(self.matrix)

    @property
    def covariance(self) -> Array:
        return self.sigma**2 * self.projector.unscaled_covariance

    def std_error(self, contrast: Array) -> float:
        return self.sigma * float(np.linalg.norm(contrast @ self.projector.whitener))

    def responses(self, errors: Array) -> Array:
        """Overwrites the errors."""
        errors *= self.sigma
        errors += (self.matrix @ self.beta)[:, None]
        return errors

    def replicate(self, errors: Array) -> tuple[Replicates, Dataset]:
        """Every fit, and the first sample."""
        responses = self.responses(errors)
        return self.projector.solve(responses), Dataset.of(self.matrix[:, 1:], responses[:, 0])


@dataclass(frozen=True)
class Scatter:
    """One covariate against the response, with their least-squares line."""

    x: Array
    y: Array
    names: tuple[str, str] = ("x", "y")

    @classmethod
    def of(cls, own: OwnModel) -> "Scatter":
        return cls(*own.scatter(), own.scatter_names)

    @property
    def line(self) -> Array:
        return least_squares(with_intercept(self.x), self.y).coefficients

    @property
    def data(self) -> Dataset:
        return Dataset.of(self.x, self.y)


@dataclass(frozen=True)
class Intervals:
    """95% intervals for a slope in many samples."""

    estimates: Array
    margins: dict[str, Array]  # by kind of standard error
    truth: float

    @property
    def covered(self) -> dict[str, float]:
        misses = np.abs(self.estimates - self.truth)
        return {kind: float(np.mean(misses <= margin)) for kind, margin in self.margins.items()}

    def reach(self, first: int) -> list[float]:
        """A range that holds the first intervals of every kind."""
        ends = np.abs(self.estimates - self.truth) + np.array(list(self.margins.values()))
        return [self.truth + side * 1.05 * float(ends[:, :first].max()) for side in (-1, 1)]


def with_intercept(covariates: Array) -> Array:
    return np.column_stack([np.ones(len(covariates)), covariates])


def normal(seed: int, shape: int | tuple[int, ...], stream: int = 0) -> Array:
    """Standard normal draws. Different streams of one seed are independent of each other."""
    return np.random.default_rng([seed, stream]).standard_normal(shape)


def standardized(values: Array) -> Array:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def uncorrelated(n: int, seed: int) -> Array:
    """Three columns with mean 0, variance 1 and no correlation at all in this sample."""
    return Projector(with_intercept(normal(seed, (n, 3), stream=1))).orthonormal[:, 1:] * np.sqrt(n)


def correlated(z: Array, correlation: float) -> Array:
    """`uncorrelated` columns, of which the first two now have exactly this correlation."""
    return np.column_stack([z[:, 0], correlation * z[:, 0] + np.sqrt(1 - correlation**2) * z[:, 1], z[:, 2]])


def wandering(steps: Array, memory: float) -> Array:
    """Each value is `memory` times the one before, plus a step. Overwrites the steps."""
    for row in range(1, len(steps)):
        steps[row] += memory * steps[row - 1]
    return steps


def fan(along: Array, strength: float) -> Array:
    """Each row's error SD, growing with `along`. The mean variance is one."""
    spread = np.exp(1.2 * strength * np.clip(standardized(along), -2.5, 2.5))
    return spread / np.sqrt(np.mean(spread**2))


def broken(errors: Array, fault: str, strength: float, along: Array) -> Array:
    """Standard normal errors, n × replicates, with one assumption broken. Their mean variance stays one."""
    if strength == 0:
        return errors
    if fault == "variance":
        errors *= fan(along, strength)[:, None]
    elif fault == "tails":
        bend = 1.5 * strength
        errors = np.sinh(bend * errors) / np.sqrt(np.expm1(2 * bend**2) / 2)
    elif fault == "skew":
        bend = 1.2 * strength
        errors = np.expm1(bend * errors - bend**2 / 2) / np.sqrt(np.expm1(bend**2))
    elif fault == "serial":
        memory = 0.8 * strength
        errors[1:] *= np.sqrt(1 - memory**2)
        errors = wandering(errors, memory)
    return errors
