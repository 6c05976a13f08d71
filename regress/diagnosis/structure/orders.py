"""The orders along which rows may be a series, and the sorted files that only look like one."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.groups import group_sums
from regress.diagnosis import policy
from regress.diagnosis.structure.columns import Column
from regress.diagnosis.structure.layout import Layout
from regress.diagnosis.structure.scores import Scores, powers, without_curve
from regress.diagnosis.structure.series import LONGEST, Serial, Series, measure
from regress.tables.columns import as_numbers

FEWEST_PERIODS = 10  # of a series whose periods have several rows
LONG_UNIT = 15  # rows; a few units this long are series, not clusters
LEAST_LEFT = 0.2  # the correlation that must remain once the columns that sort the file are taken out
MOSTLY = 0.9  # of the steps go one way where a file is sorted by groups, and within them by the response
NEARLY_ALWAYS = 0.97  # the same for other columns, many of which rise in a series too
MOST_SORTERS = 3


def find_serial(scores: Scores, layout: Layout) -> Serial | None:
    orders, found = [each for each in _orders(scores, layout) if each.has_residuals], []
    for series in orders:
        timed = series.time is not None and layout.is_time(series.time)
        if not timed and _sorted_by_response(layout, series.rows[:LONGEST]):
            continue
        numbers, blocks = ([], []) if timed else _sorters(layout, series.rows[:LONGEST])
        sorted_by_others = bool(numbers or blocks)
        by_design = series.has_slow_covariate and not sorted_by_others
        serial = measure(series, (policy.ALPHA_SERIES + policy.ALPHA_BY_DESIGN * by_design) / len(orders))
        if serial and not (sorted_by_others and _only_sorted(series, numbers, blocks)):
            found.append(serial)
    return max(found, key=lambda each: (each.wrong, not each.series.tied, each.margin), default=None)


def _orders(scores: Scores, layout: Layout) -> Iterator[Series]:
    times, panels = layout.times, layout.panels
    # Days of the month and hours of the day come round again, so they alone put nothing in order.
    named = (*panels.values(), layout.order)
    running = [time for time in times if time.is_calendar or time.sorted or time in named]
    if single := next((time for time in times if not layout.repeats(time)), None):
        yield Series(scores, single)
        if single not in running and layout.file_order_counts:
            yield Series(scores, None)
        return
    in_parts = len(times) > 1 and not layout.repeats(reduce(Column.crossed, times))  # such as year and month
    if in_parts and any(time.sorted for time in times):
        yield Series(scores, None)
        return
    # Where time is a covariate, a pattern in the periods' means is a curve in it, and no series.
    if running and (time := running[0]).levels >= FEWEST_PERIODS and time.name not in layout.measurements:
        units = (unit.name for unit in panels if panels[unit] is time)
        yield Series(scores, time, panel_unit=next(units, None))
    long = [unit for unit in panels if unit.levels < min(policy.FEWEST_CLUSTERS, layout.n / LONG_UNIT)]
    if unit := next((unit for unit in long if panels[unit] in times), None):
        if not (layout.fit.spec.groupings and layout.is_covered(unit)):
            yield Series(scores, panels[unit], unit)
    elif layout.file_order_counts and not _is_laid_out(layout, long):
        yield Series(scores, None)
    counters = (each for each in layout.columns if not each.repeats and each.on_grid and not each.sorted)
    if layout.order is None and (counter := next(counters, None)):
        yield Series(scores, counter)


def _is_laid_out(layout: Layout, long: list[Column]) -> bool:
    """Whether the file goes through a panel or the cells of an experiment, and not through time."""
    for unit, time in layout.panels.items():
        if unit not in long and (unit.contiguous or time in layout.times):
            return True
    # A covariate that is given to groups moves slowly down the file only because their rows stand together.
    runs = (
        each for each in layout.repeating if not each.is_time and np.mean(np.diff(each.codes) == 0) >= 0.5
    )
    if any(layout.is_design(each) and layout.is_label(each) for each in runs):
        return True
    categories = {variable.label for variable, _ in layout.design.categories}
    factors = [
        each
        for each in layout.repeating
        if not each.is_time and (each.values is None or {each.name, f"factor({each.name})"} & categories)
    ]
    blocks = [each for each in factors if in_blocks(each.codes)]
    if not any(each.levels > 2 for each in blocks):
        return False
    cells = 1 + np.any([np.diff(each.codes) != 0 for each in blocks], axis=0).sum()
    return layout.n / cells < LONG_UNIT or sum(each.balanced for each in factors) > 2


def _blocks(layout: Layout, rows: Positions) -> list[Column]:
    return [each for each in layout.repeating if not each.is_time and in_blocks(each.codes[rows])]


def _sorted_by_response(layout: Layout, rows: Positions) -> bool:
    """Beyond doubt: a series may only grow, but it neither starts afresh in each block nor stands still."""
    response = layout.design.response[rows]
    if _one_way(response) == 1:
        return in_blocks(np.unique(response, return_inverse=True)[1])
    edges = [np.diff(each.codes[rows]) != 0 for each in _blocks(layout, rows)]
    return bool(edges) and _one_way(response, ~np.any(edges, axis=0)) == 1


def _sorters(layout: Layout, rows: Positions) -> tuple[list[Array], list[Array]]:
    """Along these rows: the numbers that are sorted, and the groupings whose values come in blocks."""
    design = layout.design
    grouped = _blocks(layout, rows)
    # One such covariate, as for a law from some date on, has its blocks' levels in the model already.
    fitted = len(grouped) == 1 and grouped[0].name in layout.in_model
    fitted = fitted and (grouped[0].levels == 2 or grouped[0].name not in layout.measurements)
    blocks: list[np.ndarray] = [] if fitted else [each.codes[rows] for each in grouped]
    if _one_way(response := design.response[rows]) >= MOSTLY:
        return [response], blocks + [response] * in_blocks(np.unique(response, return_inverse=True)[1])
    others = (name for name in design.frame.select_dtypes("number") if name not in layout.in_model)
    numbers = (as_numbers(design.column(str(name)))[rows] for name in others if isinstance(name, str))
    return list(islice(filter(_sorts, numbers), MOST_SORTERS)), blocks


@np.errstate(invalid="ignore")  # an unused column may hold infinities
def _sorts(values: Array) -> bool:
    """Numbers that rise in even steps only count the rows, and those that seldom change make blocks."""
    steps = np.diff(values)
    uneven = _one_way(values) >= NEARLY_ALWAYS and np.ptp(steps) > np.abs(steps).mean() / 2
    return bool(uneven and np.mean(steps != 0) > 0.2)


def _only_sorted(series: Series, numbers: list[Array], blocks: list[Array]) -> bool:
    """Whether the runs in the residuals go once the sorting columns are taken out. A series keeps them."""
    n = min(series.n, LONGEST)
    changes = np.any([np.zeros(n - 1, bool), *(np.diff(codes) != 0 for codes in blocks)], axis=0)
    runs = np.append(0, np.cumsum(changes))
    sizes = np.bincount(runs)
    curves = [powers(values, 2)[:, 1:] for values in numbers] + [powers(np.arange(n), 3)[:, 1:]] * bool(
        numbers
    )
    table = np.column_stack([series.residuals[:n], *curves])
    table -= (group_sums(runs, table) / sizes[:, None])[runs]
    left, df = without_curve(table[:, 0], np.ones(n), table[:, 1:]), n - len(sizes) - table.shape[1] + 1
    if df < 3 or left @ left < 1e-12 * n:
        return True
    fitted = (1 - 1 / sizes).sum() + table.shape[1] - 1  # each slow column takes 1 / df off the correlation
    correlation = (left[1:] * left[:-1]) @ ~changes / (left @ left) + fitted / df
    return bool(correlation < max(LEAST_LEFT, 2.5 / np.sqrt(df)))


def in_blocks(codes: Positions) -> bool:
    """Whether the value changes at most a third as often from row to row as in a shuffled file."""
    shares = np.bincount(codes) / len(codes)
    return bool(np.mean(np.diff(codes) != 0) < 0.34 * (1 - shares @ shares))


def _one_way(values: Array, among: np.ndarray | slice = slice(None)) -> float:
    """The share of the steps that do not go against the others; 0 if values are missing or never change."""
    steps = np.diff(values)[among]
    known = np.isfinite(values).all() and steps.any()
    return float(max(np.mean(steps >= 0), np.mean(steps <= 0))) if known else 0.0
