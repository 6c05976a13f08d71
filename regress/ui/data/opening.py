"""Getting a table in: an upload, pasted cells, recent work or an example, but never a path on the server."""

from dataclasses import dataclass
from typing import Literal

import streamlit as st

from regress.analysis import Analysis
from regress.design.suggest import suggest
from regress.errors import RegressError
from regress.examples import EXAMPLES, open_example
from regress.limits import limit
from regress.server import address, settings
from regress.server.internals import drop_uploads
from regress.server.jobs import queued
from regress.store import is_project, read_project
from regress.tables import ReadOptions
from regress.ui import identity, session
from regress.ui.data.changes import read_with_progress
from regress.ui.data.reading import has_lines, layout_controls
from regress.ui.share import recent
from regress.ui.text import message
from regress.ui.widgets import working
from regress.wording import quoted

FORMATS = "CSV or other text, Excel, OpenDocument, Parquet, R, SPSS, Stata, SAS or a Regress project"
_PASTED = "pasted cells"


@dataclass(frozen=True)
class _Refused:
    """A file that could not be read, kept while its refusal shows, for a second try."""

    raw: bytes
    name: str
    options: ReadOptions
    refusal: session.Refusal | None


def welcome() -> None:
    if settings.current.opening is not None and not address.is_shared() and not identity.is_member():
        st.info("Regress was started with a file. To see it, open the link that it printed, with its token.")
    if settings.current.examples:
        st.subheader("Your course's tables")
        with st.container(horizontal=True):
            _course_buttons("secondary")
    st.subheader("Start with a table")
    st.caption(f"Drop a file below, just as it was saved: {FORMATS}. Your file is never changed.")
    with st.container(key="first-upload"):
        _uploader()
    with st.expander("Or paste cells from a spreadsheet"):
        _paste_box()
    recent.on_first_page()
    st.subheader("Or open an example")
    names = list(EXAMPLES)
    for start in range(0, len(names), 4):
        for name, place in zip(names[start:], st.columns(4), strict=False):
            example = EXAMPLES[name]
            with place.container(border=True, height="stretch", gap="xsmall"):
                st.button(
                    example.about, key=f"example-{name}", on_click=_open_example, args=[name], width="stretch"
                )
                st.markdown(example.shows)
                st.caption(example.credit)


def other_data() -> None:
    """The same ways in, kept small once there is a table."""
    _uploader()
    with st.popover("Paste cells", key=f"paste-{_openings()}"):
        _paste_box()
    recent.in_popover(f"recent-{_openings()}", _count_opening)
    with st.popover("Examples", key=f"examples-{_openings()}"):
        _course_buttons("tertiary")
        for name, example in EXAMPLES.items():
            label = f"**{example.about}**. {example.shows}"
            st.button(label, key=f"example-{name}", type="tertiary", on_click=_open_example, args=[name])


def _course_buttons(kind: Literal["secondary", "tertiary"]) -> None:
    for place, (name, analysis) in enumerate(settings.current.examples.items()):
        st.button(message(quoted(name)), key=f"course-{place}", type=kind, on_click=_adopt, args=[analysis])


def _openings() -> int:
    """How often data was opened. It is part of the widgets' keys, so each opening empties and closes them."""
    return st.session_state.get("data-openings", 0)


def _count_opening() -> None:
    st.session_state["data-openings"] = _openings() + 1


def _uploader() -> None:
    key = f"upload-{_openings()}"

    def take() -> None:
        if (file := st.session_state.get(key)) is not None:
            if is_project(file.name, raw := file.getvalue()):
                _open_project(raw)
            else:
                _open(raw, file.name, ReadOptions())
            drop_uploads()

    megabytes = max(1, -(-limit("REGRESS_MAX_FILE_BYTES") // 1_000_000))
    st.file_uploader(
        "Upload a table", key=key, on_change=take, label_visibility="collapsed", max_upload_size=megabytes
    )


def _paste_box() -> None:
    key = f"pasted-{_openings()}"

    def take() -> None:
        _open(st.session_state[key].encode(errors="replace"), _PASTED, ReadOptions())

    with st.form("paste", border=False):
        st.text_area("Copy the cells with their names, and paste them here", key=key, height=160)
        st.form_submit_button("Read these cells", on_click=take)


def _open(raw: bytes, name: str, options: ReadOptions) -> None:
    try:
        table = read_with_progress(raw, name, options)
    except RegressError as error:
        session.refuse(RegressError(f"Cannot read {quoted(name)}. {error}"))
        st.session_state["data-refused"] = _Refused(raw, name, options, session.visit().refusal)
        if name == _PASTED:
            return  # the text stays in its box, so that it can be corrected
    else:
        session.adopt(Analysis(table, suggest(table.frame)))
    _count_opening()


def _open_project(raw: bytes) -> None:
    try:
        with working("Opening the project"), queued(len(raw) // 8):
            session.adopt(read_project(raw))
    except RegressError as error:
        session.refuse(error)
    _count_opening()


def _open_example(name: str) -> None:
    _adopt(open_example(name))


def _adopt(analysis: Analysis) -> None:
    session.adopt(analysis)
    _count_opening()


def second_try() -> None:
    """Under a refused upload, the overrides that may get it read."""
    place = st.empty()
    refused = st.session_state.get("data-refused")
    if refused is None or refused.refusal is not session.visit().refusal or not has_lines(refused.raw):
        st.session_state.pop("data-refused", None)
        return
    with place.container(border=True):
        st.markdown(message(f"Try {quoted(refused.name)} another way:"))
        layout_controls(
            refused.raw,
            refused.options,
            "retry",
            lambda option, choice: _open(refused.raw, refused.name, refused.options.choosing(option, choice)),
        )
