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
    ambiguous: dict[str, np.ndarray] = field(default_factory=dict)  # by mark: `1,234`, held as 1234
    markers: dict[str, np.ndarray] = field(default_factory=dict)  # by the word that says "missing"
    stray_words: np.ndarray = field(default_factory=_no_rows)
    below: np.ndarray = field(default_factory=_no_rows)
    above: np.ndarray = field(default_factory=_no_rows)
    unit: str = ""
    unitless: np.ndarray = field(default_factory=_no_rows)
    grouped: bool = False
    accounting: bool = False
    annotated: np.ndarray = field(default_factory=_no_rows)  # rows such as 12.3k, 6.1 p, 3:45 and ND
    in_words: np.ndarray = field(default_factory=_no_rows)  # rows such as ND and `$ -`, held as 0
    flagged: np.ndarray = field(default_factory=_no_rows)
    sized: np.ndarray = field(default_factory=_no_rows)
    times: np.ndarray = field(default_factory=_no_rows)  # in seconds
    two_part_times: bool = False  # all are like 3:45, held as minutes and seconds, which nothing proves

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
    markers: dict[str, np.ndarray] = {}
    words = first.filter(pc.match_substring_regex(first, r"^\D*$")).unique().to_pylist()
    if not all(is_missing(word) for word in words):
        return None
    try:
        first.filter(pc.invert(pc.is_in(first, pa.array(words, pa.string())))).cast(pa.float64())
        for word in words:
            marked = pc.equal(cells, word).fill_null(False)
            earlier = markers.get(word.strip(), _no_rows())  # the same word, padded otherwise
            markers[word.strip()] = np.union1d(earlier, np.flatnonzero(marked.to_numpy()))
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

    shapes, unit = _of_one_unit(shapes, codes)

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
        annotated=rows_where(lambda shape: shape.is_annotated),
        in_words=rows_where(lambda shape: shape.in_words),
        flagged=rows_where(lambda shape: bool(shape.flag)),
        sized=rows_where(lambda shape: shape.size != 1),
        times=rows_where(lambda shape: shape.clock > 0),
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
    if len(rows := numbers.sized):
        sizes = np.array([shape.size if shape else 1.0 for shape in shapes])[codes[rows]]
        numbers.values[rows] = to_digits(numbers.values[rows] * sizes, 15)
    if len(numbers.times):
        _to_seconds(numbers, shapes, codes)
    return numbers


def _of_one_unit(shapes: list[Shape | None], codes: np.ndarray) -> tuple[list[Shape | None], str]:
    """The commonest unit, and the shapes without those of another: euros among dollars are stray words."""
    units: Counter[str] = Counter()
    if any(shape and shape.unit for shape in shapes):
        for shape, amount in zip(shapes, np.bincount(codes), strict=True):
            if shape and shape.unit:
                units[shape.unit] += amount
    unit = max(units, key=units.__getitem__, default="")
    shapes = [shape if shape and shape.unit in ("", unit) else None for shape in shapes]
    if unit.isalpha():  # beside `5 h`, the d of `3 d` is another unit and no flag
        shapes = [None if shape and shape.flag.isalpha() else shape for shape in shapes]
    # Times and bare numbers have no common unit, so the rarer kind counts as stray words.
    is_time = [bool(shape and shape.clock) for shape in shapes]
    if any(is_time):
        amounts = np.bincount(codes)
        mostly_times = 2 * amounts[is_time].sum() >= amounts[[shape is not None for shape in shapes]].sum()
        shapes = [
            shape if timed == mostly_times else None for shape, timed in zip(shapes, is_time, strict=True)
        ]
    return shapes, unit


def _to_seconds(numbers: Numbers, shapes: list[Shape | None], codes: np.ndarray) -> None:
    """Turns 33438, which was written 3:34:38, into seconds. A cell such as 1:75 becomes a stray word."""
    rows = numbers.times
    parts = np.array([shape.clock if shape else 0 for shape in shapes])[codes[rows]]
    half_day = np.array([shape.half_day if shape else "" for shape in shapes])[codes[rows]]
    digits = np.abs(numbers.values[rows]) * np.where((parts == 2) & (half_day != ""), 100, 1)
    is_short = (parts == 2) & (half_day == "")
    hours, minutes, seconds = digits // 10_000, digits // 100 % 100, np.round(digits % 100, 6)
    hours, minutes = np.where(is_short, 0, hours), np.where(is_short, digits // 100, minutes)
    hours = np.where(parts == 4, hours // 100 * 24 + hours % 100, hours)
    hours = np.where(half_day == "", hours, hours % 12 + 12 * (half_day == "pm"))
    is_valid = (seconds < 60) & (is_short | (minutes < 60))
    total = np.copysign(3600 * hours + 60 * minutes + seconds, numbers.values[rows])
    numbers.values[rows] = np.where(is_valid, total, np.nan)
    numbers.stray_words = np.union1d(numbers.stray_words, rows[~is_valid])
    numbers.two_part_times = bool(is_short.all() and (seconds % 1 == 0).all())


def to_digits(values: np.ndarray, digits: int) -> np.ndarray:
    """The doubles nearest to these values rounded to so many significant digits."""
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values)))
        up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)  # both are exact
        return np.where(np.abs(places) <= 22, np.rint(values * up / down) / up * down, values)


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
