"""Nothing is offered untried: a change must fit, and a change of form must predict unseen rows better."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

from regress.core.blocks import Positions
from regress.design.formula import Formula
from regress.design.spec import Spec, SpecChanges
from regress.diagnosis.finding import Kind, Remedy
from regress.diagnosis.remedies.validation import Validation, likelihood_gain
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.inference.question import is_crossing

MOST_FORMS = 5
MANY_OUTLIERS = 0.1
LEAST_GAIN = 2.0  # in AIC
COEFFICIENT_PENALTY = 2.0  # on top of the AIC's own 2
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
    spec = replace(fit.spec, **changes)
    # Other errors and centring leave the fitted values alone, so the data have chosen nothing.
    if kind not in ("errors", "centring") and spec != fit.spec:
        spec = replace(spec, chosen_by=spec.chosen_by or "remedy")
    return Remedy(title, reason, spec, kind)


def tried(fit: Fit, remedy: Remedy) -> Fit | None:
    """None where the model is refused, or loses the focus, or rows or coefficients that it should keep."""
    if remedy.spec == fit.spec or (remedy.kind == "rows" and not fit.design.frame.index.is_unique):
        return None
    try:
        after = type(fit)(fit.data, remedy.spec)
    except RegressError:
        return None
    if fit.question.focus and not after.question.focus:
        return None
    if remedy.kind == "rows":
        return after if after.parameters.kept.all() or not fit.parameters.kept.all() else None
    return after if after.design.n == fit.design.n else None


def aliased_count(fit: Fit) -> int:
    """How many coefficients have no estimate, apart from the empty cells of a product that has others."""
    kept = ((term, fit.parameters.kept[term.columns]) for term in fit.design.layout.terms)
    return sum(int((~own).sum()) for term, own in kept if not (is_crossing(fit.design, term) and own.any()))


def fitting(fit: Fit, remedies: Iterable[Remedy]) -> tuple[Remedy, ...]:
    return tuple(
        one for one in remedies if one.spec != fit.spec and (fit.allows(one.spec) or tried(fit, one))
    )


def improving(
    fit: Fit, remedies: Iterable[Remedy], cures: Callable[[Fit], bool] = bool
) -> tuple[Remedy, ...]:
    return Contest(fit, cures).winners(remedies)


class Contest:
    """Changes of form to one fit. Each is fitted once, however often it is entered."""

    def __init__(self, fit: Fit, cures: Callable[[Fit], bool] = bool, like: Validation | None = None) -> None:
        self.fit, self.cures, self.validation = fit, cures, Validation(fit, like)
        self.scores: dict[Spec, _Score | None] = {}

    def winners(self, remedies: Iterable[Remedy]) -> tuple[Remedy, ...]:
        """Those that lower the AIC and hold on unseen rows, the best first."""
        entered = {remedy.spec: remedy for remedy in remedies}
        for spec, remedy in entered.items():
            if spec not in self.scores:
                self.scores[spec] = self._score(remedy)
        scores = {remedy: score for spec, remedy in entered.items() if (score := self.scores[spec])}
        worthy = [
            remedy for remedy, score in scores.items() if not any(map(score.outclassed, scores.values()))
        ]
        return tuple(sorted(worthy, key=lambda remedy: -scores[remedy].gain)[:MOST_FORMS])

    def _score(self, remedy: Remedy) -> "_Score | None":
        fit, after = self.fit, tried(self.fit, remedy)
        if after is None or aliased_count(after) > aliased_count(fit):
            return None
        added = after.estimates.rank - fit.estimates.rank
        gain = likelihood_gain(fit, after) - 2 * (added + remedy.tuned)
        added = max(added, 0) + remedy.tuned
        if not (gain := gain - COEFFICIENT_PENALTY * added) > LEAST_GAIN or not self.cures(after):
            return None
        if not (self.validation.stays_tame(after) and self.validation.wins(after)):
            return None
        return _Score(
            min(gain, 1e300), max(added, 1), after.design.formula.response == fit.design.formula.response
        )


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
    rest = tried(fit, Remedy("", "", replace(fit.spec, excluded=excluded), "rows"))
    if rest is None:
        return tuple(find(fit, *details))

    def on_the_rest() -> tuple[Remedy, ...]:
        found = find(rest, *details)
        return harmless(
            fit, (replace(one, spec=replace(one.spec, excluded=fit.spec.excluded)) for one in found)
        )

    # So many rows may be outliers only because the model is on the wrong scale.
    if len(outliers) > MANY_OUTLIERS * fit.design.n:
        rescaled = [one for one in find(fit, *details) if one.kind in ("response", "errors")]
        return tuple({one.spec: one for one in [*rescaled, *on_the_rest()]}.values())
    return on_the_rest()


def harmless(fit: Fit, remedies: Iterable[Remedy]) -> tuple[Remedy, ...]:
    """Of remedies that were chosen on some of the rows, those that also hold on all of them."""
    validation = Validation(fit)
    return tuple(
        one
        for one in remedies
        if (after := tried(fit, one)) and (not _is_form(fit, one, after) or validation.does_no_harm(after))
    )


def _is_form(fit: Fit, remedy: Remedy, after: Fit) -> bool:
    """Whether it predicts the same quantity for the same rows in another way."""
    same = after.design.formula.response_columns == fit.design.formula.response_columns
    return same and remedy.kind not in ("errors", "centring", "rows") and after.design.n == fit.design.n
