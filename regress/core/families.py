"""The distributions of a yes/no response and of a count, each with its canonical link.

Everything is computed from the linear predictor η, because a probability near 1 has lost its digits.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from regress.core.blocks import Array

FARTHEST = 300.0  # η is cut off here, so that e^η can still be squared


class Family(ABC):
    ceiling: float  # of the response, whose floor is 0

    @abstractmethod
    def mean(self, linear: Array) -> Array: ...

    @abstractmethod
    def link(self, mean: Array) -> Array: ...

    @abstractmethod
    def variance(self, linear: Array) -> Array:
        """Of a row of weight 1. Under a canonical link it is also the slope of the mean in η."""

    @abstractmethod
    def standardize(self, response: Array, linear: Array) -> tuple[Array, Array]:
        """The SD of a row of weight 1, and its Pearson residual (y − μ) / SD."""

    @abstractmethod
    def deviances(self, response: Array, linear: Array) -> Array:
        """Twice the log-likelihood that each row loses against a perfect fit."""

    @abstractmethod
    def start(self, response: Array, weights: Array | float) -> Array:
        """A first η for each row, as in R's `glm`."""

    @abstractmethod
    def firth(self, response: Array, weights: Array, leverage: Array) -> tuple[Array, Array]:
        """The response and weights whose ordinary score is Firth's (Kosmidis and Firth, 2021)."""

    @abstractmethod
    def log_probabilities(self, counts: Array, sizes: Array | float, linear: Array) -> Array:
        """`sizes` are numbers of trials, or exposures."""

    @abstractmethod
    def tails(self, counts: Array, sizes: Array | float, linear: Array) -> tuple[Array, Array]:
        """The chances of a smaller count and of a larger one."""

    @abstractmethod
    def draw(self, sizes: Array | float, linear: Array, random: np.random.Generator) -> Array:
        """Counts from the model."""


class Binomial(Family):
    ceiling = 1.0

    def mean(self, linear: Array) -> Array:
        return 1 / (1 + np.exp(np.minimum(-linear, 2 * FARTHEST)))  # several times as fast as `expit`

    def link(self, mean: Array) -> Array:
        return special.logit(mean)

    def variance(self, linear: Array) -> Array:
        odds = np.exp(-np.abs(linear))
        return odds / (1 + odds) ** 2

    def standardize(self, response: Array, linear: Array) -> tuple[Array, Array]:
        root_odds = np.exp(0.5 * linear)
        inverse = 1 / root_odds
        return 1 / (root_odds + inverse), response * inverse - (1 - response) * root_odds

    def deviances(self, response: Array, linear: Array) -> Array:
        losses = np.log1p(np.exp(-np.abs(linear))) + ((linear > 0) - response) * linear
        between = (response > 0) & (response < 1)
        losses[between] -= special.entr(response[between]) + special.entr(1 - response[between])
        return 2 * np.maximum(losses, 0)

    def start(self, response: Array, weights: Array | float) -> Array:
        return special.logit((weights * response + 0.5) / (weights + 1))

    def firth(self, response: Array, weights: Array, leverage: Array) -> tuple[Array, Array]:
        totals = weights + leverage
        return (weights * response + leverage / 2) / np.where(totals > 0, totals, 1), totals

    def log_probabilities(self, counts: Array, sizes: Array | float, linear: Array) -> Array:
        ways = -np.log1p(sizes) - special.betaln(counts + 1, sizes - counts + 1)
        return ways + counts * linear - sizes * np.logaddexp(0, linear)

    def tails(self, counts: Array, sizes: Array | float, linear: Array) -> tuple[Array, Array]:
        yes, no = special.expit(linear), special.expit(-linear)
        if np.all(sizes == 1):
            return counts * no, (1 - counts) * yes
        below = np.where(counts > 0, special.betainc(sizes - counts + 1, counts, no), 0.0)
        return below, np.where(counts < sizes, special.betainc(counts + 1, sizes - counts, yes), 0.0)

    def draw(self, sizes: Array | float, linear: Array, random: np.random.Generator) -> Array:
        return random.binomial(np.asarray(sizes, dtype=np.int64), special.expit(linear)).astype(float)


class Poisson(Family):
    ceiling = np.inf

    def mean(self, linear: Array) -> Array:
        return np.exp(np.minimum(linear, 2 * FARTHEST))

    def link(self, mean: Array) -> Array:
        return np.log(mean)

    def variance(self, linear: Array) -> Array:
        return self.mean(linear)

    def standardize(self, response: Array, linear: Array) -> tuple[Array, Array]:
        sd = np.exp(0.5 * linear)
        return sd, response / sd - sd

    def deviances(self, response: Array, linear: Array) -> Array:
        return 2 * np.maximum(special.kl_div(response, self.mean(linear)), 0)

    def start(self, response: Array, weights: Array | float) -> Array:
        return np.log(response + 0.1 * min(1.0, float(response.mean())))

    def firth(self, response: Array, weights: Array, leverage: Array) -> tuple[Array, Array]:
        return response + leverage / (2 * np.where(weights > 0, weights, 1)), weights

    def log_probabilities(self, counts: Array, sizes: Array | float, linear: Array) -> Array:
        return counts * (linear + np.log(sizes)) - sizes * self.mean(linear) - special.gammaln(counts + 1)

    def tails(self, counts: Array, sizes: Array | float, linear: Array) -> tuple[Array, Array]:
        expected = sizes * self.mean(linear)
        below = np.where(counts > 0, special.gammaincc(counts, expected), 0.0)
        return below, special.gammainc(counts + 1, expected)

    def draw(self, sizes: Array | float, linear: Array, random: np.random.Generator) -> Array:
        return random.poisson(sizes * self.mean(linear)).astype(float)
