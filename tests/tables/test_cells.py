"""Numbers, dates, missing values and categories, as they are spelled in a column."""

import math

import pandas as pd
import pytest

from regress.tables import column_kind, read_table

pytestmark = pytest.mark.usefixtures("either_size")

NAN = math.nan


def table_of(cells, name="v", **options):
    lines = [f"k\t{name}", *(f"r{i}\t{cell}" for i, cell in enumerate(cells))]
    return read_table("\n".join(lines).encode(), **options)


def column_of(cells, **options):
    return table_of(cells, **options).frame.iloc[:, 1]


def doubts(table):
    return [decision for decision in table.decisions if decision.doubtful]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["0,871", "1,234"], [0.871, 1.234]),
        (["0.871", "1.234"], [0.871, 1.234]),
        (["1234,567", "1,234"], [1234.567, 1.234]),
        (["1 234,5", "1\xa0234", "1\u202f234\u202f567"], [1234.5, 1234, 1234567]),
        (["1'234.5", "1’234"], [1234.5, 1234]),
        (["12,34,567.5", "1,00,000"], [1234567.5, 100000]),
        (["$5", "-$1,200.50", "$-3", "($4)", "$(6.5)"], [5, -1200.5, -3, -4, -6.5]),
        (["5,5 €", "€ 7"], [5.5, 7]),
        (["EUR 5.5", "7 EUR"], [5.5, 7]),
        (["12.5%", "-3 %"], [12.5, -3]),
        (["5.5 kg", "7 kg"], [5.5, 7]),
        (["1e3", "1.5E-3", "2,5e+2", "1.0D+02"], [1000, 0.0015, 250, 100]),
        (["(12)", "3.5-", "−4", "–5", "+6"], [-12, -3.5, -4, -5, 6]),
        (["１２．５", "－３", "7"], [12.5, -3, 7]),
        ([".5", "5.", " 6 ", "007"], [0.5, 5, 6, 7]),
        (["Inf", "-inf", "−∞", "1"], [math.inf, -math.inf, -math.inf, 1]),
        (
            ["1.5", "NA", "n/a", "N/A", "null", "-", ".", "#N/A", "#DIV/0!", "NaN", "", " "],
            [1.5] + [NAN] * 11,
        ),
        (
            ["0.1", "2.2250738585072014e-308", "$0.30000000000000004"],
            [0.1, 2.2250738585072014e-308, 0.1 + 0.2],
        ),
    ],
)
def test_numbers(cells, values):
    table = table_of(cells)
    assert table.frame["v"].tolist() == pytest.approx(values, rel=0, abs=0, nan_ok=True)
    assert doubts(table) == []


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$56.7M", "$537K", "$1.2B", "$3m", "$12"], [56.7e6, 537e3, 1.2e9, 3e6, 12]),
        (["1,5 Mio. €", "2 Mrd €", "7 €"], [1.5e6, 2e9, 7]),
        (["52.7*", "79.4[1]", "6.1 ep", ": c", "3.5†"], [52.7, 79.4, 6.1, NAN, 3.5]),
        ([" 1,200 ", " -   ", " 35.5 "], [1200, 0, 35.5]),
        (["1200", "-", "35.5"], [1200, NAN, 35.5]),
        (["1:02:03", "59:58", "100:00:00", "-0:00:01.5"], [3723, 3598, 360_000, -1.5]),
        (["1:59.25", "2:01.5"], [119.25, 121.5]),
        (["12:30 AM", "1:05 pm"], [1800, 47_100]),
        (["1 days 02:00:00", "0 days 00:00:09"], [93_600, 9]),
    ],
)
def test_numbers_with_sizes_flags_dashes_and_colons(cells, values):
    table = table_of(cells)
    assert table.frame["v"].tolist() == pytest.approx(values, rel=0, abs=0, nan_ok=True)
    assert doubts(table) == []


def test_two_part_times_ask_for_their_unit():
    assert len(doubts(table_of(["3:45", "4:10"]))) == 1
    assert column_of(["3:45", "4:10"], clock="m:s").tolist() == [225, 250]
    assert column_of(["3:45", "4:10"], clock="h:m").tolist() == [13_500, 15_000]
    assert column_of(["3:45", "4:10"], stray_text="keep").tolist() == ["3:45", "4:10"]


@pytest.mark.parametrize(
    "cells", [["T", "F", "T"], ["ND", "SD", "ND"], ["12A", "12B", "14"], ["70:30", "20:80", "10:90"]]
)
def test_codes_that_only_look_like_such_numbers(cells):
    assert column_of(cells).tolist() == cells


