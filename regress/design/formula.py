"""A formula's terms, expanded and ordered as in R."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from regress.design.expression import columns_of, label_of
from regress.design.syntax import (
    Call,
    Chain,
    Dot,
    Name,
    Negative,
    Node,
    Number,
    Power,
    has_dot,
    parse_formula_tree,
    write,
)
from regress.errors import RegressError
from regress.limits import limit
from regress.wording import quoted

MOST_DEGREE = 20
MOST_EXPANSION_STEPS = 1_000_000


@dataclass(frozen=True)
class Factor:
    """One part of a term: `x`, `log(x)`, `factor(x)`, `poly(x, 3)` or `poly(x, 3, raw=TRUE)`."""

    expression: Node
    form: Literal["plain", "factor", "poly", "raw"] = "plain"
    degree: int = 1

    def __hash__(self) -> int:
        return hash(self.text)  # kept, where hashing the tree would walk it on every look-up

    @cached_property
    def text(self) -> str:
        inner = write(self.expression)
        if self.form in ("poly", "raw"):
            return f"poly({inner}, {self.degree}{', raw=TRUE' if self.form == 'raw' else ''})"
        return f"factor({inner})" if self.form == "factor" else inner

    @cached_property
    def label(self) -> str:
        return label_of(self.expression) if self.form == "plain" else self.text

    @cached_property
    def columns(self) -> list[str]:
        return columns_of(self.expression)


Term = tuple[Factor, ...]


def term_text(term: Term) -> str:
    """As typed in a formula."""
    return ":".join(factor.text for factor in term)


def term_label(term: Term) -> str:
    """As shown in a table."""
    return ":".join(factor.label for factor in term)


@dataclass(frozen=True)
class Formula:
    response: Node
    terms: tuple[Term, ...]
    intercept: bool = True
    mentioned: tuple[Factor, ...] = field(
        default=(), compare=False, repr=False
    )  # also those taken out by `-`

    @property
    def text(self) -> str:
        parts = ([] if self.intercept else ["0"]) + [term_text(term) for term in self.terms]
        return f"{write(self.response)} ~ {' + '.join(parts) or '1'}"

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(dict.fromkeys(factor for term in self.terms for factor in term))

    @cached_property
    def covariate_columns(self) -> list[str]:
        return list(dict.fromkeys(name for factor in self.factors for name in factor.columns))

    @cached_property
    def response_columns(self) -> list[str]:
        return columns_of(self.response)


def parse_formula(text: str, dot_columns: Callable[[], Iterable[str]] = tuple) -> Formula:
    """`dot_columns` gives what `.` may stand for; the response's columns are taken out of it."""
    columns = tuple(dot_columns()) if has_dot(text) else ()
    return _expanded(text, columns, limit("REGRESS_MAX_MODEL_COLUMNS"))


@lru_cache(maxsize=32)  # a refit, and each fit of a loop, has the formula of the one before
def _expanded(text: str, dot_columns: tuple[str, ...], most_terms: int) -> Formula:
    response, right = parse_formula_tree(text)
    response_columns = columns_of(response)
    if not response_columns:
        raise RegressError("The left side of the formula names no column. Put the response there.")
    expansion = _Expansion([name for name in dot_columns if name not in response_columns], most_terms)
    terms = sorted(expansion.terms(right), key=len)
    factors = tuple(expansion.factors)
    formula = Formula(
        response,
        tuple(tuple(factors[i] for i in sorted(term)) for term in terms),
        expansion.intercept,
        factors,
    )
    if Factor(response) in formula.factors:
        raise RegressError(f"{quoted(label_of(response))} is the response, so it cannot be a covariate too.")
    if not formula.terms and not formula.intercept:
        raise RegressError("The model has neither an intercept nor a covariate. Add one of them.")
    return formula


