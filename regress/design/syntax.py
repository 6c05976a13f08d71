"""Formula text ⇄ a tree. The grammar is a small part of R's; nothing is ever evaluated as Python."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from regress.errors import RegressError
from regress.wording import quoted

MOST_CHARACTERS = 200_000
MOST_DEPTH = 30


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
_LEVELS = (("|",), ("&",), COMPARISONS, ("+", "-"), ("*", "/"), (":",))
_NAME_CHARACTER = r"[^\s\x00-\x2d/:-@\[-^`{-\x7f−]"
TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!{_NAME_CHARACTER}))
        |(?P<name>{_NAME_CHARACTER}+)|`(?P<quoted>(?:[^`\\]|\\.)*)`
        |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?P<symbol>\*\*|[=!<>]=|&&|\|\||\#\#|%in%|\S))""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {"**": "^", "−": "-", "&&": "&", "||": "|", "##": "*", "#": ":"}
_TRUTHS: dict[Node, Node] = {Name(word): Text(word.title()) for word in ("TRUE", "True", "FALSE", "False")}
_SYNONYMS = {
    "ln": "log",
    "C": "factor",
    "as.factor": "factor",
    "where": "ifelse",
    "if_else": "ifelse",
    "isna": "is.na",
}


def parse_formula_tree(text: str) -> tuple[Node, Node]:
    """The two sides of `response ~ terms`."""
    parser = _Parser(text)
    if not any(token == ("symbol", "~") for token in parser.tokens[1:]):
        raise RegressError("A formula has a response, a `~` and then the covariates, such as `y ~ a + b`.")
    left = parser.chain()
    parser.expect("~")
    right = parser.chain()
    parser.expect("")
    return left, right


@lru_cache(maxsize=32)
def has_dot(text: str) -> bool:
    return ("name", ".") in _Parser(text).tokens


def parse_expression(text: str, allow_by: bool = False) -> Node:
    parser = _Parser(text, allow_by)
    node = parser.chain()
    parser.expect("")
    return node


@lru_cache(maxsize=256)
def derivation(name: str) -> Call | None:
    """The call that makes the column of this name, such as `lag(x)`; None for any other name."""
    if not re.fullmatch(r"[\w.]+\(.*\)", name, re.DOTALL):
        return None
    parser = _Parser(name)
    try:
        return parser.last_derived if parser.atom() == Name(name) else None
    except RegressError:
        return None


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


def is_condition(node: Node) -> bool:
    if isinstance(node, Name):
        return (call := derivation(node.name)) is not None and call.function == "is.na"
    return isinstance(node, Chain) and node.rest[0][0] in CONDITIONS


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
            level, text = len(_LEVELS), "-" + write(operand, len(_LEVELS))
        case Power(base, exponent):
            level = len(_LEVELS) + 1
            text = f"{write(base, level + 1)}^{write(exponent, level - 1)}"
        case Chain(first, rest):
            level = next(index for index, symbols in enumerate(_LEVELS) if rest[0][0] in symbols)
            text = write(first, level + 1) + "".join(
                (symbol if symbol in (":", "/") else f" {symbol} ") + write(operand, level + 1)
                for symbol, operand in rest
            )
    return f"({text})" if level < binding else text


def _write_level(label: str) -> str:
    return label if re.fullmatch(r"[0-9]+(\.[0-9]+)?", label) else quote_name(label)


class _Parser:
    def __init__(self, text: str, allow_by: bool = False) -> None:
        if len(text) > MOST_CHARACTERS:
            raise RegressError(
                f"The formula is over {MOST_CHARACTERS:,} characters. Use `.` for all columns."
            )
        self.tokens = [_token(match) for match in TOKEN.finditer(text.strip())] + [("symbol", "")]
        self.allow_by = allow_by
        self.position = 0
        self.depth = 0
        self.last_derived: Call | None = None

    def accept(self, *symbols: str) -> str | None:
        kind, text = self.tokens[self.position]
        if kind != "symbol" or text not in symbols:
            return None
        self.position += 1
        return text

    def expect(self, symbol: str) -> None:
        if self.accept(symbol) is None:
            raise self.surprise()

    def chain(self, level: int = 0) -> Node:
        if level == len(_LEVELS):
            return self.signed()
        if _LEVELS[level] is COMPARISONS:
            return self.comparison(level)
        first, rest = self.chain(level + 1), []
        while symbol := self.accept(*_LEVELS[level]):
            rest.append((symbol, self.chain(level + 1)))
        return Chain(first, tuple(rest)) if rest else first

    def comparison(self, level: int) -> Node:
        """`!a` is read as `a == 0`, and `g %in% c(a, b)` as `g == a | g == b`."""
        negated = self.accept("!")
        node = self.chain(level + 1)
        if symbol := self.accept(*COMPARISONS):
            other = self.chain(level + 1)
            node = Chain(node, ((symbol, _TRUTHS.get(other, other)),))
        elif self.accept("%in%"):
            if self.tokens[self.position : self.position + 2] != [("name", "c"), ("symbol", "(")]:
                raise RegressError('List the values after `%in%`, as in `g %in% c("a", "b")`.')
            self.position += 2
            first, *others = (Chain(node, (("==", v),)) for v in self.call("c").arguments or (Text(""),))
            node = Chain(first, tuple(("|", other) for other in others)) if others else first
        return Chain(node, (("==", Number(0.0)),)) if negated else node

    def signed(self) -> Node:
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise RegressError(f"The formula nests more than {MOST_DEPTH} levels deep. Simplify it.")
        if sign := self.accept("-", "+"):
            node = Negative(self.signed()) if sign == "-" else self.signed()
        else:
            node = self.atom()
            if self.accept("^"):
                node = Power(node, self.signed())
        self.depth -= 1
        return node

    def atom(self) -> Node:
        if self.accept("("):
            node = self.chain()
            self.expect(")")
            return node
        kind, text = self.tokens[self.position]
        if kind == "symbol":
            raise self.surprise()
        self.position += 1
        if kind == "number":
            if float(text) == float("inf"):
                raise RegressError(f"The number {quoted(text)} in the formula is too large.")
            return Number(float(text))
        if kind == "text":
            return Text(text)
        if kind == "name" and self.accept("("):
            return self.by_level() if text == "by" and self.allow_by else self.canonical(self.call(text))
        return Dot() if (kind, text) == ("name", ".") else Name(text)

    def call(self, function: str) -> Call:
        arguments, keywords = [], []
        if self.accept(")"):
            return Call(function, ())
        while True:
            argument = self.chain()
            if isinstance(argument, Name) and self.accept("="):
                keywords.append((argument.name, self.chain()))
            else:
                arguments.append(argument)
            if not self.accept(","):
                self.expect(")")
                return Call(function, tuple(arguments), tuple(keywords))

    def canonical(self, call: Call) -> Node:
        """One spelling for what R, patsy and NumPy each write in their own way."""
        function = re.sub(r"^(np|numpy|math|pd|splines)\.", "", call.function)
        call = Call(_SYNONYMS.get(function, function), call.arguments, call.keywords)
        match call.function, list(children(call)):
            case "Q", [Text(name)]:
                return Name(name)
            case "power", [base, exponent]:
                return Call("I", (Power(base, exponent),))
            case "log", [inner, Number(2 | 10 as base)]:
                return Call(f"log{base:g}", (inner,))
            case "lag" | "diff", [inner, Number(steps)]:
                call = Call(call.function, (inner,) if steps == 1 else (inner, Number(steps)))
            case "factor" | "relevel" | "Treatment", _:  # their text names a reference level
                return call
        if call.function not in DERIVING and not any(isinstance(node, Text) for node in walk(call)):
            return call
        self.last_derived = call
        return Name(write(call))

    def by_level(self) -> ByLevel:
        usage = RegressError(
            "Give `by()` a column and one number for each level, as in `by(site, north=2, south=0.5)`. "
            "Put backticks around a level that holds spaces or punctuation."
        )
        if self.tokens[self.position][0] == "symbol":
            raise usage
        column, numbers = self.atom(), {}
        while self.accept(","):
            kind, label = self.tokens[self.position]
            self.position += kind != "symbol"
            if kind == "symbol" or not self.accept("="):
                raise usage
            if not isinstance(number := self.chain(), Number):
                raise RegressError(
                    f"In `by()`, give {quoted(label)} a plain number, zero or more, such as 0.5."
                )
            if label in numbers:
                raise RegressError(f"`by()` names the level {quoted(label)} twice.")
            numbers[label] = number.value
        if not (isinstance(column, Name) and numbers and self.accept(")")):
            raise usage
        return ByLevel(column.name, tuple(numbers.items()))

    def surprise(self) -> RegressError:
        kind, text = self.tokens[self.position]
        before = quoted(self.tokens[self.position - 1][1]) if self.position else "its start"
        if (kind, text) == ("symbol", ""):
            return RegressError(
                f"The formula ends too early, after {before}. Finish the term or close the bracket."
            )
        if (kind, text) == ("symbol", "`"):
            return RegressError(f"The backtick after {before} is never closed.")
        return RegressError(
            f"The formula cannot have {quoted(text)} after {before}. Join terms with `+`, and put backticks "
            "around a name that holds spaces or punctuation."
        )


def _token(match: re.Match[str]) -> tuple[str, str]:
    kind = str(match.lastgroup)
    text = match[kind]
    if kind == "text":
        return kind, re.sub(r"\\(.)", r"\1", text[1:-1], flags=re.DOTALL)
    if kind == "quoted":
        return kind, re.sub(r"\\([`\\])", r"\1", text)
    return kind, _SPELLINGS.get(text, text)
