"""Cuts lines into cells, with Arrow's reader, which reports the short rows that pandas would pad."""

import csv
import io
import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from regress.errors import RegressError
from regress.limits import limit
from regress.tables.formats.dialect import LONGEST_LINE, Dialect, records
from regress.tables.formats.plain import PlainColumns
from regress.tables.formats.sizes import check_rows, check_shape
from regress.wording import count, excerpt, quoted

BLOCK_BYTES = LONGEST_LINE
RAGGED_ADVICE = "Mend that line, or choose another separator or header row."
_MOST_ODD_ROWS = 50
_COMMENT = re.compile(r"\s*#(?!\d|[A-Z/0]+[!?]|N/A)")  # but no `#12` and no spreadsheet error


class RaggedRows(RegressError):
    """Some row has more or fewer cells than the table."""


def cut(
    text: bytes, start: int, stop: int, first_line: int, dialect: Dialect, plain: PlainColumns
) -> tuple[pa.Table, list[str]]:
    """The cells between two offsets, and the comment lines among them. Only `plain` columns are not text."""
    body = pa.py_buffer(text).slice(start, stop - start)
    has_quotes = text.find(dialect.quote.encode(), start, stop) >= 0
    line_ends = _occurrences(body, b"\n") or _occurrences(body, b"\r")
    # Quoted cells may hold line ends of their own.
    if not has_quotes or line_ends > 2 * limit("REGRESS_MAX_ROWS"):
        check_rows(line_ends)
    odd_rows: list[tuple[str, int]] = []
    comments: list[str] = []

    def on_odd_row(row: arrow_csv.InvalidRow) -> str:
        if _COMMENT.match(row.text) and "\n" not in row.text:
            comments.append(row.text.strip())
        elif row.text.strip(f" \t{dialect.separator}"):
            odd_rows.append((row.text, row.actual_columns))
        return "skip" if len(odd_rows) < _MOST_ODD_ROWS else "error"

    parsing = arrow_csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote if has_quotes else False,
        newlines_in_values=has_quotes,
        # Empty lines keep the line numbers true, but are dropped if so many that they would fill memory.
        ignore_empty_lines=line_ends * dialect.width > 2 * len(body) + BLOCK_BYTES,
        invalid_row_handler=on_odd_row,
    )
    # Small blocks stay in the cache, but each should hold many rows.
    block = min(max(BLOCK_BYTES // 4, 1000 * len(body) // (line_ends + 1)), BLOCK_BYTES)
    columns = [str(position) for position in range(dialect.width)]
    reading = arrow_csv.ReadOptions(column_names=columns, block_size=block, use_threads=len(body) > block)
    cells = _read(body, reading, parsing, plain)
    if cells is None and plain.types and not odd_rows:
        comments.clear()
        cells = _read(body, reading, parsing, PlainColumns())
    if has_quotes and (
        cells is None or odd_rows or _may_span_lines(text, start, stop, line_ends - cells.num_rows)
    ):
        check_quotes(text[start:stop], first_line, dialect.separator, dialect.quote)
    if odd_rows:
        raise _ragged(text, start, odd_rows, dialect.width)
    if cells is None:
        raise RegressError("A line of this file is megabytes long, so it holds no table.")
    check_rows(cells.num_rows)
    return cells, comments


def _extents(lines: list[str], dialect: Dialect) -> list[tuple[int, int, int]]:
    """Each row's first line, the line after its last, and its number of cells."""
    rows = [(r.line, len(r.cells)) for r in records(lines, dialect.separator, dialect.quote)]
    return [(line, after, cells) for (line, cells), (after, _) in pairwise([*rows, (len(lines) + 1, 0)])]


def fill_short_rows(body: bytes, dialect: Dialect) -> tuple[bytes, list[int]]:
    """Adds the empty last cells that rows omit. Also gives those rows' lines, counted from 1.

    Nothing is added where the file looks cut off, or most lines are not split at all.
    """
    lines = [line.decode() for line in body.splitlines(keepends=True)]
    check_shape(len(lines), dialect.width)
    rows = _extents(lines, dialect)
    short, unsplit = [], 0
    for line, next_line, cells in rows:
        if cells < dialect.width and lines[line - 1].strip() and not _COMMENT.match(lines[line - 1]):
            padding = dialect.separator * (dialect.width - cells)
            lines[next_line - 2] = lines[next_line - 2].rstrip("\r\n") + padding + "\n"
            short.append(line)
            unsplit += cells == 1
    if not short or (short == [rows[-1][0]] and not body.endswith((b"\n", b"\r"))) or 2 * unsplit > len(rows):
        return body, []
    return "".join(lines).encode(), short


def empty_long_rows(body: bytes, dialect: Dialect) -> tuple[bytes, list[int]]:
    """Leaves an empty line for each row with too many cells. Also gives those lines, counted from 1."""
    lines = [line.decode() for line in body.splitlines(keepends=True)]
    rows = _extents(lines, dialect)
    long = []
    for line, next_line, cells in rows:
        if cells > dialect.width and not _COMMENT.match(lines[line - 1]):
            lines[line - 1 : next_line - 1] = ["\n"] * (next_line - line)
            long.append(line)
    return "".join(lines).encode(), long


def row_lines(body: bytes, dialect: Dialect) -> list[int]:
    """The line, from 1, on which each row that `cut` gives starts. Quoted cells may span several."""
    rows = records(
        [line.decode() for line in body.splitlines(keepends=True)], dialect.separator, dialect.quote
    )
    return [row.line for row in rows if len(row.cells) in (0, dialect.width)]


def _read(
    body: pa.Buffer, reading: arrow_csv.ReadOptions, parsing: arrow_csv.ParseOptions, plain: PlainColumns
) -> pa.Table | None:
    types = {
        name: plain.types.get(position, pa.string()) for position, name in enumerate(reading.column_names)
    }
    converting = arrow_csv.ConvertOptions(
        column_types=types,
        null_values=["", *plain.markers],
        strings_can_be_null=not plain.markers,
        decimal_point=plain.decimal,
        check_utf8=False,
    )
    try:
        return arrow_csv.read_csv(pa.BufferReader(body), reading, parsing, converting)
    except pa.ArrowInvalid:
        return None


def _occurrences(body: pa.Buffer, character: bytes) -> int:
    characters, step = np.frombuffer(body, np.uint8), 1 << 18
    return sum(
        int(np.count_nonzero(characters[at : at + step] == character[0]))
        for at in range(0, len(characters), step)
    )


def _may_span_lines(text: bytes, start: int, stop: int, spare_line_ends: int) -> bool:
    last_line = text[max(text.rfind(b"\n", start, stop - 1), start) : stop]
    return spare_line_ends != (0 if text[stop - 1] in b"\r\n" else -1) or last_line.count(b'"') % 2 == 1


def check_quotes(body: bytes, first_line: int, separator: str, quote: str) -> None:
    """Refuses a quote that is never closed, since Arrow would join all later rows into one cell."""
    lines = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, strict=True)
    while True:
        began = reader.line_num
        try:
            next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > began + 1 or "end of data" in str(error):
                raise RegressError(
                    f"A quote opens on line {first_line + began:,} and is never properly closed. "
                    "The file is cut off there, or that line has a stray quote mark; mend it and try again."
                ) from None


def _ragged(text: bytes, start: int, odd_rows: list[tuple[str, int]], width: int) -> RaggedRows:
    def position(row: str) -> int:
        found = text.find(wanted := row.encode(), start)
        while found >= 0 and not (
            (found == start or text[found - 1] in b"\r\n")
            and text[found + len(wanted) : found + len(wanted) + 1] in b"\r\n"
        ):
            found = text.find(wanted, found + 1)
        return max(found, start)

    at, row, cells = min((position(row), row, cells) for row, cells in odd_rows)
    line = 1 + text.count(b"\n", 0, at) + text.count(b"\r", 0, at) - text.count(b"\r\n", 0, at)
    problem = (
        f"Line {line:,} has {count(cells, 'cell')} where the others have {width}: {quoted(excerpt(row))}."
    )
    if cells < width and len(text) - at - len(row.encode()) <= 2:
        return RaggedRows(f"{problem} The file seems to be cut off. Save it again, or delete that line.")
    return RaggedRows(f"{problem} {RAGGED_ADVICE}")
