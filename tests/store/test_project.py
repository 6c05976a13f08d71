import io
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.store import project_bytes, read_project
from regress.tables import read_table
from tests.store.samples import analysis_of, assert_same, awkward, noise
from tests.support import PITFALLS


def with_member(name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(project_bytes(noise(1)))) as old, zipfile.ZipFile(buffer, "w") as new:
        for member in old.namelist():
            content = change(old.read(member)) if member == name else old.read(member)
            new.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def parquet_of(**columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer)
    return buffer.getvalue()


def test_an_analysis_comes_back_exactly_without_the_original_file():
    raw = project_bytes(awkward())
    assert_same(read_project(raw), awkward())
    assert b"the other sheets" not in raw


def test_every_awkward_file_that_the_reader_takes_comes_back_exactly():
    analyses = []
    for path in sorted(PITFALLS.rglob("*.*")):
        with suppress(RegressError):
            analyses.append(Analysis(read_table(path), Spec()))
    assert len(analyses) >= 40
    for analysis in analyses:
        assert_same(read_project(project_bytes(analysis)), analysis)


def test_a_category_of_very_many_levels_keeps_their_order():
    levels = [f"level number {number:030}" for number in range(50_000, 0, -1)]
    analysis = analysis_of(pd.DataFrame({"x": pd.Categorical(sorted(levels), categories=levels)}))
    assert_same(read_project(project_bytes(analysis)), analysis)


def test_columns_with_no_values():
    empty = {"x": np.nan, "text": pd.array([None], dtype="str"), "kind": pd.Categorical([None], ["a"])}
    analysis = analysis_of(pd.DataFrame(empty))
    assert_same(read_project(project_bytes(analysis)), analysis)


def test_other_programs_can_read_the_data():
    with zipfile.ZipFile(io.BytesIO(project_bytes(noise(1)))) as archive:
        frame = pd.read_parquet(io.BytesIO(archive.read("data.parquet")))
    assert np.array_equal(frame, noise(1).table.frame)


@pytest.mark.parametrize(
    "raw",
    [
        lambda: b"",
        lambda: b"y,x\n1,2\n",
        lambda: project_bytes(noise(1))[:-40],
        lambda: with_member("project.json", lambda text: text[:-9]),
        lambda: with_member("project.json", lambda text: text.replace(b'"y ~ x"', b"7")),
        lambda: with_member("data.parquet", lambda content: content[:-9]),
        lambda: with_member("data.parquet", lambda _: parquet_of(x=[1])),
        lambda: with_member("data.parquet", lambda _: parquet_of(x=[[1]])),
    ],
)
def test_what_is_no_project_is_refused(raw):
    with pytest.raises(RegressError, match="not a Regress project file, or it is damaged"):
        read_project(raw())


def test_a_changed_byte_is_refused_or_changes_nothing():
    analysis = noise(1, rows=10)
    raw = project_bytes(analysis)
    refused = 0
    for place in range(0, len(raw), 7):
        try:
            assert_same(read_project(raw[:place] + bytes([raw[place] ^ 16]) + raw[place + 1 :]), analysis)
        except RegressError:
            refused += 1
    assert refused > len(raw) / 7 * 0.9


@pytest.mark.parametrize(
    "parquet",
    [lambda: bytes(200_000), lambda: parquet_of(x=[0] * 200_000), lambda: parquet_of(x=["a" * 5000] * 200)],
    ids=["zip", "rows", "one long text"],
)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(parquet, monkeypatch):
    raw = with_member("data.parquet", lambda _: parquet())
    monkeypatch.setenv("REGRESS_MAX_FILE_BYTES", "100000")
    with pytest.raises(RegressError, match="REGRESS_MAX_FILE_BYTES"):
        read_project(raw)
