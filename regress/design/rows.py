"""Which rows a model uses, and why it leaves the others out."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress import wording
from regress.core.blocks import Array, runs
from regress.design.expression import Input, Problem, evaluate, inputs_of
from regress.design.levels import Codes, encode_levels, is_category
from regress.design.notation import write
from regress.design.syntax import ByLevel, Name, Node
from regress.errors import RegressError
from regress.tables.columns import as_numbers
from regress.wording import no_such, quoted

EXCLUDED = "excluded by you"


@dataclass(frozen=True)
class LeftOut:
    reason: str  # follows "Rows 2 and 4 were left out: "
    rows: pd.Index


def column(frame: pd.DataFrame, name: str) -> pd.Series:
    if not isinstance(name, str):
        raise RegressError('Give the name of a column as text, such as `"year"`.')
    if name not in frame.columns:
        raise RegressError(no_such("column", name, frame.columns))
    return frame[name]


class Cells:
    """Reads a frame's columns for a model, noting the rows in which they are missing or unusable."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.missing: dict[str, NDArray[np.bool_]] = {}
        self.problems: list[Problem] = []
        self._unsettled: Mapping[str, str] = frame.attrs.get("unsettled", {})
        self._series: dict[str, pd.Series] = {}
        self._numbers: dict[Input, Array] = {}

    def series(self, name: str) -> pd.Series:
        if name in self._unsettled:
            raise RegressError(self._unsettled[name], column=name)
        if name not in self._series:
            self._series[name] = column(self.frame, name)
        if self._series[name].dtype.kind == "c":
            raise RegressError(f"{quoted(name)} holds complex numbers. Use their real and imaginary parts.")
        return self._series[name]

    def all_series(self) -> Mapping[str, pd.Series]:
        """Every column, usable or not. They are cached, because fetching one from pandas is slow."""
        self._series = {str(name): series for name, series in self.frame.items()}
        return self._series

    def replace(self, name: str, values: Any) -> None:
        """Adds or changes a column, in a copy of the frame."""
        self.frame = self.frame.copy(deep=False)
        self.frame[name] = values
        self._series.pop(name, None)
        self._numbers.pop(name, None)

    def holds_category(self, node: Node) -> bool:
        return (
            isinstance(node, Name) and node.name not in self._numbers and is_category(self.series(node.name))
        )

    def numbers(self, node: Node, role: str = "") -> Array:
        """NaN where missing or unusable. `role` says what needs numbers, where a column has none."""
        for needed in inputs_of(node):
            if needed in self._numbers:
                continue
            if isinstance(needed, ByLevel):
                self._numbers[needed] = self._by_level(needed)
            elif is_category(series := self.series(needed)):
                held = wording.names(series.dropna().head(200).unique()[:3].tolist())
                raise RegressError(
                    f"{role or quoted(write(node))} needs numbers, but {quoted(needed)} is a category, "
                    f"with values such as {held}. Choose another column, change this one's type, or score "
                    "its answers under Prepare on the Data page."
                    + " For a yes/no model, enter its other answers as values that mean missing."
                    * (role == "The response")
                )
            else:
                self._numbers[needed] = self._cleaned(needed, as_numbers(series))
        return evaluate(node, self._numbers, self.problems)

    def _by_level(self, node: ByLevel) -> Array:
        (codes, labels), given = self.levels(node.column), dict(node.numbers)
        values = np.array([*(given.get(label, np.nan) for label in labels), np.nan])[codes]
        if (unnamed := np.isnan(values) & (codes >= 0)).any():
            others = wording.names(labels[code] for code in np.unique(codes[unnamed]))
            reason = f"`by()` names {wording.names(given)} but not {others}, which {quoted(node.column)} has"
            self.problems.append(Problem(reason, unnamed))
        return values

    def accept_finite(self, names: Iterable[str]) -> None:
        """Finds the columns without gaps, a run of rows at a time, which is fast in any memory layout."""
        named = ((name, self.series(name)) for name in names)
        columns = {name: as_numbers(series) for name, series in named if series.dtype.kind in "fiu"}
        with np.errstate(over="ignore", invalid="ignore"):
            sums = [[v[rows] @ v[rows] for v in columns.values()] for rows in runs(len(self.frame))]
        for (name, values), *totals in zip(columns.items(), *sums, strict=True):
            if all(map(math.isfinite, totals)):
                self._numbers[name] = values

    def take_as_finite(self, names: Iterable[str]) -> None:
        self._numbers |= {name: as_numbers(self.series(name)) for name in names}

    def _cleaned(self, name: str, values: Array) -> Array:
        values = np.ascontiguousarray(values)
        self._note_missing(name, np.isnan(values))
        if (infinite := np.isinf(values)).any():
            self.problems.append(Problem(f"{quoted(name)} is infinite", infinite))
            return np.where(infinite, np.nan, values)
        return values

    def levels(self, name: str) -> tuple[Codes, list[str]]:
        codes, labels = encode_levels(self.series(name))
        self._note_missing(name, codes < 0)
        return codes, labels

    def require(self, name: str) -> None:
        self._note_missing(name, self.series(name).isna().to_numpy())

    def _note_missing(self, name: str, missing: NDArray[np.bool_]) -> None:
        if missing.any():
            self.missing[name] = missing


def select_rows(
    cells: Cells, excluded: Sequence[Hashable], weights: Array | None, weights_label: str
) -> tuple[NDArray[np.intp] | None, list[LeftOut]]:
    """The positions of the rows in use (None for all), and the rest. A row is left out for one reason."""
    index = cells.frame.index
    reasons = [(EXCLUDED, index.isin(excluded))] if excluded else []
    reasons += [(f"{quoted(name)} is missing", missing) for name, missing in cells.missing.items()]
    problems = list(cells.problems)
    if weights is not None and not weights.min(initial=1) > 0:
        reasons.append((f"the weight {weights_label} is zero", weights == 0))
        problems.append(Problem(f"The weight {weights_label} is negative", weights < 0))
    if not reasons and not problems:
        return None, []
    used, left_out = np.ones(len(index), dtype=bool), []
    for reason, applies in reasons:
        if len(positions := np.flatnonzero(applies & used)):
            left_out.append(LeftOut(reason, index[positions]))
            used[positions] = False
    refuse(index, used, problems)
    return (np.flatnonzero(used) if left_out else None), left_out


def refuse(index: pd.Index, used: NDArray[np.bool_], problems: Iterable[Problem]) -> None:
    for problem in problems:
        if len(rows := index[problem.rows & used]):
            fault = f"{problem.reason} in {wording.rows(rows)}."
            if len(rows) == used.sum() > 1:
                raise RegressError(f"{fault} That is every row. Correct the data, or change the model.")
            them = "that row" if len(rows) == 1 else "those rows"
            raise RegressError(
                f"{fault} Correct the data, change the model, or leave {them} out.", rows=rows.tolist()
            )
