import gzip
import io
import zipfile
from datetime import date, datetime
from decimal import Decimal

import msgspec
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from regress.errors import RegressError
from regress.tables import ReadOptions, Table, read_table
from tests.support import DATA

CSV = b"x,y\n1,2.5\n3,4.5\n5,7.5\n"
CELLS = {"x": [1, 3, 5], "y": [2.5, 4.5, 7.5]}


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def zipped(**members):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return saved.getvalue()


def parquet(table):
    pq.write_table(table, saved := io.BytesIO())
    return saved.getvalue()


def test_every_kind_of_source(tmp_path):
    (path := tmp_path / "a b.CSV").write_bytes(CSV)
    for source in (path, str(path), CSV, io.BytesIO(CSV), gzip.compress(CSV), zipped(one=CSV)):
        assert read_table(source).frame.to_dict("list") == CELLS
    assert (read_table(path).name, path.read_bytes()) == ("a b.CSV", CSV)


def test_sheet_cells_keep_their_exact_values():
    rows = [
        ["v", "when", "ok"],
        [1.234, date(2024, 1, 2), True],
        ["2,5", datetime(2024, 1, 3, 12), False],
        [1 / 3, None, True],
        ["#DIV/0!", None, True],
    ]
    table = read_table(workbook(Data=rows))
    assert table.frame["v"].tolist()[:3] == [1.234, 2.5, pytest.approx(1 / 3, rel=1e-15)]
    assert table.frame["when"].tolist()[:2] == [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-01-03 12:00")]
    assert table.frame["ok"].dtype == bool
    assert "`#DIV/0!` in row 4" in " ".join(table.notes)


def test_a_cover_sheet_is_passed_over_and_merged_cells_are_filled():
    rows = [["site", "y"], ["A", "1"], [None, "2"], ["B", "4"]]
    raw = workbook(merge="A2:A3", About=[["Read me first"]], Empty=[], Data=rows)
    table = read_table(raw)
    assert table.frame.to_dict("list") == {"site": ["A", "A", "B"], "y": [1, 2, 4]}
    assert [choice for choice, _ in table.decisions[0].choices] == ["About", "Empty", "Data"]
    for sheet, cause in [("Empty", "is empty"), ("Dta", "did you mean `Data`")]:
        with pytest.raises(RegressError, match=cause):
            read_table(raw, sheet=sheet)


def test_opendocument():
    def cell(value):
        kind = f'"float" office:value="{value}"' if not isinstance(value, str) else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(
        f"<table:table-row>{cell(x)}{cell(y)}</table:table-row>"
        for x, y in [("x", "y"), *zip(*CELLS.values(), strict=True)]
    )
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="S">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "content.xml": content,
        "META-INF/manifest.xml": "<m/>",
    }
    assert read_table(zipped(**members)).frame.to_dict("list") == CELLS


def test_old_excel():
    assert read_table(DATA / "formats" / "small.xls").frame.to_dict("list") == CELLS


def test_parquet_types():
    columns = {
        "small": pa.array([1, None, 3], pa.int8()),
        "money": pa.array([Decimal("0.10"), Decimal("1.15"), Decimal("2.50")]),
        "size": pa.array(pd.Categorical(["low", "high", "low"], ["low", "mid", "high"])),
        "when": pa.array([0, 3600, 7200], pa.timestamp("s", "Europe/Paris")),
        "ok": pa.array([True, False, True]),
        "code": pa.array(["01", "02", "01"]),
        "tags": pa.array([[1], [2], []]),
    }
    table = read_table(parquet(pa.table(columns)))
    frame = table.frame
    assert (frame["small"].count(), frame["money"].tolist()) == (2, [0.1, 1.15, 2.5])
    assert frame["size"].cat.categories.tolist() == ["low", "high"]
    assert (frame["when"][2], frame["ok"].dtype) == (pd.Timestamp("1970-01-01 01:00"), bool)
    assert frame["code"].tolist() == ["01", "02", "01"]
    assert "`tags` holds" in " ".join(table.notes)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_value_labels(tmp_path, kind):
    frame = pd.DataFrame(
        {"dose": [2, 1, 3, 1], "mood": [1, 3, 5, 2], "day": [date(2024, 1, d) for d in (1, 2, 3, 4)]}
    )
    labels = {"dose": {1: "none", 2: "low", 3: "high"}, "mood": {1: "bad", 5: "good"}}
    getattr(pyreadstat, f"write_{kind}")(frame, path := str(tmp_path / "data"), variable_value_labels=labels)
    read = read_table(path).frame
    assert read["dose"].tolist() == ["low", "none", "high", "none"]
    assert read["dose"].cat.categories.tolist() == ["none", "low", "high"]
    assert (read["mood"].tolist(), read["day"][2]) == ([1, 3, 5, 2], pd.Timestamp("2024-01-02"))
    assert read_table(path, value_labels="codes").frame["dose"].tolist() == [2, 1, 3, 1]


def test_declared_missing_values(tmp_path):
    frame = pd.DataFrame({"age": [30, 99, 41, -2]})
    pyreadstat.write_sav(
        frame, path := str(tmp_path / "data"), missing_ranges={"age": [99, {"lo": -9, "hi": -1}]}
    )
    table = read_table(path)
    assert table.frame["age"].dropna().tolist() == [30, 41]
    assert "`99`" in table.notes[0]
    pyreadstat.write_dta(pd.DataFrame({"age": [30, "a", 41]}), path, missing_user_values={"age": ["a"]})
    assert read_table(path).frame["age"].dropna().tolist() == [30, 41]


