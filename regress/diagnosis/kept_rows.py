"""The findings on a robust fit.

The checks know least squares. So they judge the least-squares fit to the rows that the robust fit keeps,
which is nearly the same fit, and their remedies are carried over to the robust one.
"""

from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from regress.design.spec import Spec
from regress.diagnosis import policy
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Finding, Remedy
from regress.diagnosis.remedies.offers import harmless
from regress.inference.estimators import RobustEstimates
from regress.inference.fit import Fit
from regress.wording import count, number, percent

UNCONTRADICTED = 0.5  # a leverage


@dataclass(frozen=True)
class KeptRows:
    """As `stand_in.StandIn`."""

    original: Fit
    estimates: RobustEstimates
    fit: Fit

    @classmethod
    def of(cls, fit: Fit, estimates: RobustEstimates) -> "KeptRows":
        """Like the robust fit's own errors, the twin's allow for unequal variance."""
        design, stray = fit.design, estimates.set_aside
        frame, spec = (
            fit.data,
            replace(fit.spec, excluded=(*fit.spec.excluded, *design.index[stray].tolist())),
        )
        if not design.frame.index.is_unique:
            frame, spec = design.only(np.delete(np.arange(design.n), stray))
        plain = spec.errors == "classical" and spec.cluster is None
        return cls(
            fit, estimates, Fit(frame, replace(spec, method="ls", errors="HC3" if plain else spec.errors))
        )

    @property
    def tested(self) -> Fit:
        return self.fit

    def restored(self, finding: Finding) -> Finding:
        # The robust fit is no help against a row so far out that no other can contradict it.
        alone = self.fit.estimates.leverage[self.fit.design.index.isin(finding.rows)] > UNCONTRADICTED
        if finding.check == "influence" and not (finding.level == "matters" and alone.any()):
            return _stray_rows(self.original, self.estimates)
        return replace(finding, find_remedies=partial(carried_over, finding, self.fit.spec, self.original))


def carried_over(finding: Finding, judged: Spec, fit: Fit) -> tuple[Remedy, ...]:
    """Each remedy's changes, made to the Spec of the fit that was not `judged`, where they hold for it."""
    remedies = []
    for remedy in finding.remedies:
        after = {field.name: getattr(remedy.spec, field.name) for field in fields(Spec)}
        changes = {name: value for name, value in after.items() if value != getattr(judged, name)}
        if "excluded" in changes:
            stray = set(judged.excluded) - set(fit.spec.excluded)
            changes["excluded"] = tuple(row for row in changes["excluded"] if row not in stray)
        remedies.append(replace(remedy, spec=replace(fit.spec, **changes)))
    return harmless(fit, remedies)


def _stray_rows(fit: Fit, estimates: RobustEstimates) -> Finding:
    rows, n = estimates.set_aside, fit.design.n
    finding = partial(Finding, check="influence", plot="fitted")
    if not len(rows):
        seen = "Every row keeps a say in the robust fit, so least squares would serve as well."
        return finding(level="clear", title="No stray rows", seen=seen)
    one, far = len(rows) == 1, number(abs(estimates.standardized[rows[0]]), 2)
    seen = (
        f"{phrases.capital(phrases.rows(fit, rows))} {'lies' if one else 'lie up to'} {far} residual SDs "
        f"from the robust fit, which gives {'it' if one else 'them'} next to no weight."
    )
    consequence = (
        f"The estimates and predictions describe the other {count(n - len(rows), 'row')}, and the other "
        "checks were made on those."
    )
    if many := len(rows) / n >= policy.TOO_MANY_STRAY_ROWS:
        consequence += (
            f" But {percent(round(len(rows) / n, 2))} of the rows are too many to be accidents. Look for "
            "what they share, and add it to the model."
        )
    return finding(
        level="matters" if many else "minor",
        title=f"The robust fit sets aside {count(len(rows), 'row')}",
        seen=seen,
        consequence=consequence,
        rows=tuple(fit.design.index[rows].tolist()),
    )
