"""A model's arithmetic as Python or R code, for the exported scripts and the cross-check."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import reduce

import pandas as pd

from regress.design.factors import Factor
from regress.design.notation import write
from regress.design.syntax import CONDITIONS, ByLevel, Call, Chain, Name, Node, Text, children, with_children


class Speller(ABC):
    """User text reaches the code through the abstract methods alone. The defaults are Python's."""

    power = "**"
    language = 0  # which of each pair of templates applies: Python's, or R's
    scaling: str | None = None  # the function that scales a covariate
    centred = False  # the code fits our own centred columns, since the user's would lose too many digits

    @abstractmethod
    def column(self, name: str) -> str: ...

    def cells(self, name: str) -> str:
        """A column of any type, where `column` may give only numbers."""
        return self.column(name)

    @abstractmethod
    def text(self, text: str) -> str:
        """A string."""

    @abstractmethod
    def holds_dates(self, name: str) -> bool: ...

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
                case Text(text):
                    return placeholder(self.text(text))
                case Call("ifelse", arguments):
                    return Call("ifelse", tuple(map(respelt, arguments)))
                case Call(function, (argument,)):
                    return Call(self.function(function), (respelt(argument),))
                case Chain(_, ((symbol, _), *_)) if symbol in CONDITIONS:
                    return placeholder(self._condition(node, column))
            return with_children(node, respelt)

        text = write(respelt(node)).replace("^", self.power)
        return re.sub(r"_(\d+)", lambda match: columns[int(match[1])], text)

    def _condition(self, node: Chain, column: Callable[[str], str] | None) -> str:
        """1, 0 or missing."""
        symbol, last = node.rest[0]
        if isinstance(node.first, Name) and isinstance(last, Text):
            sides = self.against_text(node.first.name, last.value)
        else:
            sides = [self.expression(side, column) for side in children(node)]
        if symbol in ("&", "|"):
            join = {"&": ("np.minimum", "pmin"), "|": ("np.maximum", "pmax")}[symbol][self.language]
            return reduce(lambda a, b: f"{join}({a}, {b})", sides)
        return ('compare({0}, "{2}", {1})', "as.numeric({0} {2} {1})")[self.language].format(*sides, symbol)

    def against_text(self, name: str, text: str) -> list[str]:
        """A column and a level or date of it, ready to be compared. A day stands for all its hours."""
        cells = self.cells(name)
        if self.holds_dates(name) and ":" not in text:
            cells = f"{self.function('floor')}({cells})"
        return [cells, self.value(name, text)]


class ScriptSpeller(Speller):
    """For a script, which holds its table in `data`."""

    @abstractmethod
    def sequence(self, items: Iterable[object]) -> str: ...

    @abstractmethod
    def assign(self, name: str, code: str, values: pd.Series) -> str:
        """The line that sets a column. Its `values` tell the later lines how it is stored."""

    @abstractmethod
    def translated(self, name: str, values: Mapping[str, str | float]) -> str:
        """Each row's text or number, by its level of this column."""

    def texts(self, texts: Iterable[str]) -> str:
        return self.sequence(map(self.text, texts))

    def names(self, names: Iterable[str]) -> str:
        """A list of what the script calls these columns."""
        return self.texts(names)
