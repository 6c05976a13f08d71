"""Separated text to a Grid. Arrow's reader cuts the cells: it is strict about short rows, where pandas pads."""

import csv
import io
import re
from itertools import islice

import pyarrow as pa
import pyarrow.csv as arrow_csv

from regress.errors import RegressError
from regress.tables import aligned, dialect
from regress.tables.cells import cell_kind, excerpt, filled, is_rule
from regress.tables.grid import Grid
from regress.tables.header import HEAD_ROWS, Header, find_header
from regress.tables.options import ReadOptions
from regress.tables.sizes import check_columns, check_rows
from regress.tables.table import Decision
from regress.tables.trimming import REMARK, remarks_decision
from regress.wording import count, quoted

_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_HEAD_BYTES, _TAIL_BYTES, _BLOCK_BYTES = 1_000_000, 20_000, 4_000_000
_MOST_ODD_ROWS = 50
_RAGGED_ADVICE = "Mend that line, or choose another separator or header row."


def read_delimited(text: bytes, options: ReadOptions) -> Grid:
    """`text` is UTF-8."""
    text, separator, quote, decisions = _normalized(text, options)
    lines = _first_lines(text, HEAD_ROWS + (options.header_row or 0))
    records = list(dialect.records(lines, separator, quote))
    records = [record for record in records if record.line >= (options.header_row or 0) - HEAD_ROWS]
    rows = [record.cells for record in records]
    width = dialect.usual_width([r.cells for r in records if r.line >= (options.header_row or 0)])
    check_columns(width)
    header = find_header(rows, [record.line for record in records], width, options, "line")
    if header.body_start >= len(rows):
        _check_quotes(text, 1, separator, quote)
        raise RegressError(f"The file has no rows of data under line {header.line}, so it holds no table.")
    names = _names_for(header, rows[header.body_start :], width)
    first_line = records[header.body_start].line
    start = sum(len(line.encode()) for line in lines[: first_line - 1])
    stop, remarks = _end_of_table(text, start, separator, quote, width)
    cells = _cut(text, start, stop, first_line, separator, quote, width)

    grid = Grid(names, cells, first_line, "line", [*decisions, *header.decisions], separator)
    if remarks:
        grid.decisions.append(remarks_decision(remarks, fixed=True))
    if re.search(r'"[^\W\d]\w*(?: \w+)*"', "".join(lines[first_line - 1 :])):
        edge = re.escape(separator.encode())
        grid.bare_na = bool(re.search(rb"NA(?<=[\r\n%b]NA)(?![^\r\n%b])" % (edge, edge), text))
    return grid


def _first_lines(text: bytes, most: int) -> list[str]:
    lines: list[str] = []
    for match in islice(_LINE.finditer(text), most):
        if match.start() > _HEAD_BYTES * most / HEAD_ROWS and len(lines) > 10:
            break
        if match.end() - match.start() > _BLOCK_BYTES:
            raise RegressError(f"Line {len(lines) + 1} is over 4 MB long, so this file holds no table.")
        lines.append(match[0].decode())
    return lines


def _normalized(text: bytes, options: ReadOptions) -> tuple[bytes, str, str, list[Decision]]:
    """The text with one plain character between cells and its lines where they were; separator; quote mark."""
    separator = options.separator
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
        cut = None if any("\t" in line or quote in line for line in lines) else aligned.cut_at_gutters(lines)
        if (
            cut
            and dialect.fitness(cut, "\t", quote) > fitness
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
    return bool(numeric) and len(
        {len(row) for row in rows[max(numeric[0] - 1, 0) : numeric[-1] + 1]}
    ) == 1 < len(rows[numeric[0]])


def _names_for(header: Header, body: list[list[str]], width: int) -> list[str]:
    names = header.names or [""] * width
    if len(names) == width or (len(names) > width and not filled(names[width:])):
        return names[:width]
    regular = [row for row in body if len(row) == width and filled(row)]
    if len(names) == width - 1:
        if not any(row[-1].strip() for row in regular):
            return [*names, ""]
        labels = [row[0] for row in regular]
        if len(set(labels)) == len(labels) and not any(
            re.fullmatch(r"-?\d*\.\d+", label) for label in labels
        ):
            counted = labels == [str(number) for number in range(1, len(labels) + 1)]
            note = (
                "There is one name fewer than cells, as R writes tables, so the first cell labels each row."
            )
            header.decisions.append(Decision(note, doubtful=not counted and all(map(str.isdigit, labels))))
            return ["", *names]
    raise RegressError(
        f"Line {header.line} has {count(len(names), 'name')}, but the rows under it have "
        f"{count(width, 'cell')}. {_RAGGED_ADVICE}"
    )


def _end_of_table(text: bytes, start: int, separator: str, quote: str, width: int) -> tuple[int, list[str]]:
    """Where the rows end, and the remarks under them that are not as wide as a row."""
    tail = list(_LINE.finditer(text, max(start, len(text) - _TAIL_BYTES)))[1:]
    stop, remarks, odd = len(text), [], []
    for match in reversed(tail):
        line = match[0].decode()
        cells = next((record.cells for record in dialect.records([line], separator, quote)), [])
        if not filled(cells) or line.strip() == "\x1a":  # what follows an empty line is no cut-off row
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


def _cut(
    text: bytes, start: int, stop: int, first_line: int, separator: str, quote: str, width: int
) -> pa.Table:
    odd_rows: list[tuple[str, int]] = []

    def on_odd_row(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(f" \t{separator}"):
            odd_rows.append((row.text, row.actual_columns))
        return "skip" if len(odd_rows) < _MOST_ODD_ROWS else "error"

    has_quotes = text.find(quote.encode(), start, stop) >= 0
    columns = [str(number) for number in range(width)]
    body = pa.py_buffer(text).slice(start, stop - start)
    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(
                column_names=columns, block_size=_BLOCK_BYTES, use_threads=len(body) > _BLOCK_BYTES
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char=quote if has_quotes else False,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(columns, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        cells = None
    if has_quotes and (cells is None or odd_rows or _may_span_lines(text, start, stop, cells)):
        _check_quotes(text[start:stop], first_line, separator, quote)
    if odd_rows:
        raise _ragged(text, start, odd_rows, width)
    if cells is None:
        raise RegressError("A line of this file is over 4 MB long, so it holds no table.")
    check_rows(cells.num_rows)
    return cells


def _may_span_lines(text: bytes, start: int, stop: int, cells: pa.Table) -> bool:
    line_ends = text.count(b"\n", start, stop) or text.count(b"\r", start, stop)
    ended = text[stop - 1 : stop] in b"\r\n"
    last_line = text[max(text.rfind(b"\n", start, stop - 1), start) : stop]
    return line_ends + (not ended) != cells.num_rows or last_line.count(b'"') % 2 == 1


def _check_quotes(body: bytes, first_line: int, separator: str, quote: str) -> None:
    """A quote that is never closed swallows the rows after it, and no reader complains by itself."""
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


def _ragged(text: bytes, start: int, odd_rows: list[tuple[str, int]], width: int) -> RegressError:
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
        return RegressError(f"{problem} The file seems to be cut off. Save it again, or delete that line.")
    return RegressError(f"{problem} {_RAGGED_ADVICE}")
