"""Nothing that was acknowledged is lost, and one damaged entry harms no other."""

import errno
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from regress.errors import RegressError
from regress.store import Store
from tests.store.samples import assert_same, noise
from tests.support import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, SIGKILL or resource limits")

# Saves again and again, each time in a child that is killed one step later than the last.
KILLED_AT_EVERY_STEP = """
import itertools, os, signal, sys
from pathlib import Path
from regress.store import Store
from tests.store.samples import noise

for step in itertools.count():
    if os.fork() == 0:
        steps = itertools.count()
        def die(frame, event, function):
            watched = ("execute", "write", "fsync", "replace", "unlink")
            if event == "c_return" and function.__name__ in watched and "store" in frame.f_code.co_filename:
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
        analysis = noise(step)
        sys.setprofile(die)
        Store(Path(sys.argv[1]), 10**8).save(analysis, "killed", None)
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        print(step)
        break
"""
SAVES_SEVERAL = """
import sys
from pathlib import Path
from regress.store import Store
from tests.store.samples import noise

store = Store(Path(sys.argv[1]), 10**8)
print(flush=True), input()
for seed in range(8):
    store.delete(store.save(noise(seed + 1), "ann", None).key, "ann")
    print(store.save(noise(seed), "ann", None).key)
"""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "links", quota=10**8)


def python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def files(store):
    return sorted((store.folder / "files").iterdir())


def alter(store, statement):
    with closing(sqlite3.connect(store.folder / "index.sqlite3")) as index, index:
        index.execute(statement)


@posix_only
def test_a_kill_at_any_step_of_a_save_leaves_it_whole_or_absent(store):
    earlier = store.save(noise(1000), "ann", None)
    last_step = int(python(KILLED_AT_EVERY_STEP, store.folder).communicate()[0])
    assert_same(store.load(earlier.key), noise(1000))
    survivors = {entry.name: entry.key for entry in store.entries("killed")}
    assert f"noise {last_step}.csv" in survivors and len(survivors) < 4 < 15 < last_step
    for name, key in survivors.items():
        assert_same(store.load(key), noise(int(name[6:-4])))
    store.sweep()
    assert len(files(store)) == len(survivors) + 1


def test_a_full_disk_refuses_the_save_and_loses_nothing(store, monkeypatch):
    earlier = store.save(noise(1), "ann", None)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(RegressError, match="disk is full"):
        patch.setattr(os, "fsync", full)
        store.save(noise(2), "ann", None)
    assert store.entries("ann") == [earlier] and len(files(store)) == 1
    assert_same(store.load(store.save(noise(2), "ann", None).key), noise(2))


@posix_only
@pytest.mark.parametrize("rows", [5, 50_000], ids=["the index cannot grow", "the table does not fit"])
def test_a_write_that_the_system_cuts_short_loses_nothing(store, rows):
    earlier = store.save(noise(1), "ann", None)
    program = f"""
import resource, sys
from dataclasses import replace
from pathlib import Path
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.store import Store
from tests.store.samples import noise

resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
analysis = replace(noise(2, {rows}), spec=Spec("y ~ x", excluded=tuple(range(50_000 if {rows} == 5 else 0))))
try:
    Store(Path(sys.argv[1]), 10**8).save(analysis, "ann", None)
except RegressError:
    print("refused")
"""
    assert python(program, store.folder).communicate()[0] == "refused\n"
    store.sweep()
    assert store.entries("ann") == [earlier] and len(files(store)) == 1
    assert_same(store.load(earlier.key), noise(1))


def test_saves_at_once_from_threads(store):
    with ThreadPoolExecutor(8) as pool:
        entries = list(pool.map(lambda seed: store.save(noise(seed % 4), "ann", None), range(16)))
    for seed, entry in enumerate(entries):
        assert_same(store.load(entry.key), noise(seed % 4))


def test_two_servers_save_and_delete_the_same_data_at_once(store):
    servers = [python(SAVES_SEVERAL, store.folder) for _ in range(2)]
    for server in servers:
        server.stdout.readline()
    for server in servers:
        print(file=server.stdin, flush=True)
    for keys in [server.communicate()[0].split() for server in servers]:
        assert len(keys) == 8
        for seed, key in enumerate(keys):
            assert_same(store.load(key), noise(seed))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:500]),
        lambda path: path.write_bytes(path.read_bytes()[:500] + b"\0" * 8 + path.read_bytes()[508:]),
    ],
    ids=["missing", "cut short", "one cell changed"],
)
def test_a_damaged_file_harms_no_other_entry_and_heals_when_shared_again(store, damage):
    damaged = store.save(noise(1), "ann", None)
    damage(files(store)[0])
    other = store.save(noise(2), "ann", None)
    with pytest.raises(RegressError, match="damaged"):
        store.load(damaged.key)
    assert_same(store.load(other.key), noise(2))
    store.save(noise(1), "ann", None)
    assert_same(store.load(damaged.key), noise(1))


def test_a_damaged_record_harms_no_other_entry_and_can_be_deleted(store):
    damaged, other = (store.save(noise(seed), "ann", None) for seed in (1, 2))
    alter(
        store, "UPDATE entries SET record = CAST(replace(record, 'y ~ x', 'y ~ 1') AS BLOB) WHERE rowid = 1"
    )
    with pytest.raises(RegressError, match="damaged"):
        store.load(damaged.key)
    store.delete(damaged.key, "ann")
    assert store.entries("ann") == [other]
    assert_same(store.load(other.key), noise(2))


@pytest.mark.parametrize("remains", [b"", b"not a database" * 100])
def test_a_damaged_index_is_refused_and_the_files_wait_for_its_backup(store, remains):
    entry = store.save(noise(1), "ann", None)
    index = store.folder / "index.sqlite3"
    backup = index.read_bytes()
    index.write_bytes(remains)
    for action in (store.sweep, lambda: store.load(entry.key), lambda: store.save(noise(2), "ann", None)):
        with pytest.raises(RegressError, match=r"damaged\. Restore"):
            action()
    index.write_bytes(backup)
    assert_same(store.load(entry.key), noise(1))
