"""What a table's layout says before any residual is looked at: which columns name groups, or count time."""

from functools import cached_property
from itertools import compress

import numpy as np

from regress.core.blocks import Array
from regress.core.groups import group_values, is_constant_within
from regress.design.derived import source_columns
from regress.diagnosis import policy
from regress.diagnosis.structure.columns import (
    FEWEST_REPEATS,
    FIRST_LOOK,
    Column,
    candidates,
    column_of,
    distinct,
)
from regress.inference.fit import Fit

MOST_TIMES = 4
FIRST_ROWS = 200
FEWEST_ASSIGNED = 4  # groups
STRAY_SHARE = 0.05  # of the rows; a column with fewer repeats tells the rows apart


class Layout:
    def __init__(self, fit: Fit, order: str | None) -> None:
        self.fit, self.design, self.n = fit, fit.design, fit.design.n
        self.columns = distinct(candidates(fit))
        self.repeating = [each for each in self.columns if self.repeats(each)]
        self.order = None if order is None else column_of(order, fit.design.column(order))
        self.in_model = set(source_columns(fit.design.formula.input_columns))
        # Frequency weights repeat the rows, and the copies stand side by side.
        self.file_order_counts = fit.spec.weight_type != "frequency" and order is None
        self._assigned: dict[Column, dict[str, Array]] = {}

    def repeats(self, column: Column) -> bool:
        return column.repeats >= max(FEWEST_REPEATS, STRAY_SHARE * self.n)

    def is_time(self, column: Column) -> bool:
        return column.is_time or (self.order is not None and column.name == self.order.name)

    @cached_property
    def times(self) -> list[Column]:
        """The finest first."""
        times = sorted((each for each in self.columns if each.is_time), key=lambda each: -each.levels)
        return [self.order] if self.order else times[:MOST_TIMES]

    @cached_property
    def panels(self) -> dict[Column, Column | None]:
        """Each column that may name units, with its time; None where that is the file's order."""
        even = (each for each in self.repeating if each.sizes.max() <= 2 * np.median(each.sizes))
        grids = sorted((each for each in even if each.on_grid), key=lambda each: each.levels)[:MOST_TIMES]
        found: dict[Column, Column | None] = {}
        for unit in (each for each in self.repeating if not self.is_time(each)):
            tried = [*self.times, *(each for each in grids if each.levels * unit.levels < 2 * self.n)]
            many = unit.levels >= policy.FEWEST_CLUSTERS
            if time := next((each for each in tried if each is not unit and unit.is_key_with(each)), None):
                found[unit] = time
            elif many and unit.contiguous and self.file_order_counts and self.is_label(unit):
                found[unit] = None
        return found

    @cached_property
    def measurements(self) -> set[str]:
        """The columns that the model reads as numbers."""
        numbers = [variable.expression for variable, _ in self.design.measurements]
        factors = (factor for factor in self.design.formula.factors if factor.expression in numbers)
        return {name for factor in factors for name in source_columns(factor.columns)}

    def assigned(self, column: Column) -> dict[str, Array]:
        """The covariates that are given to whole groups, with each group's value."""
        if column not in self._assigned:
            covariates = zip(self.design.layout.variables, self.design.values, strict=True)
            own = {column.name, *(each.name for each in column.parents)}
            self._assigned[column] = {
                variable.label: level
                for variable, values in compress(covariates, self._alike_at_first(column))
                if (level := group_values(column.codes, values)) is not None
                and own.isdisjoint(source_columns([variable.label]))
                and _beyond_chance(level, column)
                and not any(is_constant_within(each.codes, values) for each in column.parents)
            }
        return self._assigned[column]

    @cached_property
    def _first_rows(self) -> Array:
        return np.array([values[:FIRST_ROWS] for values in self.design.values], float).reshape(
            -1, min(self.n, FIRST_ROWS)
        )

    def _alike_at_first(self, column: Column) -> Array:
        """By covariate: whether it is constant within groups in the first rows. Most are not."""
        codes = column.codes[:FIRST_ROWS]
        last = np.empty(len(column.sizes), np.intp)
        last[codes] = np.arange(len(codes))
        return np.asarray((self._first_rows == self._first_rows[:, last[codes]]).all(axis=1))

    def is_design(self, column: Column) -> bool:
        """Whether a covariate is given to its groups, as a treatment is to schools."""
        fewest = policy.FEWEST_CLUSTERS if column.name in self.in_model else FEWEST_ASSIGNED
        return column.levels >= fewest and bool(self.assigned(column))

    def is_label(self, column: Column) -> bool:
        """Whether a column plainly names groups, and measures nothing."""
        if column.values is None or self.is_time(column) or column.named_as_group:
            return True
        if column.contiguous and not column.sorted:
            return True
        if column.name in self.measurements:
            return False
        return column.balanced or any(map(_jumbled, self.assigned(column).values()))

    def is_covered(self, column: Column) -> bool:
        """Whether each group lies within one of the clusters, periods or units that the errors allow for."""
        names = (
            self.fit.uncertainty.columns if self.fit.uncertainty.dependence == 1 else self.fit.spec.groupings
        )
        return any(is_constant_within(column.codes, self.design.groups(name)) for name in names)

    def follows_response(self, column: Column) -> bool:
        """Whether it is a rounding, a grade or another copy of the response."""
        if self.is_time(column) or column.parents:
            return False
        low, high = np.full(len(column.sizes), np.inf), np.full(len(column.sizes), -np.inf)
        for rows in (slice(FIRST_LOOK), slice(FIRST_LOOK, None)):  # most overlap in the first rows already
            np.minimum.at(low, column.codes[rows], self.design.response[rows])
            np.maximum.at(high, column.codes[rows], self.design.response[rows])
            seen = np.flatnonzero(np.isfinite(low[: column.levels]))
            order = seen[np.argsort(low[seen] + high[seen])]
            if (high[order][:-1] > low[order][1:]).any():
                return False
        if ((low := low[: column.levels]) < high[: column.levels]).any():
            return True
        # A response that is measured once for each group, and repeated in its rows, is dependence indeed.
        return column.levels < policy.FEWEST_CLUSTERS if column.values is None else not _jumbled(low)


def _beyond_chance(level: Array, column: Column) -> bool:
    """Whether values that are constant within each group would seldom be so if they were shuffled."""
    shares = np.bincount(np.unique(level, return_inverse=True)[1], column.sizes) / len(column.codes)
    return bool(column.repeats * np.log(shares @ shares) < np.log(1e-4))


def _jumbled(level: Array) -> bool:
    """Whether the groups' values go up and down along their own numbers, as no function of those would."""
    steps = np.diff(level.astype(float))
    return bool(np.count_nonzero(np.diff(np.sign(steps[steps != 0]))) >= max(2, len(level) / 10))
