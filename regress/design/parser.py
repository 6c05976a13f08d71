"""The grammar of formulas, which is a small part of R's. Nothing is ever evaluated as Python."""

import re
from collections.abc import Callable

from regress.design.syntax import (
    COMPARISONS,
    DERIVING,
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
    children,
    walk,
)
from regress.errors import RegressError
from regress.wording import quoted

MOST_CHARACTERS = 200_000
MOST_DEPTH = 30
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


class Parser:
    """A call that makes a column becomes that column's Name, which `write` spells."""

    def __init__(self, text: str, write: Callable[[Node], str], allow_by: bool = False) -> None:
        if len(text) > MOST_CHARACTERS:
            raise RegressError(
                f"The formula is over {MOST_CHARACTERS:,} characters. Use `.` for all columns."
            )
        self.tokens = [_token(match) for match in TOKEN.finditer(text.strip())] + [("symbol", "")]
        self.write, self.allow_by = write, allow_by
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
        if level == len(PRECEDENCE):
            return self.signed()
        if PRECEDENCE[level] is COMPARISONS:
            return self.comparison(level)
        first, rest = self.chain(level + 1), []
        while symbol := self.accept(*PRECEDENCE[level]):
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
        return Name(self.write(call))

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
