"""Project files: download one, open one, or carry the analysis over to new data."""

from collections.abc import Callable
from pathlib import PurePath

import streamlit as st

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.server import internals
from regress.server.jobs import queued
from regress.store import PROJECT_SUFFIX, project_bytes, read_project
from regress.store.reuse import applied_to
from regress.ui import session
from regress.ui.text import bullets, message
from regress.ui.widgets import download_button, working
from regress.wording import quoted


def show(analysis: Analysis | None) -> None:
    st.subheader("Project file", anchor=False)
    if analysis is None:
        st.markdown("Open an analysis that was downloaded from any Regress.")
        _uploader(f"A `{PROJECT_SUFFIX}` file", "project", open_project, [PROJECT_SUFFIX])
        return
    st.markdown("One file with the data and the whole analysis. It opens on any other Regress.")
    with st.container(horizontal=True):
        download_button(
            "Download project",
            lambda: project_bytes(analysis),
            PurePath(analysis.table.name).stem + PROJECT_SUFFIX,
        )
        with st.popover("Open a project", icon=":material/folder_open:", key=_key("open-project")):
            _uploader(f"A `{PROJECT_SUFFIX}` file", "project", open_project, [PROJECT_SUFFIX])
        with st.popover("Apply to new data", icon=":material/update:", key=_key("apply-project")):
            label = "A file with the same columns, such as next month's"
            _uploader(label, "new-data", _apply, None)
    if news := st.session_state.pop("project-news", None):
        st.success(message(news[0]) + "\n" + bullets(news[1:]))
        st.page_link("pages/model.py", label="See the model", icon=":material/arrow_forward:")


def open_project(raw: bytes, name: str) -> None:
    session.adopt(read_project(raw))
    st.session_state["project-news"] = [f"Opened {quoted(name)}."]


def _apply(raw: bytes, name: str) -> None:
    if (before := session.current()) is None:
        return
    analysis, notes = applied_to(before, raw, name)
    lacks_columns = not set(before.table.frame.columns) <= set(analysis.table.frame.columns)
    if lacks_columns and (error := session.problem_with(analysis)):
        raise RegressError(f"{quoted(name)} does not have the columns of this analysis. {error}")
    session.adopt(analysis)
    st.session_state["project-news"] = [f"The analysis now runs on {quoted(name)}.", *notes]


def _uploader(label: str, name: str, use: Callable[[bytes, str], None], types: list[str] | None) -> None:
    def use_upload() -> None:
        if (upload := st.session_state.get(key)) is None:
            return
        try:
            with working("Reading the file"), queued(upload.size // 8):
                use(upload.getvalue(), upload.name)
        except RegressError as error:
            session.refuse(error)
        internals.drop_uploads()
        st.session_state["project-uploads"] = st.session_state.get("project-uploads", 0) + 1

    with st.container(key=name):
        st.file_uploader(label, types, key=(key := _key(name)), on_change=use_upload)


def _key(name: str) -> str:
    """A new key after each upload empties the uploader and closes its popover."""
    return f"{name}-{st.session_state.get('project-uploads', 0)}"
