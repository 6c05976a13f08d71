"""Takes out of a Grid what is not data: empty rows and columns, repeated names, totals and remarks."""

import re

import numpy as np
import pandas as pd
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
TOTAL = (
    r"(?i)^\s*(((grand|sub|overall)[- ]?)?(totals?|sum|totale|totaal)"
    r"|summe|gesamt|insgesamt|gesamtergebnis|итого|всего"
    r"|合计|总计|合計|總計|합계|mean|average|avg|median|mittelwert|sd|std\.? ?dev\.?)\s*:?\s*$"
)
_FOOTER_CHOICES = (("drop", "Leave it out"), ("keep", "Keep it as data"))
_MOST_FOOTER_ROWS = 40


def trim(grid: Grid, options: ReadOptions) -> None:
    blank = grid.rows_matching([""] * len(grid.names))
    end = _second_table(grid, blank, not options.footer) if options.footer != "keep" else grid.cells.num_rows
    end = _above_footer(grid, end, blank, options)
    grid.cells, blank = grid.cells.slice(0, end), blank[blank < end]
    repeated = grid.rows_matching(grid.names) if filled(grid.names) else blank[:0]
    if len(blank):
        grid.decisions.append(Decision(f"Skipped {count(len(blank), 'empty row')} inside the table."))
    if len(repeated):
        grid.decisions.append(
            Decision(f"Skipped {count(len(repeated), 'row')} where the names are repeated.")
        )
    grid.drop(np.concatenate([blank, repeated]))
    if not grid.cells.num_rows:
        raise RegressError("The file has names but no rows of data under them.")
    kept = [i for i, name in enumerate(grid.names) if name.strip() or not _is_empty(grid, i)]
    grid.names, grid.cells = [grid.names[i] for i in kept], grid.cells.select(kept)
    grid.totals = [(label, [row[i] for i in kept]) for label, row in grid.totals]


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
                    f"Another table seems to start on {grid.noun} {grid.first_line + index}. It is left out; "
                    "to read it instead, make that the header row."
                )
                grid.decisions.append(Decision(note, "footer", "drop", _FOOTER_CHOICES, doubtful=doubtful))
                return start
    return rows


def _above_footer(grid: Grid, end: int, blank: np.ndarray, options: ReadOptions) -> int:
    """The number of rows without the empty rows, remarks and labelled totals at the bottom."""
    present = np.ones(end, bool)
    present[blank[blank < end]] = False
    end = end - int(present[::-1].argmax()) if present.any() else 0
    if options.footer == "keep":
        grid.decisions.append(
            Decision("All rows under the table are kept as data.", "footer", "keep", _FOOTER_CHOICES)
        )
        return end
    typed = _value_columns(grid)
    remarks: list[str] = []
    pending: list[str] = []  # lone words, which are remarks only if a clearer one stands above them
    for index in range(end - 1, max(end - 1 - _MOST_FOOTER_ROWS, 0), -1):
        row = grid.row(index)
        cells = filled(row)
        lone_text = len(cells) == 1 and len(filled(grid.names)) > 1 and cell_kind(cells[0]) == "word"
        if not cells or is_rule(row):
            pass
        elif not pending and _is_total(grid, row, index):
            grid.totals.insert(0, (next(cell for cell in cells if cell_kind(cell) == "word"), row))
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


def _is_total(grid: Grid, row: list[str], index: int) -> bool:
    """Labelled as a total, with no other words but those. An `average` rating also occurs further up."""
    words = [column for column, cell in enumerate(row) if cell_kind(cell) == "word"]
    if not words or len(words) > 2 or not re.match(TOTAL, row[words[0]]):
        return False
    above = grid.cells.column(words[0]).slice(0, index)
    if re.search("(?i)mean|av|median|sd|std", row[words[0]]):
        first = above[:200].drop_null()
        return (
            len(words) == 1
            and len(first.unique()) > len(first) / 2
            and row[words[0]] not in first.to_pylist()
        )
    return not pc.any(pc.equal(above, row[words[0]])).as_py()


def remarks_decision(remarks: list[str], fixed: bool = False) -> Decision:
    note = f"Skipped under the table: {names(map(excerpt, remarks), most=3)}."
    return Decision(note) if fixed else Decision(note, "footer", "drop", _FOOTER_CHOICES)


def _summed(numbers: pd.DataFrame, candidate: np.ndarray) -> int:
    """In how many columns `candidate` is the sum of `numbers`, allowing for rounded cells."""
    first = np.nan_to_num(numbers.iloc[:100].to_numpy(float))
    with np.errstate(all="ignore"):
        if len(numbers) > 10_000 and not np.any(np.abs(candidate) > 3 * np.abs(first).max(axis=0)):
            return 0  # a sum of so many rows would dwarf them, and this spares a pass over the table
        sums = numbers.sum().to_numpy(float)
        slack = np.where((first == np.floor(first)).all(axis=0), 1e-12, 1e-3) * np.abs(sums)
        return int(
            np.sum((np.abs(candidate - sums) <= slack) & ((first != 0).sum(axis=0) >= 3) & (sums != 0))
        )


def settle_totals(
    frame: pd.DataFrame, grid: Grid, totals: list[np.ndarray], options: ReadOptions
) -> pd.DataFrame:
    """Words the labelled totals, whose numbers are `totals`, or finds an unlabelled one by its sums."""
    numbers = frame.select_dtypes("number")
    if grid.totals:
        labels = names(label for label, _ in grid.totals)
        is_sum = any(_summed(numbers, row) for row in totals)
        if len(totals) > 1:
            note = f"The last rows ({labels}) sum up the others, and are left out."
        else:
            note = (
                f"The last row ({labels}) {'is the sum' if is_sum else 'looks like a summary'} "
                "of the others, and is left out."
            )
        grid.decisions.append(
            Decision(note, "footer", "drop", _FOOTER_CHOICES, doubtful=not (is_sum or options.footer))
        )
    elif options.footer != "keep" and len(frame) > 4 and len(numbers.columns):
        last = numbers.iloc[-1].to_numpy(float)
        matches = _summed(numbers.iloc[:-1], last)
        unlabelled = frame.iloc[-1].isna().any() and matches == np.count_nonzero(~np.isnan(last))
        if (matches > 1 and 2 * matches >= len(last)) or (matches and unlabelled):
            note = "The last row is the sum of the others, and is left out."
            grid.decisions.append(
                Decision(note, "footer", "drop", _FOOTER_CHOICES, doubtful=not (unlabelled or options.footer))
            )
            frame = frame.iloc[:-1]
            for name in frame.select_dtypes("category"):
                frame[name] = frame[name].cat.remove_unused_categories()
    return frame
