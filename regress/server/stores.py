"""The two stores in the data folder. Each has its own quota, so that visits cannot crowd out links."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from regress.limits import limit
from regress.server import settings

if TYPE_CHECKING:
    from regress.store import Store
    from regress.store.votes import Rooms


def links() -> "Store":
    return _store(settings.current.data_dir / "links", keeps_sources=False)


def rooms() -> "Rooms":
    from regress.store.votes import Rooms

    return Rooms(links())


def visits() -> "Store":
    """Visitors' own work, for reloads and the list of recent work."""
    return _store(settings.current.data_dir / "visits", keeps_sources=True)


@cache
def _store(folder: Path, keeps_sources: bool) -> "Store":
    from regress.store import Store  # loads pandas, which the server need not wait for

    return Store(folder, limit("REGRESS_MAX_STORE_BYTES"), keeps_sources=keeps_sources)
