"""How strong an unmeasured confounder would have to be, after Cinelli and Hazlett (2020).

Its strength is two partial R²: the shares that it explains of what the controls leave of the focus, and of
the response. Those settle its bias exactly, whatever the errors.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.diagnosis.robustness.study import Study
from regress.errors import RegressError
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.wording import number, quoted

MULTIPLES = (1, 2, 3)  # of the strongest control
LIMITS = (
    "This says how strong a confounder would have to be, not whether there is one. Several of them act as "
    "one with their joint strength. The method is Cinelli and Hazlett's (2020)."
)


class Benchmark(NamedTuple):
    """The most that a confounder could do, if it were `times` as strong as a control."""

    control: str
    times: int
    of_focus: float
    of_response: float
    estimate: float  # adjusted for it, towards zero


@dataclass(frozen=True)
class Confounding:
    name: str
    response: str
    estimate: float
    reach: float  # the bias is this times √(R²y R²d / (1 − R²d))
    margin: float  # from the estimate to the end of its interval that is nearer to zero
    robustness_value: float  # the share of both that brings the estimate to zero
    to_lose_significance: float  # zero where there is none to lose
    strongest: str | None  # of the controls
    benchmarks: tuple[Benchmark, ...]  # without the multiples that would explain more than all

    def adjusted(self, of_focus: float, of_response: float) -> float:
        bias = self.reach * math.sqrt(of_response * of_focus / (1 - of_focus))
        return self.estimate - math.copysign(bias, self.estimate)

    @property
    def sentences(self) -> list[str]:
        needed = (
            f"To bring the estimate to zero, something unmeasured would have to explain "
            f"{share(self.robustness_value)} of what the controls leave of both {quoted(self.name)} and "
            f"{quoted(self.response)}."
        )
        if self.to_lose_significance:
            needed += f" To take away its significance, {share(self.to_lose_significance)} would do."
        else:
            needed += " It is not significant even without that."
        return [needed, self._beside_the_strongest]

    @property
    def _beside_the_strongest(self) -> str:
        if self.strongest is None:
            return (
                "The model has no control to compare that with. Judge it from what you know of the subject."
            )
        opening = f"The strongest control is {quoted(self.strongest)}."
        if not self.benchmarks:
            return (
                f"{opening} It explains over half of {quoted(self.name)}, so a confounder even nearly as "
                "strong could account for any estimate."
            )
        first, last = self.benchmarks[0], self.benchmarks[-1]
        left = [math.copysign(1, self.estimate) * each.estimate for each in self.benchmarks]
        outcome = f"{opening} A confounder as strong could move the estimate from {number(self.estimate, 3)} "
        outcome += f"to {number(first.estimate, 3)}"
        if left[0] <= 0:
            return f"{outcome}, and so could account for all of it."
        if self.to_lose_significance and left[0] <= self.margin:
            outcome += ", too little to be significant"
        fatal = next((each for each, size in zip(self.benchmarks, left, strict=True) if size <= 0), None)
        if fatal:
            return f"{outcome}. One {_times(fatal)} as strong could account for all of it."
        return outcome + (
            f". One {_times(last)} as strong would leave {number(last.estimate, 3)}."
            if last is not first
            else "."
        )


def _times(benchmark: Benchmark) -> str:
    return "twice" if benchmark.times == 2 else f"{benchmark.times} times"


def share(value: float) -> str:
    return f"{number(100 * value, 2)}%"


def confounding(study: Study) -> Confounding:
    fit, estimates = study.fit, study.fit.estimates
    if isinstance(estimates, Generalized) or fit.spec.method != "ls":
        kind = estimates.words.name if isinstance(estimates, Generalized) else "this kind of fit"
        raise RegressError(
            f"The bound on a confounder's bias holds for least squares, and does not carry over to {kind}. "
            "Fit the same formula by least squares for a rough guide."
        )
    value, loading, _ = study.effect.function(fit)
    shown, df = study.effect.of(fit), estimates.df_residual
    reach = float(np.linalg.norm(loading)) * math.sqrt(estimates.rss)
    margin = value - shown.conf_low if value > 0 else shown.conf_high - value
    f, level = abs(value) / reach, (1 + fit.spec.confidence) / 2
    # The confounder takes one df. Errors other than classical ones are taken to keep their ratio to those.
    widening = special.stdtrit(df - 1, level) / special.stdtrit(df, level) * math.sqrt(df / max(df - 1, 1))
    found = Confounding(
        study.effect.name,
        fit.design.response_label,
        value,
        reach,
        margin,
        _value(f, 0),
        _value(f, margin / reach * widening),
        None,
        (),
    )
    shares = {name: _shares(fit, loading, own) for name, own in study.controls.items()}
    if not shares:
        return found
    name = max(
        shares,
        key=lambda name: (
            shares[name][0] * shares[name][1] / (1 - shares[name][0] + 1e-12) / (1 - shares[name][1])
        ),
    )
    bounds = ((times, _bound(*shares[name], times)) for times in MULTIPLES)
    benchmarks = tuple(
        Benchmark(name, times, *bound, found.adjusted(*bound)) for times, bound in bounds if bound
    )
    return replace(found, strongest=name, benchmarks=benchmarks)


def _value(f: float, critical: float) -> float:
    """The least strength, with both, that brings the partial f down to `critical`."""
    if not f > critical:
        return 0.0
    if f * critical > 1:  # then a confounder does most harm by explaining less of the response
        return (f**2 - critical**2) / (1 + f**2)
    excess = f - critical
    return 2 / (1 + math.sqrt(1 + 4 / excess**2))


def lost_without(fit: Model, positions: list[int]) -> Array:
    """Orthonormal loadings of what the model loses without these coefficients."""
    loadings = fit.parameters.basis[positions]
    return np.linalg.qr(loadings.T / np.linalg.norm(loadings, axis=1))[0].T


def _shares(fit: Model, loading: Array, positions: list[int]) -> tuple[float, float]:
    """A control's partial R² with the focus, and with the response."""
    axes = lost_without(fit, positions)
    explained = float(np.square(axes @ fit.estimates.effects).sum())
    return float(np.square(axes @ loading).sum() / (loading @ loading)), explained / (
        explained + fit.estimates.rss
    )


def _bound(of_focus: float, of_response: float, times: int) -> tuple[float, float] | None:
    """Those of a confounder unrelated to the controls and `times` as strong. None if there can be none."""
    if (times + 1) * of_focus >= 1:
        return None
    shared = times * of_focus**2 / ((1 - times * of_focus) * (1 - of_focus))
    factor = (math.sqrt(times) + math.sqrt(shared)) ** 2 / (1 - shared)
    explained = factor * of_response / (1 - of_response)
    return None if times > 1 and explained > 1 else (times * of_focus / (1 - of_focus), min(explained, 1.0))
