"""The backup commands of docs/serving.md, run as they are printed."""

import re
import subprocess

from regress.store import Store
from tests.store.samples import assert_same, noise
from tests.support import ROOT, needs


@needs("sqlite3")
@needs("rsync")
def test_a_backup_holds_the_token_links_and_recent_work_but_nothing_deleted(tmp_path):
    live, backup = tmp_path / "live", tmp_path / "backup"
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/serving.md").read_text(encoding="utf-8"), re.S)
    commands = next(block for block in blocks if ".backup" in block)
    commands = commands.replace("/var/lib/regress", str(live)).replace("/backup/regress", str(backup))
    keys = {name: Store(live / name, 10**6).save(noise(1), "ann", None).key for name in ("links", "visits")}
    (live / "token").write_text("the access token")
    deleted = Store(live / "links", 10**6).save(noise(2), "ann", None)
    subprocess.run(["sh", "-ec", commands], check=True)
    Store(live / "links", 10**6).delete(deleted.key, "ann")
    subprocess.run(["sh", "-ec", commands], check=True)

    assert (backup / "token").read_text() == "the access token" and backup.stat().st_mode & 0o077 == 0
    assert len(list(backup.rglob("*.parquet"))) == 2
    for name, key in keys.items():
        assert_same(Store(backup / name, 10**6).load(key), noise(1))
