"""A model's arrays: the rows in use, the response, the weights and the columns."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions, RowSource
from regress.design.bases import Basis, Values
from regress.design.bases.category import Category
from regress.design.expression import Problem, columns_of, label_of
from regress.design.formula import Formula
from regress.design.layout import Layout, Part, Piece
from regress.design.levels import factorized, level_label
from regress.design.location import Location
from regress.design.rows import Cells, LeftOut, column
from regress.design.scaling import Scale
from regress.design.spec import Spec
from regress.design.syntax import Call, Name, Node
from regress.tables.editing.preparation import Preparation
from regress.wording import quoted


@dataclass(frozen=True, eq=False)
class Design:
    """Every array has one entry per row in use, in the frame's order."""

    spec: Spec
    before_steps: pd.DataFrame  # with missing codes and types
    unfiltered: pd.DataFrame  # after the steps
    table: pd.DataFrame  # filtered, but with the rows that the model leaves out
    frame: pd.DataFrame  # the same, with the columns that the formula makes
    derived: Mapping[str, Call]  # how each of those is made
    positions: NDArray[np.intp] | None  # of the rows in use within the frame; None for all
    left_out: Sequence[LeftOut]
    layout: Layout
    values: Sequence[Values]  # by variable
    response: Array
    response_levels: tuple[str, ...]  # those that count as 0 and 1, if the response is a category
    response_location: Location
    offset: Array | None
    weights: Array | None
    weighting: Node | None  # what the weights are computed from, even where they only repeat rows
    unshiftable: Mapping[int, int]  # see scaling.unshiftable
    notes: Sequence[str]
    _groups: dict[str, Positions] = field(default_factory=dict, init=False)

    @property
    def n(self) -> int:
        return len(self.response)

    @property
    def rows_used(self) -> int:
        """Of the table. That is n, unless frequency weights repeat them."""
        return len(self.frame) - sum(len(group.rows) for group in self.left_out)

    @property
    def formula(self) -> Formula:
        return self.layout.formula

    @property
    def names(self) -> list[str]:
        return self.layout.names

    @property
    def response_label(self) -> str:
        return label_of(self.formula.response)

    @property
    def models_changes(self) -> bool:
        calls = (self.derived.get(name) for name in self.formula.response_columns)
        return any(call and call.function == "diff" for call in calls)

    @cached_property
    def index(self) -> pd.Index:
        return self.frame.index if self.positions is None else self.frame.index[self.positions]

    @property
    def response_less_offset(self) -> Array:
        return self.response if self.offset is None else self.response - self.offset

    @cached_property
    def root_weights(self) -> Array | None:
        return None if self.weights is None else np.sqrt(self.weights)

    @property
    def total_weight(self) -> float:
        return self.n if self.weights is None else float(self.weights.sum())

    @property
    def log_weights(self) -> float:
        """Σ log wᵢ, which the normal likelihood holds."""
        return 0.0 if self.weights is None else float(np.log(self.weights).sum())

    @property
    def weighting_columns(self) -> list[str]:
        return [] if self.weighting is None else columns_of(self.weighting)

    def column(self, name: str) -> pd.Series:
        """Any column of the frame, on the rows in use."""
        whole = column(self.frame, name)
        return whole if self.positions is None else whole.iloc[self.positions]

    @property
    def categories(self) -> list[tuple[Basis, Values]]:
        """Each covariate that has levels, with its rows' codes."""
        return [pair for pair in zip(self.layout.variables, self.values, strict=True) if pair[0].levels]

    @cached_property
    def absorbed(self) -> list[tuple[Basis, Values]]:
        """As `categories`, for those after `|`. Their levels are in order of first appearance."""
        found: list[tuple[Basis, Values]] = []
        for name in self.formula.absorbed:
            levels = tuple(map(level_label, self.column(name).unique().tolist()))
            found.append((Category(Name(name), constant=len(levels) == 1, levels=levels), self.groups(name)))
        return found

    @property
    def covariates(self) -> list[tuple[Basis, Values]]:
        """All of them, with the absorbed categories last."""
        return [*zip(self.layout.variables, self.values, strict=True), *self.absorbed]

    @property
    def measurements(self) -> list[tuple[Basis, Values]]:
        """Each covariate that is a number, with its rows' values."""
        return [pair for pair in zip(self.layout.variables, self.values, strict=True) if not pair[0].levels]

    def groups(self, name: str) -> Positions:
        """Each row's value of any column, or its cell of "a:b", numbered from 0 by first appearance.

        −1 where it is missing.
        """
        if name not in self._groups:
            first, *others = (factorized(self.column(each))[0] for each in grouping_columns(self.frame, name))
            self._groups[name] = reduce(cells_of, others, first)
        return self._groups[name]

    def group_labels(self, name: str, rows: Sequence[int] | Positions) -> list[str]:
        """What the user calls the group of each of these rows."""
        columns = [self.column(each).take(rows) for each in grouping_columns(self.frame, name)]
        return [":".join(map(level_label, values)) for values in zip(*columns, strict=True)]

    def only(self, rows: NDArray[np.intp]) -> tuple[pd.DataFrame, Spec]:
        """What to fit for this model on some of the rows in use. By position, because labels may repeat."""
        spec = replace(self.spec, formula=self.formula.text, excluded=(), preparation=Preparation())
        if spec.weight_type == "frequency":  # the rows in use are repeated already
            spec = replace(spec, weights=None, weight_type="precision")
        return self.frame.iloc[rows if self.positions is None else self.positions[rows]], spec

    def row_names(self, positions: Sequence[int] | NDArray[np.intp]) -> list[str]:
        """What the user calls these rows: their label, or else their original number."""
        positions = np.asarray(positions, dtype=np.intp)
        return row_names(
            self.frame, self.spec.label, positions if self.positions is None else self.positions[positions]
        )

    def row_order(self, name: str) -> NDArray[np.intp]:
        """The rows that have a value in this column, earliest first. Ties keep the file's order."""
        cells = Cells(self.column(name).to_frame())
        codes, _ = cells.levels(name) if cells.holds_category(Name(name)) else (None, None)
        keys = cells.numbers(Name(name)) if codes is None else np.where(codes < 0, np.nan, codes)
        return np.argsort(keys, kind="stable")[: len(keys) - int(np.isnan(keys).sum())]

    @cached_property
    def source(self) -> RowSource:
        """For the solver: the working columns, then the response less its centre and offset; times √w."""
        # No reference to self: a cycle would keep a large fit in memory until the collector runs.
        centre = self.response_location.centre
        fill = partial(_fill, self.layout, self.values, self.response_less_offset, centre, self.root_weights)
        return RowSource(self.n, self.layout.width + 1, fill)

    def matrix(self, scales: Mapping[Piece, Scale], rows: slice | Positions = slice(None)) -> Array:
        """X itself, in the user's units or as `scales` says, and unweighted. The solver never needs it."""
        layout = self.layout

        def write(part: Part, values: Values, out: Array) -> None:
            variable = layout.variables[part.variable]
            if not variable.scalable:
                return layout.write_working(part, values, out)
            scale = scales.get((part.variable, part.pieces[0]), Scale("", 0, 1, 0))
            for row, power in zip(out, part.pieces, strict=True):
                before, after = (power, 1) if variable.separate_powers else (1, power)
                row[:] = ((values**before - scale.shift) / scale.divisor) ** after

        whole = np.empty((layout.width, len(self.response[rows])))
        with np.errstate(over="ignore", invalid="ignore"):
            layout.fill(self.values, rows, whole, write)
        return whole.T

    def moments(self, values: Array) -> tuple[float, float]:
        """The mean and the SD (n − 1), weighted if the fit is."""
        mean = float(np.average(values, weights=self.weights))
        variance = float(np.average((values - mean) ** 2, weights=self.weights))
        return mean, math.sqrt(variance * self.n / (self.n - 1))

    def replay(
        self, frame: pd.DataFrame, finite: Iterable[str]
    ) -> tuple[RowSource, Array | float, list[Problem]]:
        """The working columns and the offset of new rows, with this fit's centring, bases and levels.

        A row named in a problem holds meaningless numbers, and spoils no other. `finite` names columns
        that are known to need no search for gaps.
        """
        cells, layout = Cells(frame), self.layout
        cells.take_as_finite(finite)
        values = [variable.replay(cells) for variable in layout.variables]
        offset = sum((cells.numbers(node, "An offset") for node in self.formula.offsets), start=0.0)
        missing = [Problem(f"{quoted(name)} is missing", rows) for name, rows in cells.missing.items()]
        source = RowSource(len(frame), layout.width, lambda rows, out: layout.fill(values, rows, out))
        return source, offset, missing + cells.problems


