import os
import stat
from dataclasses import replace

import numpy as np
import pytest

from regress.design.spec import Spec
from regress.errors import RegressError
from regress.store import Store
from tests.store.samples import assert_same, awkward, noise


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "data" / "links", quota=10**6, clock=Clock())


def reopened(store):
    return Store(store.folder, store.quota, clock=store.clock)


def bytes_on_disk(store):
    return b"".join(path.read_bytes() for path in store.folder.rglob("*") if path.is_file())


def test_an_analysis_comes_back_exactly(store):
    entry = store.save(awkward(), "ann", None)
    assert_same(reopened(store).load(entry.key), awkward())


def test_row_labels_may_be_numpy_integers(store):
    entry = store.save(replace(noise(1), spec=Spec("y ~ x", excluded=(np.int64(3),))), "ann", None)
    assert store.load(entry.key).spec.excluded == (3,)


def test_the_original_file_is_kept_only_on_request(store, tmp_path):
    assert store.load(store.save(awkward(), "ann", None).key).table.source is None
    assert b"the other sheets" not in bytes_on_disk(store)
    keeping = Store(tmp_path / "visits", 10**6, keeps_sources=True)
    assert keeping.load(keeping.save(awkward(), "ann", None).key).table.source == b"the other sheets"


def test_keys_are_long_and_random(store):
    keys = {store.save(noise(1), "ann", None).key for _ in range(3)}
    assert len(keys) == 3 and min(map(len, keys)) >= 22


@pytest.mark.parametrize("key", ["", "unknown", "../index.sqlite3", "' OR 1 --", "%"])
def test_a_wrong_key_opens_nothing(store, key):
    store.save(noise(1), "ann", None)
    assert store.load(key) is None and not store.is_live(key)


def test_looking_creates_nothing(store):
    assert store.load("key") is None and store.entries("ann") == []
    store.sweep()
    assert not store.folder.parent.exists()


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_only_the_owner_can_read(store):
    store.save(noise(1), "ann", None)
    for path in (store.folder.parent, *store.folder.parent.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


def test_identical_data_is_held_once(store):
    keys = [store.save(noise(1), owner, None).key for owner in ("ann", "bob")]
    assert len(list(store.folder.rglob("*.parquet"))) == 1
    assert store.load(keys[0]).table is store.load(keys[1]).table


def test_an_entry_expires_with_its_data(store):
    entry = store.save(noise(1), "ann", lifetime=60)
    store.clock.now += 59
    assert store.entries("ann") == [entry]
    store.clock.now += 1
    assert store.load(entry.key) is None and store.entries("ann") == []
    store.sweep()
    assert not list(store.folder.rglob("*.parquet"))


def test_deleting_leaves_no_trace(store):
    store.delete(store.save(awkward(), "ann", None).key, "ann")
    for trace in (b"PAR1", b"sales.xlsx", b"Read 1,5"):
        assert trace not in bytes_on_disk(store)


def test_only_the_sharer_sees_or_deletes_an_entry(store):
    entry = store.save(noise(1), "ann", None)
    store.delete(entry.key, "bob")
    assert store.entries("bob") == [] and store.is_live(entry.key)


def test_deleting_spares_another_entry_of_the_same_data(store):
    first, second = (store.save(noise(1), owner, None) for owner in ("ann", "bob"))
    store.delete(first.key, "ann")
    assert_same(reopened(store).load(second.key), noise(1))


def test_the_quota_refuses_and_never_evicts(store):
    first = store.save(noise(1, rows=40_000), "ann", None)
    with pytest.raises(RegressError, match="limit of 1 MB, so nothing was saved"):
        store.save(noise(2, rows=40_000), "bob", None)
    assert_same(reopened(store).load(first.key), noise(1, rows=40_000))
    assert store.entries("bob") == [] and len(list(store.folder.rglob("*.parquet"))) == 1
    store.delete(first.key, "ann")
    assert store.is_live(store.save(noise(2, rows=40_000), "bob", None).key)


def test_saving_under_a_key_replaces_the_entry(store):
    analysis = noise(1)
    store.save(analysis, "ann", 60, key="tab")
    store.clock.now += 61  # the sweep takes the file that the store remembers having written
    changed = replace(analysis, spec=Spec("x ~ y"))
    store.save(changed, "ann", 60, key="tab")
    assert_same(reopened(store).load("tab"), changed)
    assert len(store.entries("ann")) == 1


def test_an_entry_may_leave_its_cells_elsewhere(store):
    analysis = noise(1)
    entry = store.save(analysis, "ann", None, cells=False)
    assert b"PAR1" not in bytes_on_disk(store)
    assert store.load(entry.key) is None
    assert store.load(entry.key, analysis.table) == analysis


def test_an_expired_key_is_told_from_a_deleted_one(store):
    expired, deleted, live = (store.save(noise(1), "ann", lifetime).key for lifetime in (1, 1, None))
    store.delete(deleted, "ann")
    store.clock.now += 2
    for _ in ("before the sweep", "after it"):
        assert list(map(store.was_deleted, (expired, deleted, live))) == [False, True, False]
        store.sweep()


def test_renewing_prolongs_an_entry_but_brings_none_back(store):
    kept, deleted = (store.save(noise(seed), "ann", 60).key for seed in (1, 2))
    store.delete(deleted, "ann")
    for key in (kept, deleted):
        store.renew(key, 600)
    store.clock.now += 599
    assert [entry.key for entry in store.entries("ann")] == [kept]
