"""Random tables in random dialects read back as they were; and any bytes give a table or a refusal."""

import csv
import io
import math
from contextlib import suppress
from datetime import date
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from regress.errors import RegressError
from regress.tables import ReadOptions, read_table
from regress.tables.formats import delimited
from regress.tables.source_view import original_cells, raw_grid
from regress.tables.values.dates import parse_dates
from regress.tables.values.numbers import parse_numbers
from tests.support import PITFALLS

NAMES = ["yield", "plot size", "温度", "größe", "a,b", "cost; net", 'the "best"', "x1", "Доход"]
LEVELS = ["North", "wet feed", "Zürich", "a, b", "c; d", 'say "hi"', "北方"]


def spelled(value, decimal, thousands, negative, unit):
    digits = f"{abs(value):,.2f}".translate({ord(","): thousands, ord("."): decimal})
    return (negative if value < 0 else "{}").format(unit.format(digits))


@st.composite
def saved_tables(draw):
    rows = draw(st.integers(6, 14))

    def column(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    def one(*choices):
        return draw(st.sampled_from(choices))

    decimal, missing = one(".", ","), one("", "NA", "n/a", "null", "-", ".", "#N/A")
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    expected, written = {}, []
    for position, name in enumerate(names):
        kind = one("number", "count", "level", "date") if position else "number"
        if kind == "number":
            values = [cents / 100 for cents in column(st.integers(-(10**9), 10**9))]
            style = (
                one("", " ", "'", "." if decimal == "," else ","),
                one("-{}", "−{}", "({})"),
                one("{}", "${}", "{} €", "{}%"),
            )
            cells = [spelled(value, decimal, *style) for value in values]
            if position:
                gap = draw(st.integers(0, rows - 1))
                values[gap], cells[gap] = math.nan, missing
        elif kind == "count":
            values = column(st.integers(0, 500))
            cells = list(map(str, values))
        elif kind == "level":
            values = cells = column(st.sampled_from(LEVELS))
        else:
            values = [
                pd.Timestamp(2020, 1, 25),
                *map(pd.Timestamp, column(st.dates(date(1990, 1, 1), date(2040, 1, 1)))[1:]),
            ]
            form = one("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y")
            cells = [value.strftime(form) for value in values]
        expected[name] = values
        written.append(cells)

    separator, line_end = one(",", ";", "\t", "|"), one("\n", "\r\n", "\r")
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=separator,
        lineterminator=line_end,
        quoting=one(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    padding, extra = [""] * one(0, len(names) - 1), one([], [""])
    writer.writerows(one([], [["Field trial", *padding]], [["Field trial", *padding], []]))
    writer.writerow(names)
    writer.writerows([*row, *extra] for row in zip(*written, strict=True))
    writer.writerows(one([], [[], []], [[], ["Source: our survey", *padding]]))
    return text.getvalue().encode(one("utf-8", "utf-8-sig", "utf-16")), pd.DataFrame(
        expected, range(1, rows + 1)
    )


@settings(max_examples=200)
@given(saved_tables(), st.booleans())
def test_a_table_reads_back_as_it_was(saved, as_if_large):
    raw, expected = saved
    # A last row that happens to be the sum of the others is rightly taken for a total.
    with patch.object(delimited, "LARGE_BYTES", 0 if as_if_large else len(raw) * 9):
        frame = read_table(raw).frame
    expected = expected if len(frame) == len(expected) else _without_total(expected)
    pd.testing.assert_frame_equal(frame.astype(object), expected.astype(object), check_exact=True)


def _without_total(frame):
    numbers = frame.select_dtypes("number")
    assert ((numbers.iloc[:-1].sum() - numbers.iloc[-1]).abs() <= numbers.iloc[-1].abs() / 100).any()
    return frame.iloc[:-1]


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20), st.sampled_from(".,"))
def test_every_double_survives(values, decimal):
    cells = pa.chunked_array([[repr(value).replace(".", decimal) for value in values]])
    assert parse_numbers(cells).with_decimal(decimal).tolist() == values


@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 59), st.integers(0, 59)), min_size=1, max_size=9)
)
def test_every_duration_survives(parts):
    cells = pa.chunked_array([[f"{h}:{m:02}:{s:02}" for h, m, s in parts]])
    assert parse_numbers(cells).values.tolist() == [3600 * h + 60 * m + s for h, m, s in parts]


@given(st.integers(0, 99_999), st.sampled_from([("k", 3), ("M", 6), (" bn", 9)]))
def test_a_size_scales_exactly(hundredths, size):
    digits = f"{hundredths / 100:.2f}"
    assert parse_numbers(pa.chunked_array([[digits + size[0]]])).values[0] == float(f"{digits}e{size[1]}")


PIECES = [
    *",;\t|\"' \n\r.-()%$<e/:\\#0129",
    "\n",
    "\n",
    "1,234",
    "NA",
    "x",
    "Total",
    "sep=;",
    "2024-01-31",
    "1/2/03",
    "  ",
    "é",
    "１",
    "\0",
    "inf",
    "e999",
    "kg",
    *("k", "M", " p", "*", "+", "ND", ":59", " pm", "-Q1", "-W99", "Jan-", " or more", "[1]"),
]
soup = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
SAMPLES = [
    path.read_bytes()
    for path in sorted(PITFALLS.rglob("*.*"))
    if path.suffix in (".csv", ".tsv", ".txt", ".dat")
]


@st.composite
def damaged_files(draw):
    raw = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(raw)))
        raw = (
            raw[:at]
            + draw(st.sampled_from(["", *PIECES])).encode()
            + raw[at + draw(st.sampled_from([0, 1, 9, 999])) :]
        )
    return raw


overrides = st.fixed_dictionaries(
    {},
    optional={
        "header_row": st.integers(0, 4),
        "separator": st.sampled_from(", ;'\\é"),
        "under_header": st.sampled_from(["names", "units"]),
        "stray_text": st.sampled_from(["missing", "keep"]),
        "footer": st.just("keep"),
        "first_row": st.integers(1, 6),
        "last_row": st.integers(1, 9),
        "below_limit": st.just("half"),
        "summary_rows": st.just("drop"),
    },
)


@settings(max_examples=500)
@given(st.binary(max_size=200) | soup.map(str.encode) | damaged_files(), st.just({}) | overrides)
def test_any_bytes_give_a_table_or_a_refusal(raw, options):
    with suppress(RegressError):
        assert "Read as" in raw_grid(raw, ReadOptions(**options))
    with suppress(RegressError):
        table = read_table(raw, **options)
        assert table.frame.size and table.frame.columns.is_unique and table.digest
        assert isinstance(table.doubts, list) and original_cells(table).shape == table.frame.shape
        assert table.frame.index.equals(pd.RangeIndex(1, len(table.frame) + 1))


@settings(max_examples=200)
@given(
    st.lists(
        st.none() | st.text(max_size=8) | st.lists(st.sampled_from(PIECES), max_size=6).map("".join),
        min_size=1,
        max_size=8,
    )
)
def test_any_cells_parse(cells):
    column = pa.chunked_array([pa.array(cells, pa.string())])
    assert len(parse_numbers(column).values) == len(parse_dates(column).blank) == len(cells)
