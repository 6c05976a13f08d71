"""Small files that state or expand to a huge table. A low allowance makes them quick to write."""

import gzip
import io
import struct

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from regress.errors import RegressError
from regress.tables import read_table

LONG, ROWS = " ".join(["long words"] * 200), 1_000


@pytest.fixture(autouse=True)
def allowance_of_3_mb(monkeypatch):
    monkeypatch.setenv("REGRESS_MAX_EXPANSION", "10")


def parquet(cells, **settings):
    pq.write_table(pa.table({"a.b": cells}), buffer := io.BytesIO(), compression="zstd", **settings)
    return buffer.getvalue()


def spss(folder, cells, states_rows=True):
    pyreadstat.write_sav(pd.DataFrame({"a": cells}), path := folder / "a.zsav", compress=True)
    raw = path.read_bytes()
    unstated = raw[:80] + struct.pack("<i", -1) + raw[84:]
    return raw if states_rows else unstated.replace(*(struct.pack("<qq", 1, n) for n in (len(cells), -1)))


def stata(cells, version=118):
    frame, buffer = pd.DataFrame({"a": cells}), io.BytesIO()
    frame.to_stata(buffer, version=version, convert_strl=["a"], write_index=False)
    return buffer.getvalue()


def ints(*values):
    return struct.pack(f">{len(values)}i", *values)


def text(words):
    return ints(0x40009, len(words)) + words.encode()


def texts(*words):
    return ints(16, len(words)) + b"".join(map(text, words))


def attributes(named):
    return b"".join(ints(0x402, 1) + text(name) + value for name, value in named.items()) + ints(254)


def rds(column, rows):
    """A data frame of one column, as `saveRDS` writes it."""
    about = {"names": texts("a"), "class": texts("data.frame"), "row.names": ints(13, 2, -(2**31), -rows)}
    return gzip.compress(b"X\n" + ints(2, 0x40202, 0x20300, 0x313, 1) + column + attributes(about))


def sequence(n):
    """R's `1:n`."""
    kind = ints(2, 1) + text("compact_intseq") + ints(2, 1) + text("base") + ints(2, 13, 1, 13, 254)
    return rds(ints(238) + kind + ints(14, 3) + struct.pack(">3d", n, 1, 1) + ints(254), n)


DELTA = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
FILES = {  # each from a folder and a size
    "parquet of one number": lambda _, n: parquet(np.ones(200 * n)),
    "parquet of one text": lambda _, n: parquet([LONG] * n),
    "parquet of one text as bytes": lambda _, n: parquet([LONG.encode()] * n),
    "parquet of one text, by its changes": lambda _, n: parquet([LONG] * n, **DELTA),
    "SPSS of one number": lambda folder, n: spss(folder, np.ones(200 * n)),
    "SPSS with no count of rows": lambda folder, n: spss(folder, np.ones(200 * n), states_rows=False),
    "SPSS of one text": lambda folder, n: spss(folder, [LONG] * n),
    "Stata of one text": lambda _, n: stata([LONG] * n),
    "Stata 13 of one text": lambda _, n: stata([LONG] * n, 117),
    "R of one number": lambda _, n: rds(ints(14, 200 * n) + struct.pack(">d", 1) * 200 * n, 200 * n),
    "R of one word": lambda _, n: rds(texts(*["word"] * 20 * n), 20 * n),
    "R with one long text": lambda _, n: rds(texts(LONG, *["a"] * n), n + 1),
    "R of a sequence": lambda _, n: sequence(200 * n),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_until_it_expands_too_far(name, tmp_path):
    assert len(read_table(FILES[name](tmp_path, 10)).frame) >= 10
    with pytest.raises(RegressError, match="REGRESS_MAX_EXPANSION"):
        read_table(FILES[name](tmp_path, ROWS))


@pytest.mark.parametrize("cell", [[1.0] * 200, [LONG], {"words": LONG}])
def test_nested_cells_count_too(cell):
    with pytest.raises(RegressError, match="REGRESS_MAX_EXPANSION"):
        read_table(parquet([cell] * ROWS))


def test_a_long_text_counts_only_where_it_is_held(tmp_path):
    cells = [LONG, *["a", "b"] * ROWS]
    for raw in (spss(tmp_path, cells), stata(cells), parquet(cells)):
        assert read_table(raw).frame.iloc[:, 0].tolist() == cells
    about = attributes({"levels": texts(LONG), "class": texts("factor")})
    factor = rds(ints(0x30D, ROWS, *[1] * ROWS) + about, ROWS)
    for raw in (factor, parquet(pa.array([LONG] * ROWS).dictionary_encode())):
        assert read_table(raw).frame.iloc[:, 0].value_counts().to_dict() == {LONG: ROWS}


def test_one_value_is_not_repeated_for_a_wrong_count_of_rows():
    with pytest.raises(RegressError, match="damaged"):
        read_table(rds(ints(13, 1, 7), ROWS))


@pytest.mark.parametrize("lost", [5, 160])
def test_a_sas_transport_file_that_is_cut_off_is_refused(lost, tmp_path):
    pyreadstat.write_xport(pd.DataFrame(np.full((100, 3), 0.1), columns=list("abc")), path := tmp_path / "a")
    assert len(read_table(path).frame) == 100
    with pytest.raises(RegressError, match="cut off"):
        read_table(path.read_bytes()[:-lost])