def _fill(
    layout: Layout,
    values: Sequence[Values],
    response: Array,
    centre: float,
    roots: Array | None,
    rows: slice,
    out: Array,
) -> None:
    layout.fill(values, rows, out)
    np.subtract(response[rows], centre, out=out[-1])
    if roots is not None:
        out *= roots[rows]


def grouping_columns(frame: pd.DataFrame, name: str) -> list[str]:
    """A column, or failing that the columns in "block:plot"."""
    return [name] if name in frame.columns else [part.strip().strip("`") for part in name.split(":")]


def cells_of(first: Positions, second: Positions) -> Positions:
    """Numbers the cells of two groupings, as `Design.groups` does."""
    cells, known = np.full(len(first), -1), (first >= 0) & (second >= 0)
    cells[known] = pd.factorize((first * (second.max() + 1) + second)[known])[0]
    return cells


def row_names(frame: pd.DataFrame, label: str | None, positions: NDArray[np.intp]) -> list[str]:
    """By position in the frame: the label column's text, or the row's number where it has none."""
    numbers = frame.index[positions].tolist()
    labels = frame[label].iloc[positions].tolist() if label in frame.columns else numbers
    return [
        level_label(number if pd.isna(text) else text) for number, text in zip(numbers, labels, strict=True)
    ]
