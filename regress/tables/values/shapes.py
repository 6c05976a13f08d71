"""What a cell's shape says about its number. The shape of `-$1,234.50` is `-$9,999.99`.

A million cells have a few dozen shapes, so the grammar runs once per shape and never per cell.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

_TO_SHAPE = bytes.maketrans(b"0123456789", b"9999999999")
DIGIT = 0xFF  # in a template: copy this byte from the cell. A zero byte drops it, any other replaces it.

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|NT|MX|[ACRS])?\$|[£€¥₹₩₽₺₪₫฿₴₦¢]"
    r"|USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|INR|SEK|NOK|DKK|PLN|CZK|BRL|kr\.?|Fr\.|Rs\.?|zł|Kč|元|円|원"
)
_MEASURE = r"[%‰]|°[CF]?|(?<=\s)(?:[kmµμ]?g|[kcm]?m|m?[lL]|m?s|min|h|lbs?|oz|ft|kWh?)"
_MINUS = "−–‐‑-"  # the hyphen last, where it is no range in a character class
_NUMBER = re.compile(
    rf"""\s*+(?P<bound>[<>]=?|[≤≥])?\s*+(?P<lead>[(+{_MINUS}])?\s*+(?P<before>{_CURRENCY}|%)?\s*+
    (?P<inner>[(+{_MINUS}])?\s*+
    (?P<digits>[.,]?9++(?:[.,'’\ \xa0\u202f\u2009]9++)*+\.?)(?P<exponent>[eE][+{_MINUS}]?9++|[dD][+-]9++)?\s*+
    (?P<close>\))?\s*+(?P<after>{_CURRENCY}|{_MEASURE})?\s*+(?P<trail>[){_MINUS}])?\s*+""",
    re.VERBOSE,
)
_INFINITY = re.compile(rf"\s*([+{_MINUS}]?)(?:inf|infinity|∞)\s*", re.IGNORECASE)
# By decimal mark: plain digits, groups of three, or the Indian groups of two.
_WRITTEN_WITH = {
    mark: re.compile(rf"(?:9*|9{{1,3}}([^9{mark}])999(?:\1(?:999))*|99?(?:,99)+,999)(?:[{mark}]9*)?")
    for mark in ".,"
}
_LONGEST = 400


@dataclass(frozen=True, slots=True)
class Shape:
    template: bytes  # turns the cell's bytes into plain decimal text
    sign: float = 1.0
    decimal: str = ""  # the decimal mark that this shape proves
    ambiguous: str = ""  # the mark in `1,234`, which the template drops
    digit_count: int = 0
    unit: str = ""
    bound: str = ""  # "<" or ">"
    grouped: bool = False
    accounting: bool = False


def shape_of(cell: str) -> str:
    return cell.encode(errors="replace").translate(_TO_SHAPE).decode()


@lru_cache(maxsize=4096)
def number_shape(shape: str) -> Shape | None:
    """None unless the shape is a number's."""
    if len(shape) > _LONGEST:
        return None
    if infinity := _INFINITY.fullmatch(shape):
        sign = 1.0 if infinity[1] in "+" else -1.0
        return Shape(b"1".ljust(len(shape.encode()), b"\0"), sign * float("inf"))
    match = _NUMBER.fullmatch(shape)
    if not match or (match["before"] and match["after"]):
        return None
    signs = "".join(match[part] or "" for part in ("lead", "inner", "close", "trail"))
    if signs not in ("", "+", "()", *_MINUS):
        return None
    digits = match["digits"]
    marks = [mark for mark, grammar in _WRITTEN_WITH.items() if grammar.fullmatch(digits)]
    if not marks:
        return None
    written = next((mark for mark in ".," if mark in digits), "")
    decimal = marks[0] if len(marks) == 1 else written if match["exponent"] else ""
    return Shape(
        template=_template(match, decimal),
        sign=1.0 if signs in ("", "+") else -1.0,
        decimal=decimal,
        ambiguous="" if decimal else written,
        digit_count=digits.count("9"),
        unit=match["before"] or match["after"] or "",
        bound={"<": "<", "≤": "<", ">": ">", "≥": ">"}[match["bound"][0]] if match["bound"] else "",
        grouped=bool(set(digits) - {"9", decimal or written}),
        accounting=signs == "()" or bool(match["trail"]),
    )


def _template(match: re.Match[str], decimal: str) -> bytes:
    template = bytearray()
    for position, character in enumerate(match.string):
        kept = 0
        if character == "9":
            kept = DIGIT
        elif character == decimal and match.start("digits") <= position < match.end("digits"):
            kept = ord(".")
        elif match.start("exponent") <= position < match.end("exponent"):
            kept = ord("e" if character.isalpha() else "+" if character == "+" else "-")
        template += bytes([kept]).ljust(len(character.encode()), b"\0")
    return bytes(template)
