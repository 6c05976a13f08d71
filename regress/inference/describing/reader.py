"""Reads one coefficient at a time, as a comparison of fitted values in the user's units."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress import wording
from regress.design.expression import columns_of, label_of
from regress.design.layout import Part, TermColumns
from regress.design.syntax import Call, Name, Node
from regress.inference.describing.equation import offset_digits
from regress.inference.model import Model
from regress.wording import number, quoted

_NATURAL_LOG_OF_BASE = {"log": 1.0, "log10": math.log(10)}
_SEE_PLOT = "the effect plot shows what they say together."


@dataclass(frozen=True)
class Step:
    """A comparison of two rows, and how far it moves the model's column."""

    words: str
    size: float = 1.0


class Reader:
    """A column's pieces are *steps* (a number, or a level against the reference) or say which rows it covers.

    With no step a coefficient is a fitted value, with one a difference, and with two a difference of
    differences. That holds where every other term with those steps vanishes, as the sentence spells out.
    """

    verb = "is"  # that goes with `response`

    def __init__(self, fit: Model) -> None:
        self.fit, self.layout = fit, fit.design.layout
        self.variables = self.layout.variables
        self.terms = {column: term for term in self.layout.terms for column in term.columns}
        self.uses = Counter(name for variable in self.variables for name in columns_of(variable.expression))
        self.curved = {
            part.variable
            for term in self.layout.terms
            for part in term.parts
            if not self.variables[part.variable].levels and max(part.pieces) > 1
        }
        logged, self.log_base = _inside_log(fit.design.formula.response)
        self.response = f"the fitted {quoted(label_of(logged))}"

    def sentence(self, column: int) -> str:
        parameters, term = self.fit.parameters, self.terms.get(column)
        if not parameters.kept[column]:
            return "It has no estimate: the columns before it already say all that it could."
        if (shared := parameters.null_space[column] != 0).any():
            partners = wording.names(
                (self.layout.names[j] for j in np.flatnonzero(~parameters.kept)[shared]), 3
            )
            return f"It also stands in for {partners}, with no estimate, so it cannot be read alone."
        pieces = self.layout.column_parts[column]
        steps = [(part, piece) for part, piece in pieces if self.has_baseline(part)]
        estimate = float(parameters.estimates[column])
        if tangled := self.tangled(steps, column):
            return tangled
        baseline = self.baseline(term, {part.variable for part, _ in steps})
        if baseline is None:
            return f"It overlaps with other terms and cannot be read alone; {_SEE_PLOT}"
        where = [self.level(part, piece) for part, piece in pieces if not self.has_baseline(part)] + baseline
        if not steps:
            return self.fitted_value(estimate, where)
        said = self.difference(estimate, steps) + (f", where {_conditions(where)}" if where else "")
        others = len(self.variables) > len(steps) + len(where)
        if absorbed := self.layout.formula.absorbed:
            said += f", for the same {wording.names(absorbed)}"
        return said + (", the other covariates being equal." if others else ".")

    def has_baseline(self, part: Part) -> bool:
        """False for a category with a column for every level."""
        variable = self.variables[part.variable]
        return not variable.levels or len(part.pieces) < len(variable.levels)

    def tangled(self, steps: Sequence[tuple[Part, int]], column: int) -> str | None:
        """The sentence for a column that cannot change while the others stay put."""
        for part, piece in steps:
            variable, label = self.variables[part.variable], quoted(self.variables[part.variable].label)
            if shared := [name for name in part.factor.columns if self.uses[name] > 1]:
                return (
                    f"{quoted(shared[0])} is in other terms too, so this one cannot change alone; {_SEE_PLOT}"
                )
            if part.variable in self.curved and (piece > 1 or not variable.scalable):
                return self.parabola(column) or f"It is one of the terms of the curve in {label}; {_SEE_PLOT}"
        return None

    def parabola(self, column: int) -> str | None:
        """For the square of a number whose only other column is the number itself."""
        (index, _), *rest = self.layout.columns[column]
        own = [j for j, pieces in enumerate(self.layout.columns) if any(v == index for v, _ in pieces)]
        variable, working = self.variables[index], self.fit.estimates.solution.coefficients
        if (
            rest
            or not variable.scalable
            or [self.layout.columns[j] for j in own] != [((index, 1),), ((index, 2),)]
        ):
            return None
        if not working[column] or self.fit.parameters.null_space[own].any():
            return None
        turn = variable.centre - working[own[0]] / (2 * working[column])
        values = self.fit.design.values[index]
        bend, extreme = ("upwards", "lowest") if working[column] > 0 else ("downwards", "highest")
        outside = "" if values.min() <= turn <= values.max() else ", which is outside the data"
        return (
            f"The curve in {quoted(variable.label)} bends {bend}: {self.response} {self.verb} {extreme} "
            f"where {self.at(index, turn)}{outside}."
        )

    def baseline(self, own: TermColumns | None, stepping: set[int]) -> list[str] | None:
        """Where the other terms with these steps vanish; None if one of them never does."""
        fixed = {part.variable for part in own.parts} if own else set()
        conditions: dict[int, str] = {}
        for term in self.layout.terms:
            if term is own or not stepping <= {part.variable for part in term.parts}:
                continue
            extra = [part for part in term.parts if part.variable not in fixed and self.has_baseline(part)]
            higher_power = any(part.variable in stepping & self.curved for part in term.parts)
            # `x` and `log(x)` are never zero together.
            shared = any(self.uses[name] > 1 for part in extra for name in part.factor.columns)
            if shared or not (extra or higher_power):
                return None
            conditions |= {part.variable: self.zero(part) for part in extra}
        return list(conditions.values())

    def zero(self, part: Part) -> str:
        variable = self.variables[part.variable]
        scale = self.fit.parameters.scales.get((part.variable, 1))
        if variable.levels:
            return self.level(part, variable.reference)
        if not variable.scalable or (scale and variable.separate_powers):
            return f"the curve in {quoted(variable.label)} is averaged over its values"
        if scale:
            return f"{quoted(variable.label)} is at its mean ({self.value(part.variable, scale.shift)})"
        logged, base = _inside_log(variable.expression)
        return f"{quoted(label_of(logged))} is 1" if base else self.at(part.variable, 0)

    def level(self, part: Part, piece: int) -> str:
        variable = self.variables[part.variable]
        return f"{quoted(variable.label)} is {quoted(variable.levels[piece])}"

    def at(self, index: int, value: float) -> str:
        return f"{quoted(self.variables[index].label)} is {self.value(index, value)}"

    def value(self, index: int, value: float) -> str:
        if self.time_kind(index) == "M" and abs(value) < 1e6:
            return str(np.datetime64(math.floor(value), "D"))
        return number(value, 4 + offset_digits(self.variables[index]))

    def time_kind(self, index: int) -> str:
        expression = self.variables[index].expression
        return self.fit.design.frame[expression.name].dtype.kind if isinstance(expression, Name) else "f"

    def step(self, part: Part, piece: int) -> Step:
        variable = self.variables[part.variable]
        if variable.levels:
            reference = quoted(variable.levels[variable.reference])
            return Step(
                f"{quoted(variable.label)} at {quoted(variable.levels[piece])} rather than {reference}"
            )
        scale = self.fit.parameters.scales.get((part.variable, 1))
        divisor = scale.divisor if scale else 1.0
        logged, base = _inside_log(variable.expression)
        if base and part.variable not in self.curved:
            return Step(f"{quoted(label_of(logged))} 10% higher", math.log(1.1) / base / divisor)
        kind, unit = self.time_kind(part.variable), self.unit(part) if divisor == 1 else 1.0
        amount = f"{unit:,.15g}" if divisor == 1 else number(divisor)
        amount += "" if kind not in "Mm" else " day" if amount == "1" else " days"
        amount = {"zscore": f"one SD ({amount})", "unit": f"one unit length ({amount})"}.get(
            self.fit.spec.scaling, amount
        )
        words = f"{quoted(variable.label)} {amount} {'later' if kind == 'M' else 'higher'}"
        if part.variable in self.curved:
            start = scale.shift if scale and not variable.separate_powers else 0.0
            words += f" along the curve's tangent at {self.value(part.variable, start)}"
        return Step(words, unit)

    def unit(self, part: Part) -> float:
        """How far a number steps."""
        return 1.0

    def fitted_value(self, estimate: float, where: Sequence[str]) -> str:
        response, value = self.response, estimate
        if self.log_base and abs(estimate * self.log_base) < 700:
            response, value = f"{response} (a geometric mean)", math.exp(estimate * self.log_base)
        elif self.log_base:
            response = f"the fitted {quoted(self.fit.design.response_label)}"
        return self.value_where(response, number(value), where)

    def value_where(self, response: str, value: str, where: Sequence[str]) -> str:
        if not where:
            return f"T{response[1:]} is {value} in every row."
        return f"Where {_conditions(where)}, {response} is {value}."

    def difference(self, estimate: float, pieces: Sequence[tuple[Part, int]]) -> str:
        steps = [self.step(part, piece) for part, piece in pieces]
        amount = estimate * math.prod(step.size for step in steps)
        first, last = steps[0].words, steps[-1].words
        if len(steps) == 1:
            return f"With {first}, {self.response} {self.verb} {self.change(amount)}"
        if len(steps) == 2:
            noun = "ratio" if self.log_base else "difference"
            return (
                f"With {last}, the {noun} in {self.response} that goes with {first} is {self.change(amount)}"
            )
        inner = wording.listed(step.words for step in steps[:-1])
        return f"With {last}, the interaction of {inner} in {self.response} is {self.change(amount)}"

    def change(self, amount: float) -> str:
        direction = "lower" if amount < 0 else "higher"
        if not self.log_base:
            return f"{number(abs(amount))} {direction}"
        exponent = amount * self.log_base
        if abs(exponent) > 700:
            return f"multiplied by e^{number(exponent)}"
        if abs(exponent) > math.log(10):
            return f"multiplied by {number(math.exp(exponent))}"
        return f"{number(100 * abs(math.expm1(exponent)))}% {direction}"


def _inside_log(node: Node) -> tuple[Node, float]:
    """What a logarithm is taken of, with the natural log of its base; otherwise the node itself and 0."""
    if isinstance(node, Call) and node.function in _NATURAL_LOG_OF_BASE:
        return node.arguments[0], _NATURAL_LOG_OF_BASE[node.function]
    return node, 0.0


def _conditions(where: Sequence[str]) -> str:
    if len(where) <= 6:
        return wording.listed(where)
    return f"{', '.join(where[:3])} and likewise for {len(where) - 3:,} more"
