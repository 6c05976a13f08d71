"""The user's own word on a file's layout, and the replay of recorded choices on a new file."""

from dataclasses import replace

import pandas as pd
import pytest

from regress.analysis import Analysis
from regress.design.new_rows import read_new_rows
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.store.reuse import applied_to
from regress.tables import ReadOptions, Table, read_table
from regress.tables.formats.encoding import encoding_previews
from regress.tables.source_view import original_cells, raw_grid
from tests.support import PITFALLS

TEXT = b'Trial\nname,x\nblank,0\n"two\nlines",007\n\nb,5\nc,9\nd,20\nTotal,41\n'


def test_the_raw_grid_says_what_each_line_was_taken_for():
    roles = raw_grid(TEXT, ReadOptions())["Read as"]
    assert roles[[1, 2, 3, 4, 6, 7, 10]].tolist() == [
        "Left out",
        "Names",
        "Data",
        "Data",
        "",
        "Data",
        "Left out",
    ]
    sheet = raw_grid((PITFALLS / "more" / "total_rows_inside.xlsx").read_bytes(), ReadOptions())
    assert sheet.index[sheet["Read as"] == "Left out"].tolist() == [8, 15, 22, 23]


def test_first_and_last_rows():
    assert read_table(TEXT, first_row=7, last_row=8).frame.to_dict("list") == {
        "name": ["b", "c"],
        "x": [5, 9],
    }
    assert read_table(TEXT, last_row=10).frame["x"].iloc[-1] == 41
    workbook = PITFALLS / "more" / "total_rows_inside.xlsx"
    assert read_table(workbook, first_row=9, last_row=14).frame["site"].tolist() == ["South"] * 6
    assert ReadOptions(header_row=5, last_row=9).choosing("first_row", 3) == ReadOptions(
        first_row=3, last_row=9
    )


def test_a_refused_file_still_has_a_grid_and_a_way_out():
    ragged = b"x,y\n1,2\n3,5\n4,4\n9,9,9,9\n"
    with pytest.raises(RegressError):
        read_table(ragged)
    assert raw_grid(ragged, ReadOptions()).loc[5].tolist() == ["", "9", "9", "9", "9"]
    assert len(read_table(ragged, last_row=4).frame) == 3


def test_cells_come_back_as_they_were_written():
    assert original_cells(read_table(TEXT))["x"].tolist() == ["0", "007", "5", "9", "20"]


def test_encodings_are_previewed_on_the_names():
    previews = encoding_previews("Wysokość,y\n1,2\n".encode("cp1250"))
    assert (previews["windows-1250"], previews["windows-1252"]) == ("Wysokość,y", "Wysokoœæ,y")


def test_the_percent_scale_of_a_saved_table_is_replayed():
    raw = (PITFALLS / "more" / "percent_format.xlsx").read_bytes()
    shown, fraction = read_table(raw), read_table(raw, percent="fraction")
    released = Table(fraction.frame, format="workbook")  # version 0.2 read 43% as 0.43, and noted nothing
    small = Table(fraction.frame, notes=["In `discount`, 12.5% is read as 12.5."], format="workbook")
    for saved, first in [(shown, 43), (fraction, 0.43), (released, 0.43), (small, 43)]:
        assert applied_to(Analysis(saved, Spec()), raw, "next")[0].table.frame["discount"][1] == first
        assert read_new_rows(b"shop,discount\nA,43%\n", saved).frame["discount"][1] == first


def test_other_choices_are_replayed_but_not_the_last_row():
    old = read_table(b"id,day,lap\na,25/03/1999,31:10\nb,26/03/1999,28:05\nc,27/03/1999,9:05\n", last_row=3)
    new = b"id,day,lap\na,01/04/1999,9:10\nb,02/04/1999,8:05\nc,03/04/1999,7:00\n"
    analysis, notes = applied_to(Analysis(old, Spec()), new, "next")
    assert analysis.table.frame["lap"].tolist() == [550, 485, 420]
    assert analysis.table.frame["day"][1] == pd.Timestamp("1999-04-01")
    assert analysis.table.options.last_row is None and "last row" in notes[0]
    assert replace(analysis.table.options, columns=()) == ReadOptions()


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_ragged_row_among_new_rows_spoils_only_itself(end):
    like = read_table(b"x,z,y\n1,2,3\n4,5,7\n6,1,2\n")
    lines = ["x,z", "1,2", "3,4,5", "6,7", "8", "9,10", "11,13", ""]
    table = read_new_rows(end.join(lines).encode(), like)
    assert table.frame["x"].tolist() == [1, 6, 8, 9, 11]
    assert table.frame["z"].isna().tolist() == [False, False, True, False, False]
    assert any("Left out 1 line (3)" in doubt for doubt in table.doubts)
