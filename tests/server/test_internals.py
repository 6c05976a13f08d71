import weakref
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from streamlit import runtime
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.websocket_session_manager import WebsocketSessionManager
from streamlit.testing.v1 import AppTest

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


def test_uploads_are_dropped():
    def page():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from regress.server import internals

        if file := st.file_uploader("File"):
            context = get_script_run_ctx()
            for _ in ("before", "after"):
                st.text(len(context.uploaded_file_mgr.get_files(context.session_id, [file.file_id])))
                internals.drop_uploads()

    test = AppTest.from_function(page).run()
    test.file_uploader[0].set_value(("a.csv", b"x", "text/csv")).run()
    assert [text.value for text in test.text] == ["1", "0"]


def test_the_browser_holds_what_it_reported_and_not_what_it_was_sent():
    def page():
        import streamlit as st

        from regress.server import internals

        st.text([internals.browser_holds("box", value) for value in ("sent", "typed")])
        st.session_state.setdefault("box", "sent")
        st.text([internals.browser_holds("box", "sent"), internals.came_by_history()])
        st.text_input("Box", key="box")

    test = AppTest.from_function(page).run()
    assert [text.value for text in test.text] == ["[False, False]", "[False, False]"]
    assert test.text_input[0].set_value("typed").run().text[0].value == "[False, True]"


def test_a_fragment_tells_the_browser_to_stop_its_own_polling():
    def page():
        from unittest.mock import patch

        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from regress.server import internals

        @st.fragment(run_every=1)
        def poll():
            context = get_script_run_ctx()
            with (
                patch.object(context, "fragment_ids_this_run", ["any"]),
                patch.object(context, "enqueue") as sent,
            ):
                internals.stop_polling()
            (stopped,) = sent.call_args.args[0].stop_auto_rerun.fragment_ids
            st.text(context.fragment_storage.contains(stopped))

        poll()

    assert AppTest.from_function(page).run().text[0].value == "True"
