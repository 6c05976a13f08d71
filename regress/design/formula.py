"""A formula's terms, expanded and ordered as in R."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from regress.design.bases import BASES
from regress.design.derived import source_columns
from regress.design.expression import columns_of, label_of
from regress.design.factors import Factor
from regress.design.notation import derivation, has_dot, parse_formula_tree, quote_name, write
from regress.design.syntax import (
    CONDITIONS,
    Call,
    Chain,
    Dot,
    Name,
    Negative,
    Node,
    Number,
    Power,
    children,
    with_children,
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
    absorbed: tuple[str, ...] = ()  # the columns after `|`, whose effects take the intercept's place
    offsets: tuple[Node, ...] = ()  # each enters with a coefficient of 1

    def __post_init__(self) -> None:
        if self.absorbed:
            object.__setattr__(self, "intercept", False)

    @property
    def has_constant(self) -> bool:
        return self.intercept or bool(self.absorbed)

    def absorbing(self, names: Iterable[str]) -> "Formula":
        """With these columns as the absorbed effects, in place of any term that is only one of them."""
        names = tuple(names)
        terms = tuple(
            term for term in self.terms if len(term) > 1 or label_of(term[0].expression) not in names
        )
        return replace(self, terms=terms, intercept=self.has_constant, absorbed=names)

    @property
    def text(self) -> str:
        parts = ([] if self.has_constant else ["0"]) + [term_text(term) for term in self.terms]
        parts += [f"offset({write(offset)})" for offset in self.offsets]
        effects = f" | {' + '.join(map(quote_name, self.absorbed))}" if self.absorbed else ""
        return f"{write(self.response)} ~ {' + '.join(parts) or '1'}{effects}"

    @cached_property
    def offset_columns(self) -> list[str]:
        return [name for offset in self.offsets for name in columns_of(offset)]

    @cached_property
    def input_columns(self) -> list[str]:
        """All that the right side reads."""
        return list(dict.fromkeys([*self.covariate_columns, *self.offset_columns, *self.absorbed]))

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
    right, absorbed = _split_at_bar(right)
    taken = {*response_columns, *source_columns(response_columns), *source_columns(absorbed)}
    expansion = _Expansion([name for name in dot_columns if name not in taken], most_terms)
    terms = sorted(expansion.terms(right), key=len)
    factors = tuple(expansion.factors)
    formula = Formula(
        response,
        tuple(tuple(factors[i] for i in sorted(term)) for term in terms),
        expansion.intercept,
        factors,
        absorbed,
        tuple(expansion.offsets),
    )
    if Factor(response) in formula.factors or label_of(response) in absorbed:
        raise RegressError(f"{quoted(label_of(response))} is the response, so it cannot be a covariate too.")
    if not formula.terms and not formula.has_constant:
        raise RegressError("The model has neither an intercept nor a covariate. Add one of them.")
    return formula


def _split_at_bar(right: Node) -> tuple[Node, tuple[str, ...]]:
    """The covariates, and the columns whose effects are absorbed. `a:b` stands for their cells."""
    if not (isinstance(right, Chain) and right.rest[0][0] == "|"):
        return right, ()
    effects = right.rest[0][1]
    names = []
    for node in (
        children(effects)
        if isinstance(effects, Chain) and {s for s, _ in effects.rest} == {"+"}
        else [effects]
    ):
        is_cells = isinstance(node, Power) or (isinstance(node, Chain) and node.rest[0][0] == ":")
        parts = (
            list(children(node))
            if is_cells or (isinstance(node, Call) and node.function == "factor")
            else [node]
        )
        if len(right.rest) > 1 or not parts or not all(isinstance(part, Name) for part in parts):
            raise RegressError("After one `|`, list the columns to absorb, as in `y ~ x | firm + year`.")
        names.append(write(Call("interaction", tuple(parts))) if is_cells else label_of(parts[0]))
    return right.first, tuple(dict.fromkeys(names))


def without_self_products(node: Node) -> Node:
    """`x * x` and `x:x` as `x`, which is how R reads them."""
    if isinstance(node, Call):
        return node
    node = with_children(node, without_self_products)
    if not (isinstance(node, Chain) and {symbol for symbol, _ in node.rest} in ({"*"}, {":"})):
        return node
    operands = list(children(node))
    rest = tuple(
        (symbol, operand)
        for place, (symbol, operand) in enumerate(node.rest, 1)
        if not (isinstance(operand, Name | Call) and operand in operands[:place])
    )
    return Chain(node.first, rest) if rest else node.first


class _Expansion:
    """Terms are sets of factors, numbered by first appearance."""

    def __init__(self, dot_columns: list[str], most_terms: int) -> None:
        self.dot_columns = dot_columns
        self.factors: dict[Factor, int] = {}
        self.intercept = True
        self.offsets: list[Node] = []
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
            case Call("offset", (inner,), ()) if adding and columns_of(inner):
                self.offsets += [] if inner in self.offsets else [inner]
                return []
            case Chain(_, ((symbol, _), *_)) if symbol in CONDITIONS:
                raise RegressError(
                    "There are no random effects. Write `y ~ x | g` to absorb groups, or cluster by them."
                    if symbol == "|"
                    else f"Put a comparison inside `I()`, as in {quoted(f'I({write(node)})')}."
                )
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
        uses = Counter(each for each in children(node) if isinstance(each, Name | Call))
        for twice in (each for each, times in uses.items() if times > 1 and "/" not in dict(node.rest)):
            square = write(Call("I", (Power(twice, Number(2.0)),)))
            raise RegressError(
                f"A term crossed with itself is only itself. For its square, write {quoted(square)}."
            )
        left = self.operand(node.first, adding)
        for symbol, operand in node.rest:
            if symbol == "/":
                raise RegressError(
                    f"To divide, write {quoted(f'I({write(node)})')}. To nest, write as in `g + g:x`."
                )
            right = self.operand(operand, adding)
            crossed = self.distinct(a | b for a in left for b in right)
            left = crossed if symbol == ":" else self.distinct([*left, *right, *crossed])
        return left

    def operand(self, node: Node, adding: bool) -> list[frozenset[int]]:
        if isinstance(node, Number | Negative) or (isinstance(node, Call) and node.function == "offset"):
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
    if any((call := derivation(name)) and call.function == "interaction" for name in factor.columns):
        raise RegressError("`interaction()` is for absorbed effects. Among covariates, write `a:b`.")
    if not factor.columns:
        raise RegressError(f"The term {quoted(factor.text)} names no column.")
    return factor
