"""Finds the rows of a matrix that are sums, means or other statistics of its other rows.

Each match is weighed by the chance that an ordinary row would match as closely. The chances are rough,
but they differ by many powers of ten between a coincidence and a real summary.
"""

import warnings
from dataclasses import dataclass, field

import numpy as np

DEPTH = 12  # the most rows in a block of summaries
CERTAIN, SUSPECT = 1e-4, 3e-3  # a match less likely than the first is left out; than the second, doubted
_SET_APART = 0.01  # the chance that a row of data lacks its label or follows an empty line
_MISMATCH = 30  # how much each cell that does not match weakens a row's case
_ORDER_STATISTICS = ("minimum", "maximum", "median", "lower quartile", "upper quartile")
_COMMON = ("sum", "mean", "standard deviation", "count")  # only the first three can be proof alone
_OTHERS_TRIED = 10  # with so many statistics to choose from, some match is that much likelier
_LONGEST_GROUP = 500


@dataclass
class Matches:
    """Rows by position, each with the name of the statistic that it equals."""

    certain: dict[int, str] = field(default_factory=dict)
    suspect: dict[int, str] = field(default_factory=dict)  # "" for a row that only stands among summaries


def last_digit(values: np.ndarray) -> np.ndarray:
    """The place of each value's last digit: 0.01 for 17.06, and 1 for a whole number."""
    scaled = values[..., None] * 10.0 ** np.arange(10)
    is_whole = ~(np.abs(scaled - np.rint(scaled)) > 1e-13 * np.abs(scaled))
    return 10.0 ** -np.where(is_whole.any(axis=-1), is_whole.argmax(axis=-1), 10)


def closing_block(matrix: np.ndarray, units: np.ndarray, set_apart: np.ndarray) -> Matches:
    """The last rows, where they sum up all rows above them.

    `matrix` is (n, k) and `units` (k,) holds each column's last digit. `set_apart` marks, among the last
    DEPTH rows, those whose look is unusual.
    """
    depth = min(DEPTH, len(matrix) - 3)
    if depth < 1:
        return Matches()
    tail, first = matrix[-depth:], len(matrix) - depth
    running = _running_statistics(matrix, depth)
    rounding = np.minimum(last_digit(tail), np.maximum(units, 0.01)) / 2
    is_rare = (matrix[:first, None] == tail).sum(axis=0) < 2  # a value that a column repeats proves nothing
    best, least = Matches(), np.inf
    for start in _likely_starts(tail, running, rounding, units, is_rare):
        above = matrix[: first + start]
        statistics = {name: values[start] for name, values in running.items()} | _quartiles(above)
        rows = [
            _explain(tail[row], above, statistics, rounding[row], units, is_rare[row])
            for row in range(start, depth)
        ]
        matches, chance = _judged(rows, len(above), bool(set_apart[start - depth]))
        if (matches.certain or matches.suspect) and chance < least:
            best, least = matches, chance
    return best


