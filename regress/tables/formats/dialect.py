"""Finds the separator from a text's first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from regress.core.sampling import sample_positions
from regress.errors import RegressError
from regress.tables.layout.cells import cell_kind, filled, has_cells

# When two fit a file equally well, the earlier one is taken.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
NO_SEPARATOR = "\x1f"
_JUDGED_ROWS, _JUDGED_CELLS = 100, 24
LONGEST_LINE = 4_000_000
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))  # Python's own limit is 128 kB


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str
    width: int


@dataclass(frozen=True)
class Record:
    cells: list[str]
    line: int  # where it starts, from 1


def typed_separator(text: str) -> str:
    words = {name[:-1]: mark for mark, name in SEPARATORS.items()} | {"\\t": "\t"}
    mark = words.get(text.strip().lower().removesuffix("s"), text)
    if len(mark) != 1 or mark in '"\r\n\0':
        raise RegressError("The separator must be one character, such as `,` or `;`, or the word `tab`.")
    return mark


def quote_mark(lines: list[str]) -> str:
    single = sum(bool(re.search(r"(^|[,;\t])'[^']*'([,;\t]|$)", line[:1000])) for line in lines)
    return "'" if 2 * single > len(lines) and not any('"' in line for line in lines) else '"'


def records(lines: list[str], separator: str, quote: str = '"') -> Iterator[Record]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield Record(cells, line)
            line = reader.line_num + 1
    except csv.Error:  # a cell of megabytes; the rows so far must decide the layout
        return


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells. Lines of one cell, which titles are, count only if nearly all are so."""
    widths = Counter(len(row) for row in rows if has_cells(row))
    several = Counter({width: amount for width, amount in widths.items() if width > 1})
    values = Counter(
        len(row) for row in rows if any(cell_kind(cell) == "number" for cell in row[:_JUDGED_CELLS])
    )
    if not several or values[1] > several.total():
        return 1
    usual = max(several, key=lambda width: several[width] + 2 * values[width])  # the first seen wins a tie
    # An instrument's list of settings may be longer than the wider table under it.
    last = [*next(groupby((row for row in reversed(rows) if has_cells(row)), len))[1]]
    is_table = len(last) > 3 and not any(cell_kind(cell) == "number" for cell in last[-1][:_JUDGED_CELLS])
    return len(last[0]) if usual == 2 and len(last[0]) > 2 and is_table else usual


def names_width(rows: list[list[str]], usual: int) -> tuple[int, int]:
    """The number of names, which rows that omit empty cells fall short of; and the first row's index."""
    has_values = [any(cell_kind(cell) == "number" for cell in row[:_JUDGED_CELLS]) for row in rows]
    first = next((index for index, row in enumerate(rows) if len(row) == usual and has_values[index]), 0)
    while first and has_values[first - 1]:
        first -= 1
    names = rows[first - 1] if first else []
    is_complete = len(filled(names)) == len(names) >= usual > 1 and not names[0].startswith("#")
    return (len(names), first) if is_complete else (usual, len(rows))


def fitness(lines: list[str], separator: str, quote: str) -> float:
    """Up to 1 for lines of equal width, doubled if their cells are values; 0 if it splits nothing."""
    rows = [r.cells for r in islice(records(lines, separator, quote), _JUDGED_ROWS) if has_cells(r.cells)]
    width = usual_width(rows)
    if width == 1:
        return 0.0
    regular = [row for row in rows if len(row) == width]
    cells = [
        cell for at in sample_positions(len(regular), 25) for cell in filled(regular[at][:_JUDGED_CELLS])
    ]
    values = sum(len(cell) for cell in cells if cell_kind(cell) != "word") / max(sum(map(len, cells)), 1)
    titles = max(next(index for index, row in enumerate(rows) if len(row) == width) - 1, 0)
    evenness = len(regular) / (len(rows) - 0.9 * titles)
    if separator == " " and (values == 0 or evenness < 0.5):
        return 0.0  # these spaces part the words of a sentence or a name, not cells
    # Cells that still hold another likely separator suggest that this one is wrong.
    leftovers = sum(bool(re.search(r'\t|\d[;|]|[;|]-?\d|"[,;|]', cell)) for cell in cells) / max(
        len(cells), 1
    )
    if separator == " ":
        leftovers += 2 * sum(bool(re.search(r"[;|]|\D,|,\D|,$|,.*,", cell)) for cell in cells) / len(cells)
    return max(evenness * (1 + values) - leftovers / 2, 0.01)


def find_separator(lines: list[str], quote: str) -> tuple[str, float]:
    """The separator and its fitness."""
    scores = {mark: fitness(lines, mark, quote) for mark in SEPARATORS if any(mark in line for line in lines)}
    if scores.get("\t", 0) >= 0.9 and " " in scores:
        # Tabs that fit are meant, unless they are mixed with spaces and only both together fit.
        trimmed = [line.rstrip() for line in lines]  # the rows may end in a tab that the names lack
        is_even = {mark: any(_is_even(each, mark, quote) for each in (lines, trimmed)) for mark in "\t "}
        is_mixed = is_even[" "] and (not is_even["\t"] or scores[" "] > scores["\t"] + 0.2)
        del scores["\t" if is_mixed else " "]
    best = max(scores, key=scores.__getitem__, default=NO_SEPARATOR)
    if not scores.get(best) or _is_one_column(lines, best):
        return NO_SEPARATOR, 0.0
    return best, scores[best]


def _is_even(lines: list[str], separator: str, quote: str) -> bool:
    return len({len(r.cells) for r in records(lines, separator, quote) if has_cells(r.cells)}) == 1


def _is_one_column(lines: list[str], separator: str) -> bool:
    """`1,5` and `2024-01-31 12:00` are single values when the name above them is not split either."""
    first, *rest = [line.strip() for line in lines[:_JUDGED_ROWS] if line.strip()]
    if separator == " ":
        return bool(rest) and all(cell_kind(line) == "date" for line in rest)
    return separator not in first and bool(rest) and all(cell_kind(line) != "word" for line in rest)
