"""Python's spelling. The model's columns are written out, since patsy would order and code them otherwise."""

import inspect
import re
from collections.abc import Iterable, Iterator, Mapping

from regress.design.derived_code import PYTHON_HELPERS
from regress.design.factors import Factor
from regress.design.layout import TermColumns
from regress.export.script.code import Code

MOST_LINES_A_TERM = 6
_USED_TWICE = re.compile(r" \(\d+\)$")  # how the layout marks a name that two columns share


class Python(Code):
    template = "script.py"
    indent = "    "

    def text(self, text: str) -> str:
        return repr(text) if '"' in text or "'" in text else f'"{repr(text)[1:-1]}"'

    def column(self, name: str) -> str:
        return f"data[{self.text(name)}]"

    def sequence(self, items: Iterable[object]) -> str:
        return self.wrapped(items, "[", "]")

    def mapping(self, pairs: Iterable[tuple[str, str]]) -> str:
        return self.wrapped((f"{self.text(key)}: {self.text(value)}" for key, value in pairs), "{", "}")

    def stored(self, factor: Factor, piece: int) -> str:
        return f"{self.matrices[factor]}[{piece}]"

    def among(self, name: str, labels: list[str], negated: bool) -> str:
        return f"{'~' * negated}{self.column(name)}.isin({self.values(name, labels)})"

    def translated(self, name: str, values: Mapping[str, str | float]) -> str:
        pairs = (f"{self.value(name, label)}: {self.literal(new)}" for label, new in values.items())
        return f"{self.column(name)}.map({self.wrapped(pairs, '{', '}')})"

    @property
    def types(self) -> str:
        columns = self.data.columns.values()
        pairs = (f"{self.text(c.header)}: {'float' if c.storage == 'number' else 'str'}" for c in columns)
        return self.wrapped(pairs, "{", "}")

    @property
    def renamed(self) -> list[tuple[str, str]]:
        return [(column.header, name) for name, column in self.data.columns.items() if column.header != name]

    @property
    def helpers(self) -> list[str]:
        functions = [self.bases[factor].python_helper for factor in self.setups]
        functions += [helper for helper in PYTHON_HELPERS if self.calls(helper.__name__)]
        return [
            inspect.getsource(each).strip().replace(': "Any"', "")
            for each in dict.fromkeys(functions)
            if each
        ]

    def column_lines(self) -> Iterator[str]:
        for term in self.layout.terms:
            lines = [f"columns[{self.text(name)}] = {code}" for name, code in self.term_columns(term)]
            yield from self._loop(term) if len(lines) > MOST_LINES_A_TERM and self._loops(term) else lines

    def _loops(self, term: TermColumns) -> bool:
        """Whether the term's columns differ only in the level of one category."""
        varying = [part for part in term.parts if len(part.pieces) > 1]
        return (
            len(varying) == 1
            and bool(self.layout.variables[varying[0].variable].levels)
            and not any(_USED_TWICE.search(self.layout.names[j]) for j in term.columns)
            and not self.holds_dates(varying[0].factor.columns[0])
        )

    def _loop(self, term: TermColumns) -> list[str]:
        (varying,) = (part for part in term.parts if len(part.pieces) > 1)
        variable, name = self.layout.variables[varying.variable], varying.factor.columns[0]
        levels = [variable.levels[piece] for piece in varying.pieces]
        place = term.parts.index(varying)
        names = [self.layout.piece_name(part, part.pieces[0]) for part in term.parts]
        codes = [self.piece(part, part.pieces[0]) for part in term.parts]
        before = ":".join([*names[:place], f"{variable.label}["])
        after = ":".join(["]", *names[place + 1 :]])
        codes[place] = f"({self.column(name)} == level)"
        return [
            f"for level in {self.values(name, levels)}:",
            f"    columns[{self.text(before)} + str(level) + {self.text(after)}] = {' * '.join(codes)}",
        ]
