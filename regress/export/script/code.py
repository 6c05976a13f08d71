"""What the two languages share. User text reaches a script through `text`, `column` or `comment` alone."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from regress import wording
from regress.design.build import weights_of
from regress.design.layout import Part, TermColumns
from regress.design.levels import encode_levels
from regress.design.syntax import ByLevel, Call, Chain, Name, Negative, Node, Power, write
from regress.export.script.data import ScriptData
from regress.export.script.numerics import Numerics
from regress.export.spreadsheet import unused_name
from regress.inference.fit import Fit
from regress.tables import Filter

WIDTH = 100


class Code(ABC):
    template: str
    power: str
    function_prefix = ""
    indent: str

    def __init__(self, fit: Fit, data: ScriptData, numerics: Numerics) -> None:
        self.fit, self.data, self.numerics = fit, data, numerics
        self.layout = fit.design.layout
        self.weights = weights_of(fit.design.frame, fit.spec)
        self.scaling = fit.spec.scaling if fit.spec.scaling != "none" and numerics.back is None else None
        polynomials = [factor for factor in self.layout.formula.factors if factor.form == "poly"]
        self.bases = {f: unused_name(f"poly{i}", data.typed.columns) for i, f in enumerate(polynomials, 1)}
        self.aliased = [self.layout.names[j] for j in np.flatnonzero(~fit.parameters.kept)]

    @abstractmethod
    def text(self, text: str) -> str:
        """A string literal."""

    @abstractmethod
    def column(self, name: str) -> str: ...

    @abstractmethod
    def sequence(self, items: Iterable[object]) -> str: ...

    @abstractmethod
    def basis_column(self, basis: str, degree: int) -> str: ...

    @abstractmethod
    def among(self, name: str, labels: list[str], negated: bool) -> str: ...

    @abstractmethod
    def lookup(self, name: str, numbers: Mapping[str, float]) -> str:
        """Each row's number, by its level of this column."""

    def comment(self, text: str) -> str:
        printable = "".join(c if c.isprintable() else " " for c in text)
        return textwrap.fill(printable, WIDTH, initial_indent="# ", subsequent_indent="# ", max_lines=6)

    @property
    def about_vanishing(self) -> str:
        cause = "The fit is exact" if self.fit.solution.exact else "The residuals cancel here"
        return self.comment(
            f"{cause}, so these standard errors are zero but for rounding, and give no t or p."
        )

    @property
    def about_far_rows(self) -> str:
        rows = wording.rows(self.fit.design.index[self.numerics.too_far])
        return self.text(
            f"A covariate in {rows} is so far out that this script's {self.fit.spec.errors} errors would be "
            "wrong. Correct it or leave it out in Regress, and export again."
        )

    def wrapped(self, items: Iterable[object], opening: str, closing: str, joint: str = ", ") -> str:
        """On one line if short. Lines break only between items."""
        lines = [""]
        for item in items:
            if lines[-1] and len(lines[-1]) + len(str(item)) > WIDTH - 20:
                lines.append("")
            lines[-1] += f"{item}{joint}"
        lines[-1] = lines[-1].removesuffix(joint)
        if len(lines) == 1:
            return opening + lines[0] + closing
        return opening + "".join(f"\n{self.indent}{line.rstrip()}" for line in lines) + "\n" + closing

    def texts(self, texts: Iterable[str]) -> str:
        return self.sequence(map(self.text, texts))

    def value(self, name: str, label: str) -> str:
        """A cell of this column, from its label as a level."""
        storage = self.data.columns[name].storage
        if storage == "number":
            return self.number(float(label))
        return f"days({self.text(label)})" if storage == "date" else self.text(label)

    def values(self, name: str, labels: Iterable[str]) -> str:
        return self.sequence(self.value(name, label) for label in labels)

    def number(self, value: float) -> str:
        return repr(float(value)).removesuffix(".0")

    def expression(self, node: Node, column: Callable[[str], str] | None = None) -> str:
        """Arithmetic as the formula has it. Stand-ins keep the names out of reach of the respelling."""
        columns: list[str] = []

        def stand_in(code: str) -> Name:
            columns.append(code)
            return Name(f"_{len(columns) - 1}")

        def respelt(node: Node) -> Node:
            match node:
                case Name(name):
                    return stand_in((column or self.column)(name))
                case ByLevel(name, numbers):
                    held = set(encode_levels(self.fit.design.frame[name])[1])
                    pairs = [(label, number) for label, number in numbers if label in held]
                    return stand_in(self.lookup(name, dict(pairs)))
                case Call(function, (argument,)):
                    return Call(self.function(function), (respelt(argument),))
                case Negative(operand):
                    return Negative(respelt(operand))
                case Power(base, exponent):
                    return Power(respelt(base), respelt(exponent))
                case Chain(first, rest):
                    return Chain(respelt(first), tuple((sign, respelt(operand)) for sign, operand in rest))
            return node

        text = write(respelt(node)).replace("^", self.power)
        return re.sub(r"_(\d+)", lambda match: columns[int(match[1])], text)

    def function(self, name: str) -> str:
        return "" if name == "I" else self.function_prefix + name

    def condition(self, rule: Filter) -> str:
        labels = self.data.labels(rule.column, rule.values)
        if "in" in rule.comparison:
            return self.among(rule.column, labels, rule.comparison == "not in")
        cells = self.column(rule.column)
        if self.data.columns[rule.column].storage == "date" and ":" not in labels[0]:
            cells = f"{self.function('floor')}({cells})"  # up to a day includes all of it
        return f"{cells} {rule.comparison} {self.value(rule.column, labels[0])}"

    @property
    def excluded(self) -> list[int]:
        rows = self.fit.design.frame.index
        return (self.data.frame.index.get_indexer(rows[rows.isin(self.fit.spec.excluded)]) + 1).tolist()

    @property
    def time_levels(self) -> str | None:
        """The order column's levels, where sorting its cells would give another order."""
        name = self.fit.spec.order
        if name is None or self.data.columns[name].storage != "text":
            return None
        levels = encode_levels(self.fit.design.frame[name])[1]
        return None if levels == sorted(levels) else self.values(name, levels)

    @property
    def pools_variance(self) -> bool:
        """HC2 and HC3 are 0/0 at leverage 1."""
        return self.fit.spec.errors in ("HC2", "HC3") and bool((self.fit.solution.leverage == 1).any())

    @property
    def back_entries(self) -> list[tuple[int, int, str]]:
        back = self.numerics.back
        assert back is not None
        return [(i, j, self.number(back[i, j])) for i, j in np.argwhere(back != np.eye(len(back))).tolist()]

    def term_columns(self, term: TermColumns) -> Iterator[tuple[str, str]]:
        """Each column's name, and the code that computes it."""
        for position in term.columns:
            pieces = zip(term.parts, self.layout.columns[position], strict=True)
            yield self.layout.names[position], " * ".join(self.piece(part, k) for part, (_, k) in pieces)

    def piece(self, part: Part, piece: int) -> str:
        factor, variable = part.factor, self.layout.variables[part.variable]
        if variable.kind == "category":
            name = factor.columns[0]
            return f"({self.column(name)} == {self.value(name, variable.levels[piece])})"
        if variable.kind == "polynomial":
            return self.basis_column(self.bases[factor], piece)
        if self.numerics.back is not None:
            base = self.expression(variable.expression)
            base = f"({base} {'-+'[variable.centre < 0]} {self.number(abs(variable.centre))})"
        else:
            base = self.expression(factor.expression)
            if self.scaling:
                base = f"{self.scaling}({base})"
            elif not isinstance(factor.expression, Name | Call):
                base = f"({base})"
            piece = piece if factor.form == "raw" else 1
        return base if piece == 1 else f"{base}{self.power}{piece}"
