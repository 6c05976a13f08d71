"""Nothing is offered untried: a change must fit, and a change of form must fit better."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from regress.design.formula import Formula
from regress.design.response import original_response, response_transform
from regress.diagnosis.finding import Kind, Remedy
from regress.errors import RegressError

if TYPE_CHECKING:
    from regress.inference.fit import Fit

MOST_FORMS = 4
LEAST_GAIN = 2.0  # in AIC
PRICE_OF_A_COEFFICIENT = 2.0  # on top of the AIC's own
LEAST_SHARE_OF_BEST = 0.35


def offer(fit: "Fit", kind: Kind, label: str, reason: str, **changes: Any) -> Remedy:
    if isinstance(changes.get("formula"), Formula):
        changes["formula"] = changes["formula"].text
    return Remedy(label, reason, replace(fit.spec, **changes), kind)


def tried(fit: "Fit", remedy: Remedy) -> "Fit | None":
    """None where the model is refused, or loses rows or coefficients that the remedy does not mean to."""
    if remedy.spec == fit.spec:
        return None
    try:
        after = type(fit)(fit.data, remedy.spec)
    except RegressError:
        return None
    if remedy.kind == "rows":
        return after if after.parameters.kept.all() or not fit.parameters.kept.all() else None
    return after if after.design.n == fit.design.n else None


def fitting(fit: "Fit", remedies: Iterable[Remedy]) -> tuple[Remedy, ...]:
    return tuple(remedy for remedy in remedies if tried(fit, remedy))


def improving(
    fit: "Fit", remedies: Iterable[Remedy], cures: Callable[["Fit"], bool] = bool
) -> tuple[Remedy, ...]:
    """Those that lower the AIC, the best first. One that does far less than the best is no real choice."""
    before, gains = _aic(fit), {}
    for remedy in {remedy.spec: remedy for remedy in remedies}.values():
        if (after := tried(fit, remedy)) is not None and cures(after):
            same_scale = after.design.formula.response == fit.design.formula.response
            gain = fit.statistics.aic - after.statistics.aic if same_scale else before - _aic(after)
            # Each further coefficient must earn its place, so that a cube does not ride on a square.
            gain -= PRICE_OF_A_COEFFICIENT * max(after.solution.rank - fit.solution.rank, 0)
            if gain > LEAST_GAIN:
                gains[remedy] = min(gain, 1e300)
    least = LEAST_SHARE_OF_BEST * max(gains.values(), default=0)
    ranked = sorted((remedy for remedy in gains if gains[remedy] >= least), key=lambda remedy: -gains[remedy])
    return tuple(ranked[:MOST_FORMS])


def _aic(fit: "Fit") -> float:
    """On the scale of the response's own column; NaN where there is no way back to it."""
    transform = response_transform(fit.design)
    jacobian = math.nan if transform is None else transform.log_jacobian(original_response(fit.design))
    return fit.statistics.aic - 2 * jacobian if math.isfinite(jacobian) else math.nan
