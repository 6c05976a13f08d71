"""Room kept on the disk for deleting. SQLite must write a journal first, which a full disk would refuse."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from regress.errors import RegressError

SPARE, SPARE_BYTES = "spare", 2_000_000


def with_spare_room(folder: Path, delete: Callable[[], None]) -> None:
    """If deleting fails, gives up the spare file and tries once more."""
    try:
        delete()
    except RegressError:
        with suppress(OSError):
            (folder / SPARE).unlink()
        delete()
    finally:
        set_aside(folder)


def set_aside(folder: Path) -> None:
    """As much as there is room for. The bytes are random, since a file system may compress zeros away."""
    path = folder / SPARE
    with suppress(OSError):
        os.close(os.open(path, os.O_CREAT, 0o600))
        if (lacking := SPARE_BYTES - path.stat().st_size) > 0:
            with path.open("ab") as spare:
                spare.write(os.urandom(lacking))
