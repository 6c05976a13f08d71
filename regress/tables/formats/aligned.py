"""Text whose columns are set apart by blanks, rewritten so that one character separates its cells."""

from itertools import pairwise

import numpy as np

from regress.tables.layout.cells import cell_kind

_SPACE, _TAB, _NEWLINE, _RETURN = b" \t\n\r"
_JUDGED_LINES = 200
_MOST_PADDING = 4  # how many times larger than the text its rectangle may be


def single_spaced(text: bytes, quote: str) -> bytes:
    """Runs of blanks outside quotes become one space, and go altogether at the ends of lines."""
    characters = np.frombuffer(b"\n" + text + b"\n", np.uint8)
    blank = (characters == _SPACE) | (characters == _TAB)
    if quote.encode() in text:
        blank &= ~np.logical_xor.accumulate(characters == ord(quote))
    kept = ~(blank & np.roll(blank, 1))
    characters, blank = characters[kept], blank[kept]
    characters[blank] = _SPACE
    line_end = (characters == _NEWLINE) | (characters == _RETURN)
    return characters[~(blank & (np.roll(line_end, 1) | np.roll(line_end, -1)))][1:-1].tobytes()


def cut_at_gutters(lines: list[str]) -> list[str] | None:
    """Puts a tab wherever all lines of the table are blank, so that a cell may hold spaces or be empty.

    The table runs from the first to the last line that has a double space; the rest is left as it is.
    """
    spaced = [number for number, line in enumerate(lines) if "  " in line.rstrip()]
    if not spaced:
        return None
    start, stop = spaced[0], spaced[-1] + 1
    if start and lines[start - 1].strip() and "number" in map(cell_kind, lines[start].split()):
        start -= 1  # the names are often the widest cells, and then one space apart
    while stop < len(lines) and lines[stop].strip():
        stop += 1
    table = lines[start:stop]
    if max(map(len, table)) * len(table) > _MOST_PADDING * sum(map(len, table)):
        return None
    block = np.array([line.rstrip() for line in table])
    characters = block.view(np.uint32).reshape(len(table), -1)
    nonblank = characters > _SPACE
    used = np.count_nonzero(nonblank, axis=0) > 0
    starts = np.flatnonzero(used & ~np.concatenate([[False], used[:-1]]))
    if len(starts) < 2:
        return None
    named = np.logical_or.reduceat(nonblank[0], starts)
    has_values = np.logical_or.reduceat(nonblank[1:].any(axis=0), starts)
    # A column has a name and values. This rules out a gap that runs through `Shop A`, `Shop B` and so on.
    whole = [0, *(1 + np.flatnonzero(named[1:] & has_values[1:])).tolist()]
    stops = np.flatnonzero(used & ~np.concatenate([used[1:], [False]])) + 1
    cuts = []
    for left, right in pairwise(whole):
        cells = [line[starts[left] : stops[left]] for line in table[:_JUDGED_LINES]]
        between = nonblank[:, stops[left] : starts[right]].any(axis=1)
        runs_on = nonblank[between][:, [starts[right] - 2, starts[right]]].all()
        # Words between two columns belong to the next one if that is right-aligned, as R prints text.
        opens = right > left + 1 and runs_on and _is_complete(cells, has_values[left + 1])
        cuts.append(starts[left + 1 if opens else right] - 1)
    characters[:, cuts] = _TAB
    characters[characters == 0] = _SPACE
    return [*lines[:start], *block.tolist(), *lines[stop:]]


def _is_complete(cells: list[str], values_follow: bool) -> bool:
    """Whether a column, given with its name first, can take no more words on its right."""
    if values_follow and all(cell_kind(cell.strip()) != "word" for cell in cells[1:]):
        return True
    flush_right = all(len(cell.rstrip()) == len(cells[0]) for cell in cells if cell.strip())
    return (
        flush_right and bool(cells[0].strip()) and any(cell.startswith(" ") for cell in cells if cell.strip())
    )