def _running_statistics(matrix: np.ndarray, depth: int) -> dict[str, np.ndarray]:
    """For each of the last `depth` rows, the statistics of all rows above it. Each is (depth, k)."""

    def above(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        return operation.accumulate(np.vstack([operation.reduce(values[:-depth]), values[-depth:-1]]))

    low, high, present = above(np.fmin, matrix), above(np.fmax, matrix), ~np.isnan(matrix)
    origin = np.nan_to_num(low[0])  # squares are taken about a value of the column, to keep their digits
    shifted = np.where(present, matrix - origin, 0)
    count, total = above(np.add, present.astype(float)), above(np.add, shifted)
    variance = (above(np.add, shifted**2) - total**2 / count) / (count - 1)
    return {
        "sum": total + count * origin,
        "mean": total / count + origin,
        "standard deviation": np.sqrt(variance),
        "count": count,
        "minimum": low,
        "maximum": high,
        "population standard deviation": np.sqrt(variance * (count - 1) / count),
        "standard error": np.sqrt(variance / count),
        "variance": variance,
        "range": high - low,
    }


def _quartiles(above: np.ndarray) -> dict[str, np.ndarray]:
    with warnings.catch_warnings(action="ignore"):  # an empty column has none
        return dict(zip(_ORDER_STATISTICS[2:], np.nanquantile(above, [0.5, 0.25, 0.75], axis=0), strict=True))


def _tolerance(name: str, value: np.ndarray, rounding: np.ndarray, drift: np.ndarray) -> np.ndarray:
    """A sum may have been taken before its terms were rounded, and then be off by up to `drift`."""
    slack = np.minimum(drift, 2e-3 * np.abs(value)) if name == "sum" else 0
    return 1.001 * rounding + slack + 1e-12 * np.abs(value)


def _likely_starts(
    tail: np.ndarray,
    running: dict[str, np.ndarray],
    rounding: np.ndarray,
    units: np.ndarray,
    rare: np.ndarray,
) -> list[int]:
    """A quick screen: the starts under which half of some row's cells equal a common statistic."""
    depth, filled = len(tail), (~np.isnan(tail)).sum(axis=1)
    drift = np.sqrt(running["count"][:, None]) * units
    likely = np.zeros((depth, depth), bool)  # by start and row
    for name in (*_COMMON, "minimum", "maximum"):
        value = running[name][:, None]
        equal = np.abs(tail - value) <= _tolerance(name, value, rounding, drift)
        found = (2 * equal.sum(axis=2) >= filled) & (equal & rare).any(axis=2)
        likely |= np.triu(found) if name in _COMMON else np.diag(found.diagonal())
        likely[-1, -1] |= equal[-1, -1].sum() == filled[-1] > 1
    return np.flatnonzero(likely.any(axis=1)).tolist()


@dataclass(frozen=True)
class _Row:
    statistic: str = ""
    chance: float = 1.0
    is_striking: bool = False  # every cell matches, and hardly any other row is like it
    is_empty: bool = False


def _explain(
    row: np.ndarray,
    above: np.ndarray,
    statistics: dict[str, np.ndarray],
    rounding: np.ndarray,
    units: np.ndarray,
    is_rare: np.ndarray,
) -> _Row:
    """The statistic that best explains a row."""
    filled, mean, spread = ~np.isnan(row), statistics["mean"], statistics["standard deviation"]
    drift = np.sqrt(statistics["count"]) * units
    tolerances = {name: _tolerance(name, value, rounding, drift) for name, value in statistics.items()}
    equal = {name: np.abs(row - value) <= tolerances[name] for name, value in statistics.items()}
    # The centre of a balanced design is its mean, so a value midway between the extremes proves nothing.
    is_centre = np.isclose(2 * row, statistics["minimum"] + statistics["maximum"], rtol=1e-9)
    is_first = np.isin(np.arange(len(row)), np.unique(row, return_index=True)[1])  # columns may be copies
    telling = is_rare & is_first & ~is_centre & (spread > 0)
    found = []
    for name, matched in equal.items():
        # A row of totals often holds the mean of a column, such as a price, that has no useful sum.
        missed = np.count_nonzero(filled & ~matched & ~(equal["mean"] & (name == "sum")))
        if not matched.any() or missed > (matched.sum() if name in ("sum", "mean") else matched.sum() // 4):
            continue
        by_rank = min(0.1, 2 / len(above))
        cells = by_rank if name in _ORDER_STATISTICS else _cell_chance(row, mean, spread, tolerances[name])
        cells = np.maximum(cells, 0.2 * (np.abs(row) < 9.5 * units))  # one digit matches easily by chance
        twins = np.count_nonzero((above[:, matched] == row[matched]).all(axis=1))
        chance = float(np.prod(np.where(matched & telling, cells, 1)) * _MISMATCH**missed)
        chance *= 1 if name in ("sum", "mean", "minimum", "maximum") else _OTHERS_TRIED
        chance = max(chance, 0.1 * bool(twins), 1e-3 * (name not in _COMMON[:3]), 0.1 ** len(above))
        is_striking = not missed and twins < 2 and np.count_nonzero(matched & (spread > 0)) > 1
        if chance < 1 or not missed:
            found.append(_Row(name, min(chance, 1), bool(is_striking)))
    return min(found, key=lambda each: each.chance, default=_Row(is_empty=not filled.any()))


def _cell_chance(value: np.ndarray, mean: np.ndarray, spread: np.ndarray, within: np.ndarray) -> np.ndarray:
    """That a draw from a heavy-tailed distribution with this mean and spread falls so close to `value`."""
    return np.clip(0.8 * within / spread / (1 + np.abs(value - mean) / spread) ** 2, 1e-8, 1)


def _judged(rows: list[_Row], first: int, is_set_apart: bool) -> tuple[Matches, float]:
    """A block's rows, from position `first`, and the chance of them all. Each statistic counts once."""
    named = {first + place: row.statistic for place, row in enumerate(rows) if row.statistic or row.is_empty}
    others = {first + place: "" for place in range(len(rows)) if first + place not in named}
    # Where rows of data follow, a tie with the extremes is no sign of a summary.
    counted = [row for row in rows if not (others and row.statistic in _ORDER_STATISTICS)]
    chances = {row.statistic: row.chance for row in sorted(counted, key=lambda row: -row.chance)}
    # Most values of a short table are near some quartile, so the three count as one weak match.
    ranks = float(np.prod([chances.pop(name, 1.0) for name in _ORDER_STATISTICS[2:]]))
    chance = float(np.prod(list(chances.values())) * max(ranks, 0.1)) * (_SET_APART if is_set_apart else 1)
    chance *= 100 if len(rows) > first else 1  # a table is seldom shorter than its summary
    chance *= 100.0 ** min(len(others), 2) * 3.0 ** sum(row.chance >= 1 for row in rows if row.statistic)
    statistics = [row.statistic for row in rows if row.statistic]
    chance *= 30.0 ** (len(statistics) - len(set(statistics)))  # rows of data repeat; summaries seldom do
    if chance < CERTAIN:
        return Matches(named, others), chance
    if not others and (chance < SUSPECT or (len(rows) == 1 and rows[0].is_striking)):
        return Matches(suspect=named), chance
    return Matches(), chance


def subtotals(matrix: np.ndarray, units: np.ndarray, name: str) -> Matches:
    """Rows that each hold the sum or the mean, as `name` says, of the group of rows just above."""
    groups: list[tuple[int, int]] = []  # the first row of each, and its summary's
    start = 0
    # A group may begin one row late, after a total of a higher rank.
    while group := _group(matrix, start, units, name) or _group(matrix, start + 1, units, name):
        groups.append(group)
        start = group[1] + 1
    # The third of three replicates often lies midway between the others.
    large = [(first, last) for first, last in groups if last - first > (1 if name == "sum" else 2)]
    if not large or (len(large) == 1 and large[0][1] >= len(matrix) - DEPTH):
        return Matches()
    # Doses of 0, 2, 4 and 6 add up in every block of a design, so equal matches count once.
    evidence = dict(_group_chance(matrix, first, last, units, name) for first, last in large[:20])
    chance = np.prod(list(evidence.values()))
    fills_table = start >= len(matrix) - 3 and len(large) > 1
    if fills_table and chance < CERTAIN:
        return Matches({last: f"group {name}" for _, last in groups})
    return Matches(suspect={last: f"group {name}" for _, last in large} if chance < CERTAIN / 100 else {})


def _group_chance(
    matrix: np.ndarray, first: int, last: int, units: np.ndarray, name: str
) -> tuple[bytes, float]:
    """The matching cells of row `last`, and the chance that some row would match by accident."""
    matched = _group_matches(matrix[first : last + 1], units, name)[-1]
    rows, row = matrix[first:last, matched], matrix[last, matched]
    spread = np.nanstd(rows, axis=0) if name == "mean" else np.abs(row)
    # Doubling doses add up too, but their replicates repeat the value in the rows around it.
    is_repeated = (matrix[first : last + 3, matched] == row).sum(axis=0) > 1
    cells = np.where(is_repeated, 1, np.minimum(units[matched] / spread, 1))
    return row.tobytes(), len(rows) * float(np.prod(np.sort(cells)[:3]))


def _group(matrix: np.ndarray, start: int, units: np.ndarray, name: str) -> tuple[int, int] | None:
    rows = matrix[start : start + _LONGEST_GROUP]
    if len(rows) < 2:
        return None
    matched, informative = _group_matches(rows, units, name).sum(axis=1), (np.abs(rows[1:]) > 0).sum(axis=1)
    # Columns such as a year or a rate have no sum. But a row that matches a single row must be its copy.
    enough = (matched > 0) & (matched >= (informative / 2 if name == "sum" else informative))
    enough[0] &= matched[0] == informative[0] and name == "sum"
    return (start, start + 1 + int(enough.argmax())) if enough.any() else None


def _group_matches(rows: np.ndarray, units: np.ndarray, name: str) -> np.ndarray:
    """For each row but the first, the nonzero cells that equal the statistic of the rows before it."""
    present = ~np.isnan(rows[:-1])
    count, total = np.cumsum(present, axis=0), np.cumsum(np.where(present, rows[:-1], 0), axis=0)
    value = total if name == "sum" else total / count
    tolerance = _tolerance(name, value, units / 2, np.sqrt(count) * units)
    return (np.abs(rows[1:] - value) <= tolerance) & (rows[1:] != 0)
