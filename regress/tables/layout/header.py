"""Finds the names among a table's first rows: under titles, over units, in two rows, or not at all."""

from dataclasses import dataclass, field

from regress.errors import RegressError
from regress.tables.layout.cells import cell_kind, filled
from regress.tables.layout.head import Head
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.wording import excerpt, names, quoted

HEAD_ROWS = 150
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
    if options.header_row:
        index = next((i for i in head.present if lines[i] == options.header_row), None)
        if index is None:
            raise RegressError(
                f"There are no names in {noun} {options.header_row}. Choose another header row."
            )
    else:
        index = None if options.header_row == 0 else _names_row(head)
    if index is None and options.header_row is None:
        index = _names_of_other_width(head)
    if index is None:
        start = next((i for i in head.present if head.is_full(i) or head.values(i)), head.present[0])
        note = f"The table has no names: {noun} {lines[start]} is data. The columns are numbered instead."
        header = Header([], start, 0, [Decision(note, "header_row", 0, doubtful=options.header_row is None)])
    else:
        start, header = index, _with_second_row(head, index, lines, options, noun)
    if above := [filled(rows[i]) for i in head.present if i < start]:
        where = f"The table starts on {noun} {lines[start]}."
        skipped = names((excerpt(" ".join(row)) for row in above), most=3)
        doubtful = not options.header_row and any(head.is_data(i) for i in head.present if i < start)
        note = f"{where} Skipped above it: {skipped}."
        header.decisions.insert(0, Decision(note, "header_row", header.line, doubtful=doubtful))
    return header


def _names_row(head: Head) -> int | None:
    full = [index for index in head.present if head.is_full(index)] or head.present
    if not head.typed:
        return full[0]
    best = full[0] if head.words(full[0]) or not head.values(full[0]) or head.counts_up(full[0]) else None
    for place, index in enumerate(full[1:], 1):
        if head.values(index) or not head.words(index) or (best is not None and _same(head, index, best)):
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
    if best == full[0] and not head.words(best) and not head.counts_up(best):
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
    if (
        head.filled_cells(lower) > head.filled_cells(upper)
        or len(set(upper_cells)) < len(upper_cells)
        or head.values(upper)
    ):
        return True
    return (
        head.is_names(lower)
        and not _describes(lower_cells, upper_cells)
        and head.filled_cells(lower) == head.filled_cells(upper)
    )


def _describes(lower: list[str], upper: list[str]) -> bool:
    """Survey tools put each question's wording under its name."""
    return len("".join(lower)) > 2 * len("".join(upper)) and not any(" " in name for name in upper)


def _with_second_row(head: Head, index: int, lines: list[int], options: ReadOptions, noun: str) -> Header:
    row, below = head.rows[index], head.after(index)
    header = Header(row, len(head.rows) if below is None else below, lines[index])
    above = head.rows[index - 1] if index - 1 in head.present and head.fits[index - 1] else None
    incomplete = len(set(filled(row))) < len(head.used)
    if above and incomplete and len(filled(above)) > 1 and len(above) == len(row) and not options.header_row:
        header.names = _joined(above, row)
        note = (
            f"The names in {noun} {lines[index]} repeat or have gaps, so those above them are put in front."
        )
        header.decisions.append(Decision(note))
    if below is None:
        return header
    all_words = head.is_names(below) and not _same(head, below, index)
    role = options.under_header or ("units" if head.is_units(below) or all_words else "data")
    if role != "data" or options.under_header:
        shown = quoted(excerpt(", ".join(filled(head.rows[below]))))
        meaning = {"data": "is read as data", "names": "holds the rest of the names"}.get(
            role, f"holds {'units' if head.is_units(below) else 'descriptions'}, not data, and is left out"
        )
        note = f"{noun.capitalize()} {lines[below]} ({shown}) {meaning}."
        header.decisions.append(Decision(note, "under_header", role, _UNDER_HEADER))
    if role == "names":
        header.names = _joined(row, head.rows[below])
    if role != "data":
        header.body_start = head.after(below) or len(head.rows)
    return header


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A group's name stands over its first column only, and reaches to the next group."""
    joined, group = [], ""
    for top, bottom in zip(upper, lower + [""] * len(upper), strict=False):
        top, bottom = top.strip(), bottom.strip()
        group = top or group
        joined.append(top if not bottom or top == bottom else f"{group} {bottom}".strip())
        group = group if bottom and top != bottom else ""
    return joined
