"""Every use of a private interface, nearly all Streamlit's. Each has a test that fails if it changes."""

import functools
import hmac
import secrets
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from streamlit import file_util, runtime
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.scriptrunner import StopException, get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequestType
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState
from streamlit.runtime.state import SessionState
from streamlit.web.server.server_util import AUTH_COOKIE_NAME, get_cookie_secret
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value

Abandoned = StopException  # ends a run of the page quietly

_DOWNLOAD_KEY = secrets.token_bytes(32)


def name_downloads_safely() -> None:
    """Names each download by a keyed hash of all its bytes, so that no one can guess its address.

    Streamlit hashes only a sample of a large file: two tables that differ in one cell would share a download.
    """

    def file_id(data: bytes, mimetype: str, filename: str | None = None) -> str:
        mac = hmac.new(_DOWNLOAD_KEY, repr((mimetype, filename)).encode(), "sha256")
        mac.update(data)
        return mac.hexdigest()

    memory_media_file_storage._calculate_file_id = file_id


@functools.cache
def frontend_files() -> dict[str, Path]:
    """Streamlit's scripts and styles, by their addresses."""
    folder = Path(file_util.get_static_dir())
    paths = [*folder.glob("static/js/*.js"), *folder.glob("static/css/*.css")]
    return {path.relative_to(folder).as_posix(): path for path in paths}


def frontend_modules(names: Iterable[str]) -> list[str]:
    """The addresses of these parts of Streamlit's browser code, whose file names end in a hash."""
    return [file for name in names for file in frontend_files() if file.startswith(f"static/js/{name}.")]


def drop_expired_sessions() -> bool:
    """Frees the sessions of closed tabs, and says if there were any. Streamlit waits until another closes."""
    manager: Any = runtime.get_instance()._session_mgr
    closed = manager._session_storage._cache
    expired = [info.session for key, info in closed._data.items() if key not in closed]
    for session in expired:
        # Streamlit's main loop holds on to the last session that it served, so that one must be emptied.
        session.shutdown()
        session._session_state = SessionState()
        session._fragment_storage.clear()
    closed.expire()
    return bool(expired)


def drop_uploads() -> None:
    """Frees this visitor's uploaded files, which Streamlit would keep until the visit ends."""
    if (context := get_script_run_ctx()) is not None:
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def watch_run() -> Callable[[], bool] | None:
    """Tells any thread if this run of the page is still wanted, as it is until a click or a closed tab."""
    context = get_script_run_ctx(suppress_warning=True)
    if context is None or (requests := context.script_requests) is None:
        return None
    return lambda: requests._state != ScriptRequestType.STOP


def watch_tab() -> Callable[[], bool]:
    """Tells any thread if this visitor's tab is still open."""
    context = get_script_run_ctx()
    if context is None or not runtime.exists():
        return lambda: True
    return functools.partial(runtime.get_instance().is_active_session, context.session_id)


def unlock_cached_properties() -> None:
    """As Python 3.12 does. In 3.11 all objects share a property's lock, so one slow fit holds up the rest."""
    if sys.version_info < (3, 12):
        functools.cached_property.lock = property(lambda _: nullcontext(), lambda *_: None)  # type: ignore[attr-defined]


def came_by_history() -> bool:
    """Whether the browser's Back or Forward button started this run."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def browser_holds(key: str, value: object) -> bool:
    """Whether the click that started this run reported this value for the widget."""
    if (context := get_script_run_ctx()) is None:
        return False
    state = context.session_state._state
    reported, widget = state._new_widget_state, state._key_id_mapper.get_id_from_key(key)
    return widget in reported.states and widget in reported.widget_metadata and state[key] == value


def stop_polling() -> None:
    """Ends the `run_every` of the fragment that is rerunning. The public way is to rerun the whole page."""
    if (context := get_script_run_ctx()) is not None and context.fragment_ids_this_run:
        message = ForwardMsg()
        message.stop_auto_rerun.fragment_ids.append(ThreadState.get().fragment_id or "")
        context.enqueue(message)


def is_signed_in(cookies: Mapping[str, str]) -> bool:
    cookie = cookies.get(AUTH_COOKIE_NAME, "").encode()
    return bool(cookie and decode_signed_value(get_cookie_secret(), AUTH_COOKIE_NAME, cookie))
