"""Formula text to a tree, and back."""

import re
from functools import lru_cache

from regress.design.parser import Parser
from regress.design.syntax import (
    PRECEDENCE,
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
)
from regress.errors import RegressError


def parse_formula_tree(text: str) -> tuple[Node, Node]:
    """The two sides of `response ~ terms`."""
    parser = Parser(text, write)
    if not any(token == ("symbol", "~") for token in parser.tokens[1:]):
        raise RegressError("A formula has a response, a `~` and then the covariates, such as `y ~ a + b`.")
    left = parser.chain()
    parser.expect("~")
    right = parser.chain()
    parser.expect("")
    return left, right


@lru_cache(maxsize=32)
def has_dot(text: str) -> bool:
    return ("name", ".") in Parser(text, write).tokens


def parse_expression(text: str, allow_by: bool = False) -> Node:
    parser = Parser(text, write, allow_by)
    node = parser.chain()
    parser.expect("")
    return node


@lru_cache(maxsize=256)
def derivation(name: str) -> Call | None:
    """The call that makes the column of this name, such as `lag(x)`; None for any other name."""
    if not re.fullmatch(r"[\w.]+\(.*\)", name, re.DOTALL):
        return None
    parser = Parser(name, write)
    try:
        return parser.last_derived if parser.atom() == Name(name) else None
    except RegressError:
        return None


def quote_name(name: str) -> str:
    """A column's name as it is typed in a formula."""
    if (name.strip(".") and re.fullmatch(r"(?!\.?\d)[\w.]+", name)) or derivation(name):
        return name
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"


def write(node: Node, binding: int = 0) -> str:
    """Text that parses back to `node`. `binding` is how tightly the surrounding operator holds."""
    match node:
        case Name(name):
            return quote_name(name)
        case Number(value):
            return repr(value).removesuffix(".0")
        case Text(text):
            return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
        case Dot():
            return "."
        case Call(function, arguments, keywords):
            parts = [*map(write, arguments), *(f"{key}={write(value)}" for key, value in keywords)]
            return f"{function}({', '.join(parts)})"
        case ByLevel(column, numbers):
            parts = [f"{_write_level(label)}={write(Number(value))}" for label, value in numbers]
            return f"by({', '.join([quote_name(column), *parts])})"
        case Negative(operand):
            level, text = len(PRECEDENCE), "-" + write(operand, len(PRECEDENCE))
        case Power(base, exponent):
            level = len(PRECEDENCE) + 1
            text = f"{write(base, level + 1)}^{write(exponent, level - 1)}"
        case Chain(first, rest):
            level = next(index for index, symbols in enumerate(PRECEDENCE) if rest[0][0] in symbols)
            text = write(first, level + 1) + "".join(
                (symbol if symbol in (":", "/") else f" {symbol} ") + write(operand, level + 1)
                for symbol, operand in rest
            )
    return f"({text})" if level < binding else text


def _write_level(label: str) -> str:
    return label if re.fullmatch(r"[0-9]+(\.[0-9]+)?", label) else quote_name(label)