def test_limits_in_words():
    cells = ["0.4", "ND", "T", "2.5", "50 years or more", "under 0.2", "7.25", "90+"]
    assert column_of(cells, below_limit="half").tolist() == [0.4, 0.1, 0.1, 2.5, 50, 0.1, 7.25, 90]


@pytest.mark.parametrize(
    ("cell", "start"),
    [
        ("2018Q2", "2018-04-01"),
        ("Q4 2018", "2018-10-01"),
        ("Feb-22", "2022-02-01"),
        ("2018M03", "2018-03-01"),
        ("2020-W01", "2019-12-30"),
    ],
)
def test_periods_are_dates_at_their_start(cell, start):
    assert column_of([cell] * 2).tolist() == [pd.Timestamp(start)] * 2


def test_two_digit_years():
    cells = ["1/13/62", "1/13/99", "1/13/05"]
    assert column_of(cells).dt.year.tolist() == [1962, 1999, 2005]
    assert (len(doubts(table_of(cells))), doubts(table_of(cells, name="born"))) == (1, [])
    assert column_of(cells, century="future").dt.year.tolist() == [2062, 1999, 2005]


def test_long_whole_numbers_keep_every_digit():
    assert column_of(["9007199254740993", "9007199254740995"]).tolist() == [2**53 + 1, 2**53 + 3]


@pytest.mark.parametrize("stray", ["about 12", "10²", "0x1F", "1.2.3", "12,34,5", "€5", "1-2", "x"])
@pytest.mark.parametrize("before", [3, 300])
@pytest.mark.parametrize("spelling", ["{}", "{}.5", "${}"])
def test_a_stray_word_is_named_and_missing(stray, before, spelling):
    if stray == "€5" and "$" not in spelling:
        stray = "€5€"
    table = table_of([*(spelling.format(i) for i in range(before)), stray, spelling.format(7)])
    assert table.frame["v"].isna().to_numpy().nonzero()[0].tolist() == [before]
    assert f"`{stray}` in row {before + 1}" in doubts(table)[0].note


def test_codes_with_an_open_end_are_categories_until_the_user_says_otherwise():
    cells = ["0", "1", "2", "3+"] * 5
    table = table_of(cells)
    assert table.frame["v"].tolist() == cells
    assert "`3+` in row 4" in doubts(table)[0].note
    assert column_of(cells, stray_text="missing").count() == 15
    assert column_kind(column_of(["1.5", "2.5", "x"], stray_text="keep")) == "category"


def test_identifiers_with_a_letter_are_not_lost():
    cells = [*map(str, range(200, 230)), "207a", "207b"]
    assert column_of(cells).tolist() == cells


def test_age_bands_are_no_limits():
    assert "unsettled" not in table_of(["<18", "18-64", ">65"] * 3).frame.attrs
    assert column_of(["<5", "≥5", "<5", "≥5"]).tolist() == ["<5", "≥5", "<5", "≥5"]


def test_many_cells_beyond_a_limit():
    cells = ["<0,5", "<0,5", "<0,5", "1,25", "2,5", ">100", "3,75"]
    assert "v" in table_of(cells).frame.attrs["unsettled"]
    assert column_of(cells, below_limit="half").tolist() == [0.25, 0.25, 0.25, 1.25, 2.5, 100, 3.75]


@pytest.mark.parametrize(
    ("cells", "other"), [(["1,234", "5,678"], [1.234, 5.678]), (["1.234", "5.678"], [1234, 5678])]
)
def test_two_way_numbers_offer_both_readings(cells, other):
    table = table_of(cells)
    (doubt,) = doubts(table)
    assert (doubt.column, [choice for choice, _ in doubt.choices]) == ("v", [".", ","])
    again = read_table(table.source, options=table.options.choosing(doubt.option, ",", doubt.column))
    assert again.frame["v"].tolist() == other
    assert doubts(again) == []


def test_another_column_settles_two_way_cells():
    table = read_table(b"a;b\n1,5;1.234\n2,5;5.678\n")
    assert (table.frame["b"].tolist(), doubts(table)) == ([1234, 5678], [])
    table = read_table(b"a,b\n1,1.234\n2,5.678\n")
    assert (table.frame["b"].tolist(), table.notes) == ([1.234, 5.678], [])


