"""A column of text to numbers, whatever way they are written, with no loop over cells."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress.tables.values.missing import from_shape, is_missing
from regress.tables.values.shapes import DIGIT, Shape, number_shape

_FIRST_LOOK = 200
_PROVES_POINT = r"\.(\d{0,2}|\d{4,})$|^[-+]?(0|\d{4,})?\.|\..*[eE]"
_ASCII_OR_FULL_WIDTH = r"^[ -~\x{FF01}-\x{FF5E}\x{FFE0}-\x{FFE6}\x{3000}\x{2212}]+$"


def _no_rows() -> np.ndarray:
    return np.empty(0, np.intp)


@dataclass
class Numbers:
    """Rows are positions from 0. `values` is NaN in stray and missing rows, and the limit in bounded ones."""

    values: np.ndarray
    decimals: set[str] = field(default_factory=set)  # the decimal marks that some cell proves
    ambiguous: dict[str, np.ndarray] = field(
        default_factory=dict
    )  # rows such as `1,234`, held as 1234; by mark
    markers: dict[str, np.ndarray] = field(default_factory=dict)  # by the word that says "missing"
    stray_words: np.ndarray = field(default_factory=_no_rows)
    below: np.ndarray = field(default_factory=_no_rows)
    above: np.ndarray = field(default_factory=_no_rows)
    unit: str = ""
    unitless: np.ndarray = field(default_factory=_no_rows)
    grouped: bool = False
    accounting: bool = False

    def with_decimal(self, decimal: str) -> np.ndarray:
        if decimal not in self.ambiguous:
            return self.values
        values = self.values.copy()
        values[self.ambiguous[decimal]] /= 1000  # rounds exactly as parsing the decimals would
        return values


def parse_numbers(cells: pa.ChunkedArray) -> Numbers:
    return _plain(cells) or _by_shape(cells.combine_chunks())


def _plain(cells: pa.ChunkedArray) -> Numbers | None:
    """The common case in one cast: numbers as a program writes them, perhaps with `NA` among them."""
    first = cells[:_FIRST_LOOK].combine_chunks()
    markers = {}
    words = first.filter(pc.match_substring_regex(first, r"^\D*$")).unique().to_pylist()
    if not all(is_missing(word) for word in words):
        return None
    try:
        first.filter(pc.invert(pc.is_in(first, pa.array(words, pa.string())))).cast(pa.float64())
        for word in words:
            marked = pc.equal(cells, word).fill_null(False)
            markers[word.strip()] = np.flatnonzero(marked.to_numpy())
            cells = pc.if_else(marked, None, cells)
        if pc.any(pc.match_substring_regex(first, _PROVES_POINT)).as_py():
            return Numbers(cells.cast(pa.float64()).to_numpy(), {"."}, markers=markers)
        if any(b"x" in text_of(chunk).lower() for chunk in cells.chunks):  # Arrow would take 0x1F for 31
            return None
        return Numbers(cells.cast(pa.int64()).to_numpy(), markers=markers)
    except pa.ArrowInvalid:
        return None


def _by_shape(cells: pa.Array) -> Numbers:
    cells = cells.fill_null("")
    text = text_of(cells)
    if not text.isascii() and b"\xef" in text:  # only such cells: NFKC would also turn 10² into 102
        full_width = pc.match_substring_regex(cells, _ASCII_OR_FULL_WIDTH)
        cells = pc.if_else(full_width, pc.utf8_normalize(cells, "NFKC"), cells)
        text = text_of(cells)
    characters = np.frombuffer(text, np.uint8)
    is_digit = (characters - np.uint8(ord("0")) < 10).view(np.uint8)
    encoded = _strings(
        _offsets(cells), np.maximum(characters, is_digit * np.uint8(ord("9")))
    ).dictionary_encode()
    codes, spellings = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
    shapes = [number_shape(spelling) for spelling in spellings]

    # A column has one unit. Euros among dollars are stray words, not dollars.
    units: Counter[str] = Counter()
    if any(shape and shape.unit for shape in shapes):
        for shape, amount in zip(shapes, np.bincount(codes), strict=True):
            if shape and shape.unit:
                units[shape.unit] += amount
    unit = max(units, key=units.__getitem__, default="")
    shapes = [shape if shape and shape.unit in ("", unit) else None for shape in shapes]

    def rows_of(flags: list[bool]) -> np.ndarray:
        return np.flatnonzero(np.array(flags).take(codes)) if any(flags) else _no_rows()

    def rows_where(test: Callable[[Shape], bool]) -> np.ndarray:
        return rows_of([shape is not None and test(shape) for shape in shapes])

    known = [shape for shape in shapes if shape]
    words = [from_shape(spelling.strip()) for spelling in spellings]
    numbers = Numbers(
        values=_values(characters, codes, spellings, shapes),
        decimals={shape.decimal for shape in known} - {""},
        markers={word: rows_of([w == word for w in words]) for word in set(filter(is_missing, words)) - {""}},
        stray_words=rows_of(
            [not shape and not is_missing(word) for shape, word in zip(shapes, words, strict=True)]
        ),
        below=rows_where(lambda shape: shape.bound == "<"),
        above=rows_where(lambda shape: shape.bound == ">"),
        unit=unit,
        unitless=rows_where(lambda shape: unit == "%" and not shape.unit),
        grouped=any(shape.grouped for shape in known),
        accounting=any(shape.accounting for shape in known),
    )
    smallest = np.array([10.0 ** (s.digit_count - 1) if s and s.ambiguous else 0 for s in shapes])
    for mark in {shape.ambiguous for shape in known} - {""}:
        rows = rows_of([shape is not None and shape.ambiguous == mark for shape in shapes])
        leading_zero = np.abs(numbers.values[rows]) < smallest[codes[rows]]
        if leading_zero.any():  # a leading zero, as in 0,871, proves that the mark is a decimal one
            numbers.decimals.add(mark)
            numbers.values[rows[leading_zero]] /= 1000
        if not leading_zero.all():
            numbers.ambiguous[mark] = rows[~leading_zero]
    return numbers


def _values(
    characters: np.ndarray, codes: np.ndarray, spellings: list[str], shapes: list[Shape | None]
) -> np.ndarray:
    """Masks each cell's bytes with its shape's template. That leaves plain decimals, which Arrow casts."""
    templates = [
        shape.template if shape else bytes(len(spelling.encode()))
        for shape, spelling in zip(shapes, spellings, strict=True)
    ]
    overlay = np.frombuffer(text_of(pa.array(templates, pa.binary()).take(codes)), np.uint8)
    copied = (overlay == DIGIT).view(np.uint8) * np.uint8(DIGIT)
    plain = ((characters | ~copied) & overlay).tobytes().translate(None, b"\0")
    lengths = np.array([len(template) - template.count(0) for template in templates], np.int32).take(codes)
    offsets = np.zeros(len(codes) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    present = pa.py_buffer(np.packbits(lengths > 0, bitorder="little"))
    values = _strings(offsets, plain, present).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values * np.array([shape.sign if shape else 1.0 for shape in shapes]).take(codes)


def text_of(cells: pa.Array) -> bytes:
    """All the cells' bytes, end to end."""
    start, stop = np.frombuffer(cells.buffers()[1], np.int32)[[cells.offset, cells.offset + len(cells)]]
    return cells.buffers()[2][int(start) : int(stop)].to_pybytes() if stop > start else b""


def _offsets(cells: pa.Array) -> np.ndarray:
    offsets = np.frombuffer(cells.buffers()[1], np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return offsets - offsets[0]


def _strings(offsets: np.ndarray, text: bytes | np.ndarray, present: pa.Buffer | None = None) -> pa.Array:
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text), present)
