"""Decides which rows of a Grid only sum up the others, from their arithmetic and their labels."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.core.sampling import sample_positions
from regress.tables.layout.arithmetic import DEPTH, Matches, closing_block, last_digit, subtotals
from regress.tables.layout.cells import TOTAL, cell_kind
from regress.tables.layout.grid import Grid
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.wording import excerpt, listed, quoted

_CHOICES = (("drop", "Leave it out"), ("keep", "Keep it as data"))
_TOTAL = re.compile(TOTAL)
_LONG = 500  # rows; a longer table is judged on fewer columns, and only if a sample gives cause


def summary_rows(grid: Grid, columns: list[pd.Series], options: ReadOptions) -> np.ndarray:
    """The rows to leave out; `columns` are the grid's, typed. Adds its decisions to the grid."""
    if options.footer == "keep" and not options.summary_rows:
        return np.empty(0, np.intp)
    numbers = [column.to_numpy() for column in columns if column.dtype.kind in "if"]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):  # of empty or infinite columns
        labelled = [] if options.last_row else _labelled_rows(grid)
        found = _by_arithmetic(grid, numbers, columns, labelled, options) if numbers else Matches()
    unproved = {row: found.suspect.pop(row, "") for row in labelled if row not in found.certain}
    # Under a labelled summary, other rows are likely summaries too, with labels that we do not know.
    for row in range(min(unproved, default=len(grid.lines)), len(grid.lines)):
        if row not in found.certain and row not in unproved:
            found.suspect.setdefault(row, "")
    choice, dropped = options.summary_rows, []
    for rows, default, doubtful in (
        (found.certain, "drop", False),
        (unproved, "drop", not options.footer),
        (found.suspect, "keep", True),
    ):
        if rows:
            note = _note(grid, rows, is_sure=rows is found.certain, is_kept=(choice or default) == "keep")
            decision = Decision(
                note, "summary_rows", choice or default, _CHOICES, None, doubtful and not choice
            )
            grid.decisions.append(decision)
            dropped += list(rows) if (choice or default) == "drop" else []
    return np.array(sorted(dropped), np.intp)


def _by_arithmetic(
    grid: Grid, numbers: list[np.ndarray], columns: list[pd.Series], labelled: list[int], options: ReadOptions
) -> Matches:
    """Subtotals go first, since they would spoil the grand total's match."""
    total = len(grid.lines)
    numbers = sorted(numbers[:100], key=_how_telling, reverse=True)[: 4 if total > _LONG else 10]
    set_apart = _set_apart(grid, columns, labelled)
    units = last_digit(np.column_stack([values[: max(min(total - 3, 40), 1)] for values in numbers]))
    units = np.quantile(units, 0.25, axis=0, method="lower")
    if total > _LONG and not (set_apart.any() or _gives_cause(numbers, units)):
        return Matches()
    matrix, rows, found = np.column_stack(numbers).astype(float), np.arange(total), Matches()

    def take(matches: Matches, order: np.ndarray) -> np.ndarray:
        found.certain |= {int(order[place]): name for place, name in matches.certain.items()}
        found.suspect |= {int(order[place]): name for place, name in matches.suspect.items()}
        return np.setdiff1d(rows, order[list(matches.certain)]) if matches.certain else rows

    for name, step in (("sum", 1), ("sum", -1), ("mean", 1)):  # a pivot table puts a sum above its group
        before = len(rows) + 1
        while len(rows) < before:  # again, for subtotals of subtotals
            before = len(rows)
            rows = take(subtotals(matrix[rows[::step]], units, name), rows[::step])
    if not options.last_row:
        rows = take(closing_block(matrix[rows], units, set_apart[rows[-DEPTH:]]), rows)
    if not options.first_row:
        opening = closing_block(matrix[rows[::-1]], units, np.zeros(DEPTH, bool))
        if not opening.certain:  # tables often start at their lowest values
            opening.suspect = {row: name for row, name in opening.suspect.items() if name == "sum"}
        take(opening, rows[::-1])
    found.suspect = {row: name for row, name in found.suspect.items() if row not in found.certain}
    return found


def _how_telling(values: np.ndarray) -> tuple[bool, int]:
    """A match says most in a column of many different values that the last row fills."""
    return not np.isnan(values[-1]), len(np.unique(values[-100:]))


