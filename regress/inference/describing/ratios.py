"""Sentences for a logistic or Poisson fit: the average effect first, and then the ratio."""

import math
from collections.abc import Sequence

import numpy as np

from regress.design.layout import Part
from regress.design.response import outcome
from regress.inference.describing.reader import Reader
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.inference.predicting.averages import average_effects, is_indicator
from regress.wording import number, percent, quoted


def subject(fit: Model, estimates: Generalized) -> str:
    """What a fitted value is: "the probability that `deny` is `yes`"."""
    if estimates.binary:
        return f"the probability that {outcome(fit.design, 1)}"
    return f"the expected {quoted(fit.design.response_label)}"


class RatioReader(Reader):
    """A difference in η is a ratio of odds or of expected counts, as it is for a logged response."""

    def __init__(self, fit: Model, estimates: Generalized, most: int | None) -> None:
        super().__init__(fit)
        self.estimates, self.log_base = estimates, 1.0
        self.of_odds, self.mean = estimates.family.ceiling == 1, subject(fit, estimates)
        self.response, self.verb = ("the odds", "are") if self.of_odds else (self.mean, "is")
        self.averages = average_effects(fit, most)
        self.unbounded = estimates.unbounded(fit.parameters.basis)

    def sentence(self, column: int) -> str:
        if self.unbounded[column]:
            return "It has no estimate: under separation, a larger one always fits better."
        term = self.terms.get(column)
        if term is None or len(term.parts) > 1 or not self.fit.parameters.kept[column]:
            return super().sentence(column)
        return f"{self.average(*self.layout.column_parts[column][0])}{super().sentence(column)}"

    def average(self, part: Part, piece: int) -> str:
        variable = self.variables[part.variable]
        name = f"{variable.label}[{variable.levels[piece]}]" if variable.levels else variable.label
        if name not in self.averages.index or not (variable.levels or piece == 1):
            return ""
        step, size = self.step(part, piece), 100.0 if self.of_odds else 1.0
        if scale := self.fit.parameters.scales.get((part.variable, 1)):
            size *= scale.divisor  # a step is in the coefficient's units, and the average in the data's
        found = self.averages.loc[[name], ["estimate", "conf_low", "conf_high"]].to_numpy()[0]
        if np.isnan(found).any():
            return ""
        effect, *limits = found * step.size * size
        low, high = sorted(math.copysign(1, effect) * limit for limit in limits)
        words = step.words.partition(" along the curve")[0]
        return (
            f"With {words}, {self.mean} is on average {number(abs(effect), 3)}"
            f"{' percentage points' * self.of_odds} {'lower' if effect < 0 else 'higher'} "
            f"({percent(self.fit.spec.confidence)} interval {number(low, 3)} to {number(high, 3)}). "
        )

    def unit(self, part: Part) -> float:
        """A round step of about one SD or less: a change of 1 in a share could never be seen."""
        values = self.fit.design.values[part.variable]
        if is_indicator(values) or not values.std() > 0:
            return 1.0
        unit = 10.0 ** math.floor(math.log10(2 * values.std()))
        return max(unit, 1.0) if (values % 1 == 0).all() else unit

    def fitted_value(self, estimate: float, where: Sequence[str]) -> str:
        value = number(float(self.estimates.family.mean(np.array([estimate]))[0]))
        where = [*where, *["the offset is 0"] * (self.fit.design.offset is not None)]
        return self.value_where(self.mean, value, where)

    def difference(self, estimate: float, pieces: Sequence[tuple[Part, int]]) -> str:
        said = super().difference(estimate, pieces)
        part, piece = pieces[0]
        if len(pieces) > 1 or part.variable in self.curved or not self.average(part, piece):
            return said
        ratio = math.exp(min(estimate * self.step(part, piece).size, 700))
        return f"The {self.estimates.words.ratio} for that change is {number(ratio, 3)}"
