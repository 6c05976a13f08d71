"""Tries every column as a grouping or a time order, and picks the dependence that does most harm."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from regress.core.blocks import Array
from regress.design.derived import source_columns
from regress.diagnosis import policy
from regress.diagnosis.structure import groups, series
from regress.diagnosis.structure.columns import (
    FEWEST_REPEATS,
    Column,
    candidates,
    column_of,
    distinct,
    named_as_group,
)
from regress.diagnosis.structure.groups import Grouped, Panel
from regress.diagnosis.structure.scores import Scores, powers, without_curve
from regress.diagnosis.structure.series import Serial, Series
from regress.inference.fit import Fit

MOST_MEASURED = 6  # groupings
MEASURED_ROWS = 2_000_000  # summed over those groupings
CROSSED_COLUMNS, CROSSED_ROWS = 8, 4_000_000  # likewise for the cells of two columns
MOST_TIMES = 4
FEWEST_PERIODS = 10  # of a series whose periods have several rows
LONG_UNIT = 15  # rows; a few units this long are series, not clusters
FEWEST_ASSIGNED = 4  # groups
SMOOTH_SHARE = 0.5  # of the differences between a number's levels; with more, it measures something
NEARLY = 0.75  # of the largest factor


@dataclass(frozen=True, eq=False)
class Structure:
    scores: Scores
    grouped: list[Grouped]  # by groupings that could be clusters, the most harmful first
    serial: Serial | None
    omitted: Grouped | None  # a measurement, or a column with few levels, that the model lacks
    doubtful: Grouped | None  # a covariate is given to whole groups, too few to show if they move together
    times: list[str]  # the columns that were tried as time


def find_structure(fit: Fit, basis: Array, residuals: Array, order: str | None) -> Structure | None:
    """`basis` is Q, transposed. None where there are no residuals, or no finite answer."""
    if fit.estimates.exact or not residuals.any() or fit.estimates.unbounded(fit.question.loadings).all():
        return None
    return Search(Scores(fit, basis, residuals), order).run()


class Search:
    def __init__(self, scores: Scores, order: str | None) -> None:
        self.scores, self.fit, self.n = scores, scores.fit, scores.n
        self.columns = distinct(candidates(self.fit))
        self.order = None if order is None else column_of(order, self.fit.design.column(order))
        self.in_model = set(source_columns(self.fit.design.formula.input_columns))
        self.repeating = [each for each in self.columns if each.repeats >= max(FEWEST_REPEATS, self.n / 20)]
        self._assigned: dict[Column, list[str]] = {}

    def run(self) -> Structure:
        serial = self._serial()
        found = list(self._grouped(serial))
        real = [each for each in found if each.margin > 0]
        clusters = [each for each in real if self._could_cluster(each)]
        others = [each for each in real if each not in clusters and self._is_omitted(each.column)]
        unproven = [each for each in found if each.margin <= 0 and each.wrong and each.factor > 1]
        return Structure(
            self.scores,
            self._ranked(clusters),
            serial,
            max(others, key=lambda each: each.evidence, default=None),
            next((each for each in unproven if self._by_design(each.column)), None),
            [time.name for time in self.times],
        )

    @cached_property
    def times(self) -> list[Column]:
        if self.order is not None:
            return [self.order]
        times = [each for each in self.columns if each.is_time]
        return sorted(times, key=lambda each: -each.levels)[:MOST_TIMES]

    @cached_property
    def panels(self) -> dict[Column, Column | None]:
        """Each column that may name units, with its time; None where that is the file's order."""
        grids = [each for each in self.repeating if each.on_grid and each not in self.times]
        grids = sorted(
            (each for each in grids if each.sizes.max() <= 2 * np.median(each.sizes)),
            key=lambda each: each.levels,
        )
        found: dict[Column, Column | None] = {}
        for unit in (each for each in self.repeating if not self._is_time(each)):
            tried = [
                *self.times,
                *(each for each in grids[:MOST_TIMES] if each.levels * unit.levels < 2 * self.n),
            ]
            if time := next((each for each in tried if each is not unit and unit.is_key_with(each)), None):
                found[unit] = time
            elif unit.contiguous and unit.levels >= policy.FEWEST_CLUSTERS and self._file_order_counts:
                found[unit] = None
        return {unit: time for unit, time in found.items() if time or self._is_label(unit)}

    @property
    def _file_order_counts(self) -> bool:
        return self.fit.spec.weight_type != "frequency" and not self.order

    def _is_time(self, column: Column) -> bool:
        return column.is_time or (self.order is not None and column.name == self.order.name)

    def _serial(self) -> Serial | None:
        orders = [each for each in self._orders() if each.has_residuals]
        found = []
        for each in orders:
            sorters = self._sorters(each)
            alpha = policy.ALPHA_SERIES / len(orders)
            if each.has_slow_covariate and not any(sorters):
                alpha += policy.ALPHA_BY_DESIGN / len(orders)
            if (serial := series.measure(each, alpha)) and not (
                any(sorters) and each.is_only_sorted(*sorters)
            ):
                found.append(serial)
        return max(found, key=lambda each: (each.wrong, not each.series.tied, each.margin), default=None)

    def _orders(self) -> Iterator[Series]:
        single = next((time for time in self.times if time.repeats <= self.n / 20), None)
        if single:
            yield Series(self.scores, single)
            return
        for time in (each for each in self.times[:1] if each.levels >= FEWEST_PERIODS):
            unit = next((unit.name for unit, its in self.panels.items() if its is time), None)
            yield Series(self.scores, time, panel_unit=unit)
        long = [unit for unit in self.panels if unit.levels < min(policy.FEWEST_CLUSTERS, self.n / LONG_UNIT)]
        timed = [unit for unit in long if (time := self.panels[unit]) and self._is_time(time)]
        for unit in timed[:1]:
            yield Series(self.scores, self.panels[unit], unit)
        if (
            not timed
            and self._file_order_counts
            and not any(unit.contiguous and unit not in long for unit in self.panels)
        ):
            yield Series(self.scores, None)
        counters = (each for each in self.columns if not each.repeats and each.on_grid and not each.sorted)
        yield from (Series(self.scores, each) for each in islice(counters, 1) if not self.order)

    def _sorters(self, order: Series) -> tuple[list[Array], list[Array]]:
        """The numbers and the groupings that are sorted along an order which nothing says is time."""
        if order.time is not None and self._is_time(order.time):
            return [], []
        design, rows = self.fit.design, order.rows[: series.LONGEST]
        others = [each for each in self.repeating if not each.is_time]
        blocks = [each.codes for each in others if _in_blocks(each.codes[rows], each.sizes)]
        numbers = [design.response] if _mostly_monotone(design.response[rows]) else []
        if numbers and _in_blocks(
            design.response[rows], np.unique(design.response[rows], return_counts=True)[1]
        ):
            blocks.append(design.response)
        if not numbers:
            for name in design.frame.select_dtypes("number").columns.difference(
                list(self.in_model), sort=False
            ):
                values = design.column(name).iloc[rows].to_numpy(float, na_value=np.nan)
                if (
                    _mostly_monotone(values, 1)
                    and np.ptp(np.diff(values)) > 0.5 * np.abs(np.diff(values)).mean()
                ):
                    numbers.append(design.column(name).to_numpy(float, na_value=np.nan))
        return numbers[:3], blocks

    def _grouped(self, serial: Serial | None) -> Iterator[Grouped]:
        columns = [each for each in self.repeating if self._may_group(each, serial)]
        glances = {each: groups.glance(self.scores, each) for each in columns if not self._covered(each)}
        cells = (
            [each for each in self._cells(columns, glances) if not self._covered(each)]
            if not serial or not serial.wrong
            else []
        )
        glances |= {each: groups.glance(self.scores, each) for each in cells}
        designed = [each for each in glances if self._by_design(each) or self.panels.get(each)]

        def promise(column: Column) -> tuple[bool, float]:
            z = glances[column].z
            likely = column in designed or column in self.panels or (z > 2 and self._seems_cluster(column))
            return likely, z

        shortlist = [each for each in glances if glances[each].z > 0 or promise(each)[0]]
        shortlist.sort(key=promise, reverse=True)
        for column in shortlist[: int(np.clip(MEASURED_ROWS // self.n, 2, MOST_MEASURED))]:
            alpha = policy.ALPHA_GROUPS / len(glances)
            if column in designed:
                alpha += policy.ALPHA_BY_DESIGN / len({each.levels for each in designed})
            ordered = column in self.panels and not self.fit.spec.groupings
            ordered = ordered and (self.panels[column] is not None or not self._sorted_within(column))
            panel = Panel(self.scores, column, self.panels[column]) if ordered else None
            yield groups.measure(self.scores, column, glances[column].ratios, alpha, panel)

    def _sorted_within(self, column: Column) -> bool:
        steps = np.diff(self.fit.design.response)[np.diff(column.codes) == 0]
        return bool((steps >= 0).all() or (steps <= 0).all())

    def _may_group(self, column: Column, serial: Serial | None) -> bool:
        if serial and not serial.series.tied and serial.series.unit is None:  # stretches or seasons of it
            rows = serial.series.rows
            if column.is_time or _in_blocks(column.codes[rows], column.sizes):
                return False
        measured = column.values is not None and column.name in self._measurements
        return not measured or self._is_label(column)  # else its levels' departures are a missing curve

    @cached_property
    def _measurements(self) -> set[str]:
        factors = [variable.expression for variable, _ in self.fit.design.measurements]
        return {
            name
            for factor in self.fit.design.formula.factors
            if factor.expression in factors
            for name in source_columns(factor.columns)
        }

    def _covered(self, column: Column) -> bool:
        """Whether each group lies within one of the clusters in use."""
        return any(
            column.constant(self.fit.design.groups(name)) is not None for name in self.fit.spec.groupings
        )

    def _cells(self, columns: list[Column], glances: dict[Column, groups.Glance]) -> Iterator[Column]:
        """Those that look designed, as the whole plots of a split plot or the classes within schools do."""
        factors = [each for each in columns if each.levels <= self.n / 4 and not each.is_time]
        factors = [
            each for each in factors if each.values is None or each.levels <= 12 or self._is_label(each)
        ]
        factors.sort(
            key=lambda each: (each.name not in self.in_model, -glances[each].z if each in glances else 0)
        )
        pairs = (
            pair
            for pair in combinations(factors[:CROSSED_COLUMNS], 2)
            if policy.FEWEST_CLUSTERS <= pair[0].levels * pair[1].levels <= 2 * self.n
        )
        for first, second in islice(pairs, CROSSED_ROWS // self.n):
            cells = first.crossed(second)
            new = max(first.levels, second.levels, policy.FEWEST_CLUSTERS - 1) < cells.levels <= self.n / 2
            if new and (cells.balanced or cells.contiguous or self.assigned(cells)):
                yield cells

    def assigned(self, column: Column) -> list[str]:
        """The covariates that are given to whole groups, other than those that the grouping is made of."""
        if column not in self._assigned:
            design, own = self.fit.design, {column.name, *(each.name for each in column.parents)}
            self._assigned[column] = [
                variable.label
                for variable, values in zip(design.layout.variables, design.values, strict=True)
                if (level := column.constant(values)) is not None
                and own.isdisjoint(source_columns([variable.label]))
                and _beyond_chance(level, column)
                and all(each.constant(values) is None for each in column.parents)
            ]
        return self._assigned[column]

    def _by_design(self, column: Column) -> bool:
        return (
            column.levels >= FEWEST_ASSIGNED
            and bool(self.assigned(column))
            and (column.name not in self.in_model or column.levels >= policy.FEWEST_CLUSTERS)
        )

    def _is_label(self, column: Column) -> bool:
        """Whether the layout alone shows that a column names groups, and measures nothing."""
        if column.values is None or self._is_time(column) or named_as_group(column):
            return True
        if column.contiguous and not column.sorted:
            return True
        if column.name in self._measurements:
            return False
        design = self.fit.design
        for variable, values in zip(design.layout.variables, design.values, strict=True):
            if variable.label in self.assigned(column) and _jumbled(column.constant(values)):
                return True
        return column.balanced

    def _seems_cluster(self, column: Column) -> bool:
        return column.levels >= policy.FEWEST_CLUSTERS or self._by_design(column)

    def _could_cluster(self, found: Grouped) -> bool:
        column = found.column
        periods = self._is_time(column) and column in self.panels.values()
        if not (self._seems_cluster(column) or periods or found.panel or named_as_group(column)):
            return False
        if self._follows_response(column):
            return False
        return self._is_label(column) or bool(self.panels.get(column)) or self._is_rough(column)

    def _is_rough(self, column: Column) -> bool:
        """Neighbouring values of a measurement have similar residuals. Those of an identifier do not."""
        sizes, ranks = column.sizes[: column.levels], np.arange(column.levels)
        means = np.bincount(column.codes, self.scores.residuals)[: column.levels] / sizes
        curve = powers(ranks, min(4, column.levels // 3))
        left, noise = (
            without_curve(means, sizes, curve),
            max(1 - sizes @ means**2 / self.n, 0) * self.n / column.repeats,
        )
        df = column.levels - curve.shape[1]
        rough, whole = left @ left - noise * df, sizes @ means**2 - noise * (column.levels - 1)
        return bool(rough > max(SMOOTH_SHARE * whole, 2 * noise * np.sqrt(2 * df)))

    def _follows_response(self, column: Column) -> bool:
        """Whether it is a rounding, a grade or another copy of the response."""
        if self._is_time(column) or column.parents:
            return False
        response, low, high = (
            self.fit.design.response,
            np.full(len(column.sizes), np.inf),
            np.full(len(column.sizes), -np.inf),
        )
        np.minimum.at(low, column.codes, response)
        np.maximum.at(high, column.codes, response)
        low, high = low[: column.levels], high[: column.levels]
        if (low == high).all():
            return (
                len(np.unique(low)) == column.levels and not _jumbled(low)
                if column.values is not None
                else column.levels < policy.FEWEST_CLUSTERS
            )
        order = np.argsort(low + high)
        return bool((high[order][:-1] <= low[order][1:]).all())

    def _is_omitted(self, column: Column) -> bool:
        few = column.levels < policy.FEWEST_CLUSTERS and not column.parents
        return few and column.name not in self.in_model and not self._follows_response(column)

    def _ranked(self, found: list[Grouped]) -> list[Grouped]:
        """Of groupings that do about as much harm, the one to which a covariate is given comes first."""
        single = max((each.factor for each in found if not each.column.parents), default=0)
        found = [
            each
            for each in found
            if not each.column.parents or NEARLY * each.factor > single or self.assigned(each.column)
        ]
        largest = max((each.factor for each in found), default=1)

        def rank(each: Grouped) -> tuple[float, ...]:
            column = each.column
            near = each.wrong and each.factor > 1 and each.factor >= NEARLY * largest
            given = near and any(name in each.scores.names[each.worst] for name in self.assigned(column))
            proper = column.values is None or named_as_group(column), column.name not in self._measurements
            return (
                each.wrong,
                near,
                given,
                -column.levels * given,
                round(each.evidence, 3),
                *proper,
                each.margin,
            )

        return sorted(found, key=rank, reverse=True)


def _beyond_chance(level: Array, column: Column) -> bool:
    """Whether values that are constant within each group would seldom be so if they were shuffled."""
    shares = np.bincount(np.unique(level, return_inverse=True)[1], column.sizes) / len(column.codes)
    return bool(column.repeats * np.log(shares @ shares) < np.log(1e-4))


def _jumbled(level: Array | None) -> bool:
    """Whether the groups' values go up and down along their own numbers, as no function of those would."""
    if level is None:
        return False
    steps = np.diff(level.astype(float))
    return np.count_nonzero(np.diff(np.sign(steps[steps != 0]))) >= max(2, len(level) / 10)


def _in_blocks(codes: Array, sizes: Array) -> bool:
    """Whether the value changes far less often from row to row than in a shuffled file."""
    return bool(
        np.mean(np.diff(codes) != 0) < 0.34 * (1 - sizes @ sizes.astype(float) / float(sizes.sum()) ** 2)
    )


def _mostly_monotone(values: Array, share: float = 0.9) -> bool:
    """As where a file is sorted by these values, or by groups and then by them."""
    steps = np.diff(values)
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) >= share and np.ptp(values) > 0)
