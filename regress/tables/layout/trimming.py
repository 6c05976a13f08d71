"""Takes out of a Grid what is plainly not data: empty rows and columns, repeated names, and remarks."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress.errors import RegressError
from regress.tables.layout.cells import VALUES, cell_kind, filled, is_rule
from regress.tables.layout.grid import Grid
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.wording import count, excerpt, names

REMARK = re.compile(
    r"""["']?([#*†©]|```|\(\d+ rows?|\[\d+ rows"""
    r"|(notes?|sources?|quelle|end of|generated|exported)\b|n ?=|[^\d,;]{2,30}: |注|数据来源)",
    re.IGNORECASE,
)
_FOOTER_CHOICES = (("drop", "Leave it out"), ("keep", "Keep it as data"))
_MOST_FOOTER_ROWS = 40


def trim(grid: Grid, options: ReadOptions) -> np.ndarray:
    """Gives the lines of the empty rows that it took out."""
    blank, end = grid.rows_matching([""] * len(grid.names)), grid.cells.num_rows
    if options.footer == "keep":
        note = "All rows under the table are kept as data."
        grid.decisions.append(Decision(note, "footer", "keep", _FOOTER_CHOICES))
    elif not options.last_row:
        end = _above_footer(grid, _second_table(grid, blank, not options.footer), blank)
    blank_lines = grid.lines[blank]
    grid.cells, grid.lines = grid.cells.slice(0, end), grid.lines[:end]
    repeated = grid.rows_matching(grid.names) if filled(grid.names) else blank[:0]
    if len(repeated):
        note = f"Skipped {count(len(repeated), 'row')} where the names are repeated."
        grid.decisions.append(Decision(note))
    grid.drop(np.concatenate([blank[blank < end], repeated]))
    if not grid.cells.num_rows:
        raise RegressError("The file has names but no rows of data under them.")
    return blank_lines


def drop_empty_columns(grid: Grid) -> None:
    kept = [i for i, name in enumerate(grid.names) if name.strip() or not _is_empty(grid, i)]
    grid.names, grid.cells = [grid.names[i] for i in kept], grid.cells.select(kept)


def _is_empty(grid: Grid, index: int) -> bool:
    column = grid.cells.column(index)
    return (
        column.type == pa.string() and not pc.any(pc.not_equal(pc.utf8_trim_whitespace(column), "")).as_py()
    )


def _value_columns(grid: Grid) -> list[int]:
    first = [grid.row(index)[:100] for index in range(min(3, grid.cells.num_rows))]
    return [
        i
        for i, cells in enumerate(zip(*first, strict=True))
        if any(cell_kind(cell) in VALUES for cell in cells)
    ]


def _second_table(grid: Grid, blank: np.ndarray, doubtful: bool) -> int:
    """Where other names follow an empty row and have values under them; else the number of rows."""
    rows = grid.cells.num_rows
    starts = np.setdiff1d(blank + 1, blank)[:20]
    typed = _value_columns(grid) if len(starts) else []
    for start in starts.tolist() if typed else []:
        for index in range(start, min(start + 2, rows - 1)):  # perhaps under a title of its own
            row, below = grid.row(index), grid.row(index + 1)
            kinds = [cell_kind(row[column]) for column in typed]
            words = {row[column] for column, kind in zip(typed, kinds, strict=True) if kind == "word"}
            has_names = len(words) > 1 and not set(kinds) & set(VALUES)
            is_new = len(filled(row)) > 1 and not set(filled(row)) & {c.strip() for c in grid.row(0)}
            is_new = is_new and filled(row) != filled(grid.names)
            if has_names and is_new and any(cell_kind(below[column]) in VALUES for column in typed):
                note = (
                    f"Another table seems to start on {grid.noun} {grid.lines[index]}. It is left out; "
                    "to read it instead, make that the header row."
                )
                grid.decisions.append(Decision(note, "footer", "drop", _FOOTER_CHOICES, doubtful=doubtful))
                return start
    return rows


def _above_footer(grid: Grid, end: int, blank: np.ndarray) -> int:
    """The number of rows without the empty rows and remarks at the bottom."""
    present = np.ones(end, bool)
    present[blank[blank < end]] = False
    end = end - int(present[::-1].argmax()) if present.any() else 0
    typed = _value_columns(grid)
    remarks: list[str] = []
    pending: list[str] = []  # lone words, which are remarks only if a clearer one stands above them
    for index in range(end - 1, max(end - 1 - _MOST_FOOTER_ROWS, 0), -1):
        row = grid.row(index)
        cells = filled(row)
        lone_text = len(cells) == 1 and len(filled(grid.names)) > 1 and cell_kind(cells[0]) == "word"
        if not cells or is_rule(row):
            pass
        elif typed and cell_kind(cells[0]) == "word" and REMARK.match(cells[0]) and _lacks_values(row, typed):
            pending.insert(0, " ".join(cells))
        elif lone_text and typed:
            pending.insert(0, cells[0])
            # A name with nothing beside it is a row of data, unless it is set apart or reads as a sentence.
            if not (
                len(cells[0].split()) > 5 or (row[typed[0]].strip() and typed[0] == 0 and " " in cells[0])
            ):
                continue
        else:
            break
        end, remarks, pending = index, [*pending, *remarks], []
    if remarks:
        grid.decisions.append(remarks_decision(remarks))
    return end


def _lacks_values(row: list[str], typed: list[int]) -> bool:
    return len(filled(row)) <= 2 and 2 * sum(cell_kind(row[column]) in VALUES for column in typed) < len(
        typed
    )


def remarks_decision(remarks: list[str], fixed: bool = False) -> Decision:
    note = f"Skipped under the table: {names(map(excerpt, remarks), most=3)}."
    return Decision(note) if fixed else Decision(note, "footer", "drop", _FOOTER_CHOICES)
