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
    text, buttons = st.container(border=True, key=key).columns([5, 3], vertical_alignment="center")
    about = "  ·  ".join(quoted(excerpt(part, 80)) for part in (entry.name, entry.formula) if part)
    text.markdown(f"{message(about)}  \n:gray[{dates}]")
    with buttons.container(horizontal=True, horizontal_alignment="right"):
        yield


def moment(timestamp: float) -> str:
    """In the browser's time zone."""
    local = datetime.fromtimestamp(timestamp, UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    return f"{local.day} {local:%b %Y at %H:%M}"
