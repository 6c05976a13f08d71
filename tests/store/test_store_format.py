"""The frozen sample stands for what users have on disk. A new format gets a new sample beside it."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from regress.errors import RegressError
from regress.store import Store
from regress.store.index import FORMAT
from regress.store.votes import Rooms
from tests.store.samples import assert_same, awkward, noise
from tests.support import DATA


@pytest.fixture(params=range(1, FORMAT + 1))
def store(tmp_path, request):
    return Store(shutil.copytree(DATA / "formats" / f"store-{request.param}", tmp_path / "links"), 10**6)


def test_each_format_opens(store):
    assert_same(store.load("frozen"), awkward())


def test_each_format_takes_new_entries(store):
    assert_same(store.load(store.save(noise(1), "ann", None).key), noise(1))
    assert store.is_live("frozen")


def test_its_owner_still_lists_and_deletes_an_entry(store):
    with closing(sqlite3.connect(store.folder / "index.sqlite3")) as index:
        (owner,) = index.execute("SELECT owner FROM entries").fetchone()
    (entry,) = store.entries(owner)
    store.delete(entry.work, owner)
    assert store.was_deleted("frozen") and not list(store.folder.rglob("*.parquet"))


def test_each_format_takes_a_class(store):
    rooms = Rooms(store)
    room = rooms.share("ben", "first", "lineup", {}, noise(1))
    rooms.vote(room, "cy", "4")
    assert rooms.tally(room) == {"4": 1} and store.is_live("frozen")


def test_stored_votes_are_still_counted(tmp_path):
    rooms = Rooms(Store(shutil.copytree(DATA / "formats" / "store-2", tmp_path / "links"), 10**6))
    room = rooms.by_code("BCD234")
    assert (room.page, room.query, room.link) == ("lineup", "kind=qq&seed=7", "frozen")
    assert rooms.tally(room) == {"3": 2, "11": 1}


def test_a_newer_format_is_refused_and_left_alone(store):
    with closing(sqlite3.connect(store.folder / "index.sqlite3")) as index:
        index.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = {path: path.read_bytes() for path in store.folder.rglob("*.*")}
    for action in (store.sweep, lambda: store.load("frozen"), lambda: store.save(noise(1), "ann", None)):
        with pytest.raises(RegressError, match=r"A newer Regress .* Update Regress"):
            action()
    assert before == {path: path.read_bytes() for path in store.folder.rglob("*.*")}