def test_a_decimal_mark_that_is_named_holds_for_every_column():
    assert column_of(["1.5", "1.234"], decimal=".").tolist() == [1.5, 1.234]
    frame = read_table(b"a\tb\n1.5\t1,234\n1.234\t2,345\n", decimal=",").frame
    assert frame.to_dict("list") == {"a": [1.5, 1.234], "b": [1.234, 2.345]}


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2024-01-31",
            "2024/1/31",
            "2024.01.31",
            "31/01/2024",
            "1/31/2024",
            "31.1.2024",
            "31.01.24",
            "31-01-2024",
        ),
        *(
            "31 Jan 2024",
            "31-Jan-24",
            "31JAN2024",
            "January 31, 2024",
            "Jan 31st 2024",
            "Wed, 31 Jan 2024",
            "31. Januar 2024",
        ),
        *("2024年1月31日", "2024-01-31T00:00:00Z", "2024-01-31 01:00+01:00", "1/31/2024 12:00 AM"),
    ],
)
def test_dates(cell):
    column = column_of([cell, "", cell, "NA"])
    assert column.dropna().tolist() == [pd.Timestamp("2024-01-31")] * 2


def test_times_months_and_compact_dates():
    assert column_of(["13/2/2024 1:30:15.5 pm"] * 2)[1] == pd.Timestamp("2024-02-13 13:30:15.5")
    assert column_of(["2024-03", "Apr 2024"]).tolist() == [
        pd.Timestamp("2024-03-01"),
        pd.Timestamp("2024-04-01"),
    ]
    assert column_of(["20240131", "20240201"], name="date").diff()[2] == pd.Timedelta(days=1)
    assert column_of(["20240131", "20240201"], name="revenue").tolist() == [20240131, 20240201]
    assert column_of(["45322", "45323.5"], name="Order date")[2] == pd.Timestamp("2024-02-01 12:00")
    assert column_of(["45322", "45323"], name="sales to date").tolist() == [45322, 45323]
    assert column_of(["1.2.10", "1.3.11"]).tolist() == ["1.2.10", "1.3.11"]


def test_day_or_month_first():
    table = table_of(["01/02/2024", "03/04/2024"])
    assert (doubts(table)[0].column, table.frame["v"][1]) == ("v", pd.Timestamp("2024-01-02"))
    assert column_of(["01/02/2024", "03/04/2024"], date_order="dmy")[1] == pd.Timestamp("2024-02-01")
    table = read_table(b"a,b\n01/02/2024,25/02/2024\n03/04/2024,26/04/2024\n")
    assert (doubts(table), table.frame["a"][1]) == ([], pd.Timestamp("2024-02-01"))


def test_an_impossible_date_is_named():
    table = table_of(["2023-02-27", "2023-02-28", "2023-02-29", "2023-03-01"])
    assert table.frame["v"].count() == 3
    assert "`2023-02-29` in row 3" in doubts(table)[0].note


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["North", "north ", "North", "NORTH", "Ｎorth", "South"], ["North", "South"]),
        (["Café", "Cafe\u0301", "New York", "New\xa0 York"], ["Café", "New York"]),
        (["yes", "Yes", "yes", "no", "No", "no"], ["no", "yes"]),
        (["AA", "Aa", "aa", "AA"], ["aa", "Aa", "AA"]),
        (["AaBb", "AABB", "AaBb"], ["AaBb", "AABB"]),
        (["Inc", "Inc.", "Inc"], ["Inc", "Inc."]),
        (["red", "n/a", "null", "-", "#N/A", "NA", "red"], ["red"]),
        (["+", "-", "+"], ["+", "-"]),
        (["EU", "NA", "EU"], ["EU", "NA"]),
        (
            ["banana", "Cherry", "Éclair", "apple", "fig", "fig"],
            ["apple", "banana", "Cherry", "Éclair", "fig"],
        ),
    ],
)
def test_categories(cells, levels):
    assert column_of(cells).cat.categories.tolist() == levels


def test_codes_kept_apart_are_named_and_can_be_merged():
    assert "`AA`, `Aa` and `aa`" in doubts(table_of(["AA", "Aa", "aa", "AA"]))[0].note
    assert column_of(["M", "m", "M", "F"], spellings="merge").tolist() == ["M", "M", "M", "F"]


@pytest.mark.parametrize("text", [b"g,y\nEU,1\nNA,NA\nEU,\n", b'"g","y"\n"EU",1\nNA,2\n"EU",\n'])
def test_na_is_missing_everywhere_once_the_file_shows_it(text):
    assert read_table(text).frame["g"].isna().tolist() == [False, True, False]


def test_truth_values():
    assert column_of(["TRUE", "false", "True"]).tolist() == [True, False, True]
    assert column_of(["TRUE", "", "false"]).cat.categories.tolist() == ["False", "True"]
