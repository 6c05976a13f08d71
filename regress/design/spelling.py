"""A model's arithmetic as Python or R code, for the exported scripts and the cross-check."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from regress.design.factors import Factor
from regress.design.syntax import ByLevel, Call, Chain, Name, Negative, Node, Power, write


class Speller(ABC):
    """User text reaches the code through `column`, `value` and `lookup` alone. The defaults are Python's."""

    power = "**"
    scaling: str | None = None  # the function that scales a covariate
    centred = False  # the code fits our own centred columns, since the user's would lose too many digits

    @abstractmethod
    def column(self, name: str) -> str: ...

    @abstractmethod
    def value(self, name: str, label: str) -> str:
        """A cell of this column, from its label as a level."""

    @abstractmethod
    def lookup(self, name: str, numbers: Mapping[str, float]) -> str:
        """Each row's number, by its level of this column."""

    @abstractmethod
    def stored(self, factor: Factor, piece: int) -> str:
        """One column of the matrix that the basis' `setup` made."""

    def function(self, name: str) -> str:
        return "" if name == "I" else f"np.{name}"

    def number(self, value: float) -> str:
        return repr(float(value)).removesuffix(".0").replace("inf", "np.inf")

    def scaled(self, code: str) -> str:
        return f"{self.scaling}({code})" if self.scaling else code

    def expression(self, node: Node, column: Callable[[str], str] | None = None) -> str:
        """Columns are written as _0, _1, … until the end, so that respelling `^` cannot touch their names."""
        columns: list[str] = []

        def placeholder(code: str) -> Name:
            columns.append(code)
            return Name(f"_{len(columns) - 1}")

        def respelt(node: Node) -> Node:
            match node:
                case Name(name):
                    return placeholder((column or self.column)(name))
                case ByLevel(name, numbers):
                    return placeholder(self.lookup(name, dict(numbers)))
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
