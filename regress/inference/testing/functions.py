"""Text such as `type[prof] - 2 * log(x) = 1` as linear functions of the coefficients, never as Python."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.design.layout import Layout
from regress.design.notation import parse_expression, quote_name
from regress.design.syntax import Chain, Name, Negative, Node, Number
from regress.errors import RegressError
from regress.wording import no_such, quoted

MOST_CHARACTERS = 20_000
_OPERATORS = {"+": "+", "-": "-", "−": "-", "*": "*", "×": "*", "/": "/", "(": "(", ")": ")", "=": "="}
_END = r"(?=[\s+\-−*×/)=]|$)"
_ENDS_HERE = re.compile(_END)
_NUMBER = re.compile(rf"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?{_END}")
_FENCED = re.compile(r"`((?:[^`\\]|\\.)*)`", re.DOTALL)
_WORD = re.compile(r"(?:`[^`]*`|\[[^\]]*\]|\([^)]*\)|[^\s+\-−*×/)=])+")


@dataclass(frozen=True)
class Function:
    """The hypothesis weights · β = value."""

    label: str
    weights: Array
    value: float


class FunctionReader:
    """A coefficient is named as the table shows it, or in backticks. The longest name that fits is taken."""

    def __init__(self, layout: Layout) -> None:
        self.names = layout.names
        self.positions = {name: position for position, name in enumerate(self.names)}
        self.spellings = dict(_other_spellings(layout)) | self.positions
        self.lengths = sorted(set(map(len, self.spellings)) - {0}, reverse=True)

    def spelling(self, name: str) -> str:
        """How to type this coefficient so that it is read back as itself."""
        safe = re.fullmatch(r"[^\W\d][\w.]*(\([\w.]+\))?(\[[\w. ]+\])?(\^\d+)?", name.replace(":", "_"))
        return name if safe else quote_name(name)

    def read(self, text: str) -> list[Function]:
        """`a = b = c` is two functions. With no `=`, the function is tested against zero."""
        if not isinstance(text, str) or len(text) > MOST_CHARACTERS:
            raise RegressError(
                f"Give each hypothesis as text of at most {MOST_CHARACTERS:,} characters, such as `a = b`."
            )
        sides: list[list[str]] = [[]]
        for token in self._tokens(text):
            sides.append([]) if token == "=" else sides[-1].append(token)
        with np.errstate(all="ignore"):
            vectors = [self._vector(side, text) for side in sides]
            rows = [left - right for left, right in itertools.pairwise(vectors)] or vectors
        if not all(np.isfinite(row).all() for row in rows):
            raise RegressError(f"{quoted(text)} divides by zero, or its numbers are too large.")
        if not all(row[:-1].any() for row in rows):
            raise RegressError(f"{quoted(text)} says nothing about any coefficient. Name one, as in `a = 0`.")
        return [Function(self._label(row[:-1]), row[:-1], float(0 - row[-1])) for row in rows]

    def _tokens(self, text: str) -> Iterator[str]:
        """Operators and numbers as they are, and coefficient j as `bj`."""
        start, after_number = 0, False
        while start < len(text):
            if text[start].isspace():
                start += 1
                continue
            number = _NUMBER.match(text, start)
            position, end = self._coefficient(text, start)
            if position is not None and (number is None or end > number.end()):
                yield from ["*"] * after_number + [f"b{position}"]
                start, after_number = end, False
            elif number:
                yield number[0]
                start, after_number = number.end(), True
            elif text[start] in _OPERATORS:
                yield _OPERATORS[text[start]]
                start, after_number = start + 1 + text.startswith("==", start), False
            else:
                word = _WORD.match(text, start)
                raise RegressError(no_such("coefficient", word[0].strip("`") if word else text, self.names))

    def _coefficient(self, text: str, start: int) -> tuple[int | None, int]:
        if fenced := _FENCED.match(text, start):
            name = re.sub(r"\\([`\\])", r"\1", fenced[1])
            if name in self.positions and _ENDS_HERE.match(text, fenced.end()):
                return self.positions[name], fenced.end()
        for end in (start + length for length in self.lengths if start + length <= len(text)):
            if text[start:end] in self.spellings and _ENDS_HERE.match(text, end):
                return self.spellings[text[start:end]], end
        return None, start

    def _vector(self, tokens: list[str], text: str) -> Array:
        """The weight of each coefficient, and then the constant."""
        try:
            tree = parse_expression(" ".join(tokens))
        except RegressError:
            raise RegressError(
                f"{quoted(text)} cannot be read. Join coefficients and numbers with `+ - * /` and `=`, "
                "as in `a + 2 * b = 1`."
            ) from None
        return self._linear(tree, text)

    def _linear(self, node: Node, text: str) -> Array:
        total = np.zeros(len(self.names) + 1)
        match node:
            case Name(name):
                total[int(name[1:])] = 1
                return total
            case Number(value):
                total[-1] = value
                return total
            case Negative(operand):
                return -self._linear(operand, text)
            case Chain(first, rest):
                total = self._linear(first, text)
                for symbol, operand in rest:
                    other = self._linear(operand, text)
                    if symbol in "+-":
                        total = total + other if symbol == "+" else total - other
                    elif not other[:-1].any():
                        total = total * other[-1] if symbol == "*" else total / other[-1]
                    elif symbol == "*" and not total[:-1].any():
                        total = other * total[-1]
                    else:
                        break
                else:
                    return total
        raise RegressError(
            f"{quoted(text)} is not linear: a coefficient can only be multiplied or divided by a number. "
            "An interaction's coefficient is written `a:b`."
        )

    def _label(self, weights: Array) -> str:
        used = sorted(np.flatnonzero(weights), key=lambda j: weights[j] < 0)
        sizes = ["" if abs(weights[j]) == 1 else f"{abs(weights[j]):.6g} × " for j in used]
        text = " ".join(
            f"{'−' if weights[j] < 0 else '+'} {size}{self.names[j]}"
            for j, size in zip(used, sizes, strict=True)
        )
        return text[2:] if text[0] == "+" else f"−{text[2:]}"


def _other_spellings(layout: Layout) -> Iterator[tuple[str, int]]:
    """An interaction in any order, a column in backticks as in a formula, and a call without its spaces."""
    for column, parts in enumerate(layout.column_parts):
        shown, typed = [], []
        for part, piece in parts:
            name, variable = layout.piece_name(part, piece), layout.variables[part.variable]
            plain = isinstance(variable.expression, Name) and (variable.scalable or variable.levels)
            shown.append(name)
            typed.append(
                quote_name(variable.label) + name[len(variable.label) :] if plain else name.replace(" ", "")
            )
        for pieces in (shown, typed) if parts else ():
            for order in itertools.permutations(pieces) if len(pieces) <= 3 else [tuple(pieces)]:
                yield ":".join(order), column