class _Expansion:
    """Terms are sets of factors, numbered by first appearance."""

    def __init__(self, dot_columns: list[str], most_terms: int) -> None:
        self.dot_columns = dot_columns
        self.factors: dict[Factor, int] = {}
        self.intercept = True
        self.most_terms = most_terms
        self.steps = 0

    def terms(self, node: Node, adding: bool = True) -> list[frozenset[int]]:
        match node:
            case Number(0 | 1 as value):
                self.intercept = bool(value) == adding
                return []
            case Number():
                raise RegressError(f"A number such as {write(node)} is no term. Do arithmetic inside `I()`.")
            case Dot():
                return self.distinct(self.single(Factor(Name(name))) for name in self.dot_columns)
            case Negative(operand):
                self.terms(operand, not adding)
                return []
            case Power(base, exponent):
                return self.power(node, self.operand(base, adding), exponent)
            case Chain(first, rest) if rest[0][0] in "+-":
                total = dict.fromkeys(self.terms(first, adding))
                for symbol, operand in rest:
                    if isinstance(operand, Negative) and symbol == "+":
                        symbol, operand = "-", operand.operand
                    for term in self.terms(operand, adding == (symbol == "+")):
                        total.setdefault(term) if symbol == "+" else total.pop(term, None)
                return self.distinct(total)
            case Chain(first, rest):
                left = self.operand(first, adding)
                for symbol, operand in rest:
                    if symbol == "/":
                        raise RegressError(f"To divide, write {quoted(f'I({write(node)})')}.")
                    right = self.operand(operand, adding)
                    crossed = self.distinct(a | b for a in left for b in right)
                    left = crossed if symbol == ":" else self.distinct([*left, *right, *crossed])
                return left
        return [self.single(_factor(node))]

    def operand(self, node: Node, adding: bool) -> list[frozenset[int]]:
        if isinstance(node, Number | Negative):
            raise RegressError(
                f"{quoted(write(node))} cannot be crossed with a term. Do arithmetic inside `I()`."
            )
        return self.terms(node, adding)

    def power(self, node: Node, base: list[frozenset[int]], exponent: Node) -> list[frozenset[int]]:
        # R reads x^2 as x, which is never what was meant.
        if len(base) == 1 or not isinstance(exponent, Number) or exponent.value % 1 or exponent.value < 1:
            raise RegressError(
                "Outside `I()`, `^` crosses terms, as in `(a + b)^2`. "
                f"For a power, write {quoted(f'I({write(node)})')}."
            )
        result = base
        for _ in range(min(int(exponent.value), len(base)) - 1):
            result = self.distinct([*result, *self.distinct(a | b for a in base for b in result)])
        return result

    def single(self, factor: Factor) -> frozenset[int]:
        return frozenset([self.factors.setdefault(factor, len(self.factors))])

    def distinct(self, terms: Iterable[frozenset[int]]) -> list[frozenset[int]]:
        seen: dict[frozenset[int], None] = {}
        for term in terms:
            seen[term] = None
            self.steps += len(term)
            if len(seen) > self.most_terms or self.steps > MOST_EXPANSION_STEPS:
                raise RegressError(
                    f"The formula expands to more than the limit of {self.most_terms:,} model columns. "
                    "Use fewer covariates or interactions."
                )
        return list(seen)


def _factor(node: Node) -> Factor:
    if isinstance(node, Call) and node.function == "factor":
        if len(node.arguments) != 1 or node.keywords or not isinstance(node.arguments[0], Name):
            raise RegressError("`factor()` takes the name of one column, as in `factor(x)`.")
        return Factor(node.arguments[0], "factor")
    factor = _polynomial(node) if isinstance(node, Call) and node.function == "poly" else Factor(node)
    if not factor.columns:
        raise RegressError(f"The term {quoted(factor.text)} names no column.")
    return factor


def _polynomial(call: Call) -> Factor:
    options = dict(call.keywords)
    raw = options.pop("raw", Name("FALSE"))
    arguments = [*call.arguments, *([options.pop("degree")] if "degree" in options else [])]
    flags = {
        Name(word): word[0] in "Tt" for word in ("TRUE", "True", "true", "T", "FALSE", "False", "false", "F")
    }
    match arguments:
        case [expression, Number(degree)] if (
            not options and raw in flags and degree in range(1, MOST_DEGREE + 1)
        ):
            return Factor(expression, "raw" if flags[raw] else "poly", int(degree))
    raise RegressError(
        f"Write a polynomial as `poly(x, 3)` or `poly(x, 3, raw=TRUE)`, of degree 1 to {MOST_DEGREE}."
    )
