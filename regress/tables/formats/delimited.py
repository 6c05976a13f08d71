"""Separated text to a Grid: where the table starts and ends, and what its names are."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from regress.errors import RegressError
from regress.tables.formats import aligned, dialect
from regress.tables.formats.cutting import (
    BLOCK_BYTES,
    RAGGED_ADVICE,
    RaggedRows,
    check_quotes,
    cut,
    empty_long_rows,
    fill_short_rows,
    row_lines,
)
from regress.tables.formats.plain import PlainColumns, plain_columns
from regress.tables.formats.sizes import check_columns
from regress.tables.formats.sources import SAVE_AS
from regress.tables.layout.cells import cell_kind, filled, has_cells, is_rule
from regress.tables.layout.grid import Grid
from regress.tables.layout.header import HEAD_ROWS, Header, find_header
from regress.tables.layout.trimming import REMARK, remarks_decision
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.wording import count, excerpt, listed, quoted

_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
LARGE_BYTES = 500_000
_HEAD_BYTES, _TAIL_BYTES = 1_000_000, 20_000


def read_delimited(text: bytes, options: ReadOptions, as_written: bool = False) -> Grid:
    """`text` is UTF-8. `as_written` keeps every cell as text and every line number exact."""
    if len(re.findall(rb"[\0-\x08]", text[:1000])) > len(text[:1000]) / 50:
        raise RegressError(f"This file holds control bytes, not text. {SAVE_AS} Or name its encoding.")
    if options.last_row:
        text = b"".join(text.splitlines(keepends=True)[: options.last_row])
    text, separator, quote, decisions = _normalized(text, options)
    lines = _first_lines(text, HEAD_ROWS + options.top)
    records, width = _head(lines, separator, quote, options)
    rows = [record.cells for record in records]
    header = find_header(rows, [record.line for record in records], width, options, "line")
    if header.body_start >= len(rows):
        check_quotes(text, 1, separator, quote)
        raise RegressError(f"The file has no rows of data under line {header.line}, so it holds no table.")
    first_line, body = records[header.body_start].line, rows[header.body_start :]
    names = _names_for(header, body, width, lines[first_line - 1].lstrip().startswith(quote))
    start = sum(len(line.encode()) for line in lines[: first_line - 1])
    stop, remarks = (
        (len(text), []) if options.last_row else _end_of_table(text, start, separator, quote, width)
    )
    plain, layout = PlainColumns(), dialect.Dialect(separator, quote, width)
    if stop - start > LARGE_BYTES and not as_written:
        may_hold_hex = any(text.find(x, start) >= 0 and text.find(b"0" + x, start) >= 0 for x in (b"x", b"X"))
        plain = plain_columns([row for row in body if len(row) == width], may_hold_hex)
    try:
        cells, comments = cut(text, start, stop, first_line, layout, plain)
    except RaggedRows:
        whole, short, long = _evened(text[start:stop], layout, options)
        if not short and not long:
            raise
        text, stop = text[:start] + whole, start + len(whole)
        cells, comments = cut(text, start, stop, first_line, layout, plain)
        header.decisions += _ragged_notes(short, long, first_line, cells.num_rows)

    numbers = np.arange(1, cells.num_rows + 1)
    if as_written and len(exact := row_lines(text[start:stop], layout)) == cells.num_rows:
        numbers = np.array(exact)
    grid = Grid(
        names, cells, first_line - 1 + numbers, "line", [*decisions, *header.decisions], separator, plain
    )
    grid.names_line = header.line
    if comments:
        shown = listed((quoted(excerpt(line)) for line in comments), most=3, total=len(comments))
        grid.decisions.append(
            Decision(f"Skipped {count(len(comments), 'comment')} inside the table: {shown}.")
        )
    if remarks:
        grid.decisions.append(remarks_decision(remarks, fixed=True))
    if re.search(r'"[^\W\d]\w*(?: \w+)*"', "".join(lines[first_line - 1 :])):
        edge = re.escape(separator.encode())
        grid.bare_na = bool(re.search(rb"NA(?<=[\r\n%b]NA)(?![^\r\n%b])" % (edge, edge), text))
    return grid


def _head(
    lines: list[str], separator: str, quote: str, options: ReadOptions
) -> tuple[list[dialect.Record], int]:
    """The records among which the names are sought, and the number of cells in a row of the table."""
    records = list(dialect.records(lines, separator, quote))
    records = [record for record in records if record.line >= (options.header_row or 0) - HEAD_ROWS]
    rows = [record.cells for record in records if record.line >= (options.header_row or 0)]
    width = dialect.usual_width([record.cells for record in records if record.line >= options.top])
    if separator == " ":  # NumPy and gnuplot write the names as a last comment
        for row, below in pairwise(record.cells for record in records):
            if row[:1] == ["#"] and len(row) == len(below) + 1 == width + 1 and below[0] != "#":
                del row[0]
    elif options.header_row != 0:
        width, first = dialect.names_width(rows, width)
        for row in rows[first:]:
            row += [""] * (width - len(row)) * (len(row) > 1)
    check_columns(width)
    return records, width


def _evened(body: bytes, layout: dialect.Dialect, options: ReadOptions) -> tuple[bytes, list[int], list[int]]:
    """With the lines of the short rows that were filled, and of the long ones that were dropped."""
    body, long = empty_long_rows(body, layout) if options.long_rows == "drop" else (body, [])
    # Between blanks, any cell may be the one that is missing.
    body, short = (body, []) if layout.separator == " " else fill_short_rows(body, layout)
    return body, short, long


def _ragged_notes(short: list[int], long: list[int], first_line: int, rows: int) -> Iterator[Decision]:
    if short:
        yield _short_rows([first_line - 1 + line for line in short], rows)
    if long:
        where = listed([first_line - 1 + line for line in long], 4)
        yield Decision(f"Left out {count(len(long), 'line')} ({where}) with too many cells.", doubtful=True)


def _short_rows(lines: list[int], rows: int) -> Decision:
    """Programs that omit empty cells do so in many rows. A few short rows may have lost another cell."""
    note = (
        f"Cells that {count(len(lines), 'line')} ({listed(lines, 4)}) left off the end are read as missing."
    )
    is_rare = len(lines) < max(2, rows / 20)
    return Decision(note + " Check that no cell is left out further to the left." * is_rare, doubtful=is_rare)


def split_lines(text: bytes, options: ReadOptions, at_each_end: int) -> dict[int, list[str]]:
    """The first and last lines, by their numbers, each cut into cells."""
    text, separator, quote, _ = _normalized(text, options)
    lines = text.splitlines()
    shown = sorted({*range(len(lines))[:at_each_end], *range(len(lines))[-at_each_end:]})
    split = (next(dialect.records([lines[at].decode()], separator, quote), None) for at in shown)
    return {at + 1: record.cells if record else [] for at, record in zip(shown, split, strict=True)}


def _first_lines(text: bytes, most: int) -> list[str]:
    lines: list[str] = []
    for match in islice(_LINE.finditer(text), most):
        if match.start() > _HEAD_BYTES * most / HEAD_ROWS and len(lines) > 10:
            break
        if match.end() - match.start() > BLOCK_BYTES:
            raise RegressError(f"Line {len(lines) + 1} is over 4 MB long, so this file holds no table.")
        lines.append(match[0].decode())
    return lines


def _normalized(text: bytes, options: ReadOptions) -> tuple[bytes, str, str, list[Decision]]:
    """The text with one character between cells, line for line; its separator; its quote mark; notes."""
    separator = None if options.separator is None else dialect.typed_separator(options.separator)
    if declared := re.match(rb'"?sep=([^\w\r\n"])"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        separator, text = separator or declared[1].decode(errors="replace"), text[declared.end() :]
    lines = _first_lines(text, HEAD_ROWS + (options.header_row or 0))[max((options.header_row or 0) - 1, 0) :]
    quote = dialect.quote_mark(lines)
    if separator is None:
        separator, fitness = dialect.find_separator(lines, quote)
    else:
        fitness = dialect.fitness(lines, separator, quote)
    if not separator.isascii():
        text, separator = text.replace(separator.encode(), b"\x1e"), "\x1e"
    if separator in (" ", dialect.NO_SEPARATOR) or (options.separator is None and fitness < 1):
        columns = (
            None if any("\t" in line or quote in line for line in lines) else aligned.cut_at_gutters(lines)
        )
        if (
            columns
            and dialect.fitness(columns, "\t", quote) > fitness
            and not _splits_evenly(lines, separator, quote)
        ):
            whole = aligned.cut_at_gutters(re.split(r"\r\n?|\n", text.decode()))
            if whole:
                note = "The columns are lined up with spaces, and are cut where every line has a gap."
                return "\n".join(whole).encode(), "\t", quote, [Decision(note, "separator", " ")]
    edge = re.escape(separator)
    if any(re.search(rf'\\"[^{edge}"\r\n]', line) for line in lines):
        text = text.replace(b'\\"', b'""')  # R's write.table escapes quotes so
    if separator == " ":
        text = aligned.single_spaced(text, quote)
    elif any(f"{separator} " in line or line.startswith(" ") for line in lines) and quote.encode() in text:
        # Arrow takes a quote for the start of a cell only straight after the separator.
        cell = rf"({quote}[^{quote}]*+(?:{quote}{quote}[^{quote}]*+)*+{quote})"
        text = re.sub(rf"(?<![^{edge}\r\n]) *+{cell}".encode(), rb"\1", text)
    if separator in (",", dialect.NO_SEPARATOR) and options.separator is None:
        return text, separator, quote, []
    named = dialect.SEPARATORS.get(separator) or quoted(options.separator or separator)
    return text, separator, quote, [Decision(f"The cells are separated by {named}.", "separator", separator)]


def _splits_evenly(lines: list[str], separator: str, quote: str) -> bool:
    """Whether the lines that hold numbers, and the one above them, all have the same number of cells."""
    rows = [record.cells for record in dialect.records(lines, separator, quote) if record.cells]
    numeric = [i for i, row in enumerate(rows) if sum(cell_kind(cell) == "number" for cell in row[:40]) > 0]
    widths = {len(row) for row in rows[max(numeric[0] - 1, 0) : numeric[-1] + 1]} if numeric else set()
    return len(widths) == 1 and widths != {1}


def _names_for(header: Header, body: list[list[str]], width: int, first_is_quoted: bool) -> list[str]:
    names = header.names or [""] * width
    if len(names) == width or (len(names) > width and not filled(names[width:])):
        return names[:width]
    regular = [row for row in body if len(row) == width and has_cells(row)]
    if len(names) == width - 1:
        if not any(row[-1].strip() for row in regular):
            return [*names, ""]
        labels = [row[0] for row in regular]
        measured = not first_is_quoted and any(re.fullmatch(r"-?\d*\.\d+", label) for label in labels)
        if len(set(labels)) == len(labels) and not measured:
            counted = labels == [str(number) for number in range(1, len(labels) + 1)]
            note = "There is one name fewer than cells, as R writes, so the first cell labels each row."
            doubtful = not (counted or first_is_quoted) and all(map(str.isdigit, labels))
            header.decisions.append(Decision(note, doubtful=doubtful))
            return ["", *names]
    raise RegressError(
        f"Line {header.line} has {count(len(names), 'name')}, but the rows under it have "
        f"{count(width, 'cell')}. {RAGGED_ADVICE}"
    )


def _end_of_table(text: bytes, start: int, separator: str, quote: str, width: int) -> tuple[int, list[str]]:
    """Where the rows end, and the remarks under them that are not as wide as a row."""
    tail = list(_LINE.finditer(text, max(start, len(text) - _TAIL_BYTES)))[1:]
    stop = len(text)
    remarks: list[str] = []
    odd: list[str] = []  # remarks only if set apart by an empty line; else cut-off or ragged rows
    for match in reversed(tail):
        line = match[0].decode()
        cells = next((record.cells for record in dialect.records([line], separator, quote)), [])
        if not filled(cells) or line.strip() == "\x1a":
            stop, remarks, odd = match.start(), [*odd, *remarks], []
            continue
        if len(cells) == width or line.count(quote) % 2:
            break
        odd.insert(0, line.strip())
        worded = cell_kind(filled(cells)[0]) == "word" and not any(cell_kind(c) == "number" for c in cells)
        if REMARK.match(line.strip()) or is_rule(cells) or (worded and len(line.split()) > 3):
            if len(odd) == 1:
                stop, remarks, odd = match.start(), [*odd, *remarks], []
        elif cell_kind(filled(cells)[0]) != "word" or sum(cell_kind(c) == "number" for c in cells) > 1:
            break
    return stop, remarks
