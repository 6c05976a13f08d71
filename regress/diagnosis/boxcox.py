"""Which power of the response suits the model best (Box and Cox, 1964)."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.design.response import original_response, response_transform
from regress.design.syntax import Call, Chain, Name, Negative, Node, Number, Power
from regress.errors import RegressError
from regress.inference.estimation.statistics import log_likelihood
from regress.inference.fit import Fit
from regress.wording import quoted, signed

POWERS = np.arange(-20, 21) / 10
FINE_POWERS = np.arange(-2_000, 2_001) / 1_000
CLOSE = 0.125
ROUND_POWERS = {  # the easiest to explain first
    1.0: "Use {} on its own scale",
    0.0: "Take the log of {}",
    0.5: "Take the square root of {}",
    -1.0: "Take the reciprocal of {}",
    2.0: "Take the square of {}",
    1 / 3: "Take the cube root of {}",
    -0.5: "Take one over the square root of {}",
    -2.0: "Take one over the square of {}",
}


@dataclass(frozen=True)
class Profile:
    column: str
    powers: Array
    log_likelihood: Array  # on the column's own scale, so that at power 1 it is the plain model's
    best: float
    low: float
    high: float
    floor: float  # the log-likelihood at the ends of the interval
    confidence: float

    @property
    def rounded(self) -> float:
        """The simplest power inside the interval or, where that is narrow, close to the best."""
        low, high = min(self.low, self.best - CLOSE), max(self.high, self.best + CLOSE)
        return next((power for power in ROUND_POWERS if low <= power <= high), round(self.best, 1))

    @property
    def nearest_round(self) -> float:
        return min(ROUND_POWERS, key=lambda power: abs(power - self.best))


def box_cox(fit: Fit) -> Profile:
    """The profile likelihood for the response's column, whatever the formula does to it at present."""
    design, estimates = fit.design, fit.estimates
    estimates.require("projection")
    if (transform := response_transform(design)) is None or not design.formula.has_constant:
        raise RegressError("A Box–Cox transform needs an intercept, and a response made from one column.")
    if (response := original_response(design)).min() <= 0:
        raise RegressError(f"A Box–Cox transform needs {quoted(transform.column)} above zero in every row.")
    logs = np.log(response)
    centre = logs.mean()
    logs -= centre  # dividing by the geometric mean makes the Jacobian the same for every power
    products, totals = np.zeros((estimates.rank, len(POWERS))), np.zeros(len(POWERS))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows, columns in estimates.orthonormal_blocks():
            powered = _powered(logs, design.root_weights, POWERS, rows)
            products += columns @ powered.T
            totals += np.einsum("ij,ij->i", powered, powered)
        left = totals
        if estimates.absorbed and np.isfinite(totals).all():
            parts = (_powered(logs, design.root_weights, powers) for powers in np.array_split(POWERS, 5))
            left = np.concatenate([np.square(estimates.absorbed.sweep(part)).sum(axis=1) for part in parts])
        rss = np.maximum(left - (products**2).sum(axis=0), 1e-15 * totals) / np.where(
            POWERS == 0, 1, POWERS**2
        )
    if not np.isfinite(rss).all():
        raise RegressError(
            f"{quoted(transform.column)} spans too many powers of ten for any transform but a log."
        )
    heights = log_likelihood(_between(rss), design.n, design.log_weights) - design.n * centre
    floor = float(heights.max() - special.chdtri(1, 1 - fit.spec.confidence) / 2)
    inside = FINE_POWERS[heights >= floor].tolist()
    best = float(FINE_POWERS[np.argmax(heights)])
    return Profile(
        transform.column, FINE_POWERS, heights, best, inside[0], inside[-1], floor, fit.spec.confidence
    )


def _powered(logs: Array, roots: Array | None, powers: Array, rows: slice = slice(None)) -> Array:
    powered = np.expm1(powers[:, None] * logs[rows])
    powered[powers == 0] = logs[rows]
    return powered if roots is None else np.multiply(powered, roots[rows], out=powered)


def _between(rss: Array) -> Array:
    """The RSS on the fine grid, by a cubic through the four nearest points."""
    place = (FINE_POWERS - POWERS[0]) / (POWERS[1] - POWERS[0])
    first = np.clip(place.astype(int) - 1, 0, len(POWERS) - 4)
    t, (a, b, c, d) = place - first, (rss[first + step] for step in range(4))
    cubic = a + t * (b - a + (t - 1) / 2 * (c - 2 * b + a + (t - 2) / 3 * (d - 3 * c + 3 * b - a)))
    return np.maximum(cubic, np.minimum.reduce([a, b, c, d]) / 100)  # a steep stretch can swing it below zero


def power_of(column: str, power: float) -> Node:
    """As a formula's left side. A negative power is negated, so that slopes keep their signs."""
    y = Name(column)
    if power in (0, 0.5, 1):
        return y if power == 1 else Call("sqrt" if power else "log", (y,))
    exponent = Chain(Number(1.0), (("/", Number(3.0)),)) if power == 1 / 3 else Number(abs(power))
    raised = y if power == -1 else Call("sqrt", (y,)) if power == -0.5 else Power(y, exponent)
    return Call("I", (raised if power > 0 else Chain(Negative(Number(1.0)), (("/", raised),)),))


def power_in_words(column: str, power: float) -> str:
    return ROUND_POWERS.get(power, "Raise {} to the power " + signed(f"{power:g}")).format(quoted(column))
