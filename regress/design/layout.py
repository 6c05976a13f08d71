"""Which columns a formula's terms have, and how to compute them for any rows.

The solver sees *working* columns, in which numbers are centred before powers and products wherever that
leaves the model the same. `scaling` maps their coefficients to those of the user's own columns.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress.core.blocks import Array
from regress.design.formula import Factor, Formula, Term, term_label
from regress.design.syntax import Call, Number, Power
from regress.design.variables import Values, Variable

INTERCEPT = "Intercept"

Piece = tuple[int, int]  # (variable, piece)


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
    variables: tuple[Variable, ...]
    terms: tuple[TermColumns, ...]

    @property
    def width(self) -> int:
        return self.terms[-1].columns.stop if self.terms else 1

    @property
    def has_high_powers(self) -> bool:
        """The coefficients of raw cubes and beyond are small differences of the working ones."""
        parts = (part for term in self.terms for part in term.parts)
        return any(self.variables[part.variable].kind == "number" and part.pieces[-1] > 2 for part in parts)

    @cached_property
    def columns(self) -> list[tuple[Piece, ...]]:
        """Each column as the pieces that it multiplies. The first part varies fastest, as in R."""
        columns: list[tuple[Piece, ...]] = [()] if self.formula.intercept else []
        for term in self.terms:
            choices = [[(part.variable, piece) for piece in part.pieces] for part in reversed(term.parts)]
            columns += [pieces[::-1] for pieces in itertools.product(*choices)]
        return columns

    @cached_property
    def names(self) -> list[str]:
        names = [INTERCEPT] if self.formula.intercept else []
        for term in self.terms:
            for column in term.columns:
                pieces = zip(term.parts, self.columns[column], strict=True)
                names.append(":".join(self.piece_name(part, piece) for part, (_, piece) in pieces))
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
        for index, level in pieces:
            variable = self.variables[index]
            if variable.kind == "category" and level == variable.reference:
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
        variable = self.variables[part.variable]
        if variable.kind == "category":
            return f"{variable.label}[{variable.levels[piece]}]"
        if part.factor.form == "poly":
            return f"{part.factor.text}[{piece}]"
        if part.factor.form == "raw":
            return variable.label if piece == 1 else f"{variable.label}^{piece}"
        return part.factor.label

    def fill(
        self,
        values: Sequence[Values],
        rows: slice,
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


def shared_powers(formula: Formula) -> dict[Factor, tuple[Factor, int]]:
    """Each `I(x^k)` that can be computed as a power of the centred `x`, with that `x` and k.

    That takes every lower power to come before it, wherever it appears.
    """
    powers: dict[Factor, tuple[Factor, int]] = {}
    for factor in formula.factors:
        match factor.form, factor.expression:
            case "plain", Call("I", (Power(inner, Number(exponent)),)) if exponent in range(2, 21):
                powers[factor] = Factor(inner), int(exponent)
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


def lay_out(formula: Formula, variables: Sequence[Variable], roles: Mapping[Factor, Piece]) -> Layout:
    """`roles` gives each factor's variable and, for a number, its power."""
    terms, start = [], int(formula.intercept)
    intercept_wanted = not formula.intercept
    for position, term in enumerate(formula.terms):
        parts, size = [], 1
        for factor in term:
            index, power = roles[factor]
            variable = variables[index]
            pieces = (power,) if factor.form == "plain" else tuple(range(1, factor.degree + 1))
            if variable.kind == "category":
                # R's rule: drop the reference level where an earlier term holds the rest of this one.
                rest = set(term) - {factor}
                contrasts = not rest or any(rest.issubset(earlier) for earlier in formula.terms[:position])
                if contrasts and intercept_wanted:
                    contrasts = intercept_wanted = False
                dropped = variable.reference if contrasts and len(variable.levels) > 1 else None
                pieces = tuple(level for level in range(len(variable.levels)) if level != dropped)
            parts.append(Part(factor, index, pieces))
            size *= len(pieces)
        terms.append(TermColumns(term, term_label(term), tuple(parts), range(start, start + size)))
        start += size
    return Layout(formula, tuple(variables), tuple(terms))
