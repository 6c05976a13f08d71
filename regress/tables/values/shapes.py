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
_SIZES = {"k": 1e3, "thousand": 1e3, "tsd": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6}
_SIZES |= {"b": 1e9, "bn": 1e9, "mrd": 1e9, "billion": 1e9, "tn": 1e12, "trillion": 1e12}
# After a space, a lone m, K or b is more likely metres, kelvin or a flag.
_SIZE = rf"(?:(?i:{'|'.join(word for word in _SIZES if len(word) > 1)})\.?|[kM]|(?<=9)[KmBb])(?![^\W\d])"
# Footnote marks, and the status letters of statistical offices, such as p for provisional.
_FLAG = r"[*†‡]{1,3}|(?:\[\w{1,6}\])+|\([a-z]\)|(?<=\s)[bcdefinprsuz]{1,3}"
_MINUS = "−–‐‑-"  # the hyphen last, where it is no range in a character class
_NUMBER = re.compile(
    rf"""\s*+(?P<bound>[<>]=?|[≤≥]|(?i:under|below|less\ than|over|above|more\ than))?\s*+
    (?P<lead>[(+{_MINUS}])?\s*+(?P<before>{_CURRENCY}|%)?\s*+
    (?P<inner>[(+{_MINUS}])?\s*+
    (?P<digits>[.,]?9++(?:[.,'’\ \xa0\u202f\u2009]9++)*+\.?)(?P<exponent>[eE][+{_MINUS}]?9++|[dD][+-]9++)?\s*+
    (?P<size>{_SIZE})?\s*+(?P<close>\))?\s*+(?P<after>{_CURRENCY}|{_MEASURE})?\s*+(?P<trail>[){_MINUS}])?\s*+
    (?P<open_end>\+|(?i:(?:\w+\ )?(?:or|and)\ (?:more|over|above|older|up|less|fewer|under|below|younger)))?
    (?P<flag>{_FLAG})?\s*+""",
    re.VERBOSE,
)
_CLOCK = re.compile(
    r"\s*(?P<minus>-)?(?P<days>9+ days? (?=99:99:))?9{1,4}(?::99){1,2}(?:[.,]9+)? ?(?P<half>[ap]m)?\s*",
    re.IGNORECASE,
)
_ACCOUNTING_ZERO = re.compile(rf"\s*(?:({_CURRENCY})\s*[{_MINUS}]|[{_MINUS}]\s*({_CURRENCY}))\s*")
NONDETECT = re.compile(
    r"\s*(?:T|(?i:n[./]?d\.?|b[dq]l|bl[dq]|bl?lo[dq]|<\s*(?:l?lo[dq]|m?dl|rl)"
    r"|tr(?:ace)?|not detected|non-?detect))\s*"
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
    size: float = 1.0  # 1,000 for 12.3k
    flag: str = ""
    clock: int = 0  # how many parts a time has; the template runs them together, as 33438 for 3:34:38
    half_day: str = ""  # "am" or "pm"
    in_words: bool = False  # the cell has no digits: `ND` or `$ -`

    @property
    def is_annotated(self) -> bool:
        """Whether reading the cell as a number takes more than dropping a sign or a unit."""
        return bool(self.size != 1 or self.flag or self.clock or self.in_words)


def shape_of(cell: str) -> str:
    return cell.encode(errors="replace").translate(_TO_SHAPE).decode()


@lru_cache(maxsize=4096)
def number_shape(shape: str) -> Shape | None:
    """None unless the shape is a number's."""
    if len(shape) > _LONGEST:
        return None
    match = _NUMBER.fullmatch(shape)
    if not match:
        return _other_shape(shape)
    currency, size = match["before"] or match["after"], match["size"] or ""
    # 5m is a length and 12B a seat, unless a currency or decimals say otherwise.
    is_code = not currency and (size in ("m", "b") or (size == "B" and match["digits"].isdigit()))
    if is_code or (match["before"] and match["after"]):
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
        bound=_side(match["bound"] or match["open_end"] or ""),
        grouped=bool(set(digits) - {"9", decimal or written}),
        accounting=signs == "()" or bool(match["trail"]),
        size=_SIZES.get(size.lower().rstrip("."), 1.0),
        flag=match["flag"] or "",
    )


def _side(bound: str) -> str:
    return bound and ("<" if re.search("(?i)[<≤]|under|below|less|fewer|younger", bound) else ">")


def _other_shape(shape: str) -> Shape | None:
    """Infinity, times, and cells that give a number without digits."""
    zero = b"0".ljust(len(shape.encode()), b"\0")
    if infinity := _INFINITY.fullmatch(shape):
        return Shape(zero.replace(b"0", b"1"), float("inf") if infinity[1] in "+" else float("-inf"))
    if dash := _ACCOUNTING_ZERO.fullmatch(shape):
        return Shape(zero, unit=dash[1] or dash[2], in_words=True)
    if NONDETECT.fullmatch(shape):
        return Shape(zero, bound="<", in_words=True)
    if time := _CLOCK.fullmatch(shape):
        template = bytes(
            {ord("9"): DIGIT, ord("."): ord("."), ord(","): ord(".")}.get(b, 0) for b in shape.encode()
        )
        parts, half_day = shape.count(":") + 1 + bool(time["days"]), (time["half"] or "").lower()
        return Shape(template, -1.0 if time["minus"] else 1.0, clock=parts, half_day=half_day)
    return None


def _template(match: re.Match[str], decimal: str) -> bytes:
    template = bytearray()
    for position, character in enumerate(match.string):
        kept = 0
        if character == "9" and not match.start("flag") <= position < match.end("flag"):
            kept = DIGIT
        elif character == decimal and match.start("digits") <= position < match.end("digits"):
            kept = ord(".")
        elif match.start("exponent") <= position < match.end("exponent"):
            kept = ord("e" if character.isalpha() else "+" if character == "+" else "-")
        template += bytes([kept]).ljust(len(character.encode()), b"\0")
    return bytes(template)
