"""Numbers, names and lists as they read in a sentence or a table."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

UNDEFINED = "–"
# Finds what `quoted` fenced: splitting by it gives prose, fence, user text, prose, and so on.
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
# Before a number or in an exponent, and not in a date, a range or a name.
_MINUS = re.compile(r"(?:(?<![\w)\]%-])|(?<=\de))-(?=[\d∞])")


def number(value: float, digits: int = 4) -> str:
    """`digits` significant digits, in exponent form only where plain digits would be unreadable."""
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])
    if not -4 <= exponent < 9:
        return f"{value:.{digits - 1}e}"
    return f"{value:,.{max(digits - 1 - exponent, 0)}f}"


def digits_apart(values: Collection[float], fewest: int) -> int:
    """How many digits `number` needs to tell these distinct values apart."""
    return next((d for d in range(fewest, 17) if len({number(v, d) for v in values}) == len(values)), 17)


def signed(text: str) -> str:
    """With true minus signs, as on the plots' axes. The terminal and data files keep the hyphen."""
    return _MINUS.sub("−", text) if "-" in text else text


def p_value(value: float) -> str:
    return "< 0.0001" if value < 1e-4 else number(value, 2 if value < 0.01 else 3)


def p_equals(value: float) -> str:
    """A p-value inside a sentence: "p = 0.031" or "p < 0.0001"."""
    text = p_value(value)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def percent(share: float) -> str:
    """A confidence level or the like: 0.95 is "95%" and 0.995 is "99.5%"."""
    return f"{100 * share:.6g}%"


def count(amount: int, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def excerpt(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(text: object) -> str:
    """User text inside a message, fenced as in Markdown so that a page can tell it from ours."""
    words = " ".join(str(text).split())
    fence = "`"
    while fence in words:
        fence += "`"
    return f"`{words}`" if words and fence == "`" else f"{fence} {words} {fence}"


def unfenced(sentence: str) -> str:
    """Without the backticks of `quoted`."""
    return CODE_SPAN.sub(lambda match: match[2].strip(), sentence)


def listed(items: Iterable[object], most: int = 8, total: int | None = None) -> str:
    """ "a, b and c", or "a, b and 7 more" past `most`. `total` spares counting a long iterable."""
    if total is None:
        items = list(items)
        total = len(items)
    shown = [str(item) for item in islice(items, most)]
    if total > most:
        shown.append(f"{total - most:,} more")
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} and {shown[-1]}" if shown else "none"


def names(items: Iterable[object], most: int = 8) -> str:
    return listed([quoted(item) for item in items], most)


def rows(labels: Sequence[Any] | pd.Index | np.ndarray, most: int = 8) -> str:
    """ "row 7", "rows 2, 4 and 6" or "rows `minister` and `conductor`"."""
    shown = (label if isinstance(label, int | np.integer) else quoted(label) for label in labels)
    return f"{'row' if len(labels) == 1 else 'rows'} {listed(shown, most, len(labels))}"


def no_such(kind: str, wanted: str, known: Iterable[str]) -> str:
    """The message for an unknown name, with the nearest known one."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(wanted.casefold(), by_folded, n=1)
    hint = (
        f"did you mean {quoted(by_folded[close[0]])}?" if close else f"there are {names(by_folded.values())}."
    )
    return f"There is no {kind} {quoted(wanted)}; {hint}"
