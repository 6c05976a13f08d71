import numpy as np
import pandas as pd
import pytest

from regress.design.steps import prepare
from regress.errors import RegressError
from regress.tables import Filter, Preparation, identifier_columns, read_table, suggest_label
from regress.tables.editing.conversion import typed_number
from regress.tables.summary import association, correlations, summarize
from regress.tables.suspects import likely_missing_codes
from tests.support import example_frame

FILE = b"""name,dose,site,day,ok,serial
A,10,east,2024-01-01 08:00,true,45292
B,2,west,2024-01-02 09:00,false,45293
C,-999,east,2024-01-03 10:00,true,45294
D,2,unknown,2024-01-04 11:00,true,45295
E,,west,,false,45296
"""


@pytest.fixture
def frame():
    frame = read_table(FILE).frame
    before = frame.copy()
    yield frame
    pd.testing.assert_frame_equal(frame, before)


def test_nothing_to_do_costs_nothing(frame):
    assert prepare(frame, Preparation()) is frame


def test_missing_codes_come_before_types(frame):
    codes = (("dose", -999.0), ("site", "unknown"), ("ok", "False"))
    result = prepare(frame, Preparation(codes, (("dose", "category"), ("name", "ignore"))))
    assert result["dose"].cat.categories.tolist() == [2, 10]
    assert result["site"].cat.categories.tolist() == ["east", "west"]
    assert (result["ok"].count(), "name" in result) == (3, False)


def test_a_stored_code_that_matches_no_cell_changes_nothing_and_says_so(frame):
    stored = Preparation((("dose", "-999,0"),))
    assert prepare(frame, stored).equals(frame)
    assert "matches no cell" in stored.describe(frame)[0]


def test_typed_numbers():
    assert [typed_number(text) for text in ("3,5", " 3.5", "−1.234", "1.234,5")] == [3.5, 3.5, -1.234, 1234.5]
    for text, cause in [("1,234", "1.234 or 1234"), ("many", "not a number"), ("<3", "not a number")]:
        with pytest.raises(RegressError, match=cause):
            typed_number(text)


def test_other_types(frame):
    result = prepare(frame, Preparation(types=(("serial", "date"), ("day", "number"), ("ok", "number"))))
    assert result["serial"][1] == pd.Timestamp("2024-01-01")
    assert result["day"][1] == pytest.approx(19723 + 8 / 24)
    assert result["ok"].tolist() == [1, 0, 1, 1, 0]
    words = pd.DataFrame({"v": ["1,5", "x", None, "2"], "t": [1_700_000_000] * 4, "c": [20240131] * 4})
    result = prepare(words, Preparation(types=(("v", "number"), ("t", "date"), ("c", "date"))))
    assert result["v"].dropna().tolist() == [1.5, 2]
    assert (result["t"][0], result["c"][0]) == (
        pd.Timestamp("2023-11-14 22:13:20"),
        pd.Timestamp("2024-01-31"),
    )


@pytest.mark.parametrize(
    ("rule", "rows", "words"),
    [
        (Filter("dose", ">=", (2.0,)), [1, 2, 4], "`dose` ≥ `2`"),
        (Filter("dose", "not in", (2.0,)), [1, 3, 5], "`dose` is not `2`"),
        (Filter("site", "in", ("east", "unknown")), [1, 3, 4], "`site` is `east` or `unknown`"),
        (Filter("day", "<=", ("2024-01-02",)), [1, 2], "`day` ≤ `2024-01-02`"),
        (Filter("day", "in", ("2024-01-02",)), [2], "`day` is `2024-01-02`"),
        (Filter("ok", "in", ("False",)), [2, 5], "`ok` is `False`"),
    ],
)
@pytest.mark.parametrize("types", [(), (("dose", "category"),)])
def test_filters_keep_the_row_numbers(frame, rule, rows, words, types):
    assert prepare(frame, Preparation(types=types, filters=(rule,))).index.tolist() == rows
    assert rule.describe() == words


@pytest.mark.parametrize(
    ("preparation", "cause"),
    [
        (Preparation(filters=(Filter("dose", ">", (50.0,)),)), "No row is left"),
        (Preparation(filters=(Filter("site", ">", (1.0,)),)), "does not suit"),
        (Preparation(filters=(Filter("dose", ">", ("x",)),)), "does not suit"),
        (Preparation(types=(("site", "number"),)), "No value of `site`"),
        (Preparation(types=(("site", "date"),)), "No value of `site`"),
        (Preparation(types=(("dos", "number"),)), "did you mean `dose`"),
    ],
)
def test_refusals(frame, preparation, cause):
    with pytest.raises(RegressError, match=cause):
        prepare(frame, preparation)


def test_a_column_stays_unsettled():
    frame = read_table(b"x,y\n1.5,1\n<1,2\n2.5,3\n3.5,4\n").frame
    assert (
        "x"
        in prepare(frame, Preparation((("y", 1.0),), (("y", "ignore"),), (Filter("y", ">", (1.0,)),))).attrs[
            "unsettled"
        ]
    )


def test_identifiers():
    frame = pd.DataFrame(
        {
            "patientID": [7, 8, 9],
            "year": [1, 2, 3],
            "valid": [4, 5, 6],
            "who": list("abc"),
            "site_id": [1, 1, 2],
        }
    )
    assert (identifier_columns(frame), suggest_label(frame)) == (["patientID", "who"], "who")


def test_summaries(frame):
    dose = summarize(frame["dose"])
    assert (dose.missing, dose.text, sum(dose.bars)) == (1, "-999 to 10, mean -246.2, SD 501.8", 4)
    assert summarize(frame["site"]).text == "3 levels: east (2), west (2), unknown (1)"
    assert "Too many levels" in summarize(pd.Series(np.arange(6000) // 2).astype(str)).advice
    assert likely_missing_codes(pd.DataFrame({"v": [20, 31, -999, 45, 28, 33]})) == [("v", -999)]
    assert likely_missing_codes(pd.DataFrame({"v": [20, 31, 99, 85, 28, 63]})) == []


@pytest.mark.parametrize("values", [range(2), range(1, 13), range(1977, 2000)])
def test_evenly_spread_whole_numbers_have_a_level_histogram(values):
    assert summarize(pd.Series(np.repeat(values, 50))).bars == [50] * len(values)


def test_association_is_the_adjusted_r_squared_of_r():
    cars = example_frame("mtcars")
    assert association(cars["mpg"], cars["wt"]) == pytest.approx(0.7445939)
    assert association(cars["mpg"], cars["cyl"].astype(str)) == pytest.approx(0.714009, rel=1e-6)
    assert correlations(cars[["mpg", "wt"]])["mpg"]["wt"] == pytest.approx(-0.8676594)
