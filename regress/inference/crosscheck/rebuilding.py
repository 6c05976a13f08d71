"""A model's rows and columns, made again from the table with none of the code that made ours.

pandas picks the rows, and patsy evaluates a formula. That formula holds only names and numbers that we
generate, because patsy runs it as Python.
"""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import patsy
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions
from regress.design.build import weights_of
from regress.design.derived_code import PYTHON_HELPERS, column_code, period_code
from regress.design.design import Design, grouping_columns
from regress.design.expression import columns_of
from regress.design.factors import Factor
from regress.design.layout import Part
from regress.design.levels import is_category, level_label
from regress.design.spelling import Speller
from regress.inference.model import Model
from regress.tables import Filter
from regress.tables.columns import as_numbers
from regress.tables.editing.conversion import comparable

TERMS_IN_A_BRACKET = 50  # patsy recurses once for each `+`
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Neutral(Speller):
    """Spells each column as c0, c1, …, and keeps what those names stand for."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.names: dict[str, Any] = {"np": np, "pd": pd, **{f.__name__: f for f in PYTHON_HELPERS}}
        self.numbers: dict[str, str] = {}
        self.matrices: dict[Factor, str] = {}

    def keep(self, value: Any) -> str:
        self.names[name := f"c{len(self.names)}"] = value
        return name

    def evaluate(self, code: str) -> Any:
        return patsy.EvalEnvironment([self.names]).eval(code)

    def column(self, name: str) -> str:
        if name not in self.numbers:
            self.numbers[name] = self.keep(pd.Series(as_numbers(self.frame[name])))
        return self.numbers[name]

    def cells(self, name: str) -> str:
        if not is_category(self.frame[name]):
            return self.column(name)
        codes, values = pd.factorize(self.frame[name])
        return self.keep(pd.Series(np.array([*map(level_label, values.tolist()), None], dtype=object)[codes]))

    def text(self, text: str) -> str:
        return self.keep(text)

    def holds_dates(self, name: str) -> bool:
        return self.frame[name].dtype.kind == "M"

    def value(self, name: str, label: str) -> str:
        if self.holds_dates(name):
            return self.number(as_numbers(pd.Series([pd.Timestamp(label)]))[0])
        return self.keep(label if is_category(self.frame[name]) else float(label))

    def derive(self, design: Design) -> None:
        """Adds the columns that the formula makes."""
        self.names["data"] = pd.DataFrame(index=range(len(self.frame)))
        self.names["period"] = self.evaluate(
            period_code(design.derived.values(), design.table, design.spec, self) or "None"
        )
        for name, call in design.derived.items():
            values = self.evaluate(column_code(call, self, design.spec.unit))
            self.frame = self.frame.copy(deep=False)
            self.frame[name] = np.asarray(values)
            self.numbers.pop(name, None)

    def lookup(self, name: str, numbers: Mapping[str, float]) -> str:
        codes, values = pd.factorize(self.frame[name])
        by_value = [numbers.get(level_label(value), np.nan) for value in values.tolist()]
        return self.keep(pd.Series(np.array([*by_value, np.nan])[codes]))

    def stored(self, factor: Factor, piece: int) -> str:
        return f"{self.matrices[factor]}[{piece}]"


class Rebuilt:
    def __init__(self, fit: Model) -> None:
        self.fit, spec, formula = fit, fit.spec, fit.design.formula
        frame = fit.design.unfiltered
        for rule in spec.preparation.filters:
            frame = frame[_passes(frame[rule.column], rule)]
        self.every = Neutral(frame)  # the rows that pass the filters, from which a polynomial is learnt
        self.every.derive(fit.design)
        frame = self.every.frame
        needed = [*formula.response_columns, *formula.input_columns, *fit.uncertainty.columns]
        weights = np.ones(len(frame))
        if (node := weights_of(frame, spec)) is not None:
            needed += columns_of(node)
            weights = np.asarray(self.every.evaluate(self.every.expression(node)))
        frame = frame[list(dict.fromkeys(needed))]
        used = frame.notna().all(axis=1).to_numpy() & ~frame.index.isin(spec.excluded) & (weights > 0)
        self.positions, self.weights = np.flatnonzero(used), weights[used]
        if spec.weight_type == "frequency":
            self.positions = np.repeat(self.positions, self.weights.astype(int))
            self.weights = np.ones(len(self.positions))
        elif spec.weight_type == "sampling":
            self.weights = self.weights / self.weights.mean()
        self.frame = frame.iloc[self.positions]

    def groups(self, name: str) -> Positions:
        return (
            self.frame.groupby(grouping_columns(self.frame, name), observed=True)
            .ngroup()
            .to_numpy()
            .astype(np.intp)
        )

    def matrices(self) -> tuple[Array, Array]:
        """The response less any offset, and the columns in the order of our coefficients."""
        layout, speller = self.fit.design.layout, Neutral(self.frame)
        if self.fit.spec.scaling != "none":
            speller.scaling = speller.keep(self._scaled)
        parts = {part for term in layout.terms for part in term.parts}
        # Each part has its own name for this function, or patsy would merge two that are spelt alike.
        code = {part: f"{speller.keep(_stack)}({self._part(part, speller)})" for part in parts}
        terms = [":".join(code[part] for part in term.parts) for term in layout.terms]
        brackets = (terms[i : i + TERMS_IN_A_BRACKET] for i in range(0, len(terms), TERMS_IN_A_BRACKET))
        right = " + ".join([str(int(layout.formula.intercept)), *(f"({' + '.join(b)})" for b in brackets)])
        left = " - ".join(
            f"({speller.expression(n)})" for n in (layout.formula.response, *layout.formula.offsets)
        )
        response, columns = patsy.dmatrices(
            f"I({left}) ~ {right}",
            speller.names,
            patsy.EvalEnvironment([]),
            patsy.NAAction(NA_types=[]),
        )
        return np.asarray(response)[:, 0], np.asarray(columns)

    def _part(self, part: Part, speller: Neutral) -> str:
        basis = self.fit.design.layout.variables[part.variable]
        if basis.levels:
            return self._dummies(part, speller)
        if basis.python_helper and (setup := basis.setup(part.factor, self.every)):
            self.every.names[basis.python_helper.__name__] = basis.python_helper
            speller.matrices[part.factor] = speller.keep(
                self.every.evaluate(setup).loc[self.positions].reset_index(drop=True)
            )
        return ", ".join(basis.code(part.factor, piece, speller) for piece in part.pieces)

    def _dummies(self, part: Part, speller: Neutral) -> str:
        """One for each value in the raw column. Only their order is taken from our own."""
        basis = self.fit.design.layout.variables[part.variable]
        codes, values = pd.factorize(self.frame[basis.label])
        labels = [level_label(value) for value in values.tolist()]
        order = {label: place for place, label in enumerate(dict.fromkeys([*basis.levels, *labels]))}
        code = f"pd.get_dummies({speller.keep(np.array([order[label] for label in labels])[codes])})"
        if len(part.pieces) == len(basis.levels):
            return code
        wanted = dict(self.fit.spec.references).get(basis.label, part.factor.reference)
        reference = order[wanted if wanted in labels else basis.levels[0]]
        return f"{code}.drop(columns={reference}, errors='ignore')"

    def _scaled(self, x: pd.Series) -> pd.Series:
        x = x - x[0]  # a timestamp's mean does not fit in a double, but its distance from a row does
        x = x - np.average(x, weights=self.weights)
        length = np.sqrt(np.average(x**2, weights=self.weights) * len(x))
        return x / ({"zscore": length / np.sqrt(len(x) - 1), "unit": length}.get(self.fit.spec.scaling) or 1)


def _stack(*columns: Any) -> Array:
    return np.column_stack(columns).astype(float)


def _passes(cells: pd.Series, rule: Filter) -> NDArray[np.bool_]:
    if isinstance(cells.dtype, pd.CategoricalDtype) and rule.comparison in _ORDERINGS:
        cells = pd.Series(cells.to_numpy())
    if cells.dtype.kind == "M" and not any(":" in str(value) for value in rule.values):
        cells = cells.dt.floor("D")
    values = comparable(cells, rule.values)
    if rule.comparison in _ORDERINGS:
        return _ORDERINGS[rule.comparison](cells, values[0]).to_numpy(dtype=bool, na_value=False)
    return cells.isin(values).to_numpy() == (rule.comparison == "in")
