"""Guests cannot take all the room, and a full disk can be emptied."""

import shutil
import subprocess
import sys

import pytest

from regress.errors import RegressError
from regress.store import Store
from tests.store.samples import noise
from tests.support import ROOT

ON_A_SMALL_DISK = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=6m none "$0" && exec "$@"']
DELETES_TWICE_WHEN_FULL = """
import contextlib, shutil, sys
from pathlib import Path
from regress.store import Store
from tests.store.samples import noise

store = Store(Path(sys.argv[1], "links"), 10**9)
for key in [store.save(noise(seed), "ann", None).key for seed in range(3)][:2]:
    with contextlib.suppress(OSError), open(Path(sys.argv[1], "filler"), "ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    free = shutil.disk_usage(store.folder).free
    store.delete(key, "ann")
    print(free, len(store.entries("ann")), len(list(store.folder.glob("files/*"))))
"""


def test_each_guest_has_a_share_and_all_together_leave_room_for_members(tmp_path):
    store = Store(tmp_path, quota=1_200_000)  # a table takes about 20 kB, and a guest may keep 24
    store.save(noise(0, 1_000), "first", 60, is_guest=True)
    with pytest.raises(RegressError, match=r"A guest may keep 0\.024 MB"):
        store.save(noise(1, 1_000), "first", 60, is_guest=True)
    assert len(store.entries("first")) == 1

    store.save(noise(2, 44_000), "member", 60)
    with pytest.raises(RegressError, match="no more room for guests"):
        for seed in range(3, 30):
            store.save(noise(seed, 1_000), f"guest {seed}", 60, is_guest=True)
    assert store.entries("guest 3")
    assert store.is_live(store.save(noise(30, 8_000), "member", 60).key)
    assert store.is_live(store.save(noise(2), "on a link", 60, cells=False, is_guest=True).key)


def test_links_can_be_deleted_on_a_full_disk(tmp_path):
    mounted = [*ON_A_SMALL_DISK, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("needs to mount a small disk of its own")
    program = [sys.executable, "-c", DELETES_TWICE_WHEN_FULL, tmp_path]
    ran = subprocess.run([*mounted, *program], cwd=ROOT, capture_output=True, text=True)
    assert ran.stdout.splitlines() == ["0 2 2", "0 1 1"], ran.stderr
