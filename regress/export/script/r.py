"""R's spelling. The model is an ordinary formula wherever `lm` can take it as one."""

import re
from collections.abc import Iterable, Mapping

from regress.design.derived_code import R_HELPERS
from regress.design.expression import FUNCTIONS, columns_of
from regress.design.factors import Factor
from regress.export.script.code import Code
from regress.export.spreadsheet import unused_name

_RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?")
# Not even backticks make these safe in a model frame, which names its columns by their deparsed code.
_UNUSABLE = re.compile(
    rf"\.+\d*$|({'|'.join(FUNCTIONS)}|poly|ifelse|offset|center|zscore|unit|)\(|.*[`\\]|.{{200}}|NA$"
)


class R(Code):
    template = "script.R"
    power = "^"
    language = 1
    indent = "  "

    def text(self, text: str) -> str:
        escaped = text.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + "".join(c if c.isprintable() else f"\\U{{{ord(c):x}}}" for c in escaped) + '"'

    def number(self, value: float) -> str:
        return super().number(value).replace("np.inf", "Inf")

    def name(self, name: str) -> str:
        """What the script calls this column."""
        if name.isprintable() and not _UNUSABLE.match(name):
            return name
        if name not in self.data.columns:
            return unused_name(f"made{list(self.stored_as).index(name) + 1}", self.data.frame.columns)
        return unused_name(f"column{self.data.columns[name].position}", self.fit.design.unfiltered.columns)

    def names(self, names: Iterable[str]) -> str:
        return self.texts(map(self.name, names))

    def symbol(self, name: str) -> str:
        name = self.name(name)
        simple = re.fullmatch(r"[A-Za-z][\w.]*", name, re.ASCII) and not _RESERVED.fullmatch(name)
        return name if simple else f"`{name}`"

    def column(self, name: str) -> str:
        return f"data${self.symbol(name)}"

    def function(self, name: str) -> str:
        return name

    def sequence(self, items: Iterable[object]) -> str:
        return self.wrapped(items, "c(", ")")

    def stored(self, factor: Factor, piece: int) -> str:
        return f"data${self.matrices[factor]}[, {piece}]"

    @property
    def helpers(self) -> list[str]:
        own = dict.fromkeys(self.bases[factor].r_helper for factor in self.setups)
        return [*own, *(code for name, code in R_HELPERS.items() if self.calls(name))]

    def among(self, name: str, labels: list[str], negated: bool) -> str:
        return f"{'!' * negated}{self.column(name)} %in% {self.values(name, labels)}"

    def translated(self, name: str, values: Mapping[str, str | float]) -> str:
        places = f"match({self.column(name)}, {self.values(name, values)})"
        return f"{self.sequence(map(self.literal, values.values()))}[{places}]"

    @property
    def renamed(self) -> list[str]:
        return [name for name, column in self.data.columns.items() if column.header != self.name(name)]

    @property
    def weights_name(self) -> str:
        return unused_name("w", self.fit.design.unfiltered.columns)

    @property
    def written_out(self) -> bool:
        """`lm` may drop other columns than we do, and stops at a category with one level."""
        design = self.fit.design
        numbers = {name for basis, _ in design.measurements for name in columns_of(basis.expression)}
        numbers.update(design.formula.response_columns)
        return (
            self.numerics.fragile
            or design.spec.method == "ridge"
            or any(variable.constant for variable in self.layout.variables)
            or any(category.label in numbers for category, _ in design.categories)
            or bool(self.aliased or self.absorbed)
        )

    @property
    def vanishing(self) -> list[int]:
        return [position + 1 for position in self.numerics.vanishing]

    @property
    def factors(self) -> list[tuple[str, str]]:
        """Each category, and its levels with the reference first."""
        found = []
        for variable in self.layout.variables:
            if variable.levels:
                levels = list(variable.levels)
                levels.insert(0, levels.pop(variable.reference))
                found.append((variable.label, self.values(variable.label, levels)))
        return found

    @property
    def formula(self) -> str:
        formula = self.layout.formula
        terms = [":".join(map(self._factor, term)) for term in formula.terms]
        terms = (terms or ["1"]) if formula.intercept else ["0", *terms]
        terms += [f"offset({self.expression(node, self.symbol)})" for node in formula.offsets]
        right = self.wrapped(terms, "", "", joint=" + ").strip()
        return f"{self.expression(formula.response, self.symbol)} ~ {right}"

    def _factor(self, factor: Factor) -> str:
        inner = self.matrices.get(factor) or self.expression(factor.expression, self.symbol)
        return self.bases[factor].r_term(factor, inner, self)
