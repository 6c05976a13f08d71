"""What an SPSS, Stata or SAS file holds, before the memory is spent. `about` is from pyreadstat."""

import itertools
from collections.abc import Callable
from typing import Any

from regress.tables.formats.sizes import COPIES, Allowance, check_rows

CELL_BYTES = 32  # of memory: pyreadstat makes a Python object of each
XPORT_RECORD, XPORT_ROWS_HEADER = 80, b"HEADER RECORD*******OBS"


def foresee(read: Callable[..., tuple[Any, Any]], about: Any, raw: bytes, allowance: Allowance) -> None:
    """Texts are seldom as long as their columns are wide. Where that matters, they are measured in parts."""
    texts = [name for name, stored in about.readstat_variable_types.items() if stored == "string"]
    strl, per_row = _longest_strl(raw), CELL_BYTES * about.number_columns
    most = per_row + COPIES * sum(max(about.variable_storage_width[name], strl) for name in texts)
    allowance.spend(per_row * (stated := max(about.number_rows or 0, 0)))
    # Unless it is packed by zlib, a file that states no number of rows has at least a byte for each cell.
    rows = stated or (0 if raw.startswith(b"$FL3") else len(raw) // max(about.number_columns, 1))
    if not most or (rows and rows * most - stated * per_row <= allowance.left):
        return
    step, columns = max(int(allowance.left / most / 2), 1), texts or about.column_names[:1]
    for start in itertools.count(0, step):
        part, _ = read(usecols=columns, row_offset=start, row_limit=step, disable_datetime_conversion=True)
        check_rows(start + len(part))
        letters = sum(part[name].str.len().sum() for name in texts if len(part))
        allowance.spend(COPIES * letters + per_row * len(part) * (not stated))
        if len(part) < step or start + step == stated:
            return


def _longest_strl(raw: bytes) -> int:
    """Stata stores a long text once, after the rows, and pyreadstat copies it into each row that has it."""
    if not raw.startswith(b"<stata_dta>"):
        return 0
    head = 16 if b"<release>117" in raw[:100] else 20  # "GSO", its column and row, its type and its length
    place, longest = raw.rfind(b"</data><strls>") + len(b"</data><strls>"), 0
    while raw.startswith(b"GSO", place):
        length = int.from_bytes(
            raw[place + head - 4 : place + head], "big" if b"MSF" in raw[:60] else "little"
        )
        place, longest = place + head + length, max(longest, length)
    return longest


def check_xport_end(raw: bytes, about: Any) -> None:
    """It states no number of rows. But a whole file fills its last record, with blanks after the last row."""
    rows = len(raw) - raw.find(XPORT_ROWS_HEADER) - XPORT_RECORD
    rest = rows % max(sum(about.variable_storage_width.values()), 1)
    is_one_table = raw.count(XPORT_ROWS_HEADER) == 1
    if len(raw) % XPORT_RECORD or (is_one_table and raw[len(raw) - rest :].strip(b" \0")):
        raise ValueError("it ends within a row")
