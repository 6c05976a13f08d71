"""A formula as a tree. `notation` reads one from text, and writes it back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Text:
    value: str


@dataclass(frozen=True)
class Dot:
    """All other columns."""


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[tuple[str, "Node"], ...] = ()


@dataclass(frozen=True)
class Negative:
    operand: "Node"


@dataclass(frozen=True)
class Power:
    base: "Node"
    exponent: "Node"


@dataclass(frozen=True)
class Chain:
    """Operators of one precedence, left to right. Flat, so that a long sum is no deep tree."""

    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True)
class ByLevel:
    """`by(site, north=2, south=0.5)`: a number for each level of a column. Only weights may hold one."""

    column: str
    numbers: tuple[tuple[str, float], ...]


Node = Name | Number | Text | Dot | Call | Negative | Power | Chain | ByLevel

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
CONDITIONS = ("|", "&", *COMPARISONS)
# A call of one of these, or one that holds text, makes a column of its own, named by the call: see `derived`.
DERIVING = (
    "lag",
    "diff",
    "scale",
    "is.na",
    "interaction",
    "trend",
    "season",
    "year",
    "quarter",
    "month",
    "weekday",
)
PRECEDENCE = (("|",), ("&",), COMPARISONS, ("+", "-"), ("*", "/"), (":",))  # the loosest first


def children(node: Node) -> Iterator[Node]:
    match node:
        case Call(_, arguments, keywords):
            yield from (*arguments, *(value for _, value in keywords))
        case Negative(operand):
            yield operand
        case Power(base, exponent):
            yield from (base, exponent)
        case Chain(first, rest):
            yield from (first, *(operand for _, operand in rest))


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case Call(function, arguments, keywords):
            return Call(function, tuple(map(change, arguments)), keywords)
        case Negative(operand):
            return Negative(change(operand))
        case Power(base, exponent):
            return Power(change(base), change(exponent))
        case Chain(first, rest):
            return Chain(change(first), tuple((symbol, change(operand)) for symbol, operand in rest))
    return node
