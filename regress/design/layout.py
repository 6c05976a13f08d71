"""Which columns a formula's terms have, and how to compute them for any rows.

The solver sees *working* columns, in which numbers are centred before powers and products wherever that
leaves the model the same. `scaling` maps their coefficients to those of the user's own columns.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress.core.blocks import Array, Positions
from regress.design.bases import Basis, Values
from regress.design.formula import Factor, Formula, Term, term_label
from regress.design.syntax import Call, Number, Power

INTERCEPT = "Intercept"

Piece = tuple[int, int]  # (variable, piece)
Powers = Mapping[Factor, tuple[Factor, int]]  # `I(x^2)`: (`x`, 2)


@dataclass(frozen=True)
class Part:
    """What one factor brings to a term."""

    factor: Factor
    variable: int
    pieces: tuple[int, ...]


@dataclass(frozen=True)
class TermColumns:
    term: Term
    label: str
    parts: tuple[Part, ...]
    columns: range  # positions among the coefficients


@dataclass(frozen=True, eq=False)
class Layout:
    formula: Formula
    variables: tuple[Basis, ...]
    terms: tuple[TermColumns, ...]

    @property
    def width(self) -> int:
        return self.terms[-1].columns.stop if self.terms else 1

    @property
    def has_high_powers(self) -> bool:
        """The coefficients of raw cubes and beyond are small differences of the working ones."""
        parts = (part for term in self.terms for part in term.parts)
        return any(self.variables[part.variable].scalable and part.pieces[-1] > 2 for part in parts)

    @property
    def has_products(self) -> bool:
        """Interactions or raw polynomials, which make other coefficients depend on where zero lies."""
        return any(len(term.term) > 1 or term.term[0].raw for term in self.terms)

    def uncentred(self, variables: Collection[int]) -> "Layout":
        raw = (
            replace(basis, centre=0.0, magnification=1.0) if index in variables else basis
            for index, basis in enumerate(self.variables)
        )
        return replace(self, variables=tuple(raw)) if variables else self

    @cached_property
    def columns(self) -> list[tuple[Piece, ...]]:
        """Each column as the pieces that it multiplies. The first part varies fastest, as in R."""
        columns: list[tuple[Piece, ...]] = [()] if self.formula.intercept else []
        for term in self.terms:
            choices = [[(part.variable, piece) for piece in part.pieces] for part in reversed(term.parts)]
            columns += [pieces[::-1] for pieces in itertools.product(*choices)]
        return columns

    @cached_property
    def column_parts(self) -> list[list[tuple[Part, int]]]:
        """The same, with each piece beside the part of its term that brings it."""
        found: list[list[tuple[Part, int]]] = [[]] if self.formula.intercept else []
        for term in self.terms:
            for column in term.columns:
                found.append(
                    [(part, k) for part, (_, k) in zip(term.parts, self.columns[column], strict=True)]
                )
        return found

    @cached_property
    def names(self) -> list[str]:
        names = [
            ":".join(self.piece_name(*each) for each in parts) if parts else INTERCEPT
            for parts in self.column_parts
        ]
        seen: Counter[str] = Counter()
        for position, name in enumerate(names):  # a column may itself be called "Intercept" or "a:b"
            seen[name] += 1
            names[position] = name if seen[name] == 1 else f"{name} ({seen[name]})"
        return names

    @cached_property
    def positions(self) -> dict[frozenset[Piece], int]:
        return {frozenset(column): position for position, column in enumerate(self.columns)}

    def sum_for(self, pieces: frozenset[Piece]) -> list[tuple[int, int]] | None:
        """The signed columns that add up to this product, or None where the model lacks them."""
        if pieces in self.positions:
            return [(self.positions[pieces], 1)]
        if not pieces and self.formula.absorbed:
            return []  # the effects hold the constant
        for index, level in pieces:
            variable = self.variables[index]
            if variable.levels and level == variable.reference:
                # The reference level's dummy is one less all the other dummies.
                rest = pieces - {(index, level)}
                others = [rest | {(index, other)} for other in range(len(variable.levels)) if other != level]
                total: list[tuple[int, int]] = []
                for sign, product in [(1, rest), *((-1, other) for other in others)]:
                    if (found := self.sum_for(product)) is None:
                        return None
                    total += [(position, sign * inner) for position, inner in found]
                return total
        return None

    def piece_name(self, part: Part, piece: int) -> str:
        return self.variables[part.variable].name(part.factor, piece)

    def fill(
        self,
        values: Sequence[Values],
        rows: slice | Positions,
        out: Array,
        write: Callable[[Part, Values, Array], None] | None = None,
    ) -> None:
        """The columns of these rows, one in each row of `out`. `write` replaces the working pieces."""
        write = write or self.write_working
        if self.formula.intercept:
            out[0] = 1
        for term in self.terms:
            first, *others = term.parts
            target, filled = out[term.columns.start : term.columns.stop], len(first.pieces)
            write(first, values[first.variable][rows], target[:filled])
            for part in others:
                pieces = np.empty((len(part.pieces), out.shape[1]))
                write(part, values[part.variable][rows], pieces)
                for position in reversed(range(len(pieces))):
                    into = target[position * filled : (position + 1) * filled]
                    np.multiply(target[:filled], pieces[position], out=into)
                filled *= len(pieces)

    def write_working(self, part: Part, values: Values, out: Array) -> None:
        self.variables[part.variable].write(values, part.pieces, out)

    def magnification(self) -> list[float]:
        """By column: how much larger its rounding error is than its working size suggests."""
        return [
            max([1.0, *(self.variables[index].magnification for index, _ in column)])
            for column in self.columns
        ]


def typed_powers(formula: Formula) -> Powers:
    """Each `I(x^k)`, with its `x` and k."""
    powers = {}
    for factor in formula.factors:
        match factor.function, factor.expression:
            case None, Call("I", (Power(inner, Number(exponent)),)) if exponent in range(2, 21):
                powers[factor] = Factor(inner), int(exponent)
    return powers


def shared_powers(formula: Formula) -> Powers:
    """Those that can be computed from the centred `x`, because every lower power comes before them."""
    powers = typed_powers(formula)
    if not powers:
        return powers
    bases = {base for base, _ in powers.values()}
    seen, broken = set(), set()
    for term in formula.terms:
        members = [powers.get(factor, (factor, 1)) for factor in term]
        for base, power in members:
            lower = frozenset(members) - {(base, power)} | {(base, power - 1)}
            twice = sum(other == base for other, _ in members) > 1
            if base in bases and (twice or (power > 1 and lower not in seen)):
                broken.add(base)
        seen.add(frozenset(members))
    return {factor: (base, power) for factor, (base, power) in powers.items() if base not in broken}


def lay_out(formula: Formula, bases: Mapping[Factor, Basis], powers: Powers) -> Layout:
    """A factor in `powers` has no basis of its own: it is one piece of its base's."""
    shared = {base for base, _ in powers.values()}
    variables = [replace(basis, separate_powers=True) if f in shared else basis for f, basis in bases.items()]
    indexes = {factor: index for index, factor in enumerate(bases)}
    terms, start = [], int(formula.intercept)
    intercept_wanted = not formula.has_constant
    for position, term in enumerate(formula.terms):
        parts, size = [], 1
        for factor in term:
            base, power = powers.get(factor, (factor, None))
            variable = bases[base]
            pieces = (power,) if power else variable.pieces(factor)
            if variable.levels:
                # R's rule: drop the reference level where an earlier term holds the rest of this one.
                rest = set(term) - {factor}
                contrasts = not rest or any(rest.issubset(earlier) for earlier in formula.terms[:position])
                if contrasts and intercept_wanted:
                    contrasts = intercept_wanted = False
                if contrasts and len(pieces) > 1:
                    pieces = tuple(level for level in pieces if level != variable.reference)
            parts.append(Part(factor, indexes[base], pieces))
            size *= len(pieces)
        terms.append(TermColumns(term, term_label(term), tuple(parts), range(start, start + size)))
        start += size
    return Layout(formula, tuple(variables), tuple(terms))
