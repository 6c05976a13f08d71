"""A formula's terms, expanded and ordered as in R."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from regress.design.bases import BASES
from regress.design.expression import columns_of, label_of
from regress.design.factors import Factor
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

MOST_EXPANSION_STEPS = 1_000_000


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
    # Every factor that was typed, including those taken out again by `-`.
    mentioned: tuple[Factor, ...] = field(default=(), compare=False, repr=False)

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


@lru_cache(maxsize=32)  # refits and loops parse the same formula again and again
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
            case Chain(_, rest):
                return self.sum(node, adding) if rest[0][0] in "+-" else self.product(node, adding)
        return [self.single(_factor(node))]

    def sum(self, node: Chain, adding: bool) -> list[frozenset[int]]:
        total = dict.fromkeys(self.terms(node.first, adding))
        for symbol, operand in node.rest:
            if isinstance(operand, Negative) and symbol == "+":
                symbol, operand = "-", operand.operand
            for term in self.terms(operand, adding == (symbol == "+")):
                total.setdefault(term) if symbol == "+" else total.pop(term, None)
        return self.distinct(total)

    def product(self, node: Chain, adding: bool) -> list[frozenset[int]]:
        left = self.operand(node.first, adding)
        for symbol, operand in node.rest:
            if symbol == "/":
                raise RegressError(f"To divide, write {quoted(f'I({write(node)})')}.")
            right = self.operand(operand, adding)
            crossed = self.distinct(a | b for a in left for b in right)
            left = crossed if symbol == ":" else self.distinct([*left, *right, *crossed])
        return left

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
    factor = Factor(node)
    if isinstance(node, Call) and node.function in BASES:
        factor = BASES[node.function].parse(node)
    if not factor.columns:
        raise RegressError(f"The term {quoted(factor.text)} names no column.")
    return factor
