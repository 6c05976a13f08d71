"""The p-values that findings put in doubt. Every table of coefficients marks them from here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from regress import wording
from regress.diagnosis.finding import Finding
from regress.inference.fit import Fit
from regress.wording import quoted

MARK = "†"


@dataclass(frozen=True)
class Doubts:
    reasons: dict[str, str]  # by coefficient, the title of the first finding that doubts it

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> "Doubts":
        return cls({name: finding.title for finding in reversed(findings) for name in finding.doubts})

    def through(self, tests: Mapping[str, Iterable[str]]) -> "Doubts":
        """For other tests, each with the coefficients that it rests on. One doubted coefficient is enough."""
        pairs = ((test, name) for test, names in tests.items() for name in names)
        return Doubts({test: self.reasons[name] for test, name in pairs if name in self.reasons})

    def __bool__(self) -> bool:
        return bool(self.reasons)

    def marks(self, names: Iterable[str], blank: str = "") -> list[str]:
        return [MARK if name in self.reasons else blank for name in names]

    def marked(self, p_values: pd.Series, blank: str = "") -> pd.Series:
        """P-values as text, by coefficient, with their marks. `blank` can keep the digits in line."""
        return p_values + self.marks(p_values.index, blank) if self else p_values

    def why(self, names: Iterable[str]) -> list[str | None]:
        """For a table that programs read."""
        return [self.reasons.get(name) for name in names]

    @property
    def causes(self) -> str:
        return ". ".join(dict.fromkeys(self.reasons.values())) + "."

    @property
    def listed(self) -> str:
        """Where there is no table to mark."""
        return f"Regress doubts the p-values of {wording.names(self.reasons)}. {self.causes}"

    @property
    def note(self) -> str:
        """Stands under a table with marks."""
        return f"{MARK} This p-value and its interval are in doubt. {self.causes}" if self else ""


def coefficients_behind(fit: Fit, answers: Iterable[str]) -> tuple[str, ...]:
    """For `Statement.doubts`, from names in `fit.question`. An average effect stands for all its terms."""
    names, asked = fit.design.names, set(answers)
    if asked and fit.question.averaged:
        return tuple(names[j] for j in fit.question.positions)
    return tuple(name for name in names if quoted(name) in asked)
