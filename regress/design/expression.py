"""Arithmetic on columns: the responses, covariates and weights that a formula can name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.design.syntax import ByLevel, Call, Chain, Dot, Name, Negative, Node, Number, Power, write
from regress.errors import RegressError
from regress.wording import no_such, quoted

Input = str | ByLevel  # a column's own numbers, or those given to its levels

FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "I": np.asarray,
}
TERM_FUNCTIONS = ("factor", "poly")  # those of `bases`, which make whole terms
_DOMAINS = {"log": "above zero", "log10": "above zero", "log1p": "above -1", "sqrt": "at or above zero"}
_OPERATORS: dict[str, np.ufunc] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


@dataclass(frozen=True)
class Problem:
    """Rows that cannot be used, and why, as the start of a sentence."""

    reason: str
    rows: NDArray[np.bool_]


def columns_of(node: Node) -> list[str]:
    """The columns that an expression reads. Refuses what is not arithmetic."""
    return list(dict.fromkeys(each if isinstance(each, str) else each.column for each in inputs_of(node)))


def inputs_of(node: Node) -> list[Input]:
    match node:
        case Name(name):
            return [name]
        case ByLevel():
            return [node]
        case Number():
            return []
        case Dot():
            raise RegressError("A `.` stands for all other columns, so it can only be a term of its own.")
        case Call():
            parts = [_argument(node)]
        case Negative(operand):
            parts = [operand]
        case Power(base, exponent):
            parts = [base, exponent]
        case Chain(first, rest):
            if rest[0][0] == ":":
                raise RegressError(f"Inside {quoted(write(node))}, multiply with `*`, not with `:`.")
            parts = [first, *(operand for _, operand in rest)]
    return [each for part in parts for each in inputs_of(part)]


def _argument(call: Call) -> Node:
    name = call.function
    if name in TERM_FUNCTIONS:
        raise RegressError(f"`{name}()` makes a covariate; it cannot be a response or be computed with.")
    if name not in FUNCTIONS:
        raise RegressError(no_such("function", name, [*FUNCTIONS, *TERM_FUNCTIONS]))
    if len(call.arguments) != 1 or call.keywords:
        raise RegressError(f"`{name}()` takes one argument, as in `{name}(x)`.")
    return call.arguments[0]


def label_of(node: Node) -> str:
    """How an expression is shown: a plain column keeps its name unchanged."""
    return node.name if isinstance(node, Name) else write(node)


def evaluate(node: Node, numbers: Mapping[Any, Array], problems: list[Problem]) -> Any:
    """The expression on each Input's finite or missing numbers. Undefined rows are NaN, and in `problems`."""
    if isinstance(node, Name):
        return numbers[node.name]
    with np.errstate(all="ignore"):
        match node:
            case ByLevel():
                return numbers[node]
            case Number(value):
                return np.float64(value)
            case Negative(operand):
                return -evaluate(operand, numbers, problems)
            case Call(function, (argument,)):
                inner = evaluate(argument, numbers, problems)
                reason = f"{quoted(write(node))} is too large"
                if function in _DOMAINS:
                    needs = f"needs {quoted(label_of(argument))} {_DOMAINS[function]}"
                    reason = f"{quoted(write(node))} {needs}, which it is not"
                return _defined(FUNCTIONS[function](inner), [inner], reason, problems)
            case Power(base, exponent):
                inputs = [evaluate(base, numbers, problems), evaluate(exponent, numbers, problems)]
                return _defined(
                    inputs[0] ** inputs[1], inputs, f"{quoted(write(node))} is undefined", problems
                )
            case Chain(first, rest):
                value = evaluate(first, numbers, problems)
                reason = f"{quoted(write(node))} is undefined or too large"
                for symbol, operand in rest:
                    inputs = [value, evaluate(operand, numbers, problems)]
                    why = f"{quoted(write(node))} divides by zero" if symbol == "/" else reason
                    value = _defined(_OPERATORS[symbol](*inputs), inputs, why, problems)
                return value
    raise AssertionError(f"columns_of lets no {node} through")


def _defined(result: Any, inputs: list[Any], reason: str, problems: list[Problem]) -> Any:
    if np.isfinite(np.sum(result)):
        return result
    undefined = ~np.isfinite(result)
    if np.ndim(result) == 0:
        raise RegressError(f"{reason}.")
    fresh = undefined.copy()
    for operand in inputs:
        fresh &= ~np.isnan(operand)
    if fresh.any():
        problems.append(Problem(reason, fresh))
    return np.where(undefined, np.nan, result)
