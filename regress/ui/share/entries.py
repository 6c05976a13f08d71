"""How a saved analysis appears in a list: among one's links, or one's recent work."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import streamlit as st

from regress.store import Entry
from regress.ui.text import message
from regress.wording import excerpt, quoted


@contextmanager
def row(entry: Entry, dates: str, key: str) -> Iterator[None]:
    """The caller adds the buttons."""
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=key):
        about = "  ·  ".join(quoted(excerpt(text, 80)) for text in (entry.name, entry.formula) if text)
        # Inside a container, long names wrap instead of pushing the buttons onto the next line.
        st.container().markdown(f"{message(about)}  \n:gray[{dates}]")
        with st.container(horizontal=True, width="content"):
            yield


def moment(timestamp: float) -> str:
    """In the browser's time zone."""
    local = datetime.fromtimestamp(timestamp, UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    return f"{local.day} {local:%b %Y at %H:%M}"
