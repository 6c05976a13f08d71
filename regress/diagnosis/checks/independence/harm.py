"""What dependent rows do to the standard errors: judged and worded alike for groups and for time."""

import numpy as np

from regress.diagnosis.check import Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Level
from regress.diagnosis.structure.scores import Dependence
from regress.wording import quoted

SLIGHT = 0.1  # a change in a standard error that is not worth a sentence of its own


class Harm(Evidence):
    def __init__(self, found: Dependence) -> None:
        self.found, self.scores, self.fit = found, found.scores, found.scores.fit
        # The other checks take the rows for independent, so this comes before them.
        self.precedence = 4 * found.wrong

    def consequence(self) -> str:
        found, errors = self.found, self.fit.uncertainty
        error = f"standard error of {self.scores.names[found.worst]} is {phrases.of_shown(found.factor)}"
        if errors.dependence and not found.wrong:
            return f"The errors in use, {errors.label}, allow for this."
        if errors.dependence:
            return f"The errors in use, {errors.label}, fall short: the {error}."
        if abs(found.factor - 1) < SLIGHT:
            asked = self.scores.names[found.worst] if len(self.scores.answers) == 1 else "any slope"
            return f"That changes the standard error of {asked} by under {phrases.share(SLIGHT)}."
        worth = self.scores.n / found.factor**2
        if not found.wrong or found.factor < 1:
            return f"So the {error}."
        rounded = max(round(float(f"{worth:.2g}")), 1)
        return f"So the {error}; these {self.scores.n:,} rows count as about {rounded:,}."

    def doubts(self, level: Level, excess: np.ndarray | None = None) -> tuple[str, ...]:
        """The coefficients whose errors are wrong. Those that were not measured share the answers' fate."""
        fit, excess = self.fit, self.found.excess if excess is None else excess
        if level != "matters" and not (fit.question.focus or fit.question.predicts):
            return ()
        measured = dict(zip(self.scores.names[1:], excess[1:] >= 1, strict=True))
        wrong = bool((excess[self.scores.answers] >= 1).any())
        names = np.array(fit.design.names)[fit.parameters.kept].tolist()
        return tuple(name for name in names if measured.get(quoted(name), wrong))
