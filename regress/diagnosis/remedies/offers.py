"""Nothing is offered untried: a change must fit, and a change of form must fit better."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

from regress.core.blocks import Positions
from regress.design.formula import Formula
from regress.design.response import original_response, response_transform
from regress.design.spec import SpecChanges
from regress.diagnosis.finding import Kind, Remedy
from regress.errors import RegressError
from regress.inference.fit import Fit

MOST_FORMS = 5
LEAST_GAIN = 2.0  # in AIC
COEFFICIENT_PENALTY = 2.0  # on top of the AIC's own
LEAST_SHARE_OF_BEST = 0.35
GAIN_OVER_SIMPLER = 1.15  # how many times the gain of a simpler remedy


def offer(
    fit: Fit,
    kind: Kind,
    title: str,
    reason: str,
    model: Formula | None = None,
    **changes: Unpack[SpecChanges],
) -> Remedy:
    if model is not None:
        changes["formula"] = model.text
    return Remedy(title, reason, replace(fit.spec, **changes), kind)


def tried(fit: Fit, remedy: Remedy) -> Fit | None:
    """None where the model is refused, or loses rows or coefficients that the remedy does not mean to."""
    if remedy.spec == fit.spec or (remedy.kind == "rows" and not fit.design.index.is_unique):
        return None
    try:
        after = Fit(fit.data, remedy.spec)
    except RegressError:
        return None
    if remedy.kind == "rows":
        return after if after.parameters.kept.all() or not fit.parameters.kept.all() else None
    return after if after.design.n == fit.design.n else None


def fitting(fit: Fit, remedies: Iterable[Remedy]) -> tuple[Remedy, ...]:
    return tuple(remedy for remedy in remedies if tried(fit, remedy))


def improving(
    fit: Fit, remedies: Iterable[Remedy], cures: Callable[[Fit], bool] = bool
) -> tuple[Remedy, ...]:
    """Those that lower the AIC, the best first."""
    before, scores = _aic(fit), {}
    for remedy in {remedy.spec: remedy for remedy in remedies}.values():
        if (after := tried(fit, remedy)) is not None and cures(after):
            same_scale = after.design.formula.response == fit.design.formula.response
            gain = fit.statistics.aic - after.statistics.aic if same_scale else before - _aic(after)
            gain -= 2 * remedy.tuned  # the AIC has not counted these
            added = max(after.estimates.rank - fit.estimates.rank, 0) + remedy.tuned
            if (gain := gain - COEFFICIENT_PENALTY * added) > LEAST_GAIN:
                scores[remedy] = _Score(min(gain, 1e300), max(added, 1), same_scale)
    worthy = [remedy for remedy, score in scores.items() if not any(map(score.outclassed, scores.values()))]
    return tuple(sorted(worthy, key=lambda remedy: -scores[remedy].gain)[:MOST_FORMS])


class _Score(NamedTuple):
    gain: float
    coefficients: int
    same_scale: bool

    def outclassed(self, other: "_Score") -> bool:
        """Another on the same scale does far more, or nearly as much with fewer coefficients."""
        bar = LEAST_SHARE_OF_BEST * other.gain
        if other.coefficients < self.coefficients:
            bar = max(GAIN_OVER_SIMPLER * other.gain, other.gain + 2 * COEFFICIENT_PENALTY)
        return other.same_scale == self.same_scale and self.gain < bar


def without_outliers(
    outliers: Positions, find: Callable[..., Sequence[Remedy]], fit: Fit, *details: Any
) -> tuple[Remedy, ...]:
    """Remedies chosen on the other rows, so that none is fitted to an outlier, and offered for all rows."""
    excluded = (*fit.spec.excluded, *fit.design.index[outliers].tolist())
    if (rest := tried(fit, offer(fit, "rows", "", "", excluded=excluded))) is None:
        return tuple(find(fit, *details))
    found = (replace(one, spec=replace(one.spec, excluded=fit.spec.excluded)) for one in find(rest, *details))
    return fitting(fit, found)


def _aic(fit: Fit) -> float:
    """On the scale of the response's own column; NaN where there is no way back to it."""
    transform = response_transform(fit.design)
    jacobian = math.nan if transform is None else transform.log_jacobian(original_response(fit.design))
    return fit.statistics.aic - 2 * jacobian if math.isfinite(jacobian) else math.nan
