"""The table's columns as possible groupings and time orders, and the signs of either in their values."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regress.core.blocks import Positions
from regress.core.groups import is_constant_within
from regress.core.sampling import sample_positions
from regress.design.derived import source_columns
from regress.design.levels import is_category
from regress.design.timeline import time_ranks
from regress.inference.fit import Fit
from regress.tables.columns import as_numbers, sounds_like_identifier

FIRST_LOOK = 20_000  # rows; on a million, pairs still leave 200 repeats among so many
MOST_MISSING = 0.2
FEWEST_REPEATS = 4
EVEN_SIZES = 0.5  # the most that the SD of the groups' sizes may be, over their mean
YEARS = 1500, 2100
_PERIOD = re.compile(r"(1[5-9]|20)\d\d(-\d\d|[ -]?Q[1-4]|M\d\d)")  # text that sorts as time does
_TIME_NAME = re.compile(
    r"(?i)(^|[\W_\d])(t|yr|qtr|tt)([\W_\d]|$)|date|time|year|month|quarter|week|day|hour|period|wave|visit"
)


@dataclass(frozen=True, eq=False)
class Column:
    """A column, or the cells of two. A row with no value is a group of its own, numbered after the rest."""

    name: str
    codes: Positions  # of numbers and dates, their ranks
    levels: int
    values: pd.Index | None = None  # the distinct numbers or dates, sorted
    parents: tuple["Column", ...] = ()
    dated: bool = False

    @cached_property
    def sizes(self) -> Positions:
        return np.bincount(self.codes)

    @cached_property
    def repeats(self) -> int:
        return len(self.codes) - len(self.sizes)

    @cached_property
    def balanced(self) -> bool:
        """Most groups have the same size, which comes of a design and not of measuring."""
        sizes = self.sizes[: self.levels]
        return bool(np.bincount(sizes)[2:].max(initial=0) >= 0.8 * len(sizes))

    @cached_property
    def contiguous(self) -> bool:
        """Each group's rows stand together in the file."""
        return bool(np.count_nonzero(np.diff(self.codes)) < 1.05 * len(self.sizes))

    @cached_property
    def sorted(self) -> bool:
        steps = np.diff(self.codes[self.codes < self.levels])
        return bool((steps >= 0).all() or (steps <= 0).all())

    @cached_property
    def on_grid(self) -> bool:
        """Mostly at equal steps, as periods are."""
        if self.values is None or self.levels < 3:
            return False
        steps = np.diff(as_numbers(pd.Series(self.values[:FIRST_LOOK])))
        step = np.median(steps)
        return bool(np.mean(np.abs(steps - step) <= 0.1 * step) >= 0.7)

    @property
    def named_as_group(self) -> bool:
        return sounds_like_identifier(self.name)

    @property
    def is_calendar(self) -> bool:
        if self.values is None or self.dated or self.values.dtype.kind == "m":
            return self.dated
        return bool(YEARS[0] <= self.values[0] and self.values[-1] <= YEARS[1])

    @cached_property
    def is_time(self) -> bool:
        """Dates, or evenly filled periods. Years of birth and hours worked fill theirs unevenly."""
        if self.values is None or self.dated:
            return self.dated
        sizes = self.sizes[: self.levels]
        even = sizes.std() <= EVEN_SIZES * sizes.mean()
        return bool((self.is_calendar or _TIME_NAME.search(self.name)) and even and self.on_grid)

    @cached_property
    def periods(self) -> Positions:
        """Of each level, counted in the table's own steps."""
        return np.arange(self.levels) if self.values is None else time_ranks(pd.Series(self.values))[1]

    def crossed(self, other: "Column") -> "Column":
        codes, cells = pd.factorize(self.codes * len(other.sizes) + other.codes)
        return Column(f"{self.name}:{other.name}", codes, len(cells), parents=(self, other))

    def is_key_with(self, other: "Column") -> bool:
        """Whether no two rows share both values, though they would by chance."""
        n, cells = len(self.codes), self.levels * other.levels
        if not (0.8 * n <= cells <= n * n / 16 and min(self.repeats, other.repeats) >= n / 3):
            return False
        keys = self.codes * len(other.sizes) + other.codes
        return pd.Index(keys[: FIRST_LOOK // 10]).is_unique and bool(np.diff(np.sort(keys)).all())


def column_of(name: str, cells: pd.Series) -> Column:
    dated = _is_dated(cells)
    ranked = dated or not is_category(cells)
    codes, values = pd.factorize(cells, sort=ranked)
    values = pd.RangeIndex(len(values)) if dated and is_category(cells) else values
    missing = np.flatnonzero(codes < 0)
    codes[missing] = len(values) + np.arange(len(missing))
    return Column(name, codes, len(values), pd.Index(values) if ranked else None, dated=dated)


def _is_dated(cells: pd.Series) -> bool:
    if not is_category(cells):
        return cells.dtype.kind == "M"
    first = [cell for cell in cells.array[:20].tolist() if isinstance(cell, str)]
    return bool(first) and all(map(_PERIOD.match, first))


def candidates(fit: Fit) -> Iterator[Column]:
    """Each column that has repeated values or may count time, other than the response's own."""
    design, sample = fit.design, sample_positions(fit.design.n, FIRST_LOOK)
    skipped = {*source_columns(design.formula.response_columns), *design.derived}
    skipped |= {*design.frame.attrs.get("unsettled", ())}
    copies = fit.spec.weight_type == "frequency"
    for name in design.frame.columns:
        if name in skipped or not isinstance(name, str) or design.frame[name].dtype.kind == "c":
            continue
        cells = design.column(name)
        try:
            column = column_of(name, cells) if _promising(name, cells, sample) else None
        except (TypeError, NotImplementedError):  # cells that hold lists or the like
            continue
        if column is None or column.levels < 2 or len(column.sizes) - column.levels > MOST_MISSING * design.n:
            continue
        if not (copies and column.levels == design.index.nunique() and not column.is_time):
            yield column


@np.errstate(invalid="ignore")  # a column may hold infinities
def _promising(name: str, cells: pd.Series, sample: Positions) -> bool:
    """Spares most measurements and row names the cost of being numbered."""
    if cells.dtype.kind == "M" or (cells.dtype.kind in "fiu" and _TIME_NAME.search(name)):
        return True
    if cells.dtype.kind not in "fiu":
        return (
            isinstance(cells.dtype, pd.CategoricalDtype)
            or _is_dated(cells)
            or not cells.iloc[sample].is_unique
        )
    steps = np.diff(values := np.sort(as_numbers(cells)[sample]))
    if len(sample) == len(cells) and np.mean(steps == steps[0]) > 0.7:  # it counts the rows
        return True
    whole = (values == np.floor(values))[np.isfinite(values)].all()
    return int(np.count_nonzero(steps == 0)) >= (
        FEWEST_REPEATS if whole else len(sample) ** 2 / len(cells) / 3
    )


def distinct(columns: Iterable[Column]) -> list[Column]:
    """Of columns that form the same groups, such as a school and its mean income, the likeliest name."""

    def likelihood(column: Column) -> tuple[bool, ...]:
        whole = column.values is None or not (as_numbers(pd.Series(column.values)) % 1).any()
        return column.is_time, column.values is None, column.named_as_group, whole

    alike: dict[tuple[int, int], list[Column]] = {}
    for column in columns:
        others = alike.setdefault((column.levels, int(column.sizes @ column.sizes)), [])
        same = (
            j
            for j, other in enumerate(others)
            if column.repeats and is_constant_within(other.codes, column.codes)
        )
        if (place := next(same, None)) is None:
            others.append(column)
        elif likelihood(column) > likelihood(others[place]):
            others[place] = column
    return [column for others in alike.values() for column in others]
