"""Finds the names among a table's first rows: under titles, over units, in two rows, or not at all."""

from dataclasses import dataclass, field

from regress.errors import RegressError
from regress.tables.layout.cells import cell_kind, filled
from regress.tables.layout.head import Head
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.wording import excerpt, listed, names, quoted

HEAD_ROWS = 150
_MOST_ANNOTATIONS = 5
_UNDER_HEADER = (("data", "Data"), ("units", "Units: leave it out"), ("names", "More of the names"))


@dataclass
class Header:
    names: list[str]  # as written; empty if the table has none
    body_start: int  # an index into the rows
    line: int = 0
    decisions: list[Decision] = field(default_factory=list)


def find_header(
    rows: list[list[str]], lines: list[int], width: int, options: ReadOptions, noun: str
) -> Header:
    """`lines` numbers the rows as the user sees them, and `noun` is "line" or "row"."""
    head = Head(rows, width)
    if not head.present:
        raise RegressError("The file is empty: it has no cells with anything in them.")
    index = _chosen_names_row(head, lines, options, noun)
    if index is None:
        start = next((i for i in head.present if head.is_full(i) or head.values(i)), head.present[0])
        start = next((i for i in head.present if lines[i] >= (options.first_row or lines[start])), start)
        is_guess = options.header_row is None and not options.first_row
        note = f"The table has no names: {noun} {lines[start]} is data. The columns are numbered instead."
        header = Header([], start, 0, [Decision(note, "header_row", 0, doubtful=is_guess)])
    else:
        start, header = index, _with_second_row(head, index, lines, options, noun)
        if not options.header_row and head.has_numeric_names(index) and not head.words(index):
            are_years = all(len(cell) == 4 or not cell.isdigit() for cell in filled(rows[index]))
            note = f"The numbers in {noun} {lines[index]} are read as the columns' names."
            header.decisions.append(Decision(note, "header_row", lines[index], doubtful=not are_years))
    if options.first_row:
        header.body_start = next((i for i in head.present if lines[i] >= options.first_row), len(rows))
        header.decisions.append(Decision(f"The data start on {noun} {options.first_row:,}, as chosen."))
    if options.last_row:
        header.decisions.append(Decision(f"The data end on {noun} {options.last_row:,}, as chosen."))
    if above := [filled(rows[i]) for i in head.present if i < start]:
        where = f"The table starts on {noun} {lines[start]}."
        skipped = names((excerpt(" ".join(row)) for row in above), most=3)
        doubtful = not options.top and any(head.is_data(i) for i in head.present if i < start)
        note = f"{where} Skipped above it: {skipped}."
        header.decisions.insert(0, Decision(note, "header_row", header.line, doubtful=doubtful))
    return header


def _chosen_names_row(head: Head, lines: list[int], options: ReadOptions, noun: str) -> int | None:
    if options.header_row == 0:
        return None
    if options.header_row is None:
        index = _names_row(head)
        index = _names_of_other_width(head) if index is None else index
        return (
            None if index is not None and lines[index] >= (options.first_row or lines[index] + 1) else index
        )
    if options.first_row and options.first_row <= options.header_row:
        raise RegressError("The first row of data must lie below the header row.")
    for index in head.present:
        if lines[index] == options.header_row:
            return index
    raise RegressError(f"There are no names in {noun} {options.header_row}. Choose another header row.")


def _names_row(head: Head) -> int | None:
    full = [index for index in head.present if head.is_full(index)] or head.present
    if not head.typed:
        return full[0]
    if len(full) > 1 and head.has_numeric_names(full[1]) and not head.resembles_data(full[1]):
        return full[1]  # under a heading
    best = (
        full[0]
        if head.words(full[0]) or not head.values(full[0]) or head.has_numeric_names(full[0])
        else None
    )
    for place, index in enumerate(full[1:], 1):
        if head.values(index) or not head.words(index) or filled(head.rows[index])[0].startswith('{"'):
            continue
        if best is not None and (
            _same(head, index, best) or (head.words(best) and head.resembles_data(index))
        ):
            continue
        between = [other for other in full[:place] if best is None or other > best]
        data = sum(map(head.is_data, between))
        set_apart = index - 1 not in head.present
        if data:  # export details such as `Rows,12` look like data, but are few and set apart
            are_settings = all(cell_kind(filled(head.rows[other])[0]) == "word" for other in between)
            outranks = (
                (set_apart or head.is_names(index)) if best is None else set_apart and head.is_names(index)
            )
            if are_settings and outranks and data <= 3 and data < len(full) - place - 1:
                best = index
        elif best is None or set_apart or _lower_holds_names(head, index, best):
            best = index
    if best == full[0] and not head.words(best) and not head.has_numeric_names(best):
        # With no word over any values, it holds names only if the one column of values is row numbers.
        return (
            best if list(head.typed) == head.used[:1] and head.kinds[best][head.used[0]] == "blank" else None
        )
    return best


