"""What the two languages share. User text reaches a script through `text`, `column` or `comment` alone."""

import textwrap
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from regress import wording
from regress.design.derived_code import column_code, period_code
from regress.design.layout import Part, TermColumns
from regress.design.levels import encode_levels, level_label
from regress.design.spelling import ScriptSpeller
from regress.design.steps import actions
from regress.export.script.data import ScriptData, storage_of
from regress.export.script.numerics import Numerics
from regress.export.spreadsheet import unused_name
from regress.inference.fit import Fit
from regress.tables import Filter
from regress.tables.editing.conversion import comparable

WIDTH = 100
MOST_DUMMY_CELLS = 100_000_000


class Code(ScriptSpeller):
    template: str
    indent: str

    def __init__(self, fit: Fit, data: ScriptData, numerics: Numerics) -> None:
        self.fit, self.data, self.numerics = fit, data, numerics
        self.layout = fit.design.layout
        weights = fit.design.weighting
        self.weights = None if fit.design.weights is None else weights
        self.counts = weights if fit.design.weights is None else None
        self.centred = numerics.back is not None
        self.scaling = None if fit.spec.scaling == "none" or self.centred else fit.spec.scaling
        self.bases = {p.factor: self.layout.variables[p.variable] for t in self.layout.terms for p in t.parts}
        # In the script's own order, since each line may change how a column is stored.
        self.stored_as = {name: column.storage for name, column in data.columns.items()}
        self.steps = list(self._steps())
        self.conditions = [self._condition_of(rule) for rule in fit.spec.preparation.filters]
        design = fit.design
        self.period = period_code(design.derived.values(), design.table, fit.spec, self)
        self.derived = [
            self.assign(name, column_code(call, self, fit.spec.unit), design.frame[name])
            for name, call in design.derived.items()
        ]
        self.setups = {f: code for f, basis in self.bases.items() if (code := basis.setup(f, self))}
        self.matrices = {
            factor: unused_name(f"{factor.function}{i}", design.frame.columns.union(data.frame.columns))
            for i, factor in enumerate(self.setups, 1)
        }
        self.sizes = {name: int(fit.design.groups(name).max()) + 1 for name in self.layout.formula.absorbed}
        self.absorbed = sorted(self.sizes, key=self.sizes.__getitem__, reverse=True)
        self.aliased = [self.layout.names[j] for j in np.flatnonzero(~fit.parameters.kept)]

    @abstractmethod
    def among(self, name: str, labels: list[str], negated: bool) -> str: ...

    def calls(self, helper: str) -> bool:
        """Whether the script needs this function of `derived_code`."""
        formula = self.layout.formula
        nodes = [
            formula.response,
            *formula.offsets,
            self.weights or self.counts,
            *(factor.expression for factor in self.bases),
        ]
        pieces = [
            self.period or "",
            *self.steps,
            *self.derived,
            *(self.expression(node) for node in nodes if node),
        ]
        return any(f"{helper}(" in piece for piece in pieces)

    @property
    def offset(self) -> str:
        return " + ".join(f"({self.expression(node)})" for node in self.layout.formula.offsets)

    def _steps(self) -> Iterator[str]:
        frame = self.fit.design.before_steps
        for action in actions(self.fit.spec.preparation):
            yield self.comment(action.step.describe())
            yield from action.code(frame, self)
            frame = action.apply(frame)

    def assign(self, name: str, code: str, values: pd.Series) -> str:
        self.stored_as[name] = storage_of(values)
        return f"{self.column(name)} {('=', '<-')[self.language]} {code}"

    def literal(self, value: str | float) -> str:
        """A number is written as a float, because powers of NumPy's integers overflow."""
        return self.text(value) if isinstance(value, str) else repr(float(value))

    def lookup(self, name: str, numbers: Mapping[str, float]) -> str:
        labels = set(encode_levels(self.fit.design.table[name])[1])
        return self.translated(name, {label: number for label, number in numbers.items() if label in labels})

    def holds_dates(self, name: str) -> bool:
        return self.stored_as[name] == "date"

    def comment(self, text: str) -> str:
        printable = "".join(c if c.isprintable() else " " for c in text)
        return textwrap.fill(printable, WIDTH, initial_indent="# ", subsequent_indent="# ", max_lines=6)

    @property
    def about_vanishing(self) -> str:
        cause = "The fit is exact" if self.fit.estimates.exact else "The residuals cancel here"
        return self.comment(
            f"{cause}, so these standard errors are zero but for rounding, and give no t or p."
        )

    @property
    def leverage_is_exact(self) -> bool:
        """Whether a script can hold the dummies of all absorbed categories but the largest."""
        return sum(self.sizes[name] for name in self.absorbed[1:]) * self.fit.design.n <= MOST_DUMMY_CELLS

    @property
    def other_effects_share(self) -> float:
        """Those categories' df, over the df that the largest leaves."""
        estimates, largest = self.fit.estimates, self.sizes[self.absorbed[0]]
        return (estimates.whole_rank - estimates.rank - largest) / (self.fit.design.n - largest)

    @property
    def about_leverage(self) -> str:
        return self.comment(
            "The other categories have too many levels for exact leverages, so all rows share their part. "
            + "The errors therefore differ a little from those in Regress."
            * self.fit.uncertainty.corrects_leverage
        )

    @property
    def about_far_rows(self) -> str:
        rows = wording.rows(self.fit.design.index[self.numerics.too_far])
        return self.text(
            f"A covariate in {rows} is so far out that this script's {self.fit.uncertainty.label} errors "
            "would be wrong. Correct it or leave it out in Regress, and export again."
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

    def value(self, name: str, label: str) -> str:
        storage = self.stored_as[name]
        if storage == "number":
            return self.number(float(label))
        return f"days({self.text(label)})" if storage == "date" else self.text(label)

    def values(self, name: str, labels: Iterable[str]) -> str:
        return self.sequence(self.value(name, label) for label in labels)

    def _condition_of(self, rule: Filter) -> str:
        labels = [
            level_label(value) for value in comparable(self.fit.design.unfiltered[rule.column], rule.values)
        ]
        if "in" in rule.comparison:
            return self.among(rule.column, labels, rule.comparison == "not in")
        return f" {rule.comparison} ".join(self.against_text(rule.column, labels[0]))

    @property
    def excluded(self) -> list[int]:
        rows = self.fit.design.frame.index
        rows = rows[rows.isin(self.fit.spec.excluded)]
        if any(action.renumbers for action in actions(self.fit.spec.preparation)):
            return rows.tolist()
        return (self.data.frame.index.get_indexer(rows) + 1).tolist()

    @property
    def time_levels(self) -> str | None:
        """The order column's levels, where sorting its cells would give another order."""
        name = self.fit.uncertainty.sorted_by
        if name is None or self.stored_as[name] != "text":
            return None
        levels = encode_levels(self.fit.design.frame[name])[1]
        return None if levels == sorted(levels) else self.values(name, levels)

    @property
    def back_entries(self) -> list[tuple[int, int, str]]:
        back = self.numerics.back
        assert back is not None
        return [(i, j, self.number(back[i, j])) for i, j in np.argwhere(back != np.eye(len(back))).tolist()]

    def term_columns(self, term: TermColumns) -> Iterator[tuple[str, str]]:
        """Each column's name, and the code that computes it."""
        for position in term.columns:
            pieces = (self.piece(*each) for each in self.layout.column_parts[position])
            yield self.layout.names[position], " * ".join(pieces)

    def piece(self, part: Part, piece: int) -> str:
        return self.layout.variables[part.variable].code(part.factor, piece, self)