@pytest.mark.parametrize("kind", ["xport", "por"])
def test_transport_files(tmp_path, kind):
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(CELLS), path := str(tmp_path / "data"))
    assert read_table(path).frame.rename(columns=str.lower).to_dict("list") == CELLS


def test_cut_off_files_are_refused(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["x", "y"])
    files = [
        workbook(Data=frame.to_numpy().tolist()),
        parquet(pa.table(frame)),
        gzip.compress(frame.to_csv().encode()),
    ]
    for write in (pyreadstat.write_sav, pyreadstat.write_dta):
        write(frame, str(tmp_path / "data"))
        files.append((tmp_path / "data").read_bytes())
    for raw in files:
        with pytest.raises(RegressError, match="cut off"):
            read_table(raw[: len(raw) * 2 // 3])


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("no-such-file.csv", {}, "no such file"),
        (".", {}, "Cannot open"),
        (io.StringIO("x"), {}, "binary"),
        (zipped(a=CSV, b=CSV), {"member": "c"}, "there are `a` and `b`"),
        (CSV, {"encoding": "klingon"}, "no encoding"),
        (CSV, {"encoding": "hex"}, "no encoding"),
        (CSV + b"\xff,1\n", {"encoding": "utf-8"}, "Line 5"),
        (CSV, {"seperator": ";"}, "did you mean `separator`"),
        (CSV, {"separator": "::"}, "one character"),
        (CSV, {"decimal": ";"}, "decimal"),
        (CSV, {"header_row": 9}, "line 9"),
    ],
    ids=range(11),
)
def test_bad_sources_and_options(source, options, cause):
    with pytest.raises(RegressError, match=cause):
        read_table(source, **options)


def test_an_accent_far_down_a_file():
    text = "city,y\n" + "Bern,1\n" * 40_000 + "Zürich,2\nGenève,3\nNeuchâtel,4\n"
    for encoding in ("utf-8", "windows-1252"):
        assert read_table(text.encode(encoding)).frame["city"].tolist()[-3:] == [
            "Zürich",
            "Genève",
            "Neuchâtel",
        ]


@pytest.mark.parametrize(
    ("variable", "most"),
    [("REGRESS_MAX_FILE_BYTES", 20_000), ("REGRESS_MAX_ROWS", 1000), ("REGRESS_MAX_FILE_COLUMNS", 2)],
)
def test_limits_hold_for_every_format_also_once_unpacked(monkeypatch, tmp_path, variable, most):
    frame = pd.DataFrame(np.full((2000, 3), 1.25), columns=["a", "b", "c"])
    text = frame.to_csv(index=False).encode()
    pyreadstat.write_sav(frame, str(tmp_path / "data"), compress=True)
    files = [text, gzip.compress(text), zipped(one=text), parquet(pa.table(frame)), tmp_path / "data"]
    files.append(workbook(Data=frame.to_numpy().tolist()))
    monkeypatch.setenv(variable, str(most))
    for source in files:
        with pytest.raises(RegressError, match=variable):
            read_table(source)


def test_one_long_text_repeated_counts_as_unpacked(monkeypatch):
    raw = parquet(pa.table({"note": ["long " * 200] * 500}))
    monkeypatch.setenv("REGRESS_MAX_FILE_BYTES", "100000")
    with pytest.raises(RegressError, match="Unpacked"):
        read_table(raw)


def test_the_frame_can_be_edited():
    text = b"x,n,day,g\n1.5,1,2024-01-01,a\n2.5,2,2024-01-02,b\n3.5,1,2024-01-03,a\n"
    for source in (text, parquet(pa.table(read_table(text).frame))):
        frame = read_table(source).frame
        for name in frame:
            frame.loc[1, name] = frame.loc[2, name]
        assert frame.loc[1].tolist() == frame.loc[2].tolist()


def test_progress_rises_to_one():
    read_table(CSV, progress=(shares := []).append)
    assert (shares, shares[-1]) == (sorted(shares), 1)


def test_options_round_trip():
    options = ReadOptions(sheet="S", header_row=3).choosing("decimal", ",", "x").choosing("footer", "keep")
    assert {msgspec.json.decode(msgspec.json.encode(options), type=ReadOptions)} == {options}


def test_the_digest_follows_every_cell_name_and_type():
    frame = pd.DataFrame(
        {"x": np.arange(60_000.0), "g": pd.Categorical(["a", "b"] * 30_000), "t": ["u", "v"] * 30_000}
    )
    changed = [frame.rename(columns={"x": "z"}), frame.astype({"x": int}), frame.copy()]
    changed[-1].attrs["unsettled"] = {"x": "why"}
    for name, value in [("x", 0.5), ("g", "a"), ("t", "u")]:
        changed.append(frame.copy())
        changed[-1].loc[31_337, name] = value
    assert len({Table(each).digest for each in (frame, *changed)}) == 7
    assert Table(frame).digest == Table(frame.copy(), "another name").digest


def test_sas_data_set():
    """The sample is CELLS, written by R's `haven::write_sas`."""
    assert read_table(DATA / "formats" / "small.sas7bdat").frame.to_dict("list") == CELLS


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp1251", "Северный район города"), ("gbk", "北方地区的天气情况"), ("utf-8", "Zürich und Köln")],
)
def test_another_script_far_down_a_file(encoding, words):
    text = "x,place\n" + "1,plain\n" * 60_000 + f"2,{words}\n" * 30_000
    assert read_table(text.encode(encoding)).frame.place.iloc[-1] == words
