"""Tries every column as a grouping or a time order, and ranks what it finds by the harm that it does."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from weakref import WeakKeyDictionary

import numpy as np

from regress.core.blocks import Array, Positions
from regress.diagnosis import policy
from regress.diagnosis.structure.columns import Column
from regress.diagnosis.structure.groups import Glance, Grouped, Panel, glance, measure
from regress.diagnosis.structure.layout import Layout
from regress.diagnosis.structure.orders import find_serial, in_blocks
from regress.diagnosis.structure.scores import Scores, powers, without_curve
from regress.diagnosis.structure.series import Serial
from regress.inference.fit import Fit

MOST_MEASURED, MEASURED_ROWS = 6, 2_000_000  # groupings, and their rows in all
CROSSED_COLUMNS, CROSSED_ROWS = 8, 4_000_000  # likewise for the cells of two columns
MOST_CODED_LEVELS = 12  # of a number that is crossed although nothing shows it to be a label
SMOOTH_SHARE = 0.5  # of the differences between a number's levels; with more, it measures something
PILED_UP = 0.6  # of the rows; a number with more at its three lowest values counts something
NEARLY = 0.75  # of the largest factor

# What the findings saw, for the remedies. A whole Structure would keep its fit alive.
_unnamed: WeakKeyDictionary[Fit, Positions | None] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Structure:
    scores: Scores
    grouped: Grouped | None  # by the grouping that makes the best clusters
    serial: Serial | None
    omitted: Grouped | None  # a column with few levels that the model lacks
    doubtful: Grouped | None  # a covariate is given to whole groups, which may or may not move together
    time: str | None  # the column that was taken for time


def find_structure(fit: Fit, basis: Array, residuals: Array, order: str | None) -> Structure | None:
    """`basis` is Q, transposed. None where there are no residuals, or no finite answer."""
    if fit.estimates.exact or not residuals.any() or fit.estimates.unbounded(fit.question.loadings).all():
        return None
    scores, layout = Scores(fit, basis, residuals), Layout(fit, order)
    serial = find_serial(scores, layout)
    found = list(_groupings(scores, layout, serial))
    real = [each for each in found if each.margin > 0 and not layout.follows_response(each.column)]
    clusters = [each for each in real if _could_cluster(layout, each)]
    omitted = (each for each in real if each not in clusters and _is_omitted(layout, each.column))
    unproven = (each for each in found if each.margin <= 0 and each.wrong and each.factor > 1)
    return Structure(
        scores,
        _best(layout, clusters),
        serial,
        max(omitted, key=lambda each: each.evidence, default=None),
        next(
            (each for each in unproven if layout.is_design(each.column) and layout.is_label(each.column)),
            None,
        ),
        layout.times[0].name if layout.times else None,
    )


def own_structure(fit: Fit, basis: Array, order: str | None) -> Structure | None:
    """Of the fit's residuals as they are."""
    found = find_structure(fit, basis, fit.estimates.weighted_residuals, order)
    if order == fit.spec.order:
        grouped = found.grouped if found else None
        _unnamed[fit] = grouped.column.codes if grouped and grouped.wrong else None
    return found


def unnamed_groups(fit: Fit) -> Positions | None:
    """The groups whose rows move together, though the errors do not allow for it yet."""
    if fit not in _unnamed:
        own_structure(fit, fit.estimates.orthonormal().T, fit.spec.order)
    return _unnamed[fit]


