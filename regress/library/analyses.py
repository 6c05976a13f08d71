"""Findings, comparisons and robustness, as a notebook shows them."""

from typing import Any

from regress.diagnosis import findings as diagnosis
from regress.diagnosis.finding import Finding
from regress.diagnosis.robustness import result
from regress.inference.fit import Fit
from regress.inference.selection import comparison
from regress.library.results import returning


class Findings(list[Finding]):
    def __init__(self, fit: Fit, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.fit = fit

    def __repr__(self) -> str:
        return "\n".join(map(str, self))

    def _repr_html_(self) -> str:
        from regress.export.notebook import findings_html

        return findings_html(self.fit, self)


def diagnose(fit: Any, order: str | None = None) -> Findings:
    """Most serious first. `fit` is one of ours, or a statsmodels result, which is fitted again as `.fit`."""
    if type(fit).__module__.startswith("statsmodels."):
        from regress.library.from_statsmodels import refitted

        fit = refitted(fit)
    return Findings(fit, diagnosis.diagnose(fit, order))


class Comparison(comparison.Comparison):
    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(), self.verdict, *self.notes])

    def _repr_html_(self) -> str:
        from regress.export.notebook import comparison_html

        return comparison_html(self)


class Robustness(result.Robustness):
    def _repr_html_(self) -> str:
        from regress.export.notebook import robustness_html

        return robustness_html(self)


compare = returning(Comparison, comparison.compare)
robustness = returning(Robustness, result.robustness)
