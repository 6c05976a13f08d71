"""Arithmetic on columns: the responses, covariates and weights that a formula can name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.design.notation import derivation, write
from regress.design.syntax import (
    COMPARISONS,
    CONDITIONS,
    DERIVING,
    ByLevel,
    Call,
    Chain,
    Dot,
    Name,
    Negative,
    Node,
    Number,
    Power,
    Text,
    children,
)
from regress.errors import RegressError
from regress.wording import quoted

Input = str | ByLevel  # a column's own numbers, or those given to its levels

FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "floor": np.floor,
    "I": np.asarray,
}
TERM_FUNCTIONS = ("factor", "relevel", "poly", "ns")  # those of `bases`, which make whole terms
_DOMAINS = dict.fromkeys(["log", "log2", "log10"], "above zero") | {
    "log1p": "above -1",
    "sqrt": "at or above zero",
}
_OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "&": np.minimum,
    "|": np.maximum,  # conditions are 1, 0 or missing
}
RELATIONS = dict(
    zip(
        COMPARISONS,
        (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal),
        strict=True,
    )
)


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
        case Text():
            raise RegressError(
                f'Text such as {quoted(write(node))} must be compared with a column, as in `I(g == "a")`. '
                "Put backticks, not quotes, around a column's name."
            )
        case Dot():
            raise RegressError("A `.` stands for all other columns, so it can only be a term of its own.")
        case Call():
            _check_call(node)
        case Chain(_, ((":", _), *_)):
            raise RegressError(f"Inside {quoted(write(node))}, multiply with `*`, not with `:`.")
        case Chain(_, (("&" | "|", _), *_)) if not all(map(is_condition, children(node))):
            raise RegressError(
                f"In {quoted(write(node))}, `&` and `|` join comparisons, as in `x > 1 & z < 5`."
            )
    return [each for child in children(node) for each in inputs_of(child)]


def _check_call(call: Call) -> None:
    name = call.function
    if name in (*TERM_FUNCTIONS, "offset"):
        raise RegressError(
            f"`{name}()` makes a term of its own; it cannot be a response or be computed with."
        )
    if name == "ifelse":
        if len(call.arguments) != 3 or call.keywords:
            raise RegressError("`ifelse()` takes a condition and two values, as in `ifelse(x > 0, x, 0)`.")
    elif name not in FUNCTIONS:  # the nearest spelling would be another model, so none is suggested
        known = ", ".join([*FUNCTIONS, "ifelse", *TERM_FUNCTIONS, "offset", *DERIVING])
        raise RegressError(f"There is no function {quoted(name)}. Formulas know these: {known}.")
    elif len(call.arguments) != 1 or call.keywords:
        raise RegressError(f"`{name}()` takes one argument, as in `{name}(x)`.")


def is_condition(node: Node) -> bool:
    if isinstance(node, Name):
        return (call := derivation(node.name)) is not None and call.function == "is.na"
    return isinstance(node, Chain) and node.rest[0][0] in CONDITIONS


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
            case Call("ifelse", arguments):
                return _chosen(arguments, numbers, problems)
            case Chain(first, ((symbol, second),)) if symbol in RELATIONS:
                a, b = evaluate(first, numbers, problems), evaluate(second, numbers, problems)
                return np.where(np.isnan(a) | np.isnan(b), np.nan, RELATIONS[symbol](a, b))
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


def _chosen(arguments: tuple[Node, ...], numbers: Mapping[Any, Array], problems: list[Problem]) -> Any:
    """`ifelse`. A branch may be undefined in the rows that do not take it."""
    condition = evaluate(arguments[0], numbers, problems)
    values: Any = np.nan
    for branch, taken in zip(arguments[1:], (np.abs(condition) > 0, condition == 0), strict=True):
        own: list[Problem] = []
        values = np.where(taken, evaluate(branch, numbers, own), values)
        problems += [Problem(problem.reason, problem.rows & taken) for problem in own]
    return values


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
