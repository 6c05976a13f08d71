"""A transformed response, such as log(y): the way back to y, and the Jacobian of its likelihood."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regress.core.blocks import Array
from regress.design.design import Design
from regress.design.expression import columns_of, evaluate, is_condition
from regress.design.syntax import Call, Chain, Name, Negative, Node, Power
from regress.tables.columns import as_numbers
from regress.wording import quoted


@dataclass(frozen=True)
class Step:
    """u + amount, u × amount or u^amount; or the log, log1p or exp of u."""

    kind: Literal["add", "times", "power", "log", "log1p", "exp"]
    amount: float = 0.0
    signed: bool = False  # an odd power of numbers of both signs

    def apply(self, u: Array) -> Array:
        if self.kind == "add":
            return u + self.amount
        if self.kind == "times":
            return u * self.amount
        return u**self.amount if self.kind == "power" else getattr(np, self.kind)(u)

    def undo(self, v: Array, clamp: bool) -> Array:
        if self.kind in ("power", "exp") and not self.signed:
            v = np.where(v <= 0, np.where(clamp | (v == 0), 0.0, np.nan), v)
        match self.kind:
            case "add":
                return v - self.amount
            case "times":
                return v / self.amount
            case "power":
                return np.copysign(np.abs(v) ** (1 / self.amount), v)
        return {"log": np.exp, "log1p": np.expm1, "exp": np.log}[self.kind](v)

    def log_slope(self, u: Array) -> Array | float:
        match self.kind:
            case "add":
                return 0.0
            case "times":
                return math.log(abs(self.amount))
            case "power":
                return math.log(abs(self.amount)) + (self.amount - 1) * np.log(np.abs(u))
            case "exp":
                return u
        return -(np.log(u) if self.kind == "log" else np.log1p(u))


@dataclass(frozen=True)
class Transform:
    """The response as a monotone function of one column. A plain column has no steps."""

    column: str
    steps: tuple[Step, ...] = ()  # innermost first

    @property
    def linear(self) -> bool:
        """Then a mean stays a mean on the way back. Otherwise it becomes a median."""
        return all(step.kind in ("add", "times") for step in self.steps)

    @property
    def increasing(self) -> bool:
        return sum(step.kind in ("times", "power") and step.amount < 0 for step in self.steps) % 2 == 0

    @property
    def log_base(self) -> float | None:
        """Where the response is a log of the column itself, so that differences are ratios."""
        match self.steps:
            case (Step("log"),):
                return math.e
            case (Step("log"), Step("times", amount)) if amount > 0.01:
                return math.exp(1 / amount)
        return None

    def inverse(self, values: Array, clamp: bool = False) -> Array:
        """Back on the column's scale. What no value maps to, such as a negative square root, becomes NaN.

        With `clamp` it becomes the end of the scale instead, which is right for the limit of an interval.
        """
        with np.errstate(all="ignore"):
            for step in reversed(self.steps):
                values = step.undo(values, clamp)
        return values

    def interval(self, low: Array, high: Array) -> tuple[Array, Array]:
        low, high = self.inverse(low, clamp=True), self.inverse(high, clamp=True)
        return (low, high) if self.increasing else (high, low)

    def log_jacobian(self, original: Array) -> float:
        """Σ log|dg/dy|, which moves a log-likelihood to the column's scale. Infinite for sqrt(y) at zero."""
        total = 0.0
        with np.errstate(all="ignore"):
            for step in self.steps:
                total += float(np.broadcast_to(step.log_slope(original), original.shape).sum())
                original = step.apply(original)
        return total


def original_response(design: Design) -> Array:
    """The response's first column as it stands in the data, on the rows in use."""
    return as_numbers(design.column(design.formula.response_columns[0]))


def response_transform(design: Design) -> Transform | None:
    return transform_of(design.formula.response, original_response(design))


def transform_of(response: Node, original: Array) -> Transform | None:
    """None where there is no way back: several columns, one column twice, or a fold, as of y² at zero."""
    columns = columns_of(response)
    written = _steps(response) if len(columns) == 1 else None
    if written is None:
        return None
    steps: list[Step] = []
    ends = np.array([original.min(), original.max()]) if written else original
    for step in written:
        if step is None or step.kind == "power":
            branch = _on_one_branch(step, ends.min(), ends.max())
        else:
            branch = None if step == Step("times", 0) else [step]
        if branch is None:
            return None
        for part in branch:
            with np.errstate(all="ignore"):
                ends = part.apply(ends)
        steps += branch
    idle = (Step("add", 0), Step("times", 1), Step("power", 1))
    return Transform(columns[0], tuple(step for step in steps if step not in idle))


def _on_one_branch(power: Step | None, low: float, high: float) -> list[Step] | None:
    """A power, or `abs` for None, as steps that are monotone from `low` to `high`."""
    flip = Step("times", -1)
    if power is None:
        return [] if low >= 0 else [flip] if high <= 0 else None
    odd = power.amount % 2 == 1
    if power.amount == 0:
        return None
    if odd and power.amount > 0:
        return [] if power.amount == 1 else [Step("power", power.amount, signed=True)]
    if low >= 0:
        return [power]
    return [flip, power, *([flip] if odd else [])] if high <= 0 else None


def _steps(node: Node) -> list[Step | None] | None:
    """As written, with None for `abs`."""
    outer: list[Step | None]
    match node:
        case Name():
            return []
        case Negative(inner):
            outer = [Step("times", -1)]
        case Call(function, (inner,)) if function in _FUNCTIONS:
            outer = _FUNCTIONS[function]
        case Power(inner, exponent) if not columns_of(exponent):
            outer = [Step("power", _constant(exponent))]
        case Power(base, inner) if not columns_of(base) and _constant(base) > 0:
            outer = [Step("times", math.log(_constant(base))), Step("exp")]
        case Chain(first, rest) if not is_condition(node):
            operands = [("+" if rest[0][0] in "+-" else "*", first), *rest]
            varying = [(symbol, operand) for symbol, operand in operands if columns_of(operand)]
            if len(varying) != 1:
                return None
            symbol, inner = varying[0]
            fixed = [(sign, _constant(operand)) for sign, operand in operands if operand is not inner]
            if symbol in "+-":
                total = sum(value if sign == "+" else -value for sign, value in fixed)
                outer = [Step("times", 1 if symbol == "+" else -1), Step("add", total)]
            else:
                factor = math.prod(value if sign == "*" else 1 / value for sign, value in fixed)
                outer = [Step("power", 1 if symbol == "*" else -1), Step("times", factor)]
        case _:
            return None
    within = _steps(inner)
    return None if within is None else within + outer


def _constant(node: Node) -> float:
    return float(evaluate(node, {}, []))


_FUNCTIONS: dict[str, list[Step | None]] = {
    "log": [Step("log")],
    "log2": [Step("log"), Step("times", 1 / math.log(2))],
    "log10": [Step("log"), Step("times", 1 / math.log(10))],
    "log1p": [Step("log1p")],
    "sqrt": [Step("power", 0.5)],
    "exp": [Step("exp")],
    "abs": [None],
    "I": [],
}


def outcome(design: Design, value: float) -> str:
    """ "`deny` is `yes`", or "`visits` is 0"."""
    level = quoted(design.response_levels[int(value)]) if design.response_levels else f"{value:g}"
    return f"{quoted(design.response_label)} is {level}"
