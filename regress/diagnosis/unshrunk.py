"""The findings on a ridge fit are those on least squares, which has the same curves, spread and outliers."""

from dataclasses import dataclass, replace
from functools import partial

from regress.diagnosis.finding import Finding, Remedy
from regress.diagnosis.kept_rows import carried_over
from regress.diagnosis.remedies.validation import Validation
from regress.errors import RegressError
from regress.inference.fit import Fit


@dataclass(frozen=True)
class Unshrunk:
    """As `stand_in.StandIn`."""

    original: Fit
    fit: Fit

    @classmethod
    def of(cls, fit: Fit) -> "Unshrunk | None":
        """None where least squares would leave too little of the residuals."""
        if fit.design.n < 1.5 * fit.estimates.rank:
            return None
        try:
            return cls(fit, fit.refit(method="ls", purpose="predict", focus=None))
        except RegressError:
            return None

    @property
    def tested(self) -> Fit:
        return self.fit

    def restored(self, finding: Finding) -> Finding:
        if finding.check == "collinearity":
            seen = self.original.estimates.unsupported["vif"]
            return Finding(
                "Ridge allows for it", seen, check=finding.check, level="clear", plot="fitted", ran=False
            )
        if finding.check == "overfit" and not self.original.spec.chosen_from:
            return replace(finding, title="")  # ridge shows its error on rows left out; see `check.SILENT`
        remedies = partial(self._remedies, finding)
        return replace(finding, find_remedies=remedies, doubts=(), vouches="")

    def _remedies(self, finding: Finding) -> tuple[Remedy, ...]:
        """A form that suits least squares is offered only if ridge predicts better with it too."""
        validation = Validation(self.original)
        return tuple(
            one
            for one in carried_over(finding, self.fit.spec, self.original)
            if one.kind not in ("term", "response")
            or validation.error_ratios(Fit(self.original.data, one.spec))[0] < 1
        )