def _groupings(scores: Scores, layout: Layout, serial: Serial | None) -> Iterator[Grouped]:
    """All get a glance, and the most promising are measured."""
    columns = [each for each in layout.repeating if _may_group(layout, each, serial)]
    glances = {each: glance(scores, each) for each in columns if not layout.is_covered(each)}
    cells = [] if serial and serial.wrong else list(_cells(layout, columns, glances))
    glances |= {each: glance(scores, each) for each in cells if not layout.is_covered(each)}
    designed = [each for each in glances if layout.is_design(each) or layout.panels.get(each)]

    def promise(column: Column) -> tuple[bool, float]:
        z = glances[column].z
        many = column.levels >= policy.FEWEST_CLUSTERS or layout.is_time(column)
        return column in designed or column in layout.panels or (z > 2 and many), z

    shortlist = sorted((each for each in glances if promise(each) > (False, 0)), key=promise, reverse=True)
    for column in shortlist[: int(np.clip(MEASURED_ROWS // layout.n, 2, MOST_MEASURED))]:
        alpha = policy.ALPHA_GROUPS / len(glances)
        alpha += policy.ALPHA_BY_DESIGN / len(designed) if column in designed else 0
        yield measure(scores, column, glances[column].ratios, alpha, _panel(scores, layout, column))


def _may_group(layout: Layout, column: Column, serial: Serial | None) -> bool:
    """The stretches and seasons of a series are no groups. Nor are a covariate's values: that is a curve."""
    single = serial and not serial.series.tied and serial.series.unit is None
    if serial and single and (column.is_time or in_blocks(column.codes[serial.series.rows])):
        return False
    return column.name not in layout.measurements or layout.is_label(column)


def _panel(scores: Scores, layout: Layout, unit: Column) -> Panel | None:
    """None where the clusters in use would have to be allowed for, or the file is sorted by the response."""
    if unit not in layout.panels or layout.fit.spec.groupings:
        return None
    if (time := layout.panels[unit]) is None:
        steps = np.diff(layout.design.response)[np.diff(unit.codes) == 0]
        if (steps >= 0).all() or (steps <= 0).all():
            return None
    return Panel(scores, unit, time)


def _cells(layout: Layout, columns: list[Column], glances: dict[Column, Glance]) -> Iterator[Column]:
    """Those that look designed, as the whole plots of a split plot or the classes within schools do."""
    n, fewest = layout.n, policy.FEWEST_CLUSTERS
    factors = [each for each in columns if each.levels <= n / 4 and not each.is_time]
    factors = [each for each in factors if each.levels <= MOST_CODED_LEVELS or layout.is_label(each)]
    factors.sort(
        key=lambda each: (each.name not in layout.in_model, -glances[each].z if each in glances else 0)
    )
    pairs = (
        (a, b)
        for a, b in combinations(factors[:CROSSED_COLUMNS], 2)
        if fewest <= a.levels * b.levels <= 2 * n
    )
    for first, second in islice(pairs, CROSSED_ROWS // n):
        cells = first.crossed(second)
        new = max(first.levels, second.levels, fewest - 1) < cells.levels <= n / 2
        if new and (cells.balanced or cells.contiguous or layout.assigned(cells)):
            yield cells


def _could_cluster(layout: Layout, found: Grouped) -> bool:
    column = found.column
    periods = layout.is_time(column) and column in layout.panels.values()
    many = column.levels >= policy.FEWEST_CLUSTERS
    if not (many or periods or found.panel or column.named_as_group or layout.is_design(column)):
        return False
    return layout.is_label(column) or bool(layout.panels.get(column)) or _is_rough(found.scores, column)


def _is_rough(scores: Scores, column: Column) -> bool:
    """Neighbouring values of a measurement have similar residuals. Those of an identifier do not."""
    sizes = column.sizes[: column.levels]
    if sizes[:3].sum() > PILED_UP * scores.n and column.levels >= policy.FEWEST_CLUSTERS:
        return False
    means = np.bincount(column.codes, scores.residuals)[: column.levels] / sizes
    curve, between = powers(np.arange(column.levels), min(4, column.levels // 3)), sizes @ means**2
    left, df = without_curve(means, sizes, curve), column.levels - curve.shape[1]
    noise = max(scores.n - float(between), 0.0) / column.repeats
    rough, whole = left @ left - noise * df, between - noise * (column.levels - 1)
    return bool(rough > max(SMOOTH_SHARE * whole, 2 * noise * np.sqrt(2 * df)))


def _is_omitted(layout: Layout, column: Column) -> bool:
    return column.levels < policy.FEWEST_CLUSTERS and column.name not in layout.in_model


def _best(layout: Layout, found: list[Grouped]) -> Grouped | None:
    """Of those that do about equal harm: the coarsest to which the covariate is given, or the surest."""
    single = max((each.factor for each in found if not each.column.parents), default=0)
    found = [
        each
        for each in found
        if not each.column.parents or NEARLY * each.factor > single or layout.assigned(each.column)
    ]
    largest = max((each.factor for each in found), default=1)

    def rank(each: Grouped) -> tuple[float, ...]:
        near = each.wrong and each.factor >= max(NEARLY * largest, 1)
        given = near and any(name in each.scores.names[each.worst] for name in layout.assigned(each.column))
        proper = each.column.name not in layout.measurements or layout.is_time(each.column)
        return each.wrong, near, proper, given, -each.column.levels * given, each.evidence, each.margin

    return max(found, key=rank, default=None)
