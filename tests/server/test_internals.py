import weakref
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from streamlit import runtime
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.websocket_session_manager import WebsocketSessionManager

from regress.server import internals
from regress.ui.components import ELEMENTS


def test_large_downloads_that_differ_in_one_byte_are_kept_apart(monkeypatch):
    monkeypatch.setattr(memory_media_file_storage, "_calculate_file_id", None)  # to be put back afterwards
    internals.name_downloads_safely()
    storage = memory_media_file_storage.MemoryMediaFileStorage("/media")
    tables = [b"0" * 300_000 + cell + b"0" * 2_000_000 for cell in (b"1", b"2")]
    names = [
        storage.load_and_get_id(table, "text/csv", MediaFileKind.DOWNLOADABLE, "a.csv") for table in tables
    ]
    assert [storage.get_file(name).content for name in names] == tables


@pytest.mark.parametrize("name", ELEMENTS)
def test_each_module_to_preload_is_found(name):
    assert len(internals.frontend_modules([name])) == 1


def test_an_expired_session_is_let_go_with_no_other_visitor_about(monkeypatch):
    class Closed:
        session = Mock(id="closed")

    storage, closed = MemorySessionStorage(ttl_seconds=0), Closed()
    storage.save(closed)
    closed = weakref.ref(closed)
    sessions = WebsocketSessionManager(storage, Mock(), Mock(), None)
    monkeypatch.setattr(runtime, "get_instance", lambda: SimpleNamespace(_session_mgr=sessions))
    assert closed() is not None
    internals.drop_expired_sessions()
    assert closed() is None
    assert len(Closed.session._session_state) == 0