def _gives_cause(numbers: list[np.ndarray], units: np.ndarray) -> bool:
    """Whether a row at either end lies beyond a sample's range or at its mean, or subtotals begin."""

    def rows(positions: np.ndarray | slice) -> np.ndarray:
        return np.column_stack([values[positions] for values in numbers]).astype(float)

    sample, ends = rows(DEPTH + sample_positions(len(numbers[0]) - 2 * DEPTH, 1000)), rows(np.r_[-DEPTH:3])
    beyond = (ends > np.nanmax(sample, axis=0)) | (ends < np.nanmin(sample, axis=0))
    central = np.abs(ends - np.nanmean(sample, axis=0)) < 0.12 * np.nanstd(sample, axis=0)
    filled = (~np.isnan(ends)).sum(axis=1)
    if np.any((filled > 0) & ((2 * beyond.sum(axis=1) >= filled) | (central.sum(axis=1) == filled))):
        return True
    stretches = rows(slice(4 * _LONG)), rows(slice(-1, -4 * _LONG, -1))
    return any(subtotals(stretch, units, "sum") != Matches() for stretch in stretches)


def _set_apart(grid: Grid, columns: list[pd.Series], labelled: list[int]) -> np.ndarray:
    """Marks the last rows that follow an empty line, lack the first cell, or are labelled as totals."""
    marks = np.zeros(len(grid.lines), bool)
    gaps, lacking = np.diff(grid.lines[-4 * DEPTH :]) > 1, columns[0].iloc[-4 * DEPTH :].isna().to_numpy()
    for unusual in (gaps, lacking):
        if len(unusual) and not unusual[: max(len(unusual) - DEPTH, 2)].any():
            marks[-len(unusual) :] |= unusual
    marks[labelled] = True
    return marks


def _labelled_rows(grid: Grid) -> list[int]:
    """Those of the last rows whose label says "Total" or "Mean"."""
    first = max(len(grid.lines) - DEPTH, 1)
    texts = [cells for cells in grid.cells.columns[:30] if cells.type == pa.string()]
    found = {
        first + at
        for cells in texts
        for at, cell in enumerate(cells[first:].to_pylist())
        if _TOTAL.match(cell or "")
    }
    return [index for index in sorted(found) if _is_labelled(grid, index)]


def _is_labelled(grid: Grid, index: int) -> bool:
    """The word stands nearly alone in its row, and is no level of its column."""
    row = grid.row(index)
    words = [column for column, cell in enumerate(row) if cell_kind(cell) == "word"]
    if not 0 < len(words) <= 2 or not _TOTAL.match(label := row[words[0]]):
        return False
    cells = grid.cells.column(words[0])
    # `Average` may be a rating. It is a summary's label only in a column that names the rows.
    first = cells[: min(index, 200)].drop_null()
    names_rows = len(words) == 1 and len(first.unique()) > len(first) / 2
    is_sum = not re.search("(?i)mean|av|median|sd|std", label)
    # `SD` among other short labels is more likely South Dakota.
    is_code = len(label) < 3 and label.isascii() and np.median(pc.utf8_length(first).to_numpy()) < 3
    return (is_sum or names_rows) and not is_code and pc.sum(pc.equal(cells, label)).as_py() == 1


def _note(grid: Grid, rows: dict[int, str], is_sure: bool, is_kept: bool) -> str:
    def place(row: int) -> str:
        label = next((cell for cell in grid.row(row) if cell_kind(cell) == "word"), None)
        return f"{grid.lines[row]:,}" + (f" ({quoted(excerpt(label, 30))})" if label else "")

    remarks = [row for row, name in rows.items() if is_sure and not name]  # headings and footnotes
    rows = {row: name for row, name in rows.items() if row not in remarks}
    several = len(rows) > 1
    subject = f"{grid.noun.capitalize()}{'s' * several} {listed(map(place, sorted(rows)), 4, len(rows))}"
    statistics = list(dict.fromkeys(filter(None, (rows[row] for row in sorted(rows)))))
    what = f"the {listed(statistics)}" if statistics else "a summary"
    verb = "may be" if not is_sure else "are" if several else "is"
    outcome = f"{'are' if several else 'is'} {'kept as data' if is_kept else 'left out'}"
    also = (
        f", with the words in {grid.noun} {listed(map(place, remarks), 2, len(remarks))}" if remarks else ""
    )
    return f"{subject} {verb} {what} of the others, and {outcome}{also}."
