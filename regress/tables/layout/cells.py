"""What a single cell looks like. Only the few rows that decide a layout are judged one cell at a time."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Literal

from regress.tables.values.dates import PATTERNS
from regress.tables.values.missing import from_shape, is_missing
from regress.tables.values.shapes import NONDETECT, number_shape, shape_of

CellKind = Literal["blank", "missing", "number", "date", "word"]
VALUES = ("number", "date")
# A quick test for dates, since their full patterns are slow to compile.
_PARTS = re.compile(r"9[^9]+99|99[^9]+9|[-/ ]9999|^[^\W\d]{3}[-']99$")
TOTAL = (
    r"(?i)^\s*(((grand|sub|overall)[- ]?)?(totals?|sum|totale|totaal)"
    r"|summe|gesamt|insgesamt|gesamtergebnis|итого|всего"
    r"|合计|总计|合計|總計|합계|mean|average|avg|median|mittelwert|sd|std\.? ?dev\.?)\s*:?\s*$"
)
_RULE = re.compile(r"[-=_:+|\s]*")


def cell_kind(cell: str) -> CellKind:
    return _kind_of_shape(
        shape_of(cell[:500] if cell.isascii() else unicodedata.normalize("NFKC", cell[:500]))
    )


@lru_cache(maxsize=4096)
def _kind_of_shape(shape: str) -> CellKind:
    shape = shape.strip()
    if not shape:
        return "blank"
    if is_missing(from_shape(shape)):
        return "missing"
    if NONDETECT.fullmatch(shape):  # T may be a trace of rain, but is more often a name
        return "word" if shape.lower() in ("t", "tr", "trace") else "missing"
    if number_shape(shape):
        return "number"
    looks_like_date = (
        shape.count("9") >= 2
        and _PARTS.search(shape)
        and _any_date().match(shape.lower().replace("9999", "2020"))
    )
    return "date" if looks_like_date else "word"


@cache
def _any_date() -> re.Pattern[str]:
    return re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(PATTERNS)))


def is_rule(row: list[str]) -> bool:
    """A line drawn under the names, as in Markdown or a database's printout."""
    return any("--" in cell or "==" in cell for cell in row) and all(map(_RULE.fullmatch, row))


def has_cells(row: list[str]) -> bool:
    return any(map(str.strip, row))


def filled(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]
