"""The frozen sample stands for what users have on disk. A new format gets a new sample beside it."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from regress.errors import RegressError
from regress.store import Store
from regress.store.index import FORMAT
from tests.store.samples import assert_same, awkward, noise
from tests.support import DATA


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copytree(DATA / "formats" / "store-1", tmp_path / "links"), quota=10**6)


def test_format_1_opens(store):
    assert_same(store.load("frozen"), awkward())


def test_format_1_takes_new_entries(store):
    assert_same(store.load(store.save(noise(1), "ann", None).key), noise(1))
    assert store.is_live("frozen")


def test_a_newer_format_is_refused_and_left_alone(store):
    with closing(sqlite3.connect(store.folder / "index.sqlite3")) as index:
        index.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = {path: path.read_bytes() for path in store.folder.rglob("*.*")}
    for action in (store.sweep, lambda: store.load("frozen"), lambda: store.save(noise(1), "ann", None)):
        with pytest.raises(RegressError, match=r"A newer Regress .* Update Regress"):
            action()
    assert before == {path: path.read_bytes() for path in store.folder.rglob("*.*")}
