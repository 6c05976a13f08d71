import math

import pytest

from regress.errors import RegressError
from regress.tables import read_table

pytestmark = pytest.mark.usefixtures("either_size")

ROWS = ["Ann,1.5,10", "Bob Lee,2.25,31", "Cy,4.5,22", "Di,3.75,47", "Ed,9.5,15"]
BODY = "\n".join(ROWS) + "\n"
PLAIN = "name,x,y\n" + BODY
EXPECTED = {
    "name": ["Ann", "Bob Lee", "Cy", "Di", "Ed"],
    "x": [1.5, 2.25, 4.5, 3.75, 9.5],
    "y": [10, 31, 22, 47, 15],
}


def read(text, **options):
    return read_table(text.encode(), **options)


SAME_TABLE = {
    "no final line end": PLAIN[:-1],
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "doubled returns": PLAIN.replace("\n", "\r\r\n"),
    "DOS end of file": PLAIN + "\x1a",
    "bars": PLAIN.replace(",", "|"),
    "sep line": "sep=:\n" + PLAIN.replace(",", ":"),
    "spaces before quotes": PLAIN.replace("Ann,", '  "Ann" , ').replace(",2.25", ', "2.25"'),
    "single quotes": "\n".join("'{}',{}".format(*line.split(",", 1)) for line in PLAIN.splitlines()),
    "separator ends data lines": "name,x,y\n" + BODY.replace("\n", ",\n"),
    "separator ends the header": "name,x,y,\n" + BODY,
    "title with commas": "Trial 4, spring, bench 2\n" + PLAIN,
    "padded title": "Trial 4,,\n,,\n" + PLAIN,
    "export details": "Exported,2024-05-01\nRows,5\nBy,Lab 3\n" + PLAIN,
    "padded export details": "Exported,2024-05-01,\nRows,5,\n,,\n" + PLAIN,
    "comments": "# made by a logger\n# gain: 1, 2, 3, 4\n" + PLAIN,
    "long preamble": "".join(f"setting_{i},{i}\n" for i in range(40)) + "\n" + PLAIN,
    "group names": ",Measures,\n" + PLAIN,
    "repeated group names": "Who,Measures,Measures\n" + PLAIN,
    "units": "name,x,y\n,[m],(kg)\n" + BODY,
    "one unit": "name,x,y\n,,kg\n" + BODY,
    "question wording": "name,x,y\nWhat is your name?,How far is it?,How long did it take?\n" + BODY,
    "units and statistics": "name,x,y\nID,Deg C,Deg C\n,Avg,Avg\n" + BODY,
    "column formats": "name,x,y\n5s,14n,14n\n" + BODY,
    "a first row of words alone": "name,x,y\nZoe,pending,lost\n" + BODY,
    "tickers": "Price,x,y\nTicker,AAPL,AAPL\nname,,\n" + BODY,
    "a title of 140 kB": "x" * 140_000 + "\n" + PLAIN,
    "empty rows": PLAIN.replace("Cy", "\n,,\n  \nCy"),
    "empty columns": "\n".join(f",{line.replace(',', ',,', 1)}," for line in PLAIN.splitlines()),
    "repeated header": PLAIN.replace("Cy", "name,x,y\nCy"),
    "source line": PLAIN + "Source: the lab, 2024\n",
    "padded notes": PLAIN + ",,\nProvisional,,\nNote: x is rounded,,\n",
    "row count": PLAIN + "(5 rows)\n",
    "total": PLAIN + "Total,21.5,125\n",
    "total, mean and a note": PLAIN + "\nSum,21.5,125\nMean,4.3,25\n\n* provisional\n",
    "unlabelled total": PLAIN + ",21.5,125\n",
    "total by another name": PLAIN + "Everyone,21.5,125\n",
    "second table": PLAIN + "\nsite,depth,width\nA,1,2\nB,3,4\n",
    "Markdown": "| name | x | y |\n|---|--:|--:|\n"
    + "".join(f"| {row.replace(',', ' | ')} |\n" for row in ROWS),
    "code fence": f"```csv\n{PLAIN}```\n",
    "spaces and quotes": PLAIN.replace(",", "   ").replace("Bob Lee", '"Bob Lee"'),
    "lined up": "".join("{:<9}{:>6}{:>5}\n".format(*line.split(",")) for line in PLAIN.splitlines()),
    "lined up under a title": "Trial 4\n\n"
    + "".join("{:<9}{:>6}{:>5}\n".format(*line.split(",")) for line in PLAIN.splitlines()),
    "decimal commas in quotes": "name,x,y\n"
    + "".join('{},"{}",{}\n'.format(*(c.replace(".", ",") for c in r.split(","))) for r in ROWS),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table(text):
    frame = read(text).frame
    assert frame.to_dict("list") == EXPECTED
    assert frame.index.tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("title with commas", "Trial 4"),
        ("source line", "Source: the lab"),
        ("padded notes", "Provisional"),
        ("units", "[m]"),
        ("second table", "line 8"),
    ],
)
def test_what_is_skipped_is_named(kind, words):
    assert words in " ".join(read(SAME_TABLE[kind]).notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2.5\n3,4.5\n5,6.5\n", {"column1": [1, 3, 5], "column2": [2.5, 4.5, 6.5]}),
        ("a,2.5\nb,4.5\nc,6.5\n", {"column1": ["a", "b", "c"], "column2": [2.5, 4.5, 6.5]}),
        ("1,5;2,5\n3,5;4,5\n", {"column1": [1.5, 3.5], "column2": [2.5, 4.5]}),
        ("land,2019,2020\nA,1,2\nB,3,4\n", {"land": ["A", "B"], "2019": [1, 3], "2020": [2, 4]}),
        ("y,400,410\n1,2,3\n4,5,6\n", {"y": [1, 4], "400": [2, 5], "410": [3, 6]}),
        (
            "id,0,15,30\na,5.1,8.2,7.7\nb,4.9,9.3,7.1\nc,5.5,8.8,6.4\n",
            {"id": [*"abc"], "0": [5.1, 4.9, 5.5], "15": [8.2, 9.3, 8.8], "30": [7.7, 7.1, 6.4]},
        ),
        (
            "Who,Rate,\nid,2000,2020\nA1,5.5,8\nA2,4.5,9\nA3,7.5,8\n",
            {"id": ["A1", "A2", "A3"], "2000": [5.5, 4.5, 7.5], "2020": [8, 9, 8]},
        ),
        ("state,y\nND,1\nOH,5\nSD,2\nTX,9\n", {"state": ["ND", "OH", "SD", "TX"], "y": [1, 5, 2, 9]}),
        (
            "id,0,15,30\na,12,18,31\nb,3,14,44\nc,7,29,27\n",
            {"id": [*"abc"], "0": [12, 3, 7], "15": [18, 14, 29], "30": [31, 44, 27]},
        ),
        ("id,2020,2010\na,5,8\nb,4,9\nc,7,8\n", {"id": [*"abc"], "2020": [5, 4, 7], "2010": [8, 9, 8]}),
        ("id,1/22/20,1/23/20\na,5,8\nb,4,9\n", {"id": [*"ab"], "1/22/20": [5, 4], "1/23/20": [8, 9]}),
        (
            "x,y,z\n1,9,4\n2,7\n3,5,1\n",
            {"x": [1, 2, 3], "y": [9, 7, 5], "z": pytest.approx([4, math.nan, 1], nan_ok=True)},
        ),
        (",y\n0,5\n1,6\n", {"row": [0, 1], "y": [5, 6]}),
        ("x,y\na,1,2\nb,3,4\n", {"row": ["a", "b"], "x": [1, 3], "y": [2, 4]}),
        (
            "        x y\nBig car 1 2\nVan     3 4\nOld bus 5 6\n",
            {"row": ["Big car", "Van", "Old bus"], "x": [1, 3, 5], "y": [2, 4, 6]},
        ),
        (
            ",Before,,After,\nid,a,b,a,b\n1,2,3,4,5\n2,6,7,8,9\n",
            {"id": [1, 2], "Before a": [2, 6], "Before b": [3, 7], "After a": [4, 8], "After b": [5, 9]},
        ),
        ("Rows,3\nSite,Oslo\n\nx,y\n1,2\n3,4\n5,6\n", {"x": [1, 3, 5], "y": [2, 4, 6]}),
        (",a,b\n0,red,big\n1,blue,big\n", {"row": [0, 1], "a": ["red", "blue"], "b": ["big", "big"]}),
        ('"y"\n"1.5" 3\n"2.5" 4\n', {"row": [1.5, 2.5], "y": [3, 4]}),
        ("y,x\n1,1\n2,2\n4,3\n", {"y": [1, 2, 4], "x": [1, 2, 3]}),
        (",x,y\n,1,2\n,3,4\nTotal,4,6\n", {"x": [1, 3], "y": [2, 4]}),
        ("# y x\n1.0e+00 2.5e+00\n3.0e+00 4.5e+00\n", {"y": [1, 3], "x": [2.5, 4.5]}),
        ("y;x\n1.200;5\n950;7\n", {"y": [1200, 950], "x": [5, 7]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("unit price\n1.5\n2.25\n", {"unit price": [1.5, 2.25]}),
        ("tags,y\na;b,1\nc;d,2\n", {"tags": ["a;b", "c;d"], "y": [1, 2]}),
        ("price, net;y\n1,5;2\n2,5;3\n", {"price, net": [1.5, 2.5], "y": [2, 3]}),
        ("x y\n1,5 2,5\n3,5 4,5\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        ("a,b\nred,big\nblue,small\n", {"a": ["red", "blue"], "b": ["big", "small"]}),
        (
            'a,y\n"one\ntwo, three",1\n5" nail,2\n"say ""hi""",3\n',
            {"a": ["one two, three", '5" nail', 'say "hi"'], "y": [1, 2, 3]},
        ),
        ('"a" "y"\n"say \\"hi\\" now" 1\n"b" 2\n', {"a": ['say "hi" now', "b"], "y": [1, 2]}),
        (
            "rating,y\ngood,1\naverage,2\ngood,3\naverage,4\n",
            {"rating": ["good", "average"] * 2, "y": [1, 2, 3, 4]},
        ),
        ("size,y\nm,1\ns,2\nl,3\n", {"size": ["m", "s", "l"], "y": [1, 2, 3]}),
    ],
)
def test_other_layouts(text, expected):
    assert read(text).frame.to_dict("list") == expected


@pytest.mark.parametrize(
    "text",
    [
        "shop,sales\nA,unknown\nB,2\nC,3\nD,4\n",
        "shop,sales\nA,1\nB,unknown\nC,3\nD,4\n",
        "shop,sales\nA,1\nB,2\nC,3\nD,\n",
        "shop,sales\nA,1\n\nB,unknown\nC,3\nD,4\n",
        "size,y,z\nm,,\ns,2,3\nl,3,4\nm,4,5\n",
        "shop,y,z\nA,1,2\nB,2,3\nC,3,5\nThe Old Corner Shop,,\n",
        "shop,y,z\nA,1,2\nB,lost,lost\nC,3,5\nD,4,6\n",
        "shop,y,z\nA,NA,NA\nB,2,3\nC,3,5\nD,4,6\n",
        "name  x  y\nA     1  2\nB        3\nC     3  5\nD     4   \n",
    ],
)
def test_a_poor_row_is_still_a_row(text):
    frame = read(text).frame
    assert len(frame) == 4
    assert list(frame) == text.split("\n")[0].replace(",", " ").split()


def test_a_rare_short_row_is_doubted():
    assert "(4)" in read(PLAIN.replace("Cy,4.5,22", "Cy,22")).doubts[0]


def test_a_name_of_140_kb_is_read():
    assert read(PLAIN.replace("name", "n" * 140_000)).frame.shape == (5, 3)


def test_overrides():
    assert list(read(PLAIN, header_row=0).frame) == ["column1", "column2", "column3"]
    assert list(read(PLAIN, header_row=2).frame) == ["Ann", "1.5", "10"]
    assert list(read(SAME_TABLE["units"], under_header="names").frame) == ["name", "x [m]", "y (kg)"]
    assert len(read(SAME_TABLE["units"], under_header="data").frame) == 6
    assert list(read(SAME_TABLE["second table"], header_row=8).frame) == ["site", "depth", "width"]
    assert read(PLAIN.replace(",", "§"), separator="§").frame.to_dict("list") == EXPECTED
    assert read(PLAIN.replace(",", "\t"), separator="tab").frame.to_dict("list") == EXPECTED
    assert read("junk\n" * 400 + PLAIN, header_row=401).frame.to_dict("list") == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        ("name,x,y\n", "no rows"),
        (PLAIN.replace("Cy,4.5", "Cy,4,5"), "Line 4 has 4 cells"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n9 1 2\n", "Line 3 has 2 cells"),
        (PLAIN.replace("Ann,1.5,10", "Ann,1,5,10"), "Line 2 has 4 cells"),
        (PLAIN + "Flo,3", "Line 7 has 2 cells.*cut off"),
        (PLAIN + "Fl", "Line 7 has 1 cell.*cut off"),
        (PLAIN + "Flo,3,4,5\n", "Line 7 has 4 cells"),
        (PLAIN + '"Flo', "quote opens on line 7"),
        (PLAIN.replace(",22", ',"22'), "quote opens on line 4"),
        (PLAIN.replace("Bob", '"Bob').replace("Di", '"Di'), "quote opens on line 3"),
        ("x,y\n1.5,2,5\n2.5,3,5\n", "Line 1 has 2 names"),
        ("a,b\n1,2,3,4\n5,6,7,8\n", "Line 1 has 2 names"),
        ("Dear all\nplease find the data attached\nBest wishes\n", "not a table"),
        ('[{"x": 1, "y": 2}]', "JSON"),
        ("<!DOCTYPE html><p>Sign in</p>", "web page"),
        ("%PDF-1.7", "PDF"),
        ("\0\1\2\3" * 50, "not text"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(RegressError, match=cause):
        read(text)


def test_a_total_under_many_rows():
    lines = ["x,y", *(f"{i % 7},{i % 5}" for i in range(21_000)), "63000,42000"]
    assert len(read("\n".join(lines)).frame) == 21_000


def test_a_ragged_line_deep_in_a_large_file_is_found():
    lines = ["x,y", *(f"{i}.5,{i}" for i in range(500_000))]
    lines[480_000] += ",7"
    with pytest.raises(RegressError, match="Line 480,001 has 3 cells"):
        read("\r\n".join(lines))


def test_comments_among_the_rows_are_skipped():
    table = read(PLAIN.replace("Cy,", "# second day\n#new probe\nCy,"))
    assert table.frame.to_dict("list") == EXPECTED
    assert any("2 comments" in note and "second day" in note for note in table.notes)
    assert read(PLAIN.replace("Cy,4.5,22", "#N/A,4.5")).frame["x"][3] == 4.5


def test_words_laid_against_the_right_as_r_prints_them():
    lines = [
        "  Price            AirBags Murder HS Grad",
        "1  15.9               None   15.1    41.3",
        "2  33.9 Driver & Passenger   11.3    66.7",
        "3   9.1        Driver only    7.8    58.1",
        "4  37.7 Driver & Passenger   10.1    39.9",
    ]
    assert read("\n".join(lines)).frame.iloc[:, 1:].to_dict("list") == {
        "Price": [15.9, 33.9, 9.1, 37.7],
        "AirBags": ["None", "Driver & Passenger", "Driver only", "Driver & Passenger"],
        "Murder": [15.1, 11.3, 7.8, 10.1],
        "HS Grad": [41.3, 66.7, 58.1, 39.9],
    }


def test_rows_that_end_in_a_tab_are_not_cut_at_the_spaces_in_their_cells():
    rows = ["plot size\tcost", "2.5 kg\t166\t", "3.5 kg\t28\t", "7.5 kg\t39\t", "1.5 kg\t70\t"]
    frame = read_table("\n".join(rows).encode()).frame
    assert frame.to_dict("list") == {"plot size": [2.5, 3.5, 7.5, 1.5], "cost": [166, 28, 39, 70]}