def _names_of_other_width(head: Head) -> int | None:
    """A row of words just above the data but of another width. As names, it leads to a clear refusal."""
    index = next((index - 1 for index in head.present if head.is_data(index)), None)
    if index is None or index not in head.present or head.fits[index]:
        return None
    cells = filled(head.rows[index])
    are_words = len(cells) > 1 and all(cell_kind(cell) == "word" for cell in cells)
    return index if are_words and cells[0][0] != "#" else None


def _same(head: Head, one: int, other: int) -> bool:
    return filled(head.rows[one]) == filled(head.rows[other])


def _lower_holds_names(head: Head, lower: int, upper: int) -> bool:
    """Whether the lower of two rows of words holds the names."""
    upper_cells, lower_cells = filled(head.rows[upper]), filled(head.rows[lower])
    upper_serves = len(set(upper_cells)) >= len(head.used) - 1 and head.words(upper) == len(head.typed)
    if head.is_units(lower) and upper_serves and len(set(upper_cells)) >= len(set(lower_cells)):
        return False
    if head.filled_cells(lower) > head.filled_cells(upper) or head.values(upper):
        return True
    if len(set(upper_cells)) < len(upper_cells):
        return len(set(lower_cells)) >= len(set(upper_cells))
    is_complete = len(set(lower_cells)) == len(lower_cells) and head.filled_cells(lower) == head.filled_cells(
        upper
    )
    is_next = head.after(upper) == lower
    return head.is_names(lower) and is_complete and is_next and not _describes(lower_cells, upper_cells)


def _describes(lower: list[str], upper: list[str]) -> bool:
    """Of two complete rows of words, the wordier describes the other, as a question does its name."""
    return len("".join(lower)) > len("".join(upper)) > len(upper)  # but A, B, C only label the columns


def _with_second_row(head: Head, index: int, lines: list[int], options: ReadOptions, noun: str) -> Header:
    row, below = head.rows[index], head.after(index)
    header = Header(row, len(head.rows) if below is None else below, lines[index])
    above = head.rows[index - 1] if index - 1 in head.present and head.fits[index - 1] else None
    incomplete = len(set(filled(row))) < len(head.used)
    if above and incomplete and len(filled(above)) > 1 and len(above) == len(row) and not options.header_row:
        header.names = _joined(above, row)
        note = f"The names in {noun} {lines[index]} repeat or have gaps, so those above are put in front."
        header.decisions.append(Decision(note))
    if below is None or (options.first_row and options.under_header != "names"):
        return header
    extra = _annotations(head, index)
    fills_gaps = any(head.cells[below][at] and not head.cells[index][at] for at in head.used[1:])
    role = options.under_header or (
        "data" if not extra else "names" if fills_gaps and not head.is_units(below) else "units"
    )
    extra = extra if role == "units" and extra else [below]
    if role != "data" or options.under_header:
        shown = quoted(excerpt(", ".join(filled(head.rows[below]))))
        meaning = {"data": "read as data", "names": "read as the rest of the names"}.get(
            role, f"left out, as {'units' if head.is_units(below) else 'descriptions'} and not data"
        )
        where = f"{noun.capitalize()}{'s' * (len(extra) > 1)} {listed(lines[at] for at in extra)}"
        note = f"{where} ({shown}) {'are' if len(extra) > 1 else 'is'} {meaning}."
        header.decisions.append(Decision(note, "under_header", role, _UNDER_HEADER))
    if role == "names":
        header.names = _joined(row, head.rows[below])
    elif len(extra) > 1 and filled(last := head.rows[extra[-1]]) == last[:1]:
        header.names = [last[0], *header.names[1:]]  # pandas names its row labels in a line of their own
    if role != "data":
        header.body_start = head.after(extra[-1]) or len(head.rows)
    return header


def _annotations(head: Head, names_row: int) -> list[int]:
    """The rows between the names and the data."""
    rows: list[int] = []
    for index in (index for index in head.present if index > names_row):
        if (
            len(rows) == _MOST_ANNOTATIONS
            or _same(head, index, names_row)
            or not head.is_annotation(index, bool(rows))
        ):
            break
        rows.append(index)
    return rows


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A group's name stands over its first column only, and reaches to the next group."""
    joined, group = [], ""
    for top, bottom in zip(upper, lower + [""] * len(upper), strict=False):
        top, bottom = top.strip(), bottom.strip()
        group = top or group
        joined.append(top if not bottom or top == bottom else f"{group} {bottom}".strip())
        group = group if bottom and top != bottom else ""
    return joined
